//! Which input samples make each output sample, and by what weights.

/// The weights of an output sample sum to `1 << PRECISION`.
pub(super) const PRECISION: u32 = 14;

/// The taps along one axis.
pub(super) struct Taps {
    /// For each output sample, its first input sample and the end of its weights.
    spans: Vec<(u32, u32)>,
    weights: Vec<u16>,
}

impl Taps {
    /// The taps that turn `extent` samples, the last perhaps in part, into `count`.
    pub(super) fn new(extent: f64, count: usize) -> Self {
        const ONE: f64 = (1 << PRECISION) as f64;
        let (ratio, last) = (extent / count as f64, extent.ceil() as u32 - 1);
        // Linear interpolation is the mean over a box one input sample wide.
        let width = ratio.max(1.0);
        let scale = ONE / width;
        let mut weights = Vec::with_capacity(last as usize + 2 * count + 1);
        let spans = (0..count as u32).map(|output| {
            let left = (f64::from(output) + 0.5) * ratio - width / 2.0;
            let first = (left as u32).min(last);
            // Rounding the running sum, and not each weight, keeps the total exact.
            let (mut input, mut sum) = (first, 0);
            while sum < ONE as u16 {
                let covered = ((f64::from(input + 1) - left) * scale + 0.5).min(ONE);
                let next = if input == last { ONE } else { covered } as u16;
                weights.push(next - sum);
                (input, sum) = (input + 1, next);
            }
            (first, weights.len() as u32)
        });
        Self { spans: spans.collect(), weights }
    }

    /// Each output sample's first input sample and weights.
    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, &[u16])> {
        let mut start = 0;
        self.spans.iter().map(move |&(first, end)| {
            let start = std::mem::replace(&mut start, end as usize);
            (first as usize, &self.weights[start..end as usize])
        })
    }
}
