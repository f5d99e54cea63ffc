//! `export` and `merge`.

use std::fs;

use serde_json::Value;

use crate::library::{Library, counts};

fn described(library: &Library, arguments: &str) -> Vec<f32> {
    serde_json::from_value(library.one(&format!("describe {arguments}"))["vector"].clone()).unwrap()
}

fn text(library: &Library, name: &str) -> String {
    String::from_utf8(library.read(name)).unwrap()
}

#[test]
fn a_matrix_holds_what_describe_gives_in_the_order_of_its_paths() {
    let library = Library::of(2);
    library.write("photos/copy.jpg", library.read("photos/0.jpg"));
    library.one("index photos");
    let export = library.one("export -o out.npy");
    assert_eq!((&export["images"], &export["dimensions"]), (&3.into(), &128.into()));
    let names = ["0.jpg", "1.jpg", "copy.jpg"].map(|name| library.path("photos").join(name));
    let lines = names.iter().map(|path| format!("{}\n", path.display()));
    assert_eq!(text(&library, "out.csv"), format!("path\n{}", lines.collect::<String>()));

    let matrix = library.read("out.npy");
    let (header, values) = matrix.split_at(128);
    let fields = "{'descr': '<f4', 'fortran_order': False, 'shape': (3, 128), }";
    assert_eq!(header, [b"\x93NUMPY\x01\0\x76\0", format!("{fields:117}\n").as_bytes()].concat());
    let values: Vec<f32> = values.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    let rows = ["0", "1", "0"].map(|name| described(&library, &format!("photos/{name}.jpg")));
    assert_eq!(values, rows.concat());
}

#[cfg(target_os = "linux")]
#[test]
fn a_table_keeps_odd_names() {
    use std::os::unix::ffi::OsStrExt;

    let library = Library::new();
    library.draw("photos/=a,\"b\".jpg", 0);
    library.draw(std::ffi::OsStr::from_bytes(b"photos/\xff.jpg"), 1);
    library.one("index photos");
    library.one("export -o out.csv");
    let (table, folder) = (text(&library, "out.csv"), library.path("photos"));
    let lines: Vec<&str> = table.lines().collect();
    assert!(lines[0].starts_with("path,path_bytes,v0,v1,") && lines[0].ends_with(",v127"));
    let values = lines[1].strip_prefix(&format!("\"{}/=a,\"\"b\"\".jpg\",,", folder.display()));
    let values: Vec<f32> = values.unwrap().split(',').map(|text| text.parse().unwrap()).collect();
    assert_eq!(values, described(&library, "photos/=a,\"b\".jpg"));
    let hits = library.json("search photos/=a,\"b\".jpg");
    assert_eq!(lines[2].split(',').nth(1), hits[1]["path_bytes"].as_str());
}

#[test]
fn an_export_replaces_nothing_that_was_not_named() {
    let library = Library::indexed(1);
    library.write("data.csv", "path,label\n");
    assert!(library.refusal("export -o data.npy").contains("data.csv"));
    assert!(library.refusal("export -o photos/0.jpg").contains("`.npy` or `.csv`"));
    assert!(library.refusal("export -o out.npy --method edbtc1").contains("edbtc1"));
    assert_eq!(text(&library, "data.csv"), "path,label\n");
    assert!(!library.path("data.npy").exists() && !library.path("out.csv").exists());
    for _ in 0..2 {
        library.one("export -o out.npy");
    }
}

/// Folders `a` and `b`, which share one picture, each in an index of its own.
fn halves(options: &str) -> Library {
    let library = Library::new();
    (0..4).for_each(|seed| library.draw(format!("a/{seed}.jpg"), seed));
    (3..6).for_each(|seed| library.draw(format!("b/{seed}.jpg"), seed));
    for half in ["a", "b"] {
        library.one(&format!("index {half} --index {half}.index {options}"));
    }
    library
}

#[test]
fn merged_indexes_answer_as_one_that_read_every_picture() {
    let library = halves("");
    let catalogue = library.read("b.index/lookalike.sqlite");
    assert_eq!(counts(&library.one("merge a.index b.index")), "images=7 added=7");
    assert_eq!(counts(&library.one("merge b.index index")), "images=7 unchanged=7");
    assert_eq!(library.read("b.index/lookalike.sqlite"), catalogue);
    library.one("index a b --index whole");
    for command in ["search a/1.jpg", "duplicates"] {
        assert_eq!(library.json(command), library.json(&format!("{command} --index whole")));
    }
    assert_eq!(library.one("check")["ok"], true);
    fs::remove_file(library.path("b/5.jpg")).unwrap();
    assert_eq!(counts(&library.one("index")), "images=6 removed=1 unchanged=6");
}

#[test]
fn of_two_files_at_one_path_the_later_stays() {
    let library = halves("");
    library.draw("a/0.jpg", 9);
    library.one("index a --index later");
    assert_eq!(counts(&library.one("merge a.index --index later")), "images=4 unchanged=4");
    let report = library.one("merge later --index a.index");
    assert_eq!(counts(&report), "images=4 changed=1 unchanged=3");
    assert_eq!(counts(&library.one("index --index a.index")), "images=4 unchanged=4");
}

#[test]
fn exclusions_come_along_for_new_folders_only() {
    let library = halves("--exclude 3.jpg");
    library.one("index a");
    library.one("merge a.index b.index");
    assert_eq!(counts(&library.one("index")), "images=6 unchanged=6");
}

#[test]
fn indexes_whose_models_or_methods_differ_are_refused() {
    let library = halves("--method edbtc1");
    assert!(library.refusal("merge b.index --index a.index").contains("different models"));
    library.one("index a");
    assert!(library.refusal("merge b.index").contains("--method"));
    assert!(library.refusal("merge nowhere").contains("nowhere"));
    assert_eq!(library.one("status")["images"], 4);

    library.json("train a --method edbtc1 -o shared.model");
    for half in ["a", "b"] {
        library.one(&format!("index --index {half}.index --model shared.model"));
    }
    library.one("merge a.index b.index --index both");
    let hits: Vec<Value> = library.json("search b/5.jpg --index both");
    assert_eq!((hits.len(), &library.paths(&hits)[0]), (7, &"b/5.jpg".into()));
}
