//! A comparison as one page that needs no other file and runs no script.

mod codebooks;
mod html;
mod plots;
mod worst;

use std::path::Path;

use super::{Comparison, Measure, Retrieval};
use crate::{Progress, Result, Unit, output};
use html::{data_url, escaped, table};
use plots::Series;

/// A plot with more lines or bars than this cannot be read.
const MOST_DRAWN: usize = 10;

impl Comparison {
    /// The report, as HTML. It reads the worst queries and their hits again, to show them.
    pub fn report(&self, progress: &dyn Progress) -> Result<String> {
        let (title, summary) = (escaped(&self.subject()), self.summary());
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
             <link rel=\"icon\" href=\"data:,\"><title>Retrieval on {title}</title>\
             <style>{}</style>\n<h1>Retrieval on {title}</h1><p class=\"quiet\">{summary}</p>\n",
            include_str!("style.css"),
        );
        page.extend(self.overview().iter().map(table));
        let drawn = self.drawn_rows();
        if drawn.len() < self.by_class().count() {
            page += &format!("<p>The {MOST_DRAWN} rows of highest precision are drawn below.</p>");
        }
        page += &self.plots(&drawn);
        page.extend(drawn.first().map(|_| table(&self.rates())));
        progress.start("drawing the report", Some(drawn.len() as u64), Unit::Items);
        for (place, &(at, retrieval)) in drawn.iter().enumerate() {
            let method = self.set.contenders[self.answers[at].0].method.iter();
            let books =
                method.flat_map(|method| method.descriptors()).filter_map(|d| d.codebooks());
            page += &format!(
                "<details{}><summary>{}</summary>{}{}{}</details>\n",
                if place == 0 { " open" } else { "" },
                escaped(&self.rows[at].title()),
                self.worst_queries(at),
                plots::confusion(retrieval),
                books.map(|books| codebooks::draw(&books)).collect::<Result<String>>()?,
            );
            progress.step(1)?;
        }
        page += &self.downloads();
        Ok(page + "</html>\n")
    }

    /// Writes [`Comparison::report`] to a file, whole or not at all.
    pub fn write_report(&self, path: &Path, progress: &dyn Progress) -> Result<()> {
        let page = self.report(progress)?;
        output::write_whole(path, |file| file.write_all(page.as_bytes()))
    }

    /// The collection's folder by its name alone, since the page may be passed on.
    fn subject(&self) -> String {
        let name = self.dataset.roots.first().and_then(|root| root.file_name());
        name.map_or_else(|| "labelled pictures".into(), |name| name.to_string_lossy().into())
    }

    /// The rows that are drawn, each with its place.
    fn drawn_rows(&self) -> Vec<(usize, &Retrieval)> {
        let rows = self.rows.iter().enumerate();
        let mut rows: Vec<_> =
            rows.filter_map(|(at, row)| Some((at, row.retrieval.as_ref()?))).collect();
        let precision = |retrieval: &Retrieval| retrieval.measures[Measure::Precision].value;
        rows.sort_by(|a, b| precision(b.1).total_cmp(&precision(a.1)));
        rows.truncate(MOST_DRAWN);
        rows.sort_by_key(|&(at, _)| at);
        rows
    }

    fn plots(&self, drawn: &[(usize, &Retrieval)]) -> String {
        let series = |&(at, retrieval): &(usize, _)| Series {
            title: escaped(&self.rows[at].title()),
            retrieval,
        };
        let series: Vec<_> = drawn.iter().map(series).collect();
        if series.is_empty() {
            return String::new();
        }
        let legend = plots::legend(&series);
        format!(
            "<h2>Curves</h2>{legend}<div class=\"pair\">{}{}</div>\n\
             <h2>Precision at {} in each class</h2>{legend}{}\n",
            plots::precision_recall(&series),
            plots::precision_at(&series),
            self.protocol.top,
            plots::class_bars(&series),
        )
    }

    fn downloads(&self) -> String {
        let links = self.sheets().into_iter().map(|sheet| {
            let (name, url) = (sheet.name, data_url("text/csv", &sheet.to_csv()));
            format!("<a download=\"{name}.csv\" href=\"{url}\">{name}.csv</a> ")
        });
        format!("<h2>Tables as CSV</h2><p class=\"links\">{}</p>\n", links.collect::<String>())
    }
}
