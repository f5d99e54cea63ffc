//! Moving spare copies away, and back.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use image::DynamicImage;
use lookalike::HOLDING_JOURNAL;
use lookalike::copies::{self, MoveOptions, Scope};
use serde_json::Value;

use crate::library::Library;
use crate::photos::{on_ground, page, part, photo, scaled, shot, write};

/// `p/a.jpg`, with an identical copy, a smaller one and a crop.
fn with_copies() -> Library {
    let library = Library::new();
    library.save("p/a.jpg", &photo(0));
    library.age("p/a.jpg");
    library.write("p/deep/er/twin.jpg", library.read("p/a.jpg"));
    library.save("p/small.jpg", &scaled(&photo(0), 0.5));
    library.save("p/crop.jpg", &part(&photo(0), [0, 0, 250, 160]));
    library
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = lookalike_testkit::files_in(folder).into_iter();
    files
        .map(|path| (path.strip_prefix(folder).unwrap().into(), fs::read(&path).unwrap()))
        .collect()
}

fn names(folder: &Path) -> Vec<String> {
    contents(folder).keys().map(|path| path.to_string_lossy().into()).collect()
}

/// Why each copy stayed, by name; empty for one that moved.
fn reasons(groups: &[Value]) -> BTreeMap<String, String> {
    let files = groups.iter().flat_map(|group| &group["files"].as_array().unwrap()[1..]);
    let reason = |file: &Value| {
        assert_eq!(file["moved_to"].is_null(), file["stays"].is_string(), "{file}");
        let name = file["path"].as_str().unwrap().rsplit('/').next().unwrap();
        (name.into(), file["stays"].as_str().unwrap_or_default().into())
    };
    files.map(reason).collect()
}

#[test]
fn a_move_follows_its_plan_and_is_undone() {
    let library = with_copies();
    library
        .write(Path::new("p").join(OsStr::from_bytes(b"caf\xe9\n.jpg")), library.read("p/a.jpg"));
    let before = contents(&library.path("p"));
    let plan = library.json("duplicates p --move-to p/spare --dry-run");
    assert!(contents(&library.path("p")) == before && !library.path("p/spare").exists());

    assert_eq!(library.json("duplicates p --move-to p/spare"), plan);
    let held = [HOLDING_JOURNAL, "p/caf\u{fffd}\n.jpg", "p/deep/er/twin.jpg", "p/small.jpg"];
    assert_eq!(names(&library.path("p/spare")), held);
    assert_eq!(reasons(&plan)["crop.jpg"], "it is edited");
    assert_eq!(library.groups(""), ["a.jpg crop.jpg:crop"]);
    assert_eq!(library.groups("p"), ["a.jpg crop.jpg:crop"]);
    library.json("duplicates p --move-to later --include-edited");
    assert_eq!(library.groups("p"), [""; 0]);

    let last = library.one("undo");
    assert_eq!(last["from"], library.path("later/p/crop.jpg").to_str().unwrap());
    assert_eq!(last["to"], library.path("p/crop.jpg").to_str().unwrap());
    assert_eq!(library.json("undo").len(), 3);
    assert_eq!(library.json("undo").len(), 0);
    assert!(contents(&library.path("p")) == before);
    assert_eq!(library.one("status")["images"], 5);
}

#[test]
fn nothing_is_overwritten_either_way_and_undo_needs_no_index() {
    let library = with_copies();
    library.write("spare/p/small.jpg", "was here first");
    library.json("duplicates p --move-to spare");
    assert_eq!(library.read("spare/p/small.jpg"), b"was here first");
    let small = library.read("spare/p/small (2).jpg");

    library.write("p/small.jpg", "a new file");
    fs::remove_dir_all(library.path("index")).unwrap();
    fs::remove_dir_all(library.path("p/deep")).unwrap();
    library.rename("spare", "renamed");
    let run = library.run("undo renamed");
    assert!(
        run.status == 1 && run.stderr.contains("another file now has its name"),
        "{}",
        run.stderr
    );
    assert_eq!(library.read("p/small.jpg"), b"a new file");
    assert_eq!(library.read("p/deep/er/twin.jpg"), library.read("p/a.jpg"));

    library.rename("p/small.jpg", "p/new.txt");
    library.one("undo renamed");
    assert_eq!(library.read("p/small.jpg"), small);
    assert_eq!(names(&library.path("renamed")), ["p/small.jpg"]);
}

#[test]
fn a_move_needs_named_folders_and_a_place_of_its_own() {
    let library = with_copies();
    library.save("q/b.jpg", &photo(1));
    library.one("index p q");
    assert!(library.refusal("duplicates --move-to spare").contains("named folders"));
    for place in ["p", ".", "p/deep", "q"] {
        assert!(
            library.refusal(&format!("duplicates p --move-to {place}")).contains("holds pictures")
        );
    }
    assert!(library.refusal("duplicates p --move-to p/a.jpg").contains("not a folder"));

    library.write("q/twin2.jpg", library.read("p/a.jpg"));
    let stays = reasons(&library.json("duplicates p --against q --move-to spare"));
    assert_eq!(stays["twin2.jpg"], "it is outside the named folders");
    assert_eq!(names(&library.path("q")), ["b.jpg", "twin2.jpg"]);
    assert!(library.path("p/a.jpg").exists());
}

