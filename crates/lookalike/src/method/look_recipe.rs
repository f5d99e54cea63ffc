//! `look` as a row of the table.

use lookalike_picture::Source;

use super::projection::DIMENSIONS;
use super::{Entry, Extractor, Recipe, look};
use crate::distance::Distance;
use crate::vector::{Kind, Layout, Part, Vector};
use crate::{Progress, Result};

pub(super) const LOOK: Entry = Entry {
    name: "look",
    summary: "colour and texture; the default",
    version: 3,
    distance: Distance::Cosine,
    weights: &[1.0],
    root_per_part: false,
    recipe: |_| Ok(Box::new(Look)),
};

struct Look;

impl Recipe for Look {
    fn layout(&self) -> Layout {
        Layout(vec![Part { name: "look", kind: Kind::Bytes, len: DIMENSIONS }])
    }

    fn extractor(&self, _: &[u8], _: &dyn Progress) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(Look))
    }
}

impl Extractor for Look {
    fn extract(&self, source: &Source) -> Result<Vector> {
        Ok(Vector::default().bytes(&look::describe(source.small()?)))
    }
}
