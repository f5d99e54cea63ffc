//! Vectors, and tables of them.
//!
//! A vector is a run of 32-bit words that holds its [`Layout`]'s parts one after another, so that
//! a row of a memory-mapped file is compared where it lies.

mod layout;
mod row_set;
mod rows;

pub use layout::{Kind, Layout, Part, Values};
pub use row_set::RowSet;
pub use rows::{Rows, Slot, Table};

#[cfg(target_endian = "big")]
compile_error!("stored vectors are little-endian, and are used without conversion");

/// One descriptor's account of one picture. It is built part by part, in its layout's order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vector(Vec<u32>);

impl Vector {
    /// Appends a part of signed bytes, a multiple of four of them.
    pub fn bytes(mut self, values: &[i8]) -> Self {
        let words = bytemuck::cast_slice::<i8, [u8; 4]>(values);
        self.0.extend(words.iter().map(|&word| u32::from_le_bytes(word)));
        self
    }

    /// Appends a part of floats.
    pub fn floats(mut self, values: &[f32]) -> Self {
        self.0.extend_from_slice(bytemuck::cast_slice(values));
        self
    }

    /// Appends a sparse part: the count, places and values of the floats that are not 0.
    pub fn sparse(mut self, dense: &[f32]) -> Self {
        let kept = || (0..).zip(dense).filter(|(_, value)| **value != 0.0);
        self.0.push(kept().count() as u32);
        self.0.extend(kept().map(|(place, _)| -> u32 { place }));
        self.0.extend(kept().map(|(_, value)| value.to_bits()));
        self
    }

    /// The words as stored.
    pub fn words(&self) -> &[u32] {
        &self.0
    }
}

impl From<&[u32]> for Vector {
    fn from(words: &[u32]) -> Self {
        Self(words.to_vec())
    }
}