#[test]
fn a_file_with_more_than_its_keeper_stays() {
    let (library, picture) = (Library::new(), scaled(&photo(0), 0.8));
    library.save("safe/keeper.jpg", &picture);
    library.write("safe/keeper.xmp", "");
    let keeper = library.read("safe/keeper.jpg");
    library.write("safe/second.jpg", &keeper);
    library.save("p/larger.jpg", &photo(0));
    library.write("p/dated.jpg", shot(&picture, 1, 100, false));
    DynamicImage::from(picture).into_rgb16().save(library.path("p/deep.png")).unwrap();
    library.write("safe/other.jpg", shot(&photo(1), 1, 100, false));
    library.write("p/placed.jpg", shot(&photo(1), 1, 100, true));
    let companions = [
        ("raw.jpg", "RAW.CR2"),
        ("live.jpg", "live.MOV"),
        ("IMG_1.JPG", "IMG_O1.AAE"),
        ("out.jpg", "out.jpg.supplemental-metadata.json"),
        ("again(1).jpg", "again.jpg(1).json"),
        ("both.jpg", "both.jpg.xmp"),
        ("near.jpg", "nearby.cr2"),
        ("My.photoslibrary/originals/held.jpg", "note.txt"),
        ("target.jpg", "note.txt"),
    ];
    for (name, companion) in companions {
        library.write(format!("p/{name}"), &keeper);
        library.write(format!("p/{companion}"), "");
    }
    symlink("target.jpg", library.path("p/link.jpg")).unwrap();
    library.age("safe/keeper.jpg");

    let stays = reasons(&library.json("duplicates p --keep safe --move-to spare"));
    let expected = [
        ("second.jpg", "folder to keep"),
        ("larger.jpg", "more detail"),
        ("dated.jpg", "a date"),
        ("deep.png", "bit depth"),
        ("placed.jpg", "GPS"),
        ("raw.jpg", "RAW"),
        ("live.jpg", "Live Photo"),
        ("IMG_1.JPG", "AAE"),
        ("out.jpg", "Takeout"),
        ("again(1).jpg", "Takeout"),
        ("held.jpg", "library"),
        ("target.jpg", "symbolic link"),
    ];
    for (name, reason) in expected {
        assert!(stays[name].contains(reason), "{name}: {}", stays[name]);
    }
    assert_eq!(names(&library.path("spare")), [HOLDING_JOURNAL, "p/both.jpg", "p/near.jpg"]);
}

#[test]
fn a_keeper_that_may_be_cleared_out_does_not_count() {
    for keeper in ["p/Trash/a.jpg", "p/Previews.lrdata/a.jpg", "held/p/a.jpg"] {
        let library = Library::new();
        library.write(format!("held/{HOLDING_JOURNAL}"), "");
        library.write("held/p/note.txt", "");
        library.save(keeper, &photo(0));
        library.age(keeper);
        library.write("p/mine.jpg", library.read(keeper));
        let stays = reasons(&library.json("duplicates p held/p --move-to spare"));
        assert!(stays["mine.jpg"].starts_with("its keeper is in a bin"), "{keeper}");
    }
}

#[test]
fn moved_files_do_not_come_back_when_their_folder_is_named() {
    let library = with_copies();
    library.json("duplicates p --move-to spare");
    let groups = library.json("duplicates p spare");
    assert_eq!(groups.len(), 1);
    assert_eq!(groups[0]["files"].as_array().unwrap().len(), 2);
}

#[test]
fn a_copy_with_an_alpha_channel_stays() {
    let library = Library::new();
    library.save("safe/a.png", &photo(0));
    library.write("p/cut.png", "");
    DynamicImage::from(photo(0)).into_rgba8().save(library.path("p/cut.png")).unwrap();
    let stays = reasons(&library.json("duplicates p --keep safe --move-to spare"));
    assert!(stays["cut.png"].contains("alpha channel"));
}

#[test]
fn a_sidecar_of_the_copy_is_not_taken_for_its_keepers() {
    let library = Library::new();
    library.save("p/a.jpeg", &photo(0));
    library.age("p/a.jpeg");
    library.write("p/a.jpg", library.read("p/a.jpeg"));
    library.write("p/a.jpg.xmp", "");
    assert!(reasons(&library.json("duplicates p --move-to spare"))["a.jpg"].contains("XMP"));
}

#[test]
fn a_change_too_small_for_a_thumbnail_is_seen_before_the_move() {
    let (library, mut picture) = (Library::new(), scaled(&photo(0), 4.0));
    library.save("p/a.jpg", &picture);
    library.age("p/a.jpg");
    write(&mut picture, [600, 400], 1, 255, 3);
    library.save("p/b.jpg", &picture);
    assert_eq!(
        reasons(&library.json("duplicates p --move-to spare"))["b.jpg"],
        "at full size it differs from its keeper"
    );
    assert!(!library.path("spare").exists());
}

