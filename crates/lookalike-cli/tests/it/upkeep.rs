//! `forget`, `relocate` and `check`, and indexes that are damaged or foreign.

use std::fs;
use std::path::PathBuf;

use crate::library::{Library, counts};

const CATALOGUE: &str = "index/lookalike.sqlite";

fn derived(library: &Library, extension: &str) -> PathBuf {
    let files = lookalike_testkit::files_in(&library.path("index/lookalike.derived"));
    files.into_iter().find(|path| path.extension().is_some_and(|found| found == extension)).unwrap()
}

#[test]
fn a_forgotten_folder_stays_out_until_it_is_named_again() {
    let library = Library::of(2);
    library.draw("photos/inner/2.jpg", 2);
    library.draw("photos-2/3.jpg", 3);
    library.one("index photos photos-2");
    assert_eq!(library.one("forget photos/inner")["removed"], 1);
    assert_eq!(counts(&library.one("index")), "images=3 unchanged=3");
    assert_eq!(library.one("index photos/inner")["images"], 4);
    fs::remove_dir_all(library.path("photos")).unwrap();
    assert_eq!(library.one("forget photos")["removed"], 3);
    assert_eq!(library.paths(&library.json("search photos-2/3.jpg")), ["photos-2/3.jpg"]);
    assert!(library.refusal("forget photos").contains("lookalike status"));
}

#[test]
fn a_thumbnail_goes_when_its_picture_does_and_not_when_it_moves() {
    let library = Library::indexed(4);
    let index = lookalike::Index::open(library.path("index")).unwrap();
    for id in index.picture_ids(None).unwrap() {
        index.thumbnail(&index.entry(id).unwrap()).unwrap();
    }
    let folder = library.path("index/lookalike.derived/thumbnails");
    fs::remove_file(library.path("photos/0.jpg")).unwrap();
    library.draw("photos/1.jpg", 9);
    library.rename("photos/2.jpg", "photos/moved.jpg");
    library.one("index");
    assert_eq!(lookalike_testkit::files_in(&folder).len(), 2);
    library.one("forget photos");
    assert_eq!(lookalike_testkit::files_in(&folder).len(), 0);
}

#[test]
fn relocate_follows_a_folder_and_refuses_a_wrong_one() {
    let library = Library::of(3);
    library.draw("photos/inner/3.jpg", 3);
    library.draw("photos/left-out.png", 4);
    library.draw("wrong/0.jpg", 9);
    library.one("index photos --exclude *.png");
    library.rename("photos", "drive/pictures");
    assert!(library.refusal("relocate photos wrong").contains("lacks most"));
    assert_eq!(counts(&library.one("relocate photos drive/pictures")), "images=4 unchanged=4");
    assert_eq!(
        library.paths(library.one("status")["folders"].as_array().unwrap()),
        ["drive/pictures"]
    );
}

#[test]
fn rows_are_closed_up_when_most_pictures_are_gone() {
    let library = Library::of(1);
    let picture = library.read("photos/0.jpg");
    (0..1100u32).for_each(|at| {
        library.write(format!("many/{at}.jpg"), [&picture[..], &at.to_le_bytes()].concat())
    });
    (1..6).for_each(|seed| library.draw(format!("photos/{seed}.jpg"), seed));
    library.one("index many photos");
    let before = library.json("search photos/3.jpg --in photos");
    library.one("forget many");
    assert!(derived(&library, "words").metadata().unwrap().len() < 1000);
    assert_eq!(library.json("search photos/3.jpg"), before);
    assert_eq!(library.one("check")["ok"], true);
}

#[test]
fn damaged_or_missing_derived_files_are_rebuilt() {
    let library = Library::indexed(10);
    let search = || library.json("search photos/3.jpg");
    let before = search();
    for extension in ["words", "slots", "manifest"] {
        let length = derived(&library, extension).metadata().unwrap().len() as usize;
        for bytes in [vec![0x55; length], vec![1; 7]] {
            let path = derived(&library, extension);
            fs::write(&path, bytes).unwrap();
            // The damage may have come in the clock tick of the last write.
            fs::File::options()
                .write(true)
                .open(path)
                .unwrap()
                .set_modified(std::time::UNIX_EPOCH)
                .unwrap();
            assert_eq!(search(), before);
        }
        fs::remove_file(derived(&library, extension)).unwrap();
        assert_eq!(search(), before);
    }
    fs::remove_dir_all(library.path("index/lookalike.derived")).unwrap();
    assert_eq!(search(), before);
}

#[test]
fn check_finds_and_repairs_flipped_bits() {
    let library = Library::indexed(10);
    let before = library.json("search photos/3.jpg");
    let repaired = || {
        assert_eq!(library.run("check").status, 1);
        assert_eq!(library.one("check --repair")["ok"], true);
        assert_eq!(library.one("check")["problems"], serde_json::json!([]));
        assert_eq!(library.json("search photos/3.jpg"), before);
    };
    let path = derived(&library, "words");
    let (mut words, time) =
        (fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap());
    let vector = words[256..384].to_vec();
    words[300] ^= 64;
    fs::write(&path, words).unwrap();
    fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
    repaired();

    let mut catalogue = library.read(CATALOGUE);
    while let Some(at) = catalogue.windows(128).position(|bytes| bytes == vector) {
        catalogue[at + 9] ^= 64;
    }
    library.write(CATALOGUE, catalogue);
    repaired();
}

#[test]
fn a_restored_catalogue_is_not_searched_with_later_vectors() {
    let library = Library::indexed(3);
    let backup = library.read(CATALOGUE);
    library.draw("photos/3.jpg", 3);
    library.one("index");
    library.write(CATALOGUE, backup);
    library.draw("photos/3.jpg", 4);
    library.one("index");
    library.draw("query.png", 4);
    assert_eq!(library.paths(&library.json("search query.png -k 1")), ["photos/3.jpg"]);
    assert_eq!(library.one("check")["ok"], true);
}

#[test]
fn a_damaged_or_newer_catalogue_is_explained_and_never_overwritten() {
    let library = Library::indexed(10);
    let sound = library.read(CATALOGUE);
    let mut newer = sound.clone();
    newer[63] = 99; // The last byte of SQLite's `user_version`.
    let mut scribbled = sound.clone();
    scribbled[8192..].fill(0xAB);
    let cut = sound[..sound.len() / 2].to_vec();
    for (bytes, message, check_status) in [
        (newer, "upgrade lookalike", 2),
        (scribbled, "damaged", 1),
        (cut, "damaged", 1),
        (vec![b'x'; 5000], "damaged", 1),
        (Vec::new(), "damaged", 1),
    ] {
        library.write(CATALOGUE, &bytes);
        for arguments in ["index photos", "search photos/0.jpg", "status"] {
            assert!(library.refusal(arguments).contains(message), "{arguments}");
        }
        assert_eq!(library.run("check --repair").status, check_status);
        assert!(library.read(CATALOGUE) == bytes);
    }
}

#[test]
fn an_index_in_a_folder_of_other_things_harms_none() {
    let library = Library::of(2);
    library.write("photos/1.manifest", "mine");
    let contents = || {
        let files = lookalike_testkit::files_in(&library.path("photos"));
        let theirs =
            files.into_iter().filter(|path| !path.to_str().unwrap().contains("photos/lookalike."));
        theirs.map(|path| fs::read(path).unwrap()).collect::<Vec<_>>()
    };
    let before = contents();
    assert_eq!(library.one("index photos --index photos")["images"], 2);
    library.one("check --repair --index photos");
    library.one("forget photos --index photos");
    assert_eq!(contents(), before);
}
