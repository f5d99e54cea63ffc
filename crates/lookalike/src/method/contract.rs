//! Turns a row of floats back into a description.

use super::Method;
use super::projection::{LENGTH, quantize};
use crate::vector::{Kind, Vector};
use crate::{Error, Result};

impl Method {
    /// How many values [`Method::expand`] gives.
    pub fn dimensions(&self) -> usize {
        self.descriptors().map(|descriptor| descriptor.layout().dimensions()).sum()
    }

    /// The inverse of [`Method::expand`]. Of `look` and `subject` only the direction counts, so a
    /// vector may have been scaled, or be the mean of several.
    pub fn contract(&self, mut values: &[f32]) -> Result<Vec<Vector>> {
        let dimensions = self.dimensions();
        if values.len() != dimensions {
            let problem = format!("`{self}` has {dimensions} values, not {}", values.len());
            return Err(Error::invalid(problem, "give vectors that this method made"));
        }
        if let Some(value) = values.iter().find(|value| !value.is_finite()) {
            let problem = format!("a vector holds the value {value}");
            return Err(Error::invalid(problem, "leave out the pictures that could not be read"));
        }
        let description = self.descriptors().map(|descriptor| {
            descriptor.layout().0.iter().fold(Vector::default(), |vector, part| {
                let values = values.split_off(..part.len).expect("the length was checked");
                match part.kind {
                    Kind::Bytes => vector.bytes(&bytes(values)),
                    Kind::Floats => vector.floats(values),
                    Kind::Sparse => vector.sparse(values),
                }
            })
        });
        Ok(description.collect())
    }
}

/// A stored vector comes back as it was; any other is brought to the stored length.
fn bytes(values: &[f32]) -> Vec<i8> {
    let bytes: Vec<i8> = values.iter().map(|&value| value as i8).collect();
    let whole = bytes.iter().zip(values).fold(true, |all, (&b, &v)| all & (f32::from(b) == v));
    let squares: i32 = bytes.iter().map(|&byte| i32::from(byte).pow(2)).sum();
    let stored = whole && ((LENGTH - 1).pow(2)..=LENGTH.pow(2)).contains(&squares);
    match values.try_into() {
        Ok(direction) if !stored => quantize(direction).into(),
        _ => bytes,
    }
}
