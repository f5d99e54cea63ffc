//! Tells pages and screenshots from photos.

use lookalike_picture::Plane;

/// Levels this near the ground's are the ground, and those this far from it are ink.
const GROUND: u8 = 12;
const INK: u8 = 48;
/// About a line of text.
const FEWEST_STROKES: usize = 100;

/// Whether much of a picture is of one level, as paper and the ground of a window are.
pub(super) fn is_on_paper(luma: &Plane) -> bool {
    ground(luma).is_some()
}

/// Whether most of what its rows cross on that ground is thin strokes. `luma` is at full size.
pub(super) fn has_print(luma: &Plane) -> bool {
    let Some(ground) = ground(luma) else { return false };
    let widest = (luma.width.max(luma.height) / 128).max(8);
    let rows = luma.samples.chunks_exact(luma.width);
    let runs = rows.flat_map(|row| row.split(move |level| level.abs_diff(ground) <= GROUND));
    let (mut marks, mut strokes) = (0, 0);
    for run in runs.filter(|run| run.iter().any(|level| level.abs_diff(ground) > INK)) {
        marks += 1;
        strokes += usize::from(run.len() <= widest);
    }
    strokes > FEWEST_STROKES.max(marks / 2)
}

/// The commonest level, if it and its two neighbours cover a fifth of the picture.
fn ground(luma: &Plane) -> Option<u8> {
    let mut counts = [0; 256];
    luma.samples.iter().for_each(|&level| counts[usize::from(level)] += 1);
    let near = counts.windows(3).map(|near| near.iter().sum::<usize>());
    let (most, level) = near.zip(1..=254).max()?;
    (most > luma.samples.len() / 5).then_some(level)
}
