//! The index follows a library as it changes.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use crate::library::{Library, counts};

#[test]
fn added_changed_deleted_and_moved_files_are_followed() {
    let library = Library::indexed(6);
    assert_eq!(counts(&library.one("index")), "images=6 unchanged=6");
    library.draw("photos/new.jpg", 10);
    library.draw("photos/0.jpg", 11);
    fs::remove_file(library.path("photos/1.jpg")).unwrap();
    library.rename("photos/2.jpg", "photos/album/two.jpg");
    let expected = "images=6 added=1 changed=1 moved=1 removed=1 unchanged=3 described=2";
    assert_eq!(counts(&library.one("index")), expected);

    library.rename("photos/album", "photos/2024/album");
    library.write("photos/twin.jpg", library.read("photos/3.jpg"));
    assert_eq!(counts(&library.one("index")), "images=7 added=1 moved=1 unchanged=5");
    library.draw("query.png", 2);
    let paths = library.paths(&library.json("search query.png"));
    assert_eq!((paths.len(), paths[0].as_str()), (7, "photos/2024/album/two.jpg"));
}

#[test]
fn a_move_out_of_a_folder_that_is_not_looked_at_leaves_no_stale_path() {
    let library = Library::indexed(2);
    library.draw("query.png", 0);
    library.rename("photos/0.jpg", "sorted/0.jpg");
    assert_eq!(counts(&library.one("index sorted")), "images=2 moved=1");
    assert_eq!(library.paths(&library.json("search query.png -k 1")), ["sorted/0.jpg"]);
    library.rename("photos", "sorted/rest");
    assert_eq!(counts(&library.one("index")), "images=2 moved=1 unchanged=1");
}

