//! The queries that did worst, with their hits as pictures.

use std::path::Path;

use rayon::prelude::*;

use super::html::{data_url, escaped};
use crate::evaluate::ranker::Ranker;
use crate::evaluate::{Comparison, Measure};
use crate::{Input, Result};

const QUERIES: usize = 6;
const HITS: usize = 8;
/// The longest side of a picture on the page, in pixels.
const SIDE: u32 = 128;

impl Comparison {
    pub(super) fn worst_queries(&self, row: usize) -> String {
        let (contender, answers) = &self.answers[row];
        let precisions = answers.outcomes.iter().map(|outcome| outcome[Measure::MapWithoutQuery]);
        let mut queries: Vec<_> = precisions.zip(&self.protocol.queries).collect();
        queries.sort_by(|a, b| a.0.total_cmp(&b.0));
        let hits = HITS.min(self.set.collection.len() - usize::from(self.protocol.inside));
        let strips = queries.par_iter().take(QUERIES).map(|&(precision, &(query, class))| {
            let mut ranker =
                Ranker::new(&self.set, &self.set.contenders[*contender], self.rows[row].reranked);
            ranker.load(query);
            let figures = ranker.hits(hits).into_iter().map(|hit| {
                let is_right = self.set.samples[hit as usize].class == Some(class);
                if is_right {
                    self.figure(hit, "right", "✓ ")
                } else {
                    self.figure(hit, "wrong", "✗ ")
                }
            });
            let query = self.figure(query, "query", &format!("{precision:.2} · "));
            format!("<div class=\"strip\">{query}{}</div>\n", figures.collect::<String>())
        });
        format!(
            "<h3>The worst queries</h3><p class=\"quiet\">Each query with its average precision, \
             then its first hits.</p><div class=\"scroll\">{}</div>",
            strips.collect::<String>()
        )
    }

    fn figure(&self, row: u32, kind: &str, mark: &str) -> String {
        let sample = self.set.samples[row as usize];
        let class = escaped(sample.class.map_or("no class", |c| &self.set.classes[c as usize]));
        let name = sample.name(&self.dataset);
        let name = escaped(&Path::new(&name).file_name().unwrap_or_default().to_string_lossy());
        // Vectors can be scored without their pictures, so a name must be able to stand in.
        let picture = match self.thumbnail(row) {
            Ok(jpeg) => format!("<img alt=\"{name}\" src=\"{}\">", data_url("image/jpeg", &jpeg)),
            Err(_) => "<div></div>".into(),
        };
        format!(
            "<figure class=\"{kind}\" title=\"{class}: {name}\">{picture}\
             <figcaption>{mark}{class}<br><small>{name}</small></figcaption></figure>"
        )
    }

    fn thumbnail(&self, row: u32) -> Result<Vec<u8>> {
        let sample = self.set.samples[row as usize];
        let whole = self.dataset.input(sample.item)?.clone();
        let input =
            if let Some(tile) = sample.tile { Input::Region(whole.into(), tile) } else { whole };
        input.read(|source| Ok(source.preview(SIDE)?))
    }
}
