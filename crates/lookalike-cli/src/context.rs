//! What every command has: the index, and the ways to speak.

use std::fmt::Write as _;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use lookalike::{Error, Index, Progress, Result, Skipped};
use serde::Serialize;

use crate::bars::Bars;
use crate::text::{is_active, printable, shown};

/// How a job that was carried out ended.
pub enum Outcome {
    Done,
    /// Exit status 1: damage was found, a move failed, or `--strict` met a skipped file.
    Flawed,
}

pub struct Context {
    index: Option<PathBuf>,
    /// Whether stdout is for JSON Lines.
    pub json: bool,
    /// Whether `--threads` was given.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux can act on it"))]
    pub limits_cores: bool,
    bars: Bars,
    stdout: Mutex<BufWriter<Stdout>>,
    interactive: bool,
}

impl Context {
    pub fn new(index: Option<PathBuf>, json: bool, limits_cores: bool) -> Self {
        let (interactive, stdout) =
            (io::stdout().is_terminal(), BufWriter::new(io::stdout()).into());
        Self { index, json, limits_cores, bars: Bars::new(), stdout, interactive }
    }

    pub fn index_folder(&self) -> Result<PathBuf> {
        self.index.clone().map_or_else(Index::default_folder, Ok)
    }

    pub fn open_index(&self) -> Result<Index> {
        Index::open(self.index_folder()?)
    }

    /// Opens the index, or makes it for folders that are about to be added. Those must exist, so
    /// that a misspelt one leaves no empty index behind.
    pub fn index_for<P: AsRef<Path>>(&self, folders: &[P]) -> Result<Index> {
        for folder in folders.iter().map(AsRef::as_ref) {
            folder.metadata().map_err(Error::io("read", folder))?;
        }
        if folders.is_empty() {
            self.open_index()
        } else {
            Index::open_or_create(self.index_folder()?)
        }
    }

    /// The pictures below a folder. What is skipped there is named on stderr.
    pub fn pictures_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let pictures = lookalike::pictures_in(folder, self.progress())?;
        self.say_each("skipped", &pictures.skipped);
        Ok(pictures.paths)
    }

    pub fn progress(&self) -> &dyn Progress {
        &self.bars
    }

    /// Prints a result: `value` as a JSON line under `--json`, else the text, which may have many
    /// lines. Names in the text must have gone through [`shown`] or [`printable`].
    pub fn emit(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        self.print(&if self.json { json_line(value) } else { text() })
    }

    /// Prints text that only people get, such as a heading.
    pub fn emit_text(&self, text: &str) -> Result<()> {
        if self.json { Ok(()) } else { self.print(text) }
    }

    /// Says one line on stderr.
    pub fn say(&self, message: &str) {
        self.bars.clear();
        let _ = writeln!(io::stderr(), "{}", printable(message));
    }

    /// Names each file on stderr, with what happened to it and why.
    pub fn say_each<'a>(&self, what: &str, files: impl IntoIterator<Item = &'a Skipped>) {
        for file in files {
            self.say(&format!("{what} {}: {}", shown(&file.path), file.reason));
        }
    }

    /// Sends what was printed. A command that goes on running calls it.
    pub fn flush(&self) -> Result<()> {
        self.bars.clear();
        self.write(|stdout| stdout.flush())
    }

    fn print(&self, text: &str) -> Result<()> {
        self.write(|stdout| writeln!(stdout, "{text}"))?;
        if self.interactive { self.flush() } else { Ok(()) }
    }

    /// Writes to stdout.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mut stdout = lookalike::lock(&self.stdout);
        write(&mut *stdout).map_err(Error::io("write to", Path::new("standard output")))
    }
}

/// JSON escapes the first 32 control characters by itself. The others are escaped here.
fn json_line(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("results have only text keys");
    if !json.contains(is_active) {
        return json;
    }
    json.chars().fold(String::new(), |mut line, character| {
        let _ = match is_active(character) {
            true => write!(line, "\\u{:04x}", character as u32),
            false => line.write_char(character),
        };
        line
    })
}
