//! Means and shares with their 95% confidence intervals.

use serde::Serialize;

/// The 97.5th percentile of the normal distribution.
const Z: f64 = 1.959_964;

/// A figure and its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The figure.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Estimate {
    /// The mean of at least one value, with Student's interval, cut to what the mean can be.
    pub(crate) fn mean(values: impl Iterator<Item = f64> + Clone, least: f64, most: f64) -> Self {
        let count = values.clone().count();
        let value = values.clone().sum::<f64>() / count as f64;
        if count < 2 {
            return Self { value, low: least, high: most };
        }
        let variance = values.map(|one| (one - value).powi(2)).sum::<f64>() / (count - 1) as f64;
        let margin = student(count - 1) * (variance / count as f64).sqrt();
        Self { value, low: (value - margin).max(least), high: (value + margin).min(most) }
    }

    /// A share of successes, with Wilson's interval, which keeps a width at 0 and at 1.
    pub(crate) fn share(successes: usize, trials: usize) -> Self {
        let (value, spread) = (successes as f64 / trials as f64, Z * Z / trials as f64);
        let centre = (value + spread / 2.0) / (1.0 + spread);
        let margin = (spread * (value * (1.0 - value) + spread / 4.0)).sqrt() / (1.0 + spread);
        let (low, high) =
            ((centre - margin).clamp(0.0, value), (centre + margin).clamp(value, 1.0));
        Self { value, low, high }
    }

    /// The interval's two ends.
    pub fn interval(self) -> [f64; 2] {
        [self.low, self.high]
    }
}

/// The 97.5th percentile of Student's t. From 5 degrees of freedom on, the series of Abramowitz
/// and Stegun 26.7.5 is right to three decimals.
fn student(freedom: usize) -> f64 {
    if let Some(&exact) = [12.7062, 4.3027, 3.1824, 2.7764].get(freedom - 1) {
        return exact;
    }
    let terms = [Z, 2.372_27, 2.822_50, 2.555_85, 1.589_53];
    terms.iter().rev().fold(0.0, |sum, term| sum / freedom as f64 + term)
}

/// The middle value, or the upper of the two.
pub(super) fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
