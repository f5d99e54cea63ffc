//! Which of two copies is the one to keep, and why.

use std::cmp::{Ordering, Reverse};

use super::content::{Content, File, Opened};
use super::proof::Proof;
use super::sharpness;

/// What can decide, the weightiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Merit {
    Sound,
    Kept,
    Whole,
    Unedited,
    Detail,
    Metadata,
    Online,
    Older,
    Name,
}

/// The merits that decided, as a sentence.
pub(super) fn reason(merits: impl IntoIterator<Item = Merit>) -> String {
    let mut merits: Vec<_> = merits.into_iter().collect();
    merits.sort();
    merits.dedup();
    let phrases = merits.iter().map(|merit| match merit {
        Merit::Sound => "is not damaged",
        Merit::Kept => "is under a folder to keep",
        Merit::Whole => "is whole",
        Merit::Unedited => "is unedited",
        Merit::Detail => "has more real detail",
        Merit::Metadata => "has richer metadata",
        Merit::Online => "is online",
        Merit::Older => "is older",
        Merit::Name => "has the simplest path",
    });
    let phrases: Vec<_> = phrases.collect();
    match phrases.split_last() {
        Some((last, [])) => format!("it {last}"),
        Some((last, others)) => format!("it {} and {last}", others.join(", ")),
        None => "no copy is clearly better".into(),
    }
}

/// `Greater` if the picture is better than the copy that was proved against it.
pub(super) fn contest(picture: &Opened, copy: &Opened, proof: &Proof) -> (Ordering, Merit) {
    let (first, second, [own, other]) = (picture.content, copy.content, proof.flaws);
    let merits: [(Merit, &dyn Fn() -> Ordering); 6] = [
        (Merit::Sound, &|| second.damaged.cmp(&first.damaged)),
        (Merit::Kept, &|| first.files[0].kept.cmp(&second.files[0].kept)),
        (Merit::Whole, &|| other.cropped.cmp(&own.cropped)),
        (Merit::Unedited, &|| other.retouches().cmp(&own.retouches())),
        (Merit::Detail, &|| detail(picture, copy, proof)),
        (Merit::Metadata, &|| richness(first).cmp(&richness(second))),
    ];
    let mut verdicts = merits.into_iter().map(|(merit, judge)| (judge(), merit));
    verdicts
        .find(|verdict| verdict.0.is_ne())
        .unwrap_or_else(|| among_equals(&first.files[0], &second.files[0]))
}

/// `Greater` if the first file is the better of two that show the same.
pub(crate) fn among_equals(first: &File, second: &File) -> (Ordering, Merit) {
    let name = |file: &File| (file.linked, file.path.as_os_str().len());
    let verdicts = [
        (first.kept.cmp(&second.kept), Merit::Kept),
        (second.offline.cmp(&first.offline), Merit::Online),
        (second.modified.cmp(&first.modified), Merit::Older),
    ];
    let by_name = || ((name(second), &second.path).cmp(&(name(first), &first.path)), Merit::Name);
    verdicts.into_iter().find(|verdict| verdict.0.is_ne()).unwrap_or_else(by_name)
}

/// Why the first of a content's files is kept over the others.
pub(super) fn merits_among(files: &[File]) -> impl Iterator<Item = Merit> {
    files[1..].iter().map(|other| among_equals(&files[0], other).1)
}

/// Sorts first what is likeliest to be kept, without comparing pictures.
pub(super) fn promise(content: &Content) -> impl Ord + use<> {
    let file = &content.files[0];
    let virtues = (file.kept, richness(content), content.pixels());
    (content.damaged, Reverse(virtues), file.modified, content.hash)
}

fn richness(content: &Content) -> usize {
    let metadata = &content.metadata;
    let records =
        [metadata.taken.is_some(), metadata.camera.is_some(), metadata.exposure.is_some()];
    let extras = [metadata.gps, metadata.bit_depth > 8, metadata.more_frames, metadata.video];
    records.into_iter().chain(extras).filter(|&has| has).count()
}

/// Reads the files only where pixel counts and lengths may mislead.
fn detail(picture: &Opened, copy: &Opened, proof: &Proof) -> Ordering {
    let (first, second) = (picture.content, copy.content);
    let density =
        proof.alignment.determinant().abs() * first.pixels() as f32 / second.pixels() as f32;
    let by_pixels =
        if (0.94..1.06).contains(&density) { Ordering::Equal } else { density.total_cmp(&1.0) };
    let settled = if by_pixels.is_eq() {
        !proof.edits.is_empty() || (0.8..1.25).contains(&(first.bytes as f32 / second.bytes as f32))
    } else {
        // An enlargement does not gain a camera's records that its source lacks.
        first.metadata.exposure.is_some().cmp(&second.metadata.exposure.is_some()) == by_pixels
    };
    let measured = || sharpness::compare(picture.source()?, copy.source()?, proof.alignment).ok();
    if settled { by_pixels } else { measured().unwrap_or(by_pixels) }
}
