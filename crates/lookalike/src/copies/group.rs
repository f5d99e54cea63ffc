//! Groups of copies, as users get them.

use std::path::PathBuf;

use serde::{Serialize, Serializer};

use super::content::{Content, File};
use super::proof::Proof;
use super::{Alignment, Edit};
use crate::{ContentHash, output};

/// A picture and its copies.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    /// The one to keep, and then its copies, each proved against it.
    pub files: Vec<Member>,
    /// Why the first is the one to keep.
    pub reason: String,
}

/// How a file relates to the first of its group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// It is the first.
    Original,
    /// It has the same bytes.
    Identical,
    /// It was saved again or resized.
    Same,
    /// It differs by [`Member::edits`].
    Edited,
}

impl Relation {
    /// The name that JSON gives it.
    pub fn name(self) -> &'static str {
        ["original", "identical", "same", "edited"][self as usize]
    }
}

/// A file in a group.
#[derive(Clone, Debug, Serialize)]
pub struct Member {
    /// Where it is, or was before a move.
    #[serde(flatten, serialize_with = "output::path_fields")]
    pub path: PathBuf,
    /// How it relates to the first.
    pub relation: Relation,
    /// What differs between it and the first.
    pub edits: Vec<Edit>,
    /// Its width as displayed.
    pub width: u32,
    /// Its height as displayed.
    pub height: u32,
    /// The file's length.
    pub bytes: u64,
    /// Whether it cannot be opened now.
    pub offline: bool,
    /// From this picture to the first.
    pub alignment: Alignment,
    /// Where a move put it, or in a dry run would.
    #[serde(flatten, serialize_with = "moved_to_fields")]
    pub moved_to: Option<PathBuf>,
    /// Why a move left it where it is.
    pub stays: Option<String>,
    /// Whether that was a failure, and not a precaution.
    #[serde(skip)]
    pub failed: bool,
    #[serde(skip)]
    pub(super) hash: ContentHash,
    /// As [`File::linked`].
    #[serde(skip)]
    pub(super) linked: bool,
    /// Whether the first is cropped or edited where this is not.
    #[serde(skip)]
    pub(super) fuller: bool,
}

impl Group {
    /// Lists the files of `first`, then those of its copies, the closest first.
    pub(super) fn new<'a>(
        first: &Content,
        copies: impl IntoIterator<Item = (&'a Content, &'a Proof)>,
        reason: String,
    ) -> Self {
        let mut files: Vec<_> =
            first.files.iter().map(|file| Member::new(first, file, None)).collect();
        files[0].relation = Relation::Original;
        for (copy, proof) in copies {
            files.extend(copy.files.iter().map(|file| Member::new(copy, file, Some(proof))));
        }
        files.sort_by(|a, b| (a.relation, &a.edits, &a.path).cmp(&(b.relation, &b.edits, &b.path)));
        Self { files, reason }
    }
}

impl Member {
    fn new(content: &Content, file: &File, proof: Option<&Proof>) -> Self {
        Self {
            path: file.path.clone(),
            relation: match proof {
                None => Relation::Identical,
                Some(proof) if proof.edits.is_empty() => Relation::Same,
                Some(_) => Relation::Edited,
            },
            edits: proof.map(|proof| proof.edits.clone()).unwrap_or_default(),
            width: content.width,
            height: content.height,
            bytes: content.bytes,
            offline: file.offline,
            alignment: proof.map_or(Alignment::IDENTITY, |proof| proof.alignment),
            moved_to: None,
            stays: None,
            failed: false,
            hash: content.hash,
            linked: file.linked,
            fuller: proof.is_some_and(|proof| proof.flaws[0].lose_to(&proof.flaws[1])),
        }
    }
}

/// In the order of their files' paths.
pub(super) fn sorted(mut groups: Vec<Group>) -> Vec<Group> {
    groups.sort_by(|a, b| {
        a.files.iter().map(|file| &file.path).cmp(b.files.iter().map(|file| &file.path))
    });
    groups
}

fn moved_to_fields<S: Serializer>(path: &Option<PathBuf>, to: S) -> Result<S::Ok, S::Error> {
    match path {
        Some(path) => output::named_path_fields("moved_to", path, to),
        None => to.collect_map([("moved_to", ())]),
    }
}
