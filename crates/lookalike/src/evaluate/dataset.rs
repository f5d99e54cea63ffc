//! Pictures and what is known about them.

use std::path::{Path, PathBuf};

use super::read::{self, Names};
use crate::{Error, Input, Pictures, Progress, Result, Skipped, pictures_in};

/// The smallest side of a tile: one block of a JPEG.
const SMALLEST_TILE: u32 = 8;

/// One picture of a dataset.
#[derive(Clone, Debug, Default)]
pub struct Item {
    /// The picture. Given vectors and distances can do without.
    pub input: Option<Input>,
    /// Its class. A picture without one can be found, and is never a right answer.
    pub label: Option<String>,
    /// Pictures of one group stay in one fold.
    pub group: Option<String>,
    /// Whether it is only a query, kept apart from the collection.
    pub apart: bool,
}

impl Item {
    /// Its file, if it has one.
    pub fn path(&self) -> Option<&Path> {
        self.input.as_ref()?.path()
    }
}

/// Labelled pictures. Read one from a folder, or fill in the fields.
#[derive(Clone, Debug, Default)]
pub struct Dataset {
    /// The pictures. From a folder they are sorted by path, and those kept apart come last.
    pub items: Vec<Item>,
    /// Cuts each picture into square tiles of this side, which take its label.
    pub tiles: Option<u32>,
    /// Known answers: a query and its target, as places in `items`.
    pub targets: Vec<(usize, usize)>,
    /// The files that were left out.
    pub skipped: Vec<Skipped>,
    /// The folders that a table's relative names start from.
    pub roots: Vec<PathBuf>,
}

/// Where a dataset comes from.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// The collection. Unless `labels` or `tiles` is given, its subfolders are the classes.
    pub folder: PathBuf,
    /// Queries that are kept apart from the collection, and labelled in the same way.
    pub queries: Option<PathBuf>,
    /// A table of files and their labels.
    pub labels: Option<PathBuf>,
    /// The heading of that table's labels, where more than one column could hold them.
    pub label_column: Option<String>,
    /// The heading of that table's groups.
    pub group_column: Option<String>,
    /// A table of queries and their targets.
    pub targets: Option<PathBuf>,
    /// Cuts each picture into tiles of this side, which form one class.
    pub tiles: Option<u32>,
}

impl Dataset {
    /// The pictures of a folder whose subfolders are the classes.
    pub fn from_folder(folder: impl Into<PathBuf>, progress: &dyn Progress) -> Result<Self> {
        Self::read(&Sources { folder: folder.into(), ..Sources::default() }, progress)
    }

    /// Lists the folders and reads the tables. No picture is read yet.
    pub fn read(sources: &Sources, progress: &dyn Progress) -> Result<Self> {
        sources.check()?;
        let mut set = Self { tiles: sources.tiles, ..Self::default() };
        set.add_folder(&sources.folder, false, progress)?;
        if let Some(queries) = &sources.queries {
            set.add_folder(queries, true, progress)?;
        }
        if let Some(table) = &sources.labels {
            let columns = (sources.label_column.as_deref(), sources.group_column.as_deref());
            read::labels(table, columns, &mut set, progress)?;
        }
        if let Some(table) = &sources.targets {
            set.targets = read::targets(table, &Names::of(&set, table), progress)?;
        } else if set.items.iter().any(|item| item.label.is_some()) {
            // Such a picture may be of any class, so it would count as wrong when it is right.
            let reason = match &sources.labels {
                Some(table) => format!("it has no label in {}", table.display()),
                None => "it is in no subfolder, so it has no class".into(),
            };
            for item in set.items.extract_if(.., |item| item.label.is_none()) {
                let path = item.path().unwrap_or(&sources.folder).into();
                set.skipped.push(Skipped { path, reason: reason.clone() });
            }
        }
        Ok(set)
    }

    /// The files of its pictures.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.items.iter().filter_map(Item::path)
    }

    /// An item's path, or else its place.
    pub(crate) fn name(&self, item: usize) -> String {
        let path = self.items[item].path();
        path.map_or_else(|| format!("picture {item}"), |path| path.display().to_string())
    }

    /// An item's picture.
    pub(super) fn input(&self, item: usize) -> Result<&Input> {
        let problem = || Error::invalid(format!("item {item} has no picture"), "give it one");
        self.items[item].input.as_ref().ok_or_else(problem)
    }

    /// Names an item as left out.
    pub(super) fn skip(&self, item: usize, reason: String) -> Skipped {
        let path = self.items[item].path().map_or_else(|| self.name(item).into(), Path::to_owned);
        Skipped { path, reason }
    }

    fn add_folder(&mut self, folder: &Path, apart: bool, progress: &dyn Progress) -> Result<()> {
        let root = crate::folder::existing(folder)?;
        let Pictures { mut paths, skipped } = pictures_in(&root, progress)?;
        if apart {
            // Either folder may lie inside the other, and then has its pictures to itself.
            if self.roots[0] == root {
                let problem = "the queries' folder is the collection's";
                return Err(Error::invalid(problem, "leave out `--queries`"));
            } else if self.roots[0].starts_with(&root) {
                paths.retain(|path| !path.starts_with(&self.roots[0]));
            } else {
                self.items.retain(|item| !item.path().is_some_and(|path| path.starts_with(&root)));
            }
        }
        if paths.is_empty() {
            let problem = format!("there are no pictures in {}", folder.display());
            return Err(Error::invalid(problem, "name a folder with a subfolder for each class"));
        }
        for path in paths {
            let relative = path.strip_prefix(&root).unwrap_or(&path);
            let subfolder = || relative.parent()?.iter().next();
            let label = if self.tiles.is_some() { Some(relative.as_os_str()) } else { subfolder() };
            // Lossy text could make two names one class; the escaped form cannot.
            let label = label.map(|l| l.to_str().map_or_else(|| format!("{l:?}"), read::composed));
            self.items.push(Item { input: Some(path.into()), label, group: None, apart });
        }
        self.skipped.extend(skipped);
        self.roots.push(root);
        Ok(())
    }
}

impl Sources {
    /// The tables that it names.
    pub fn tables(&self) -> impl Iterator<Item = &Path> {
        [&self.labels, &self.targets].into_iter().filter_map(Option::as_deref)
    }

    fn check(&self) -> Result<()> {
        if self.labels.is_none() && (self.label_column.is_some() || self.group_column.is_some()) {
            return Err(Error::invalid("a column is named, but no table", "add `--labels FILE`"));
        }
        let Some(side) = self.tiles else { return Ok(()) };
        if side < SMALLEST_TILE {
            let help = format!("give a side of at least {SMALLEST_TILE} pixels");
            return Err(Error::invalid(format!("tiles of {side} pixels are too small"), help));
        }
        if self.queries.is_some() || self.tables().next().is_some() {
            let problem = "with `--tiles`, each picture is a class and each tile a query";
            return Err(Error::invalid(
                problem,
                "leave out `--labels`, `--queries` and `--targets`",
            ));
        }
        Ok(())
    }
}
