//! Decides whether two pictures are copies, and how they differ.
//!
//! Thumbnails settle most pairs. Those that they match but leave in doubt are read again: at the
//! size of the small picture for a caption or a page, and at full size for one word of a screenshot.

use lookalike_picture::{Metadata, Source};

use super::Fingerprint;
use super::alignment::Alignment;
use super::closer::{self, Finding};
use super::compare::Comparison;
use super::content::{Content, Opened, is_lossless};
use super::detail::{self, Difference};
use super::edits::{Aligned, Edit, Flaws};
use super::paper::is_on_paper;
use super::screen::Match;

/// How a copy relates to the picture that it was proved against.
#[derive(Clone, Debug)]
pub(super) struct Proof {
    /// From the whole copy to the whole picture.
    pub alignment: Alignment,
    /// Empty if it was only saved again or resized.
    pub edits: Vec<Edit>,
    /// The picture's flaws, then the copy's.
    pub flaws: [Flaws; 2],
}

impl Proof {
    /// The same proof, with the copy as the picture.
    pub fn reversed(self) -> Self {
        Self { alignment: self.alignment.inverse(), flaws: [self.flaws[1], self.flaws[0]], ..self }
    }
}

/// Swapping the two pictures gives the same verdict.
pub(super) fn prove(picture: &Opened, copy: &Opened) -> Option<Proof> {
    let opened = [picture, copy];
    let (picture, copy) = (picture.content, copy.content);
    if are_different_shots(&picture.metadata, &copy.metadata) {
        return None;
    }
    let (low, high) = if picture.hash < copy.hash { (picture, copy) } else { (copy, picture) };
    let found = Match::between(low.fingerprint.as_ref()?, high.fingerprint.as_ref()?)?;
    let aligned = found.aligned;
    let copy_is_inner = std::ptr::eq(aligned.prints[0], copy.fingerprint.as_ref()?);
    let opened = if copy_is_inner { [opened[1], opened[0]] } else { opened };
    let pair = opened.map(|side| side.content);

    let (mut edits, mut flaws) = aligned.shape_edits()?;
    if is_forced(&found, pair) {
        return None;
    }
    if aligned.tone_differs(&found.comparison, &mut flaws) {
        edits.push(Edit::Tone);
    }
    let sources =
        is_doubtful(&found, &edits, pair).then(|| opened[0].source().zip(opened[1].source()));
    let finding = match sources {
        None => Finding::Alike,
        Some(Some((inner, outer))) => with_files(&aligned, edits.is_empty(), pair, [inner, outer])?,
        Some(None) => without_files(&found, pair)?,
    };
    // Moved and scaled at will, the joints of any two walls meet. Their light and shade do not.
    if finding == Finding::Alike && !aligned.coincide() && found.comparison.shading < 0.75 {
        return None;
    }
    if let Finding::Overlay(side) = finding {
        flaws[side].overlaid = true;
        edits.push(Edit::Overlay);
    }
    let proof = Proof { alignment: aligned.wholes().inverse(), edits, flaws };
    Some(if copy_is_inner { proof.reversed() } else { proof })
}

/// Whether the camera's records tell of two presses of the shutter.
pub(super) fn are_different_shots(first: &Metadata, second: &Metadata) -> bool {
    fn differ<T>(first: Option<T>, second: Option<T>, differ: fn(T, T) -> bool) -> bool {
        first.zip(second).is_some_and(|(first, second)| differ(first, second))
    }
    // An editor may drop the fraction of a second, and round a ratio.
    let times = |a: &str, b: &str| !a.starts_with(b) && !b.starts_with(a);
    let settings = |a: f32, b: f32| a.max(b) > 1.08 * a.min(b);
    differ(first.taken.as_deref(), second.taken.as_deref(), times)
        || differ(first.exposure, second.exposure, settings)
        || differ(first.f_number, second.f_number, settings)
        || differ(first.iso, second.iso, |a, b| a != b)
}

/// Whether it took both a crop and a stretch to make the two fairly alike. Those can bring together
/// any two horizons or rows of columns, whereas a copy that had both fits closely.
fn is_forced(found: &Match, pair: [&Content; 2]) -> bool {
    let [inner, outer] = pair.map(|side| [side.width as f32, side.height as f32]);
    let [a, b, c, d, ..] = found.aligned.wholes().0;
    let across = (a * outer[0]).hypot(b * outer[1]) / inner[0];
    let down = (c * outer[0]).hypot(d * outer[1]) / inner[1];
    let least = match (across / down).max(down / across) {
        ..1.15 => 0.0,
        ..1.6 => 0.8,
        _ => 0.94,
    };
    !found.aligned.edges_meet() && found.likeness < least
}

fn is_doubtful(found: &Match, edits: &[Edit], pair: [&Content; 2]) -> bool {
    let Comparison { agreeing, differing, peak, .. } = found.comparison;
    let lossless = pair.iter().all(|side| is_lossless(&side.format));
    let convincing = found.likeness >= 0.88 && agreeing >= 0.4 && differing <= 0.005;
    let unseen_change = edits.is_empty() && (peak > 6.0 || lossless);
    !convincing || unseen_change || may_be_document(&found.aligned, pair)
}

/// Pages and screenshots differ in detail that no thumbnail shows.
fn may_be_document(aligned: &Aligned, pair: [&Content; 2]) -> bool {
    let is_plain = |print: &&Fingerprint| {
        print.busy()[0] < 0.4 || !(50.0..185.0).contains(&print.grey().mean())
    };
    let [inner, outer] = aligned.prints;
    let framed_unlike = (aligned.thumbnails.determinant().abs() - 1.0).abs() > 0.04;
    let surrounded =
        aligned.coincide() && (framed_unlike || inner.busy()[1].max(outer.busy()[1]) > 0.005);
    let from_camera = pair.iter().any(|side| side.metadata.exposure.is_some());
    surrounded || !from_camera && aligned.prints.iter().all(is_plain)
}

/// With the files out of reach, thumbnails must be more alike.
fn without_files(found: &Match, pair: [&Content; 2]) -> Option<Finding> {
    let Comparison { agreeing, differing, surplus, .. } = found.comparison;
    let least = if may_be_document(&found.aligned, pair) { 0.93 } else { 0.7 };
    if found.likeness < least || agreeing < 0.15 || differing > 0.25 {
        return None;
    }
    let side = usize::from(surplus[1] > surplus[0]);
    let one_sided = surplus[side] > 2.0 * surplus[1 - side];
    if differing < 0.02 {
        Some(Finding::Alike)
    } else {
        one_sided.then_some(Finding::Overlay(side))
    }
}

fn with_files(
    aligned: &Aligned,
    unedited: bool,
    pair: [&Content; 2],
    sources: [&Source; 2],
) -> Option<Finding> {
    let finding = closer::look(aligned, sources, if unedited { 0.002 } else { 0.03 })?;
    let on_paper = |source: &&Source| source.small().is_ok_and(|small| is_on_paper(&small.y));
    // A changed word leaves a screenshot about as long as it was; a palette makes a photo far shorter.
    let as_long = (0.67..1.5).contains(&(pair[0].bytes as f32 / pair[1].bytes as f32));
    let exacting = sources.iter().all(on_paper)
        || as_long && pair.iter().all(|side| is_lossless(&side.format));
    let must_be_same = finding == Finding::Alike && unedited && exacting;
    if must_be_same && detail::difference(sources[0], sources[1]).ok()? == Difference::Somewhere {
        return closer::faint_mark(aligned, sources);
    }
    Some(finding)
}
