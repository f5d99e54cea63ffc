//! The block colour co-occurrence matrix and block pattern histogram (Qiu, eq. 7 to 10).

use lookalike_btc::{Codec, Codewords, Quantizers};
use lookalike_picture::Source;

use super::counts::histogram;
use super::floats;
use crate::distance::Distance;
use crate::method::codebook::{ColorTables, PatternCodebook, Plan};
use crate::method::{Entry, Extractor, Recipe, Trainer};
use crate::vector::{Kind, Layout, Part, Vector};
use crate::{Progress, Result};

pub(crate) const BTC: Entry = Entry {
    name: "btc",
    summary: "BTC: co-occurrence of each block's two colours, and a histogram of bit patterns",
    version: 1,
    distance: Distance::Relative,
    weights: &[1.0; 2],
    root_per_part: false,
    recipe: |keys| Ok(Box::new(Btc(Plan::from_keys(keys, Codec::Btc, ColorTables::Shared, 256)?))),
};

struct Btc(Plan);

impl Recipe for Btc {
    fn layout(&self) -> Layout {
        let matrix = Part { name: "BCCM", kind: Kind::Sparse, len: self.0.colors.pow(2) };
        Layout(vec![matrix, floats("BPH", self.0.patterns)])
    }

    fn trainer(&self) -> Option<&dyn Trainer> {
        Some(&self.0)
    }

    fn extractor(&self, model: &[u8], _: &dyn Progress) -> Result<Box<dyn Extractor>> {
        let fitted = self.0.parse(model)?;
        Ok(Box::new(Indexer {
            plan: self.0,
            colors: Codewords::new(fitted.colors.as_chunks().0),
            patterns: PatternCodebook::new(&fitted.patterns, self.0.format.block),
        }))
    }
}

struct Indexer {
    plan: Plan,
    colors: Codewords<3>,
    patterns: PatternCodebook,
}

impl Extractor for Indexer {
    fn extract(&self, source: &Source) -> Result<Vector> {
        let stream = self.plan.stream(source)?;
        let Quantizers::Indexed { palette, low, high } = stream.quantizers() else {
            unreachable!("a BTC stream has a palette")
        };
        let local_to_global = self.colors.nearest(palette);
        let global = |&local: &u8| local_to_global[usize::from(local)];
        // Row i is MC1, the mean of the pixels at or above the block's mean; column j is MC2.
        let cell = |(high, low)| global(high) * self.plan.colors as u16 + global(low);
        let cells: Vec<u16> = high.iter().zip(low).map(cell).collect();
        Ok(Vector::default()
            .sparse(&histogram(&cells, self.plan.colors.pow(2)))
            .floats(&histogram(&self.patterns.nearest(&stream.patterns()), self.plan.patterns)))
    }
}
