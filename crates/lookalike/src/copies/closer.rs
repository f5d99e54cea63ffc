//! A closer look at two pictures whose thumbnails match.

use lookalike_picture::{Plane, Planes, Source};

use super::alignment::{Alignment, Rectangle};
use super::compare::{Comparison, Overlap};
use super::edits::Aligned;
use super::ink::Ink;
use super::paper::is_on_paper;
use super::raster::Raster;
use super::refine::refine;

/// The longest side at which pictures are compared, and at which what differs is examined.
const SIDES: [f32; 2] = [128.0, 384.0];
/// Slopes at the first of those, in levels a sample, that saving again may cause.
const NOISE: f32 = 3.0;

/// What two copies show where they overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Finding {
    Alike,
    /// Something was drawn over the inner picture (0) or the outer (1).
    Overlay(usize),
}

/// `None` if they are no copies. With `least_evidence` as the share that must have edges in common.
pub(super) fn look(
    aligned: &Aligned,
    sources: [&Source; 2],
    least_evidence: f32,
) -> Option<Finding> {
    let part = if aligned.coincide() { Rectangle::UNIT } else { aligned.prints[0].inside() };
    let mut to_outer = Alignment::onto(part).then(aligned.wholes());
    let small = [&sources[0].small().ok()?.y, &sources[1].small().ok()?.y];
    let [inner, outer] = at_one_scale(sources, small, part, to_outer, SIDES[0]);
    if !aligned.coincide() {
        to_outer = refine(&inner, &outer, to_outer, 1, 3)?.alignment;
    }
    let overlap = Overlap::of(&inner, &outer, to_outer);
    let (comparison, differs) = overlap.compare(NOISE);
    let Comparison { agreeing, differing, surplus, .. } = comparison;
    // Moved and scaled at will, the rules and bars of any two documents can be made to meet.
    let on_paper = small.into_iter().all(is_on_paper);
    let most = if on_paper && !aligned.coincide() { 0.3 * agreeing } else { agreeing };
    if agreeing < least_evidence || differing > most.min(0.25) {
        return None;
    }
    if surplus[0].max(surplus[1]) < 0.5 && differing < 0.15 * agreeing {
        return Some(Finding::Alike);
    }

    ink(sources, part, to_outer, &differs)?.drawn_side(on_paper).map(Finding::Overlay)
}

/// For two that coincide, and differ only at full size: a watermark too faint for [`look`].
pub(super) fn faint_mark(aligned: &Aligned, sources: [&Source; 2]) -> Option<Finding> {
    let anywhere = Raster { width: 8, height: 8, samples: vec![1.0; 64] };
    let ink = ink(sources, Rectangle::UNIT, aligned.wholes(), &anywhere)?;
    ink.watermarked_side(true).map(Finding::Overlay)
}

fn ink(
    sources: [&Source; 2],
    part: Rectangle,
    to_outer: Alignment,
    differs: &Raster,
) -> Option<Ink> {
    let large = [sources[0].thumbnail(512).ok()?, sources[1].thumbnail(512).ok()?];
    let large = large.map(|picture| Planes::of(&picture).y);
    let [inner, outer] = at_one_scale(sources, large.each_ref(), part, to_outer, SIDES[1]);
    Some(Ink::of(&Overlap::of(&inner, &outer, to_outer), differs))
}

/// A part of the inner plane and all of the outer, at the finest scale that both pictures really
/// have, up to `side`.
fn at_one_scale(
    sources: [&Source; 2],
    planes: [&Plane; 2],
    part: Rectangle,
    to_outer: Alignment,
    side: f32,
) -> [Raster; 2] {
    let parts = [part, to_outer.carry(Rectangle::UNIT)];
    let turned = |[x, y]: [f32; 2]| if to_outer.transposes() { [y, x] } else { [x, y] };
    let real = [0, 1].map(|at| {
        let (info, plane) = (sources[at].info(), planes[at]);
        let (width, height) =
            (plane.width.min(info.width as usize), plane.height.min(info.height as usize));
        [width as f32 * parts[at].width(), height as f32 * parts[at].height()]
    });
    let [width, height] = [0, 1].map(|axis| real[0][axis].min(turned(real[1])[axis]));
    let shrink = (side / width.max(height)).min(if side == SIDES[0] { 0.8 } else { 1.0 });
    let width = ((width * shrink / 8.0).round() * 8.0).max(16.0);
    let height = (height * shrink).round().max(16.0);
    let [across, down] = turned([width, height]);
    let outer = [across / parts[1].width(), down / parts[1].height()];
    [(planes[0], part, [width, height]), (planes[1], Rectangle::UNIT, outer)].map(
        |(plane, part, size)| {
            let [width, height] = size.map(|length| (length.round() as usize).max(2));
            Raster::of(plane, part.scaled(plane.width as f32, plane.height as f32), width, height)
        },
    )
}
