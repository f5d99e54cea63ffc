//! Finds the copies of one given picture.

use std::collections::HashSet;
use std::path::Path;

use lookalike_picture::Info;
use rayon::prelude::*;

use super::candidates::pairs_both_ways;
use super::collection::Collection;
use super::content::{Content, File, Opened};
use super::prints::Prints;
use super::proof::prove;
use super::{Fingerprint, Group, Scope};
use crate::folder::{self, Stamp, Volumes};
use crate::index::copies::Catalogue;
use crate::{ContentHash, Error, Index, Input, Progress, Result, Unit};

/// The copies of one picture, which need not be indexed. It is the first of the group.
pub fn of(
    index: &Index,
    scope: &Scope,
    image: &Path,
    progress: &dyn Progress,
) -> Result<Option<Group>> {
    let (catalogue, mut prints) = (Catalogue::of(index)?, Prints::new(index.derived()));
    let mut picture = read_content(&folder::existing(image)?)?;
    let collection = Collection::load(&catalogue, scope.resolved()?.part(), &mut prints)?;
    progress.start("finding copies", Some(collection.slots.len() as u64 + 1), Unit::Items);
    let asked = [prints.extend(picture.fingerprint.as_slice())?];
    let marks = catalogue.marks()?;

    let mut copies = Vec::new();
    for (place, _) in pairs_both_ways(&prints, &collection.slots, &asked, progress)? {
        let copy = collection.content(collection.ids[place as usize])?;
        if copy.hash != picture.hash && !marks.part(picture.hash, copy.hash) {
            copies.push(copy);
        }
    }
    if let Some(id) =
        catalogue.id_of(picture.hash)?.filter(|_| !marks.part(picture.hash, picture.hash))
    {
        let (identity, others) = (picture.files[0].identity, collection.content(id)?.files);
        picture.files.extend(others.into_iter().filter(|file| file.identity != identity));
    }
    let group = around(&picture, &copies, "it is the picture that was asked about");
    Ok(Some(group).filter(|group| group.files.len() > 1))
}

/// The group with another of its files first. Those that are no copies of that one are left out.
pub fn with_keeper(index: &Index, group: &Group, keeper: &Path) -> Result<Group> {
    let catalogue = Catalogue::of(index)?;
    let (mut contents, mut seen) = (Vec::new(), HashSet::new());
    let paths: HashSet<&Path> = group.files.iter().map(|file| file.path.as_path()).collect();
    for member in group.files.iter().filter(|member| seen.insert(member.hash)) {
        let Some(id) = catalogue.id_of(member.hash)? else { continue };
        contents.push(catalogue.content(id, |path| paths.contains(path), &[])?);
    }
    let holds = |content: &Content| content.files.iter().any(|file| file.path == keeper);
    let Some(place) = contents.iter().position(holds) else {
        let problem = format!("{} is not in this group", keeper.display());
        return Err(Error::invalid(problem, "choose one of its files"));
    };
    let mut first = contents.swap_remove(place);
    first.files.sort_by_key(|file| file.path != keeper);
    Ok(around(&first, &contents, "it was chosen"))
}

/// A picture with those of the candidates that prove to be its copies.
fn around(first: &Content, candidates: &[Content], reason: &str) -> Group {
    let picture = Opened::new(first);
    let proved =
        candidates.par_iter().filter_map(|copy| Some((copy, prove(&picture, &Opened::new(copy))?)));
    let proved: Vec<_> = proved.collect();
    Group::new(first, proved.iter().map(|(copy, proof)| (*copy, proof)), reason.into())
}

/// A file as the index would have it.
fn read_content(path: &Path) -> Result<Content> {
    let metadata = path.metadata().map_err(Error::io("read", path))?;
    let stamp = Stamp::new(&metadata, Volumes::default().of(path, &metadata), || path.into());
    let (identity, modified) = ((stamp.volume, stamp.inode), stamp.modified);
    let file =
        File { path: path.into(), identity, modified, offline: false, kept: false, linked: false };
    Input::from(&file.path).read(|source| {
        let Info { format, width, height } = source.info();
        Ok(Content {
            hash: ContentHash::of(source.bytes()),
            width,
            height,
            bytes: source.bytes().len() as u64,
            format: format.into(),
            fingerprint: Some(Fingerprint::of(source.small()?)),
            damaged: source.damage().is_some(),
            metadata: source.metadata(),
            files: vec![file],
        })
    })
}
