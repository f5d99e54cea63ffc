//! What fingerprints alone can tell: how two pictures align, and whether they may be copies.

use super::Fingerprint;
use super::alignment::{Alignment, Orientation};
use super::compare::{Comparison, Overlap};
use super::edits::Aligned;
use super::refine::{align_thumbnails, refine, softened};
use super::signature::{Signature, window};

/// Signatures less alike than this are not worth aligning.
pub(super) const LEAST_COSINE: f32 = 0.66;
/// Slopes of a thumbnail, in levels a sample, that saving again may cause.
const NOISE: f32 = 0.8;

/// Two thumbnails that fit.
#[derive(Clone, Copy)]
pub(super) struct Match<'a> {
    pub aligned: Aligned<'a>,
    /// The correlation of their detail.
    pub likeness: f32,
    pub comparison: Comparison,
}

impl<'a> Match<'a> {
    /// Tries a guess at where the inner thumbnail lies in the outer.
    pub fn near(inner: &'a Fingerprint, outer: &'a Fingerprint, guess: Alignment) -> Option<Self> {
        let fit = align_thumbnails(&inner.grey(), &outer.grey(), guess)?;
        let aligned = if fit.alignment.determinant().abs() <= 1.0 {
            Aligned { prints: [inner, outer], thumbnails: fit.alignment }
        } else {
            Aligned { prints: [outer, inner], thumbnails: fit.alignment.inverse() }
        };
        if fit.likeness >= 0.45 { Self::of(aligned, fit.likeness) } else { None }
    }

    /// Whether a match from [`Match::near`] is better than six free numbers make of two strangers.
    pub fn is_beyond_chance(&self) -> bool {
        let Comparison { agreeing, differing, shading, .. } = self.comparison;
        self.likeness >= 0.62 && differing < agreeing.min(0.3) + 0.01 && shading > 0.5
    }

    /// Searches every orientation, and each picture for the other.
    pub fn between(first: &'a Fingerprint, second: &'a Fingerprint) -> Option<Self> {
        if first.is_blank() || second.is_blank() {
            return None;
        }
        let prints = [first, second];
        let windows = prints.map(|print| Signature::of_windows(&print.grey()));
        let mut guesses = Vec::new();
        for (inner, orientation) in (0..2).flat_map(|at| Orientation::ALL.map(move |to| (at, to))) {
            let whole = windows[inner][0].oriented(orientation);
            let dots = windows[1 - inner].iter().map(|signature| signature.dot(&whole));
            let likely =
                dots.enumerate().filter(|&(_, dot)| Signature::cosine(dot) >= LEAST_COSINE - 0.1);
            guesses.extend(likely.map(|(number, dot)| (dot, inner, orientation, number)));
        }
        guesses.sort_by_key(|guess| -guess.0);

        let exact = guesses.iter().find(|guess| guess.1 == 0 && guess.3 == 0);
        let mut best = Self::exactly(
            first,
            second,
            exact.map_or(Alignment::IDENTITY, |guess| guess.2.back().inverse()),
        );
        for &(_, inner, orientation, number) in guesses.iter().take(4) {
            if best.is_some_and(|best| best.likeness > 0.97) {
                break;
            }
            let guess = orientation.back().inverse().then(Alignment::onto(window(number)));
            let found =
                Self::near(prints[inner], prints[1 - inner], guess).filter(Self::is_beyond_chance);
            // Six free numbers always fit a little better than none.
            let to_beat = best.map_or(0.0, |best| best.likeness + 0.015);
            best = found.filter(|found| found.likeness > to_beat).or(best);
        }
        best
    }

    /// Lays one whole picture exactly over the other.
    pub fn exactly(
        inner: &'a Fingerprint,
        outer: &'a Fingerprint,
        turn: Alignment,
    ) -> Option<Self> {
        let [from, to] = [inner, outer].map(|print| Alignment::onto(print.inside()));
        let thumbnails = from.then(turn).then(to.inverse());
        let likeness =
            refine(&softened(&inner.grey(), thumbnails), &outer.grey(), thumbnails, 1, 1)?.likeness;
        // With nothing left to choose, much less likeness is beyond chance.
        let aligned = Aligned { prints: [inner, outer], thumbnails };
        if likeness >= 0.25 { Self::of(aligned, likeness) } else { None }
    }

    fn of(aligned: Aligned<'a>, likeness: f32) -> Option<Self> {
        let [inner, outer] = aligned.prints.map(Fingerprint::grey);
        let inner = softened(&inner, aligned.thumbnails);
        let comparison = Overlap::of(&inner, &outer, aligned.thumbnails).compare(NOISE).0;
        let plausible = comparison.differing <= 0.5;
        plausible.then_some(Self { aligned, likeness, comparison })
    }
}
