//! What ties a picture to its place: the files that go with it, links to it, and applications' libraries.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use crate::folder;

/// The kinds of companion, and their extensions.
const COMPANIONS: [(&str, &str); 6] = [
    (
        "a RAW file",
        "3fr arw cr2 cr3 crw dcr dng erf fff gpr iiq k25 kdc mef mos mrw nef nrw orf ori pef raf raw rw2 rwl sr2 srf srw x3f",
    ),
    ("a Live Photo video", "mov mp4 mp m4v"),
    ("an XMP sidecar", "xmp"),
    ("an AAE sidecar", "aae"),
    ("a Takeout JSON file", "json"),
    ("an editor's sidecar", "pp3 dop on1 arp"),
];

/// The extensions of the folders that applications keep their own records of.
const LIBRARIES: &str = "photoslibrary photolibrary migratedphotolibrary aplibrary migratedaplibrary lrdata \
    lrlibrary lrcat-data cocatalog fcpbundle imovielibrary library app bundle";
const LIBRARY_NAMES: [&str; 3] = ["iPhoto Library", "Photo Booth Library", "Lightroom CC"];

/// What photo services and their exports call the folder of deleted pictures.
const BINS: [&str; 5] = ["Trash", "Bin", "Recycle Bin", "Deleted Items", "Recently Deleted"];

/// Google Takeout cuts the names of its JSON files to this many characters before the extension.
const TAKEOUT_CUT: usize = 46;

/// The application's library that a file lies in.
pub(super) fn library_around(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).find(|folder| {
        let has_extension =
            |known| folder.extension().is_some_and(|own| own.eq_ignore_ascii_case(known));
        LIBRARIES.split_whitespace().any(has_extension)
            || LIBRARY_NAMES.iter().any(|name| folder.ends_with(name))
    })
}

/// Whether a file lies where it may be cleared out: in a bin, a holding folder or an application's library.
pub(super) fn may_not_last(file: &Path) -> bool {
    let is_emptied = |above: &Path| {
        BINS.iter().any(|name| above.ends_with(name))
            || above.join(folder::HOLDING_JOURNAL).exists()
    };
    library_around(file).is_some() || file.ancestors().skip(1).any(is_emptied)
}

/// The files that symbolic links below these folders lead to. The index passes over most such links.
pub(super) fn link_targets(folders: &[PathBuf]) -> HashSet<PathBuf> {
    let (mut targets, mut folders) = (HashSet::new(), folders.to_vec());
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => folders.push(entry.path()),
                Ok(kind) if kind.is_symlink() => targets.extend(folder::existing(&entry.path())),
                _ => {}
            }
        }
    }
    targets
}

/// For each folder listed so far, the names in lower case that may be companions.
#[derive(Default)]
pub(super) struct Companions(HashMap<PathBuf, BTreeSet<String>>);

impl Companions {
    /// A kind of companion that `file` has and `keeper` has not.
    pub fn lacking(&mut self, keeper: &Path, file: &Path) -> io::Result<Option<&'static str>> {
        let own = self.of(file, false)?;
        let kept = if own.is_empty() { Vec::new() } else { self.of(keeper, true)? };
        Ok(own.into_iter().find(|kind| !kept.contains(kind)))
    }

    /// With `surely`, `a.jpg.xmp` does not count for `a.png`.
    fn of(&mut self, file: &Path, surely: bool) -> io::Result<Vec<&'static str>> {
        let folder = file.parent().unwrap_or(file);
        if !self.0.contains_key(folder) {
            let names = folder
                .read_dir()?
                .map(|entry| Ok(entry?.file_name().to_string_lossy().to_lowercase()));
            let mut names = names.collect::<io::Result<BTreeSet<_>>>()?;
            names.retain(|name| kind_of(name).is_some());
            self.0.insert(folder.into(), names);
        }
        let (names, own) = (
            &self.0[folder],
            file.file_name().unwrap_or_default().to_string_lossy().to_lowercase(),
        );
        let mut kinds = Vec::new();
        for (start, end) in patterns(&own) {
            let near = names.range(start.clone()..).take_while(|name| name.starts_with(&start));
            let may_be_anothers = |name: &str| {
                end.is_empty() && name[start.len()..].contains('.') && !name.starts_with(&own)
            };
            kinds.extend(
                near.filter(|name| **name != own && name.ends_with(&end))
                    .filter(|name| !(surely && may_be_anothers(name)))
                    .filter_map(|name| kind_of(name)),
            );
        }
        Ok(kinds)
    }
}

fn kind_of(name: &str) -> Option<&'static str> {
    let extension = name.rsplit_once('.')?.1;
    COMPANIONS
        .iter()
        .find(|kind| kind.1.split(' ').any(|known| known == extension))
        .map(|kind| kind.0)
}

/// How the names of a file's companions start and end.
fn patterns(name: &str) -> Vec<(String, String)> {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    // `a.xmp`, `a.jpg.xmp` and `a.jpg.supplemental-metadata.json`.
    let mut patterns = vec![(format!("{stem}."), String::new())];
    if name.chars().count() > TAKEOUT_CUT {
        patterns.push((name.chars().take(TAKEOUT_CUT).collect(), ".json".into()));
    }
    // Takeout's `a(1).jpg` has `a.jpg(1).json`.
    if let Some((base, number)) = stem.strip_suffix(')').and_then(|stem| stem.rsplit_once('(')) {
        patterns.push((format!("{base}.{extension}"), format!("({number}).json")));
    }
    // An iPhone's `IMG_1.JPG` may have `IMG_O1.AAE`.
    if let Some(number) = stem.strip_prefix("img_") {
        patterns.push((format!("img_o{number}."), ".aae".into()));
    }
    patterns
}
