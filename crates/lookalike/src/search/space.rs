//! A table together with the way that its rows are compared.

use std::sync::Arc;

use super::approximate::Lists;
use crate::Method;
use crate::distance::{Metric, Probe};
use crate::vector::{Table, Vector};

/// A table together with the way that its rows are compared.
#[derive(Clone)]
pub struct Space {
    /// The vectors.
    pub table: Table,
    /// For each column, its metric and its share of the similarity.
    pub metrics: Vec<(Metric, f32)>,
    pub(super) lists: Option<Arc<Lists>>,
}

impl Space {
    /// Compares a table, which has a column for each member of the method, as the method says.
    pub fn new(method: &Method, table: Table) -> Self {
        let metrics = method.members().iter().map(|member| (member.metric.clone(), member.share));
        Self::with_metrics(table, metrics.collect())
    }

    /// Compares a table by a metric and a share for each column.
    pub fn with_metrics(table: Table, metrics: Vec<(Metric, f32)>) -> Self {
        Self { table, metrics, lists: None }
    }

    /// Whether re-ranking applies: to `look` and `subject`, never to the papers' methods.
    pub fn can_rerank(&self) -> bool {
        let mut columns = self.metrics.iter().zip(&self.table.columns);
        columns.all(|((metric, _), rows)| metric.is_byte_cosine(rows.layout()))
    }

    /// Prepares to compare one description with many rows.
    pub fn scorer<'a>(&'a self, description: &'a [Vector]) -> Scorer<'a> {
        let columns = self.metrics.iter().zip(&self.table.columns).zip(description);
        let probes = columns
            .map(|(((metric, _), rows), vector)| metric.probe(rows.layout(), vector.words()));
        Scorer { space: self, probes: probes.collect() }
    }
}

/// One description, ready to be compared with the rows of a space.
pub struct Scorer<'a> {
    space: &'a Space,
    probes: Vec<Probe<'a>>,
}

impl Scorer<'_> {
    /// Writes the similarity with each of `rows`. It is at most 1, and a cosine may be negative.
    pub fn similarities(&self, rows: &[u32], similarities: &mut [f32]) {
        similarities.fill(0.0);
        let columns = self.space.table.columns.iter().zip(&self.space.metrics);
        for (probe, (column, (_, share))) in self.probes.iter().zip(columns) {
            if *share > 0.0 {
                probe.add_similarities(column, rows, *share, similarities);
            }
        }
    }
}
