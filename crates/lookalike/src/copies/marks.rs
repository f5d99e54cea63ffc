//! The pairs that the user has said are not copies. They are kept by content, so they outlast
//! renames, moves and rescans.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Group, Member};
use crate::index::copies::Catalogue;
use crate::{ContentHash, Index, Input, Result, folder};

/// Every marked pair, both ways round.
pub(crate) struct Marks(HashMap<ContentHash, Vec<ContentHash>>);

impl Marks {
    pub fn new(pairs: Vec<(ContentHash, ContentHash)>) -> Self {
        let mut marks: HashMap<_, Vec<_>> = HashMap::new();
        for (first, second) in pairs {
            marks.entry(first).or_default().push(second);
            marks.entry(second).or_default().push(first);
        }
        Self(marks)
    }

    pub fn of(&self, content: ContentHash) -> &[ContentHash] {
        self.0.get(&content).map_or(&[], Vec::as_slice)
    }

    /// Whether the two must not be in one group.
    pub fn part(&self, first: ContentHash, second: ContentHash) -> bool {
        self.of(first).contains(&second)
    }
}

/// Records that two pictures are not copies. From now on no group holds both.
pub fn mark_not_copies(index: &Index, first: &Path, second: &Path) -> Result<()> {
    index.set_not_copies([hash(index, first)?, hash(index, second)?], true)
}

/// Takes back [`mark_not_copies`].
pub fn unmark_not_copies(index: &Index, first: &Path, second: &Path) -> Result<()> {
    index.set_not_copies([hash(index, first)?, hash(index, second)?], false)
}

/// For each file of a group that was found earlier, the others that it has been marked against.
/// One path stands for each picture.
pub fn marked_within(index: &Index, group: &Group) -> Result<Vec<Vec<PathBuf>>> {
    let marks = Catalogue::of(index)?.marks()?;
    let against = |file: &Member| {
        let others = group.files.iter().filter(|other| other.path != file.path);
        let holder = |hash: &ContentHash| others.clone().find(|other| other.hash == *hash);
        marks.of(file.hash).iter().filter_map(holder).map(|other| other.path.clone()).collect()
    };
    Ok(group.files.iter().map(against).collect())
}

/// Of the file as it is, or as it was indexed if it is offline.
fn hash(index: &Index, path: &Path) -> Result<ContentHash> {
    let path = folder::resolved(path)?;
    Input::from(&path).hash().or_else(|error| index.hash_at(&path)?.ok_or(error))
}
