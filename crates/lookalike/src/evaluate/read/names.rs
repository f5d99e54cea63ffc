//! Finds the picture that a table's cell names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use twox_hash::XxHash3_128;

use super::composed;
use crate::evaluate::Dataset;

/// No system has longer paths.
const LONGEST: usize = 4096;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Named {
    One(usize),
    Several,
}

/// The ways to name a picture, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Absolute,
    InFolder,
    /// The folder's own name and the path in it, after anything: the table may be from elsewhere.
    WithFolder,
    FileName,
    /// The path in the folder or the file's name, without the extension.
    Stem,
}

/// The pictures of a dataset by every name that a table might give them.
pub(in crate::evaluate) struct Names<'a> {
    pub(super) set: &'a Dataset,
    beside: PathBuf,
    /// By form, by whether case is ignored, and by the hash of the name.
    known: HashMap<(Form, bool, u128), Named>,
}

impl<'a> Names<'a> {
    /// Prepares to read the names in `table`.
    pub fn of(set: &'a Dataset, table: &Path) -> Self {
        let beside = table.parent().unwrap_or(table).into();
        let mut names = Self { set, beside, known: HashMap::with_capacity(12 * set.items.len()) };
        for (item, path) in set.items.iter().enumerate().filter_map(|(at, i)| Some((at, i.path()?)))
        {
            let roots = set.roots.iter().filter(|root| path.starts_with(root));
            let root = roots.max().map_or(Path::new(""), PathBuf::as_path);
            let relative = path.strip_prefix(root).unwrap_or(path);
            let with_folder = Path::new(root.file_name().unwrap_or_default()).join(relative);
            names.add(Form::Absolute, path, item);
            names.add(Form::InFolder, relative, item);
            names.add(Form::WithFolder, &with_folder, item);
            names.add(Form::FileName, path.file_name().unwrap_or_default().as_ref(), item);
            names.add(Form::Stem, &relative.with_extension(""), item);
            names.add(Form::Stem, path.file_stem().unwrap_or_default().as_ref(), item);
        }
        names
    }

    /// The picture that a cell names.
    pub(super) fn find(&self, cell: &str) -> Option<Named> {
        let in_full = self.find_in_full(cell);
        let on_disk = || {
            let path = dunce::canonicalize(self.beside.join(cell)).ok()?;
            self.get(Form::Absolute, false, &tidy(&path.to_string_lossy()))
        };
        match in_full {
            Some(Named::One(_)) => in_full,
            _ => on_disk().or(in_full).or_else(|| self.find_stem(cell)),
        }
    }

    /// How surely a cell names a picture. A bare stem counts for less, since a row's number or a
    /// numeric label can equal one by chance.
    pub(super) fn sureness(&self, cell: &str) -> usize {
        match self.find_in_full(cell) {
            Some(_) => 2,
            None => usize::from(self.find(cell).is_some()),
        }
    }

    fn find_in_full(&self, cell: &str) -> Option<Named> {
        if cell.len() > LONGEST {
            return None;
        }
        let name = tidy(cell);
        [false, true].into_iter().find_map(|folded| {
            let get = |form, name: &str| self.get(form, folded, name);
            let mut endings = name.match_indices('/').map(|(at, _)| &name[at + 1..]);
            get(Form::Absolute, &name)
                .or_else(|| get(Form::InFolder, &name))
                .or_else(|| get(Form::WithFolder, &name))
                .or_else(|| endings.find_map(|ending| get(Form::WithFolder, ending)))
                .or_else(|| get(Form::FileName, &name))
        })
    }

    fn find_stem(&self, cell: &str) -> Option<Named> {
        [false, true].into_iter().find_map(|folded| self.get(Form::Stem, folded, &tidy(cell)))
    }

    fn get(&self, form: Form, folded: bool, name: &str) -> Option<Named> {
        self.known.get(&(form, folded, hash(name, folded))).copied()
    }

    fn add(&mut self, form: Form, path: &Path, item: usize) {
        let name = tidy(&path.to_string_lossy());
        for folded in [false, true] {
            let named = self.known.entry((form, folded, hash(&name, folded)));
            let named = named.or_insert(Named::One(item));
            if *named != Named::One(item) {
                *named = Named::Several;
            }
        }
    }
}

fn hash(name: &str, folded: bool) -> u128 {
    let hash = |name: &str| XxHash3_128::oneshot(name.as_bytes());
    if folded { hash(&name.to_lowercase()) } else { hash(name) }
}

/// A path with forward slashes, and no parts that say nothing.
fn tidy(name: &str) -> String {
    let parts = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    composed(&parts.collect::<Vec<_>>().join("/"))
}
