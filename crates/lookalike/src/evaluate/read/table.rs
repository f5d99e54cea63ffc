//! A delimited table whose rows are about pictures.
//!
//! The pictures themselves show how it is laid out: the right delimiter and column are those that
//! name the most of them, and the header is what stands above the first.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use csv::StringRecord;

use super::names::{Named, Names};
use crate::{Error, Progress, Result};

/// The largest table, in bytes.
const LARGEST: u64 = 2 << 30;
/// The rows that name a picture, after which the layout is plain.
const SAMPLED_ROWS: usize = 100;
/// Pictures are looked for in this many columns at each end of a row.
const EDGE_COLUMNS: usize = 32;
/// The most lost files that are named one by one.
const MOST_NAMED: usize = 100;

/// A table, less its title and its empty rows.
pub(super) struct Table<'a> {
    pub path: &'a Path,
    pub delimiter: u8,
    /// The column that names the most pictures; of equals, the first.
    pub files: usize,
    /// The next such column, if another names any.
    pub other_files: Option<usize>,
    pub header: Option<StringRecord>,
    pub rows: Vec<StringRecord>,
}

impl<'a> Table<'a> {
    /// Reads a table with at least `width` columns.
    pub fn read(path: &'a Path, names: &Names, width: usize) -> Result<Self> {
        let text = text(path)?;
        let layouts = [b',', b';', b'\t', b'|', b' ']
            .map(|delimiter| (picture_columns(records(&text, delimiter), names, width), delimiter));
        let best =
            layouts.into_iter().rev().max_by_key(|(columns, _)| columns.first().map(|c| c.0));
        let Some((columns, delimiter)) = best.filter(|(columns, _)| !columns.is_empty()) else {
            return Err(Error::invalid(
                format!("no row of {} names one of the pictures beside a value", path.display()),
                "give each picture a row, with its path inside the folder in one column",
            ));
        };
        let (files, other_files) = (columns[0].1, columns.get(1).map(|column| column.1));
        let mut rows: Vec<_> = records(&text, delimiter).collect();
        let is_about_a_file = |row: &StringRecord| {
            let name = cell(row, files);
            filled(row) >= width && (names.find(name).is_some() || has_extension(name, names))
        };
        let start = rows.iter().position(is_about_a_file).unwrap_or(0);
        // Titles are narrower than the header, and rows for lost files come after it.
        let header = (0..start).rev().max_by_key(|&at| filled(&rows[at]));
        let header = header.filter(|&at| filled(&rows[at]) >= width);
        let above = rows.drain(..header.map_or(start, |at| at + 1)).next_back();
        let header = header.and(above);
        rows.retain(|row| Some(row) != header.as_ref());
        Ok(Self { path, delimiter, files, other_files, header, rows })
    }

    /// The first column under one of these headings, in any case.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        let plain = |text: &str| super::composed(text).to_lowercase().replace([' ', '_', '-'], "");
        let header = self.header.as_ref()?;
        headings.iter().find_map(|wanted| header.iter().position(|h| plain(h) == plain(wanted)))
    }

    /// The picture that a row's cell names, if it exists.
    pub fn item(&self, row: &StringRecord, column: usize, names: &Names) -> Result<Option<usize>> {
        let name = cell(row, column);
        match names.find(name) {
            Some(Named::One(item)) => Ok(Some(item)),
            Some(Named::Several) => Err(self.refuse(
                row,
                format!("more than one picture is called `{name}`"),
                "give its path inside the folder",
            )),
            None => Ok(None),
        }
    }

    /// An error about a row.
    pub fn refuse(&self, row: &StringRecord, problem: String, help: &str) -> Error {
        Error::invalid(format!("{}, line {}: {problem}", self.path.display(), line(row)), help)
    }

    /// Tells of the cells that name no picture.
    pub fn note_missing(&self, cells: &[(&StringRecord, usize)], progress: &dyn Progress) {
        let table = self.path.display();
        for &(row, column) in cells.iter().take(MOST_NAMED) {
            let (line, name) = (line(row), cell(row, column).escape_debug());
            progress.note(&format!("{table}, line {line}: there is no picture `{name}`"));
        }
        if cells.len() > MOST_NAMED {
            progress
                .note(&format!("{table}: {} more rows name no picture", cells.len() - MOST_NAMED));
        }
    }
}

/// A row's cell; a short row has empty ones.
pub(super) fn cell(row: &StringRecord, column: usize) -> &str {
    row.get(column).unwrap_or_default()
}

fn line(row: &StringRecord) -> u64 {
    row.position().map_or(0, csv::Position::line)
}

fn filled(row: &StringRecord) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// Whether a name ends as one of the pictures' does.
fn has_extension(name: &str, names: &Names) -> bool {
    let mut extensions = names.set.paths().filter_map(Path::extension);
    Path::new(name).extension().is_some_and(|own| extensions.any(|e| e.eq_ignore_ascii_case(own)))
}

fn text(path: &Path) -> Result<String> {
    let file = std::fs::File::open(path).map_err(Error::io("read", path))?;
    let mut bytes = Vec::new();
    if file.metadata().is_ok_and(|metadata| metadata.len() > LARGEST) {
        let problem = format!("{} is larger than {} GiB", path.display(), LARGEST >> 30);
        return Err(Error::invalid(problem, "keep only the rows that are needed"));
    }
    file.take(LARGEST).read_to_end(&mut bytes).map_err(Error::io("read", path))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => {
            Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
        }
        _ => Err(Error::invalid(
            format!("{} is not UTF-8 text", path.display()),
            "save it as \"CSV UTF-8\"",
        )),
    }
}

/// The rows that are not empty, with their cells trimmed.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    // Nothing can fail: the text is in memory, and rows may differ in length.
    let rows = reader.from_reader(text.as_bytes()).into_records().flatten();
    rows.filter(|row| filled(row) > 0).map(|mut row| {
        // A row's position is that of the blank lines before it.
        row.set_position(row.position().cloned().map(|mut position| {
            let blank = text.bytes().skip(position.byte() as usize).take_while(|&b| b == b'\n');
            position.set_line(position.line() + blank.count() as u64);
            position
        }));
        row
    })
}

/// (how surely, column) for each column that names pictures, the surest first.
fn picture_columns(
    rows: impl Iterator<Item = StringRecord>,
    names: &Names,
    width: usize,
) -> Vec<(usize, usize)> {
    let (mut sureness, mut seen, mut sampled) = (Vec::new(), HashSet::new(), 0);
    for row in rows.filter(|row| filled(row) >= width) {
        sureness.resize(sureness.len().max(row.len()), 0);
        let at_an_edge =
            |&(at, _): &(usize, _)| at < EDGE_COLUMNS || at + EDGE_COLUMNS >= row.len();
        let mut any = false;
        for (column, name) in row.iter().enumerate().filter(at_an_edge) {
            let sure = names.sureness(name);
            any |= sure > 0;
            if sure > 0 && seen.insert((column, name.to_owned())) {
                sureness[column] += sure;
            }
        }
        sampled += usize::from(any);
        if sampled == SAMPLED_ROWS {
            break;
        }
    }
    let mut columns: Vec<_> = sureness.into_iter().zip(0..).filter(|&(sure, _)| sure > 0).collect();
    columns.sort_by_key(|&(sure, _)| std::cmp::Reverse(sure));
    columns
}
