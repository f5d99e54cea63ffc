//! What the tests of every lookalike crate share.

use std::io::Write;
use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

/// A path inside the folder of public test material (`LOOKALIKE_SHARED`, default `../shared`).
///
/// Without that folder it says that the running test is skipped and gives `None`.
pub fn shared(relative: &str) -> Option<PathBuf> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = std::env::var_os("LOOKALIKE_SHARED").unwrap_or_else(|| "../shared".into());
    let path = workspace.join(folder).join(relative).canonicalize().ok();
    if path.is_none() {
        skip(&format!("{relative} is not in LOOKALIKE_SHARED"));
    }
    path
}

/// Says that the running test is skipped, and why. In CI no test may be, so there it panics.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "this test must run in CI, but {reason}");
    let thread = std::thread::current();
    // Not `eprintln!`, which the test harness would swallow.
    let _ = writeln!(std::io::stderr(), "skipped {}: {reason}", thread.name().unwrap_or("a test"));
}

/// Every file below a folder, sorted.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().expect("a readable folder");
    let mut files: Vec<PathBuf> = entries
        .map(|entry| entry.expect("a readable entry").path())
        .flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}

/// Settings for a property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Runs the tests of this program whose names hold `filter` again, on each older instruction set.
pub fn again_on_older_processors(filter: &str) {
    for level in ["baseline", "sse4.2", "avx2"] {
        let mut tests =
            std::process::Command::new(std::env::current_exe().expect("a test program"));
        let output = tests.arg(filter).env("LOOKALIKE_SIMD", level).output().expect("it runs");
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && !report.contains(" 0 passed"), "{level}: {report}");
    }
}
