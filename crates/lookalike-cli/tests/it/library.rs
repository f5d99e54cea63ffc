//! A folder of pictures and an index, with ways to run the program on them.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, UNIX_EPOCH};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;
use tempfile::TempDir;

/// The program reads a file again on its next run if it had changed less than 10 ms before.
const NO_LONGER_FRESH: Duration = Duration::from_millis(11);

/// A temporary folder. The program runs in it, with `index` as its index.
///
/// So that the machine's speed decides nothing, each file that it writes is dated a second after
/// the one before, and no run starts while a file is fresh.
pub struct Library {
    root: PathBuf,
    /// The date of the next file, in seconds since 1970.
    clock: AtomicU64,
    /// Whether a file may have changed since the last run.
    touched: AtomicBool,
    _folder: TempDir,
}

/// What a run printed.
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Library {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        Self { root, clock: 1_500_000_000.into(), touched: false.into(), _folder: folder }
    }

    /// With `photos/0.jpg`, `photos/1.jpg` and so on.
    pub fn of(count: u64) -> Self {
        let library = Self::new();
        (0..count).for_each(|seed| library.draw(format!("photos/{seed}.jpg"), seed));
        library
    }

    /// As [`Library::of`], indexed.
    pub fn indexed(count: u64) -> Self {
        let library = Self::of(count);
        assert_eq!(library.one("index photos")["added"], count);
        library
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.touched.store(true, Relaxed);
        self.root.join(relative)
    }

    /// A folder on another file system, or `None` after saying that the test is skipped.
    pub fn other_drive(&self) -> Option<TempDir> {
        let device = |path: &Path| path.metadata().unwrap().dev();
        let folder = TempDir::new_in("/dev/shm").ok();
        let drive = folder.filter(|folder| device(folder.path()) != device(&self.root));
        if drive.is_none() {
            lookalike_testkit::skip("/dev/shm is not a second file system");
        }
        drive
    }

    /// Writes a small picture that differs for each seed, in the format of the name's extension.
    pub fn draw(&self, relative: impl AsRef<Path>, seed: u64) {
        let format = image::ImageFormat::from_path(&relative).unwrap();
        let mut bytes = std::io::Cursor::new(Vec::new());
        picture(seed).write_to(&mut bytes, format).unwrap();
        self.write(relative, bytes.into_inner());
    }

    pub fn write(&self, relative: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = fs::File::create(path).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
        let date = Duration::from_secs(self.clock.fetch_add(1, Relaxed));
        file.set_modified(UNIX_EPOCH + date).unwrap();
    }

    pub fn read(&self, relative: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(relative)).unwrap()
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    /// The program with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_lookalike"), arguments)
    }

    pub fn command_of(&self, program: impl AsRef<OsStr>, arguments: &str) -> Command {
        if self.touched.swap(false, Relaxed) {
            std::thread::sleep(NO_LONGER_FRESH);
        }
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.root);
        command.env("LOOKALIKE_INDEX", self.root.join("index"));
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// The JSON lines of a run that must succeed.
    pub fn json(&self, arguments: &str) -> Vec<Value> {
        self.run(&format!("--json {arguments}")).lines()
    }

    /// The one JSON line of a run that must succeed.
    pub fn one(&self, arguments: &str) -> Value {
        let [line] = self.json(arguments).try_into().expect("one line");
        line
    }

    /// The `path` of each line, relative to the library.
    pub fn paths(&self, lines: &[Value]) -> Vec<String> {
        let relative = |line: &Value| {
            let path = Path::new(line["path"].as_str().unwrap());
            path.strip_prefix(&self.root).unwrap().to_str().unwrap().replace('\\', "/")
        };
        lines.iter().map(relative).collect()
    }

    /// The message of a run that must end with status 2 and print no result.
    pub fn refusal(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{arguments}: {}", run.stderr);
        assert_eq!(run.stderr.matches("error:").count(), 1, "{}", run.stderr);
        run.stderr
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// Its JSON lines. It must have succeeded.
    pub fn lines(&self) -> Vec<Value> {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl From<Output> for Run {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: status.code().unwrap_or(-1), stdout: text(stdout), stderr: text(stderr) }
    }
}

/// An update's counts that are not 0, as in `images=3 added=3`.
pub fn counts(report: &Value) -> String {
    let names =
        ["images", "added", "changed", "moved", "removed", "unchanged", "offline", "described"];
    let counts = names.iter().filter(|&&name| report[name] != 0);
    counts.map(|&name| format!("{name}={}", report[name])).collect::<Vec<_>>().join(" ")
}

/// Coloured boxes on a gradient, 96 by 64.
pub fn picture(seed: u64) -> image::RgbImage {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let boxes: Vec<([u32; 2], [u8; 3])> = (0..9)
        .map(|_| ([random.random_range(0..96), random.random_range(0..64)], random.random()))
        .collect();
    let blue = random.random();
    image::RgbImage::from_fn(96, 64, |x, y| {
        let hit =
            boxes.iter().find(|([left, top], _)| x.abs_diff(*left) < 14 && y.abs_diff(*top) < 10);
        hit.map_or([x as u8 * 2, y as u8 * 3, blue], |(_, colour)| *colour).into()
    })
}
