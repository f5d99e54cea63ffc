//! Vectors made elsewhere, in the two forms that `export` writes.

use std::path::Path;

use csv::StringRecord;

use super::table::{Table, cell};
use super::{Names, npy};
use crate::evaluate::Dataset;
use crate::{Error, Progress, Result};

/// Past this, the sum of squares would overflow.
const LARGEST_VALUE: f32 = 1e15;

/// A vector for each picture of a dataset, or for most.
#[derive(Clone, Debug)]
pub struct Vectors {
    dimensions: usize,
    values: Vec<f32>,
    /// Each item's row of `values`.
    rows: Vec<Option<usize>>,
}

impl Vectors {
    /// Rows of `dimensions` values, in the order of [`Dataset::items`].
    pub fn new(dimensions: usize, values: Vec<f32>) -> Result<Self> {
        if dimensions == 0 || !values.len().is_multiple_of(dimensions) {
            let problem = format!("{} values do not make vectors of {dimensions}", values.len());
            return Err(Error::invalid(problem, "give every picture a vector of the same length"));
        }
        if let Some(at) = values.iter().position(|&value| !is_usable(value)) {
            let problem = format!("vector {} holds the value {}", at / dimensions + 1, values[at]);
            return Err(Error::invalid(problem, format!("give numbers within ±{LARGEST_VALUE:e}")));
        }
        Ok(Self { dimensions, rows: (0..values.len() / dimensions).map(Some).collect(), values })
    }

    /// Reads a table with a path and a vector in each row, or a `.npy` matrix whose rows are named
    /// by the `.csv` beside it. Without that, they follow the dataset's order.
    pub fn read(path: &Path, set: &Dataset, progress: &dyn Progress) -> Result<Self> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy")) {
            let names = Names::of(set, path);
            let mut table = Table::read(path, &names, 2)?;
            table.rows.retain(|row| names.find(cell(row, table.files)).is_some());
            return from_table(&table)?.named(&table, &names);
        }
        let bytes = std::fs::read(path).map_err(Error::io("read", path))?;
        let (dimensions, values) = npy::matrix(&bytes).ok_or_else(|| {
            let problem = format!("{} is not a whole NumPy matrix of real numbers", path.display());
            Error::invalid(problem, "write it with `numpy.save`, a row for each picture")
        })?;
        let (vectors, beside) = (Self::new(dimensions, values)?, path.with_extension("csv"));
        let (count, shown) = (vectors.count(), path.display());
        if beside.exists() {
            let names = Names::of(set, &beside);
            let table = Table::read(&beside, &names, 1)?;
            if table.rows.len() != count {
                let paths = format!("{} has {} paths", beside.display(), table.rows.len());
                let problem = format!("{shown} has {count} vectors, but {paths}");
                return Err(Error::invalid(problem, "give one path for each vector, in order"));
            }
            return vectors.named(&table, &names);
        }
        if count != set.items.len() {
            let problem = format!("{shown} has {count} vectors for {} pictures", set.items.len());
            return Err(Error::invalid(
                problem,
                format!("list their paths in {}", beside.display()),
            ));
        }
        progress
            .note(&format!("{shown} has no .csv beside it, so its rows follow the sorted paths"));
        Ok(vectors)
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The pictures that it was made for.
    pub(crate) fn count(&self) -> usize {
        self.rows.len()
    }

    /// An item's vector.
    pub(crate) fn of(&self, item: usize) -> Option<&[f32]> {
        self.rows[item].map(|row| self.row(row))
    }

    fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.dimensions..][..self.dimensions]
    }

    /// Gives each vector to the picture that its row of the table names. Others are passed over,
    /// since an export may cover more than the dataset.
    fn named(mut self, table: &Table, names: &Names) -> Result<Self> {
        self.rows = vec![None; names.set.items.len()];
        for (at, row) in table.rows.iter().enumerate() {
            let Some(item) = table.item(row, table.files, names)? else { continue };
            if self.rows[item].replace(at).is_some_and(|earlier| self.row(earlier) != self.row(at))
            {
                let problem = format!("`{}` has two vectors", cell(row, table.files));
                return Err(table.refuse(row, problem, "give each picture one row"));
            }
        }
        Ok(self)
    }
}

fn is_usable(value: f32) -> bool {
    value.abs() <= LARGEST_VALUE
}

/// The values are the columns after the paths, or before them if the paths come last. One without
/// any number, such as a label's, is passed over.
fn from_table(table: &Table) -> Result<Vectors> {
    let number = |text: &str| match text.parse::<f32>() {
        Err(_) if table.delimiter != b',' => text.replace(',', ".").parse().ok(),
        parsed => parsed.ok(),
    };
    let labels = table.column(&["label", "class"]);
    let holds_values = |&column: &usize| {
        Some(column) != labels && table.rows.iter().any(|row| number(cell(row, column)).is_some())
    };
    let width = table.rows.iter().map(StringRecord::len).max().unwrap_or(0);
    let mut columns: Vec<_> = (table.files + 1..width).filter(holds_values).collect();
    if columns.is_empty() {
        columns.extend((0..table.files).filter(holds_values));
    }
    if columns.is_empty() {
        let problem = format!("{} holds no numbers", table.path.display());
        return Err(Error::invalid(problem, "give each picture a row: its path, then its values"));
    }
    let mut values = Vec::new();
    for row in &table.rows {
        for text in columns.iter().map(|&column| cell(row, column)) {
            values.push(number(text).filter(|&value| is_usable(value)).ok_or_else(|| {
                let problem = match text {
                    "" => "a value is missing".into(),
                    _ => format!("`{text}` is not a usable number"),
                };
                table.refuse(
                    row,
                    problem,
                    &format!("give each path {} finite numbers", columns.len()),
                )
            })?);
        }
    }
    Vectors::new(columns.len(), values)
}
