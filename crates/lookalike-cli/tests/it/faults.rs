//! Kills, interrupts, full disks and second writers.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::library::{Library, Run};

/// Sends a signal, such as `INT` for Ctrl-C.
pub fn signal(child: &Child, name: &str) {
    let script = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

/// Runs the program under a limit on file size, which makes writes fail as a full disk does.
fn with_room(library: &Library, blocks: u32, arguments: &str) -> Run {
    let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {arguments}");
    Run::of(library.command_of("sh", "-c").args([&script, env!("CARGO_BIN_EXE_lookalike")]))
}

/// Distinct files, quickly made from 50 pictures.
fn large(count: u32) -> Library {
    let library = Library::of(50);
    for at in 50..count {
        let bytes =
            [library.read(format!("photos/{}.jpg", at % 50)), at.to_le_bytes().into()].concat();
        library.write(format!("photos/{}/{at}.jpg", at % 7), bytes);
    }
    library
}

fn start(library: &Library) -> Child {
    library
        .command("index photos --threads 1")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Finishes the job, and compares the index with one made in a single run.
fn assert_finishes_like_an_unbroken_run(library: &Library) {
    if !library.path("unbroken").exists() {
        library.one("index photos --index unbroken");
    }
    library.one("index photos");
    let search = |index| {
        library.json(&format!("search photos/1.jpg photos/2.jpg -k 100000 --index {index}"))
    };
    assert!(search("index") == search("unbroken"));
    assert_eq!(library.one("check")["ok"], true);
}

/// Waits until the running update has committed five pictures or more.
fn first_commits(library: &Library) -> u64 {
    loop {
        let status: Option<Value> = serde_json::from_str(&library.run("status --json").stdout).ok();
        match status.and_then(|status| status["images"].as_u64()) {
            Some(images @ 5..) => return images,
            _ => std::thread::sleep(Duration::from_millis(10)),
        }
    }
}

#[test]
fn indexing_survives_a_kill_at_fifty_seeded_points() {
    let library = large(300);
    let mut random = ChaCha8Rng::seed_from_u64(4);
    let started = Instant::now();
    assert!(start(&library).wait().unwrap().success());
    let whole_run = started.elapsed();
    for round in 0..50 {
        // Half the kills hit a first run, and half an update with moves and deletions.
        if round % 2 == 0 {
            fs::remove_dir_all(library.path("index")).unwrap();
        } else {
            library.rename(&format!("photos/{}", round / 2), &format!("photos/{}", round / 2 + 7));
            fs::remove_file(library.path(format!("photos/{}.jpg", 10 + round / 2))).unwrap();
            fs::remove_dir_all(library.path("unbroken")).unwrap();
        }
        let mut child = start(&library);
        let share = if round % 2 == 0 { 1.1 } else { 0.15 };
        std::thread::sleep(whole_run.mul_f64(random.random_range(0.0..share)));
        child.kill().unwrap();
        child.wait().unwrap();
        let status = library.run("status");
        assert!(status.status == 0 || status.stderr.contains("no index"), "{}", status.stderr);
        assert_finishes_like_an_unbroken_run(&library);
    }
}

#[test]
fn searches_run_during_indexing_and_a_stopped_run_keeps_its_work() {
    let library = large(6000);
    for stop in ["INT", "KILL"] {
        let _ = fs::remove_dir_all(library.path("index"));
        let mut child = start(&library);
        let committed = first_commits(&library);
        assert_eq!(library.json("search photos/0.jpg -k 5").len(), 5);
        signal(&child, stop);
        child.wait().unwrap();
        let report = library.one("index");
        assert!(report["unchanged"].as_u64().unwrap() >= committed && report["images"] == 6000);
    }
    assert_finishes_like_an_unbroken_run(&library);
}

#[test]
fn a_full_disk_is_explained_and_the_next_run_finishes() {
    let library = large(600);
    for blocks in [0, 100, 400, 1200] {
        let run = with_room(&library, blocks, "index photos");
        assert!(run.status == 2 && run.stderr.contains("room"), "{blocks}: {}", run.stderr);
        assert_finishes_like_an_unbroken_run(&library);
        fs::remove_dir_all(library.path("index")).unwrap();
    }
}

#[test]
fn an_index_on_a_full_disk_is_searched_with_all_that_its_log_holds() {
    let library = Library::indexed(3);
    let search = "search photos/0.jpg --json";
    assert_eq!(with_room(&library, 0, search).lines().len(), 3);

    // While another process has the catalogue open, a run leaves its work in the log.
    let _open = lookalike::Index::open(library.path("index")).unwrap();
    library.draw("photos/3.jpg", 3);
    library.one("index");
    assert!(!library.read("index/lookalike.sqlite-wal").is_empty());
    for name in ["lookalike.sqlite", "lookalike.sqlite-wal"] {
        library.write(format!("full/{name}"), library.read(format!("index/{name}")));
    }
    assert_eq!(with_room(&library, 0, &format!("{search} --index full")).lines().len(), 4);
    assert_eq!(library.one("index --index full")["unchanged"], 4);
}

#[test]
fn a_search_needs_no_derived_file_to_be_written() {
    let library = Library::indexed(6);
    fs::remove_file(library.path("photos/2.jpg")).unwrap();
    library.one("index");
    let hits = library.json("search photos/0.jpg");
    fs::remove_dir_all(library.path("index/lookalike.derived")).unwrap();
    library.write("index/lookalike.derived", "in the way");
    assert_eq!((hits.len(), library.json("search photos/0.jpg")), (5, hits));
}

#[test]
fn a_second_writer_is_told_who_holds_the_index_and_waits() {
    for (id, holder) in [("4242", "waiting for process 4242,"), ("", "waiting for another job,")] {
        let library = Library::indexed(2);
        library.write("index/lookalike.derived/writer.lock", id);
        let lock = fs::File::open(library.path("index/lookalike.derived/writer.lock")).unwrap();
        lock.lock().unwrap();
        library.draw("photos/2.jpg", 2);
        let mut child = start(&library);
        let mut said = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(said.next().unwrap().unwrap().contains(holder));
        assert_eq!(library.json("search photos/0.jpg").len(), 2);
        lock.unlock().unwrap();
        assert!(child.wait().unwrap().success());
        assert_eq!(library.one("status")["images"], 3);
    }
}
