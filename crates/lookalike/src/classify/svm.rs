//! Support vector machines with a Gaussian kernel, one for each pair of classes. LIBSVM's solver
//! finds them, on kernel values from [`Panels`].

use libsvm_rs::cache::{Cache, Qfloat};
use libsvm_rs::qmatrix::QMatrix;
use libsvm_rs::solver::{Solver, SolverVariant};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::panels::Panels;
use super::points::Points;
use crate::{Progress, Result};

/// LIBSVM's usual stopping tolerance.
const TOLERANCE: f64 = 1e-3;
/// The kernel values that one machine keeps while it is solved.
const CACHE_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Svm {
    gamma: f32,
    classes: u32,
    supports: Points,
    machines: Vec<Machine>,
}

/// Its margin is positive for the first of its classes.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Machine {
    classes: [u32; 2],
    /// (support vector, signed weight).
    weights: Vec<(u32, f32)>,
    offset: f32,
}

impl Svm {
    pub fn fit(
        points: &Points,
        classes: &[u32],
        count: u32,
        cost: f64,
        progress: &dyn Progress,
    ) -> Result<Self> {
        libsvm_rs::set_quiet(true);
        let (means, variances) = points.moments(points.iter());
        let variance = variances.mean() + means.variance();
        let gamma = (points.dimensions as f64 * variance).recip().min(1e30) as f32;
        let mut members = vec![Vec::new(); count as usize];
        (0..).zip(classes).for_each(|(at, &class)| members[class as usize].push(at));
        let pairs: Vec<_> = (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b])).collect();
        let solved = pairs.into_par_iter().map(|pair| {
            progress.step(0)?;
            let sides = pair.iter().zip([1, -1]);
            let examples =
                sides.flat_map(|(&c, sign)| members[c as usize].iter().map(move |&at| (at, sign)));
            Ok(Machine::solve(pair, Columns::new(points, gamma, examples.collect()), cost))
        });
        let mut machines: Vec<_> = solved.collect::<Result<_>>()?;

        let mut supports = Points { dimensions: points.dimensions, values: Vec::new() };
        let mut places = vec![None; classes.len()];
        for (example, _) in machines.iter_mut().flat_map(|machine| &mut machine.weights) {
            *example = *places[*example as usize].get_or_insert_with(|| {
                supports.values.extend(points.get(*example as usize));
                supports.iter().len() as u32 - 1
            });
        }
        Ok(Self { gamma, classes: count, supports, machines })
    }

    /// Its support vectors, for [`Svm::predict`].
    pub fn panels(&self) -> Panels {
        Panels::new(lookalike_simd::level(), self.supports.dimensions, self.supports.iter())
    }

    /// The class that wins the most pairs; of equals, the one whose narrowest margin is widest.
    /// The confidence is the logistic function of twice that margin.
    pub fn predict(&self, supports: &Panels, point: &[f32]) -> (u32, f32) {
        let mut kernel = vec![0.0; self.supports.iter().len()];
        supports.gaussians(self.gamma, point, &mut kernel);
        let mut records = vec![(0, f32::INFINITY); self.classes as usize];
        for Machine { classes, weights, offset } in &self.machines {
            let sum: f32 = weights.iter().map(|&(at, weight)| weight * kernel[at as usize]).sum();
            for (&class, margin) in classes.iter().zip([sum - offset, offset - sum]) {
                let (wins, narrowest) = &mut records[class as usize];
                (*wins, *narrowest) = (*wins + u32::from(margin > 0.0), narrowest.min(margin));
            }
        }
        let best =
            (0..).zip(records).max_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        best.map_or((0, 0.0), |(class, (_, margin))| (class, (1.0 + (-2.0 * margin).exp()).recip()))
    }
}

impl Machine {
    fn solve(classes: [u32; 2], columns: Columns, cost: f64) -> Self {
        let (examples, signs): (Vec<u32>, Vec<i8>) = columns.examples.iter().copied().unzip();
        let (count, variant) = (examples.len(), SolverVariant::Standard);
        let (linear, mut alphas) = (vec![-1.0; count], vec![0.0; count]);
        let columns = Box::new(columns);
        let solution = Solver::solve(
            variant,
            count,
            columns,
            &linear,
            &signs,
            &mut alphas,
            cost,
            cost,
            TOLERANCE,
            true,
        );
        let weights = alphas.iter().zip(signs).map(|(&alpha, sign)| alpha as f32 * f32::from(sign));
        let weights = examples.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0);
        Self { classes, weights: weights.collect(), offset: solution.rho as f32 }
    }
}

/// The signed kernel matrix of two classes, a column at a time.
struct Columns<'a> {
    points: &'a Points,
    panels: Panels,
    gamma: f32,
    /// (place among the points, sign).
    examples: Vec<(u32, i8)>,
    diagonal: Vec<f64>,
    cache: Cache,
}

impl<'a> Columns<'a> {
    fn new(points: &'a Points, gamma: f32, examples: Vec<(u32, i8)>) -> Self {
        let (diagonal, cache) =
            (vec![1.0; examples.len()], Cache::new(examples.len(), CACHE_BYTES));
        let chosen = examples.iter().map(|&(at, _)| points.get(at as usize));
        let panels = Panels::new(lookalike_simd::level(), points.dimensions, chosen);
        Self { points, panels, gamma, examples, diagonal, cache }
    }
}

impl QMatrix for Columns<'_> {
    fn get_q(&mut self, column: usize, len: usize) -> &[Qfloat] {
        let (values, known) = self.cache.get_data(column, len);
        if known < len {
            let (own, own_sign) = self.examples[column];
            self.panels.gaussians(self.gamma, self.points.get(own as usize), &mut values[..len]);
            let signed = values[..len].iter_mut().zip(&self.examples);
            signed.for_each(|(value, (_, sign))| *value *= f32::from(own_sign * sign));
        }
        &values[..len]
    }

    fn get_qd(&self) -> &[f64] {
        &self.diagonal
    }

    fn swap_index(&mut self, first: usize, second: usize) {
        self.cache.swap_index(first, second);
        self.examples.swap(first, second);
        self.panels.swap(first, second);
    }
}
