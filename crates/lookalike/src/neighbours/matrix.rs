//! Rows of signed bytes, all of one length.

/// Rows that lie end to end. Their length is a multiple of four.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub values: &'a [i8],
    pub dimensions: usize,
}

impl<'a> Matrix<'a> {
    pub fn of<const D: usize>(rows: &'a [[i8; D]]) -> Self {
        const { assert!(D > 0 && D.is_multiple_of(4)) };
        Self { values: rows.as_flattened(), dimensions: D }
    }

    /// Other values, in rows as long as these.
    pub fn with(self, values: &[i8]) -> Matrix<'_> {
        Matrix { values, dimensions: self.dimensions }
    }

    pub fn count(self) -> usize {
        self.values.len() / self.dimensions
    }

    #[inline(always)]
    pub fn row(self, row: u32) -> &'a [i8] {
        &self.values[row as usize * self.dimensions..][..self.dimensions]
    }

    /// Copies of some rows, end to end.
    pub fn gather(self, rows: impl IntoIterator<Item = u32>) -> Vec<i8> {
        let mut values = Vec::new();
        rows.into_iter().for_each(|row| values.extend_from_slice(self.row(row)));
        values
    }
}