#[test]
fn a_resized_page_stays_where_a_resized_photo_goes() {
    let library = Library::new();
    let object = on_ground(&photo(0), 250, [80, 80, 460, 380]);
    for (name, picture) in [("page", page(2)), ("object", object)] {
        let large = scaled(&picture, 2.0);
        library.save(&format!("p/{name}.png"), &large);
        library.save(&format!("p/small-{name}.png"), &scaled(&large, 0.4));
    }
    let stays = reasons(&library.json("duplicates p --move-to spare"));
    assert!(stays["small-page.png"].contains("small print"));
    assert!(!library.path("p/small-object.png").exists());
    library.json("duplicates p --move-to spare --include-edited");
    assert!(!library.path("p/small-page.png").exists());
}

#[test]
fn files_are_checked_on_disk_and_not_in_the_index() {
    type Change = fn(&Library);
    let changes: [(Change, &str); 4] = [
        (|library| fs::remove_file(library.path("p/a.jpg")).unwrap(), "its keeper is gone"),
        (|library| library.save("p/a.jpg", &photo(1)), "its keeper has changed"),
        (|library| library.save("p/small.jpg", &photo(1)), "it has changed"),
        (|library| library.write("p/a.jpg", ""), "cannot read"),
    ];
    for (change, reason) in changes {
        let library = with_copies();
        library.one("index p");
        let index = lookalike::Index::open(library.path("index")).unwrap();
        let scope = Scope { folders: vec![library.path("p")], keep: Vec::new() };
        let mut groups = copies::groups(&index, &scope, &()).unwrap();
        change(&library);
        let options = MoveOptions { to: library.path("spare"), ..MoveOptions::default() };
        assert!(
            copies::move_copies(&index, &mut groups, &scope, &options, &()).unwrap().failed > 0
        );
        let small = groups[0].files.iter().find(|file| file.path.ends_with("small.jpg")).unwrap();
        assert!(small.path.exists() && small.stays.as_ref().unwrap().contains(reason), "{small:?}");
    }
}

#[test]
fn a_keeper_on_another_drive_counts_only_under_keep() {
    let library = Library::new();
    let Some(drive) = library.other_drive() else { return };
    symlink(drive.path(), library.path("backup")).unwrap();
    library.save("backup/a.jpg", &photo(0));
    library.age("backup/a.jpg");
    ["p/b.jpg", "p/c.jpg"]
        .iter()
        .for_each(|name| library.write(name, library.read("backup/a.jpg")));

    let stays = reasons(&library.json("duplicates p backup --move-to spare"));
    assert_eq!(stays["b.jpg"], "its keeper is on another drive");
    assert_eq!(
        (names(&library.path("p")), names(drive.path())),
        (vec!["b.jpg".into()], vec!["a.jpg".into()])
    );
    library.json("duplicates p --keep backup --move-to spare");
    assert_eq!(names(&library.path("p")), [""; 0]);
}

#[test]
fn a_move_between_drives_is_undone_wherever_it_was_killed() {
    let library = with_copies();
    let Some(drive) = library.other_drive() else { return };
    symlink(drive.path(), library.path("spare")).unwrap();
    library.write("p/third.jpg", library.read("p/a.jpg"));
    let modified = |name: &str| library.path(name).metadata().unwrap().modified().unwrap();
    let (before, time) = (contents(&library.path("p")), modified("p/small.jpg"));
    library.json("duplicates p --move-to spare");
    assert_eq!(names(&library.path("p")), ["a.jpg", "crop.jpg"]);

    // One was copied and not yet removed, one only journalled, and the next line was cut short.
    library.write("p/deep/er/twin.jpg", library.read("p/a.jpg"));
    library.write("p/third.jpg", library.read("p/a.jpg"));
    fs::remove_file(library.path("spare/p/third.jpg")).unwrap();
    let journal = format!("spare/{HOLDING_JOURNAL}");
    library.write(&journal, [&library.read(&journal)[..], b"\n{\"version\":1,\"ru"].concat());
    assert_eq!(library.json("undo").len(), 2);
    assert!(contents(&library.path("p")) == before && modified("p/small.jpg") == time);
    assert_eq!(drive.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_move_that_fails_loses_nothing_and_exits_with_1() {
    let library = with_copies();
    library.write("spare/p/deep", "a file where a folder must go");
    let run = library.run("duplicates p --move-to spare");
    assert!(run.status == 1 && run.stderr.contains("could not be moved"), "{}", run.stderr);
    assert_eq!(names(&library.path("p")), ["a.jpg", "crop.jpg", "deep/er/twin.jpg"]);
    assert_eq!(library.json("undo").len(), 1);
}

#[test]
fn a_journal_of_a_newer_release_is_left_alone() {
    let library = with_copies();
    library.write(format!("spare/{HOLDING_JOURNAL}"), "{\"version\":2}");
    assert!(library.refusal("undo spare").contains("newer release"));
    assert!(library.refusal("duplicates p --move-to spare").contains("newer release"));
}
