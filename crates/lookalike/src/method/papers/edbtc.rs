//! Colour and bit pattern histograms of halftoned blocks (Guo and Prasetyo, eq. 4.11 to 4.18).

use lookalike_btc::{Codec, Codewords};
use lookalike_picture::Source;

use super::counts::histogram;
use super::floats;
use crate::distance::Distance;
use crate::method::codebook::{ColorTables, PatternCodebook, Plan};
use crate::method::{Entry, Extractor, Keys, Recipe, Trainer};
use crate::vector::{Layout, Vector};
use crate::{Progress, Result};

pub(crate) const EDBTC1: Entry = Entry {
    name: "edbtc1",
    summary: "error-diffusion BTC: histograms of min colours, max colours and bit patterns",
    version: 1,
    distance: Distance::Canberra,
    weights: &[1.0; 3],
    root_per_part: false,
    recipe: |keys| recipe(keys, Codec::Edbtc, ColorTables::Apart, 64),
};

pub(crate) const EDBTC2: Entry = Entry {
    name: "edbtc2",
    summary: "error-diffusion BTC: histograms of joined min and max colours, and bit patterns",
    weights: &[1.0; 2],
    recipe: |keys| recipe(keys, Codec::Edbtc, ColorTables::Joined, 64),
    ..EDBTC1
};

pub(crate) const ODBTC: Entry = Entry {
    name: "odbtc",
    summary: "the features of edbtc2 on an ordered-dither bitmap",
    recipe: |keys| recipe(keys, Codec::Odbtc, ColorTables::Joined, 256),
    ..EDBTC2
};

fn recipe(
    keys: &mut Keys,
    codec: Codec,
    tables: ColorTables,
    patterns: usize,
) -> Result<Box<dyn Recipe>> {
    let plan = Plan::from_keys(keys, codec, tables, patterns)?;
    Ok(Box::new(Histograms { plan, joined: tables == ColorTables::Joined }))
}

struct Histograms {
    plan: Plan,
    joined: bool,
}

impl Recipe for Histograms {
    fn layout(&self) -> Layout {
        let names: &[_] = if self.joined { &["CHF"] } else { &["CHFmin", "CHFmax"] };
        let colors = names.iter().map(|name| floats(name, self.plan.colors));
        Layout(colors.chain([floats("BHF", self.plan.patterns)]).collect())
    }

    fn trainer(&self) -> Option<&dyn Trainer> {
        Some(&self.plan)
    }

    fn extractor(&self, model: &[u8], _: &dyn Progress) -> Result<Box<dyn Extractor>> {
        let fitted = self.plan.parse(model)?;
        let colors = if self.joined {
            Colors::Joined(Codewords::new(fitted.colors.as_chunks().0))
        } else {
            let (low, high) = fitted.colors.as_chunks().0.split_at(self.plan.colors);
            Colors::Apart([low, high].map(Codewords::new))
        };
        let patterns = PatternCodebook::new(&fitted.patterns, self.plan.format.block);
        Ok(Box::new(Indexer { plan: self.plan, colors, patterns }))
    }
}

enum Colors {
    Apart([Codewords<3>; 2]),
    Joined(Codewords<6>),
}

struct Indexer {
    plan: Plan,
    colors: Colors,
    patterns: PatternCodebook,
}

impl Extractor for Indexer {
    fn extract(&self, source: &Source) -> Result<Vector> {
        let stream = self.plan.stream(source)?;
        let [low, high] = stream.colors();
        let indexed = match &self.colors {
            Colors::Apart([min, max]) => vec![min.nearest(&low), max.nearest(&high)],
            Colors::Joined(both) => {
                let pairs: Vec<_> =
                    low.iter().zip(&*high).map(|(&low, &high)| [low, high]).collect();
                vec![both.nearest(bytemuck::cast_slice(&pairs))]
            }
        };
        let colors = indexed.iter().map(|indices| histogram(indices, self.plan.colors));
        let patterns = histogram(&self.patterns.nearest(&stream.patterns()), self.plan.patterns);
        Ok(colors.chain([patterns]).fold(Vector::default(), |vector, part| vector.floats(&part)))
    }
}