#[test]
fn swapped_names_are_not_described_again() {
    let library = Library::indexed(2);
    library.rename("photos/0.jpg", "spare");
    library.rename("photos/1.jpg", "photos/0.jpg");
    library.rename("spare", "photos/1.jpg");
    assert_eq!(counts(&library.one("index")), "images=2 changed=2");
    library.draw("query.png", 0);
    assert_eq!(library.paths(&library.json("search query.png -k 1")), ["photos/1.jpg"]);
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_noticed() {
    let library = Library::new();
    library.draw("photos/a.bmp", 1);
    library.one("index photos");
    let path = library.path("photos/a.bmp");
    let before = path.metadata().unwrap();
    library.draw("photos/a.bmp", 2);
    File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .set_modified(before.modified().unwrap())
        .unwrap();
    assert_eq!(path.metadata().unwrap().len(), before.len());
    assert_eq!(counts(&library.one("index")), "images=1 changed=1 described=1");
}

#[test]
fn links_and_nested_folders_never_count_a_file_twice() {
    let library = Library::of(3);
    library.draw("photos/inner/3.jpg", 3);
    library.draw("outside/4.jpg", 4);
    let link =
        |target: &str, name: &str| symlink(library.path(target), library.path(name)).unwrap();
    link("photos/0.jpg", "photos/soft.jpg");
    link("photos", "photos/inner/loop");
    link("", "photos/up");
    link("photos/self", "photos/self");
    link("outside", "photos/elsewhere");
    link("outside", "photos/elsewhere-too");
    link("outside/4.jpg", "photos/four.jpg");
    link("photos", "alias");
    fs::hard_link(library.path("photos/1.jpg"), library.path("photos/inner/hard.jpg")).unwrap();
    assert_eq!(counts(&library.one("index photos/inner")), "images=2 added=2 described=2");
    assert_eq!(
        counts(&library.one("index photos alias photos/inner outside")),
        "images=5 added=3 unchanged=2 described=3"
    );
    assert_eq!(library.json("search photos/soft.jpg").len(), 5);
    assert_eq!(library.json("search photos/inner/hard.jpg --no-self").len(), 4);
    fs::remove_file(library.path("photos/1.jpg")).unwrap();
    assert_eq!(counts(&library.one("index")), "images=5 unchanged=5");
}

#[test]
fn pipes_and_devices_are_reported_and_not_opened() {
    let library = Library::of(1);
    assert!(
        Command::new("mkfifo").arg(library.path("photos/pipe.jpg")).status().unwrap().success()
    );
    symlink("/dev/zero", library.path("photos/zero.png")).unwrap();
    let report = library.one("index photos");
    assert_eq!(
        library.paths(report["skipped"].as_array().unwrap()),
        ["photos/pipe.jpg", "photos/zero.png"]
    );
    assert!(library.refusal("search photos/pipe.jpg").contains("pipe"));
    assert_eq!(library.one("status")["skipped"], report["skipped"]);

    fs::remove_file(library.path("photos/pipe.jpg")).unwrap();
    fs::remove_file(library.path("photos/zero.png")).unwrap();
    library.draw("photos/zero.png", 1);
    assert_eq!(library.one("index --strict")["added"], 1);
}

#[test]
fn hidden_and_system_folders_are_left_out_unless_named() {
    let library = Library::of(1);
    for (seed, folder) in (1..).zip([".hidden", "#recycle", "$RECYCLE.BIN", "@eaDir", "#snapshot"])
    {
        library.draw(format!("photos/{folder}/a.jpg"), seed);
    }
    library.write("photos/._0.jpg", [0, 5, 22, 7]);
    image::RgbImage::new(1, 1).save(library.path("photos/tiny.png")).unwrap();
    let report = library.one("index photos --strict");
    assert_eq!(report["images"], 2);
    assert_eq!(library.one("index photos/.hidden")["images"], 3);
    assert_eq!(counts(&library.one("index photos")), "images=3 unchanged=3");
}

#[test]
fn exclusions_are_remembered_until_they_are_reset() {
    let library = Library::of(2);
    for (seed, path) in (2..).zip(["a.png", "deep/b.png", "deep/scans/c.jpg", "scans-kept/d.jpg"]) {
        library.draw(format!("photos/{path}"), seed);
    }
    assert_eq!(library.one("index photos --exclude *.png")["images"], 4);
    assert_eq!(counts(&library.one("index --exclude scans/")), "images=3 removed=1 unchanged=3");
    assert_eq!(library.one("index photos")["images"], 3);
    assert_eq!(
        library.one("status")["folders"][0]["exclude"],
        serde_json::json!(["*.png", "scans/"])
    );
    assert_eq!(library.one("index photos --reset-exclusions")["images"], 6);
    assert!(library.refusal("index photos --exclude a[").contains("a["));
}

#[test]
fn an_exclusion_may_be_a_path_but_never_matches_by_the_folders_above() {
    let library = Library::of(1);
    library.draw("photos/private/1.jpg", 1);
    symlink(library.path("photos"), library.path("alias")).unwrap();
    let through_link = library.path("alias/private").display().to_string();
    let images = |pattern: &str| {
        library.one(&format!("index photos --reset-exclusions --exclude {pattern}"))["images"]
            .clone()
    };
    for pattern in
        ["photos/private", "./photos/private/", &through_link, "*/private/*", "**/photos/private"]
    {
        assert_eq!(images(pattern), 1, "{pattern}");
    }
    for pattern in ["*photos*", "*/photos/*"] {
        assert_eq!(images(pattern), 2, "{pattern}");
    }
}

#[test]
fn a_list_of_files_adds_just_those() {
    let library = Library::of(5);
    library
        .write("list.txt", "\u{feff}photos/0.jpg\r\n\r\n\"photos/1.jpg\" \r\nphotos/gone.jpg\r\n");
    let report = library.one("index --files-from list.txt");
    assert_eq!(counts(&report), "images=2 added=2 described=2");
    assert_eq!(library.paths(report["skipped"].as_array().unwrap()), ["photos/gone.jpg"]);
    library.write("list.txt", "photos/2.jpg\0photos/3.jpg\0");
    assert_eq!(counts(&library.one("index --files-from list.txt")), "images=4 added=2 described=2");
    fs::remove_file(library.path("photos/0.jpg")).unwrap();
    assert_eq!(counts(&library.one("index")), "images=3 removed=1 unchanged=3");
}

#[test]
fn odd_names_stay_text_and_cannot_drive_the_terminal() {
    let library = Library::of(1);
    library.draw("photos/\u{1b}[2J\u{9b}31m\n.jpg", 1);
    library.draw(OsStr::from_bytes(b"photos/caf\xe9.jpg"), 2);
    library.write("photos/\u{1b}]0;title\u{7}.png", "no picture");
    for arguments in [
        "index photos",
        "status",
        "search photos --each",
        "describe photos",
        "status --json",
        "search photos/0.jpg --json",
    ] {
        let run = library.run(arguments);
        let active = |character: char| character.is_control() && character != '\n';
        assert!(run.status == 0 && !(run.stdout + &run.stderr).contains(active), "{arguments}");
    }
    let hits = library.json("search photos/0.jpg");
    assert!(library.paths(&hits).contains(&"photos/\u{1b}[2J\u{9b}31m\n.jpg".into()));
    assert_eq!(hits.iter().filter(|hit| hit["path_bytes"].is_string()).count(), 1);
}

#[test]
fn watch_follows_changes_and_outlives_an_error_until_it_is_interrupted() {
    let library = Library::of(2);
    let mut command = library.command("index photos --watch --json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut reports = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut said = BufReader::new(child.stderr.take().unwrap()).lines();
    // An update may come in the middle of a change, so other reports are passed over.
    let mut until = |images: u64, offline: u64| {
        assert!(reports.any(|line| {
            let report: serde_json::Value = serde_json::from_str(&line.unwrap()).unwrap();
            report["images"] == images && report["offline"] == offline
        }));
    };
    until(2, 0);
    library.draw("photos/new/2.jpg", 2);
    until(3, 0);
    fs::remove_file(library.path("photos/0.jpg")).unwrap();
    until(2, 0);
    library.rename("photos", "unplugged");
    until(2, 2);
    library.rename("unplugged", "photos");
    until(2, 0);

    // A link to itself cannot be opened, and takes the lock's place in one step.
    let lock = "index/lookalike.derived/writer.lock";
    symlink("writer.lock", library.path("loop")).unwrap();
    library.rename("loop", lock);
    library.write("photos/notes.txt", "a change");
    assert!(said.any(|line| line.unwrap().starts_with("still watching after an error")));
    fs::remove_file(library.path(lock)).unwrap();
    library.draw("photos/3.jpg", 3);
    until(3, 0);
    crate::faults::signal(&child, "INT");
    assert!(child.wait().unwrap().success());
}

#[test]
fn watch_follows_a_single_file() {
    let library = Library::of(1);
    let mut command = library.command("index photos/0.jpg --watch --json");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut reports =
        lines.map(|line| serde_json::from_str::<serde_json::Value>(&line.unwrap()).unwrap());
    assert_eq!(reports.next().unwrap()["added"], 1);
    library.draw("other.jpg", 7);
    library.rename("other.jpg", "photos/0.jpg");
    assert_eq!(counts(&reports.next().unwrap()), "images=1 changed=1 described=1");
    crate::faults::signal(&child, "INT");
    assert!(child.wait().unwrap().success());
}
