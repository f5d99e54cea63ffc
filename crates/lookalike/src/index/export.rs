//! Writes an index's vectors, with their paths, for other programs.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::catalogue::file_at;
use super::{Index, SearchOptions, Searcher};
use crate::output::{self, spreadsheet_text, write_whole};
use crate::{Error, Progress, Result, Spec, Unit};

/// What an export wrote.
#[derive(Clone, Debug, Serialize)]
pub struct Export {
    /// The file with the vectors.
    #[serde(flatten, serialize_with = "output::path_fields")]
    pub path: PathBuf,
    /// For a matrix, the table beside it that names its rows.
    #[serde(skip)]
    pub paths: Option<PathBuf>,
    /// The method, as a spec.
    pub method: String,
    /// The rows written.
    pub images: usize,
    /// The values in each.
    pub dimensions: usize,
}

impl Searcher<'_> {
    /// Every picture that it can find, sorted by path, with its row in [`Searcher::space`].
    /// Identical files share a row. Of several links to one file, one stands for all.
    pub fn pictures(&self) -> Result<Vec<(PathBuf, u32)>> {
        let connection = self.connection();
        let mut statement = connection.prepare(
            "SELECT path, name, content, file.volume, inode, offline IS NOT NULL, link
             FROM file CROSS JOIN directory ON directory.id = directory WHERE content IS NOT NULL",
        )?;
        let (mut rows, mut files) = (statement.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            let identity: (u32, i64, i64) = (row.get(2)?, row.get(3)?, row.get(4)?);
            let (drawbacks, path): ((bool, bool), _) =
                ((row.get(5)?, row.get(6)?), file_at(row, 0)?);
            if self.space().table.live.contains(identity.0) && self.is_in_scope(&path) {
                files.push((identity, drawbacks, path));
            }
        }
        files.sort_unstable();
        files.dedup_by_key(|(identity, ..)| *identity);
        let mut pictures: Vec<_> =
            files.into_iter().map(|((row, ..), _, path)| (path, row)).collect();
        pictures.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        Ok(pictures)
    }
}

impl Index {
    /// Writes a method's vectors, a row for each picture: to a `.csv` table after their paths, or
    /// to a `.npy` matrix of `float32`, with the paths in a `.csv` beside it.
    pub fn export(
        &self,
        to: &Path,
        method: Option<Spec>,
        progress: &dyn Progress,
    ) -> Result<Export> {
        let to = std::path::absolute(to).map_err(Error::io("write", to))?;
        let paths = match to.extension().map(|name| name.to_ascii_lowercase()) {
            Some(name) if name == "csv" => None,
            Some(name) if name == "npy" => Some(table_beside(&to)?),
            _ => {
                let problem = format!("the name {} says no format to export in", to.display());
                return Err(Error::invalid(problem, "end it with `.npy` or `.csv`"));
            }
        };
        paths.iter().chain([&to]).try_for_each(|path| self.keep_pictures(path))?;
        let searcher =
            self.searcher(&SearchOptions { method, exact: true, ..Default::default() })?;
        let (pictures, method) = (searcher.pictures()?, searcher.method());
        let dimensions = method.dimensions();
        progress.start("exporting", Some(pictures.len() as u64), Unit::Items);
        let vector = |row| {
            progress.step(1).map_err(io::Error::other)?;
            Ok(method.expand(&searcher.space().table.description(row)))
        };
        let written = write_whole(&to, |file| {
            let Some(paths) = &paths else {
                return write_table(file, &pictures, dimensions, vector);
            };
            file.write_all(&matrix_header(pictures.len(), dimensions))?;
            for (_, row) in &pictures {
                file.write_all(bytemuck::cast_slice(&vector(*row)?))?;
            }
            // Both are written before either takes its place.
            file.flush()?;
            let table = |file: &mut dyn Write| write_table(file, &pictures, 0, |_| Ok(Vec::new()));
            write_whole(paths, table).map_err(io::Error::other)
        });
        written.or_else(|error| progress.step(0).and(Err(error)))?;
        let method = method.spec().to_string();
        Ok(Export { path: to, paths, method, images: pictures.len(), dimensions })
    }
}

/// The user did not name this file, so it may replace only what an export wrote.
fn table_beside(matrix: &Path) -> Result<PathBuf> {
    let (table, mut start) = (matrix.with_extension("csv"), Vec::new());
    if table.is_file() {
        let read = File::open(&table).and_then(|file| file.take(16).read_to_end(&mut start));
        read.map_err(Error::io("read", &table))?;
        let ours = ["path\n", "path,path_bytes", "path,v0,"];
        if !start.is_empty() && !ours.iter().any(|ours| start.starts_with(ours.as_bytes())) {
            let problem =
                format!("the paths would replace {}, which is no export", table.display());
            return Err(Error::invalid(problem, "name another file to write"));
        }
    }
    Ok(table)
}

/// Version 1.0 of NumPy's format: the values start on a multiple of 64.
fn matrix_header(rows: usize, columns: usize) -> Vec<u8> {
    const START: &[u8] = b"\x93NUMPY\x01\x00";
    const LENGTH: usize = 128 - START.len() - 2;
    let fields =
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    let padded = format!("{fields:<0$}\n", LENGTH - 1);
    [START, &(LENGTH as u16).to_le_bytes(), padded.as_bytes()].concat()
}

/// If any name is not UTF-8 there is a column `path_bytes`, in base64 as in JSON.
fn write_table(
    to: &mut dyn Write,
    pictures: &[(PathBuf, u32)],
    dimensions: usize,
    vector: impl Fn(u32) -> io::Result<Vec<f32>>,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(to);
    let with_bytes = pictures.iter().any(|(path, _)| path.to_str().is_none());
    let names = ["path", "path_bytes"].into_iter().take(1 + usize::from(with_bytes));
    table
        .write_record(names.map(String::from).chain((0..dimensions).map(|at| format!("v{at}"))))?;
    for (path, row) in pictures {
        table.write_field(&*spreadsheet_text(&path.to_string_lossy()))?;
        if with_bytes {
            let bytes = path.to_str().is_none().then(|| path.as_os_str().as_encoded_bytes());
            table.write_field(BASE64_STANDARD.encode(bytes.unwrap_or_default()))?;
        }
        table.serialize(vector(*row)?)?;
    }
    table.flush()
}
