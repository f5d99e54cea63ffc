//! Drives come and go, and nothing is lost. A link into `/dev/shm` stands for another drive.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::process::CommandExt;

use crate::library::{Library, Run, counts};

fn chmod(library: &Library, arguments: &str) {
    assert_eq!(Run::of(&mut library.command_of("chmod", arguments)).status, 0);
}

/// No permission stops root, so root runs a copy of the program as `nobody`.
fn run_unprivileged(library: &Library, arguments: &str) -> Run {
    let (program, copy) = (env!("CARGO_BIN_EXE_lookalike"), library.path("program"));
    if library.path("").metadata().unwrap().uid() != 0 {
        return library.run(arguments);
    }
    // By another process: a file that this one had open for writing could still be busy.
    assert_eq!(Run::of(library.command_of("cp", "").arg(program).arg(&copy)).status, 0);
    chmod(library, "777 . program");
    Run::of(library.command_of(copy, arguments).uid(65534))
}

fn offline_hits(library: &Library) -> Vec<bool> {
    library.draw("query.png", 0);
    library.json("search query.png").iter().map(|hit| hit["offline"] == true).collect()
}

#[test]
fn a_missing_folder_or_an_empty_mount_point_is_offline() {
    let library = Library::indexed(3);
    library.rename("photos", "unplugged");
    assert_eq!(counts(&library.one("index")), "images=3 offline=3");
    fs::create_dir(library.path("photos")).unwrap();
    assert_eq!(counts(&library.one("index photos")), "images=3 offline=3");
    assert_eq!(offline_hits(&library), [true; 3]);
    assert_eq!(library.one("status")["folders"][0]["offline"], true);

    library.rename("unplugged", "photos");
    assert_eq!(offline_hits(&library), [false; 3]);
    assert_eq!(counts(&library.one("index")), "images=3 unchanged=3");
}

#[test]
fn a_folder_that_was_really_emptied_is_not_offline() {
    let library = Library::indexed(1);
    fs::remove_file(library.path("photos/0.jpg")).unwrap();
    assert_eq!(counts(&library.one("index")), "removed=1");
}

#[test]
fn a_different_drive_at_the_same_path_leaves_the_entries() {
    let library = Library::indexed(3);
    let Some(drive) = library.other_drive() else { return };
    library.rename("photos", "unplugged");
    symlink(drive.path(), library.path("photos")).unwrap();
    library.draw("photos/0.jpg", 70);
    let report = library.one("index");
    assert_eq!(counts(&report), "images=3 offline=3");
    assert!(report["offline_folders"][0]["reason"].as_str().unwrap().contains("different drive"));
    assert_eq!(offline_hits(&library), [true; 3]);
}

#[test]
fn the_same_drive_under_a_new_device_number_is_online() {
    let library = Library::indexed(4);
    let Some(drive) = library.other_drive() else { return };
    library.rename("photos", "before");
    symlink(drive.path(), library.path("photos")).unwrap();
    (0..3).for_each(|at| {
        library.write(format!("photos/{at}.jpg"), library.read(format!("before/{at}.jpg")))
    });
    assert_eq!(counts(&library.one("index")), "images=3 removed=1 unchanged=3");
}

#[test]
fn a_drive_inside_a_folder_may_be_unplugged() {
    let library = Library::of(1);
    let Some(drive) = library.other_drive() else { return };
    symlink(drive.path(), library.path("photos/card")).unwrap();
    library.draw("photos/card/dcim/1.jpg", 1);
    assert_eq!(library.one("index photos")["images"], 2);
    library.rename("photos/card", "aside");
    assert_eq!(counts(&library.one("index")), "images=2 unchanged=1 offline=1");
    fs::create_dir(library.path("photos/card")).unwrap();
    assert_eq!(counts(&library.one("index")), "images=2 unchanged=1 offline=1");
    fs::remove_dir(library.path("photos/card")).unwrap();
    library.rename("aside", "photos/card");
    assert_eq!(counts(&library.one("index")), "images=2 unchanged=2");
}

#[test]
fn a_folder_mounted_from_the_same_drive_may_be_unmounted() {
    let library = Library::of(1);
    library.draw("share/1.jpg", 1);
    fs::create_dir(library.path("photos/share")).unwrap();
    // The mount ends with its namespace.
    let mounted = |program: &str| {
        let script = "mount --bind share photos/share && exec \"$0\" index photos";
        let mut command = library.command_of("unshare", "--map-root-user --mount sh -c");
        command.args([script, program]).output().is_ok_and(|run| run.status.success())
    };
    if !mounted("true") {
        return eprintln!("skipped: this user cannot mount");
    }
    assert!(mounted(env!("CARGO_BIN_EXE_lookalike")));
    assert_eq!(counts(&library.one("index")), "images=2 unchanged=1 offline=1");
    fs::remove_dir(library.path("photos/share")).unwrap();
    assert_eq!(counts(&library.one("index")), "images=2 unchanged=1 offline=1");
}

#[test]
fn what_cannot_be_read_is_kept_and_tried_again() {
    let library = Library::of(2);
    library.draw("photos/private/2.jpg", 2);
    chmod(&library, "-R a+rX photos");
    let index = || run_unprivileged(&library, "index photos --json").lines().remove(0);
    assert_eq!(index()["images"], 3);

    library.draw("photos/new.jpg", 3);
    chmod(&library, "000 photos/private photos/0.jpg photos/new.jpg");
    let report = index();
    assert_eq!(counts(&report), "images=3 unchanged=1 offline=1");
    let skipped = library.paths(report["skipped"].as_array().unwrap());
    assert_eq!(skipped, ["photos/0.jpg", "photos/new.jpg", "photos/private"]);

    chmod(&library, "755 photos/private photos/0.jpg photos/new.jpg");
    let report = index();
    assert_eq!(counts(&report), "images=4 added=1 unchanged=3 described=1");
    assert_eq!(report["skipped"], serde_json::json!([]));
}

#[test]
fn an_index_that_cannot_be_written_is_searched_and_checked() {
    let library = Library::indexed(3);
    let hits = library.json("search photos/0.jpg");
    // As a backup may have it.
    library.write("index/lookalike.sqlite-wal", "");
    // The characters that mean something in an SQLite URI.
    library.rename("index", "a?b#c%20");
    chmod(&library, "-R a+rX photos");
    chmod(&library, "-R a=rX a?b#c%20");
    let runs = ["search photos/0.jpg", "check", "index"]
        .map(|command| run_unprivileged(&library, &format!("{command} --json --index a?b#c%20")));
    chmod(&library, "-R u+w a?b#c%20");
    assert_eq!(runs[0].lines(), hits);
    assert_eq!(runs[1].lines()[0]["ok"], true);
    assert!(runs[2].status == 2 && runs[2].stderr.contains("writable"), "{}", runs[2].stderr);
}
