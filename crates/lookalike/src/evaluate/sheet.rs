//! A table of results, as text and as CSV.

use std::fmt;
use std::path::Path;

use super::Estimate;
use crate::{Result, output};

/// A cell of a [`Sheet`].
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Nothing is known.
    Empty,
    /// A name.
    Text(String),
    /// A count.
    Count(usize),
    /// A number.
    Number(f64),
    /// A rate from 0 to 1.
    Rate(Estimate),
    /// A difference between two rates.
    Change(Estimate),
    /// A mean of counts.
    Mean(Estimate),
}

impl Cell {
    /// Its figure and interval, if it has both.
    pub fn estimate(&self) -> Option<Estimate> {
        match *self {
            Self::Rate(estimate) | Self::Change(estimate) | Self::Mean(estimate) => Some(estimate),
            _ => None,
        }
    }

    /// How people see it: the figure, and how far its interval reaches on the wider side.
    pub fn shown(&self) -> (String, String) {
        let reach = self.estimate().map_or(0.0, |e| (e.high - e.value).max(e.value - e.low));
        match self {
            Self::Empty => Default::default(),
            Self::Text(text) => (text.replace(char::is_control, "\u{fffd}"), String::new()),
            Self::Count(count) => (count.to_string(), String::new()),
            Self::Number(number) => (format!("{number:.3}"), String::new()),
            Self::Rate(rate) => (format!("{:.3}", rate.value), format!(" ±{reach:.3}")),
            Self::Mean(mean) => (format!("{:.1}", mean.value), format!(" ±{reach:.1}")),
            Self::Change(change) => {
                let mark = if change.low > 0.0 || change.high < 0.0 { '*' } else { ' ' };
                (format!("{:+.3}", change.value), format!(" ±{reach:.3}{mark}"))
            }
        }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

/// A table of results. It displays as aligned text.
#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    /// The stem of its file.
    pub name: &'static str,
    /// What it shows.
    pub title: String,
    /// The headings.
    pub header: Vec<String>,
    /// A cell under each heading.
    pub rows: Vec<Vec<Cell>>,
}

impl Sheet {
    pub(crate) fn new(
        name: &'static str,
        title: impl Into<String>,
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { name, title: title.into(), header, rows: rows.into_iter().collect() }
    }

    /// The table as CSV. A figure with an interval takes three columns.
    pub fn to_csv(&self) -> Vec<u8> {
        let has_interval =
            |column: usize| self.rows.iter().any(|row| row[column].estimate().is_some());
        let wide: Vec<_> = (0..self.header.len()).map(has_interval).collect();
        let width = |wide: bool| if wide { 3 } else { 1 };
        let header = self.header.iter().zip(&wide).flat_map(|(name, &wide)| {
            let name = output::spreadsheet_text(name).into_owned();
            ["", "_low", "_high"].map(|end| format!("{name}{end}")).into_iter().take(width(wide))
        });
        let fields = |(cell, &wide): (&Cell, _)| match (cell, cell.estimate()) {
            (_, Some(e)) => [e.value, e.low, e.high].map(|number| format!("{number:.6}")).into(),
            (Cell::Text(text), _) => vec![output::spreadsheet_text(text).into_owned()],
            (Cell::Number(number), _) => vec![format!("{number:.6}")],
            _ => vec![cell.shown().0; width(wide)],
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        let rows = self.rows.iter().map(|row| row.iter().zip(&wide).flat_map(fields).collect());
        for record in std::iter::once(header.collect::<Vec<_>>()).chain(rows) {
            writer.write_record(record).expect("every row has the header's length");
        }
        writer.into_inner().expect("memory takes any bytes")
    }

    /// Writes [`Sheet::to_csv`] to a file, whole or not at all.
    pub fn write_csv(&self, path: &Path) -> Result<()> {
        output::write_whole(path, |file| file.write_all(&self.to_csv()))
    }

    /// Whether a column holds names, which are set to the left.
    pub(super) fn is_text(&self, column: usize) -> bool {
        self.rows.first().is_some_and(|row| matches!(row[column], Cell::Text(_)))
    }
}

impl fmt::Display for Sheet {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        let text = |cell: &Cell| <[String; 2]>::from(cell.shown()).concat();
        let header = self.header.iter().map(|name| text(&name.clone().into())).collect();
        let rows = self.rows.iter().map(|row| row.iter().map(text).collect());
        let lines: Vec<Vec<String>> = std::iter::once(header).chain(rows).collect();
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
        let widths: Vec<_> = (0..self.header.len()).filter_map(width).collect();
        writeln!(to, "{}", self.title)?;
        for line in &lines {
            let cells = line.iter().zip(&widths).enumerate().map(|(column, (text, &width))| {
                let padding = " ".repeat(width - text.chars().count());
                if self.is_text(column) { format!("{text}{padding}") } else { padding + text }
            });
            writeln!(to, "  {}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
