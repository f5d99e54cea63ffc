//! Checks on disk, at full detail, that a file is a spare copy of its keeper.

use std::fs::Metadata;
use std::path::Path;

use lookalike_picture::{Planes, Source};

use super::Stay;
use crate::copies::detail::{self, Difference};
use crate::copies::{Alignment, Member, Relation, paper, sharpness};
use crate::folder::Stamp;
use crate::{ContentHash, Input};

/// How the file and its keeper looked when they passed.
pub(super) struct Passed([Stamp; 2]);

impl Passed {
    /// Whether neither has been touched since.
    pub fn still_holds(&self, keeper: &Path, file: &Path) -> bool {
        let unchanged = |(path, then): (&Path, &Stamp)| {
            // Not the change time, which moving another link to the same file advances.
            let same = |now: Stamp| {
                (now.size, now.modified, now.inode) == (then.size, then.modified, then.inode)
            };
            path.metadata().is_ok_and(|metadata| same(stamp(path, &metadata)))
        };
        [keeper, file].into_iter().zip(&self.0).all(unchanged)
    }
}

/// With `edited_too`, a resized page passes although its small print cannot be compared.
pub(super) fn check(keeper: &Member, file: &Member, edited_too: bool) -> Result<Passed, Stay> {
    let gone = |what: &str| Stay::failure(format!("{what} is gone"));
    let keeper_metadata = keeper.path.metadata().map_err(|_| gone("its keeper"))?;
    let metadata = file.path.metadata().map_err(|_| gone("it"))?;
    let stamps = [stamp(&keeper.path, &keeper_metadata), stamp(&file.path, &metadata)];
    if stamps[0] == stamps[1] {
        return Err(Stay::precaution("it and its keeper are one file"));
    }
    let unreadable = |error: crate::Error| Stay::failure(error.to_string());
    let verdict = Input::from(&keeper.path).read(|kept| {
        Input::from(&file.path).read(|spare| {
            let changed =
                |member: &Member, source: &Source| ContentHash::of(source.bytes()) != member.hash;
            Ok(if changed(keeper, kept) {
                Some(Stay::failure("its keeper has changed since it was indexed"))
            } else if changed(file, spare) {
                Some(Stay::failure("it has changed since it was indexed"))
            } else if keeper.hash == file.hash {
                None
            } else {
                what_would_be_lost(kept, spare, file, edited_too)?.map(Stay::precaution)
            })
        })
    });
    verdict.map_err(unreadable)?.map_or(Ok(Passed(stamps)), Err)
}

fn stamp(path: &Path, metadata: &Metadata) -> Stamp {
    Stamp::new(metadata, crate::folder::platform::device(metadata) as i64, || path.into())
}

fn what_would_be_lost(
    keeper: &Source,
    spare: &Source,
    file: &Member,
    edited_too: bool,
) -> crate::Result<Option<&'static str>> {
    let (kept, own) = (keeper.metadata(), spare.metadata());
    let losses = [
        (own.bit_depth > kept.bit_depth.max(8), "it has a greater bit depth than its keeper"),
        (spare.has_alpha() && !keeper.has_alpha(), "it has an alpha channel that its keeper lacks"),
        // Only first frames are compared, so the keeper's others prove nothing.
        (own.more_frames, "it has further frames or pages"),
        (own.video && !kept.video, "it has an embedded video that its keeper lacks"),
        (own.taken.is_some() && kept.taken.is_none(), "it has a date that its keeper lacks"),
        (own.gps && !kept.gps, "it has a GPS position that its keeper lacks"),
        (file.fuller, "it is less cropped or edited than its keeper"),
    ];
    if let Some((_, loss)) = losses.into_iter().find(|loss| loss.0) {
        return Ok(Some(loss));
    }
    // Damage may show only when all of the picture is decoded.
    let picture = keeper.picture()?;
    let edited = file.relation == Relation::Edited;
    let to_keeper = if edited { file.alignment } else { Alignment::IDENTITY };
    let (kept, own) = (keeper.info(), spare.info());
    let is_larger = !edited && (own.width > kept.width || own.height > kept.height);
    let is_resized = (own.width, own.height) != (kept.width, kept.height);
    let detail = sharpness::compare(keeper, spare, to_keeper)?;
    Ok(if keeper.damage().is_some() {
        Some("its keeper is damaged")
    } else if detail.is_lt() {
        Some("it has more detail than its keeper")
    } else if detail.is_eq() && is_larger {
        Some("it is larger than its keeper, and may have more detail")
    } else if !edited && detail::difference(keeper, spare)? != Difference::None {
        Some("at full size it differs from its keeper")
    } else if !edited_too && is_resized && paper::has_print(&Planes::of(&picture).y) {
        // Resizing and saving again can change pale print as much as another digit does.
        Some("it is a resized page or screenshot, whose small print cannot be compared")
    } else {
        None
    })
}
