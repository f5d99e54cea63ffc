//! Tables of labels, targets and vectors, as people save them.

use serde_json::{Value, json};

use crate::evaluate::draw_class;
use crate::library::{Library, Run};

/// `set` holds `0.png` to `2.png`, which are red, and `3.png` to `5.png`, which are green.
fn flat() -> Library {
    let library = Library::new();
    draw_class(&library, "set", 0, 0..3);
    draw_class(&library, "set", 1, 3..6);
    library
}

/// A head, then a row for each picture, with `#` for its number and `@` for its label.
fn table(head: &str, row: &str) -> String {
    let row = |at: usize| row.replace('#', &at.to_string()).replace('@', ["rosé", "vert"][at / 3]);
    head.to_owned() + &(0..6).map(row).collect::<String>()
}

fn with_labels(library: &Library, bytes: impl AsRef<[u8]>) -> Run {
    library.write("labels.csv", bytes);
    library.run("evaluate set --labels labels.csv --method histogram --json")
}

#[test]
fn every_usual_form_gives_the_same_classes() {
    let library = flat();
    let plain = table("file,label\n", "#.png,@\n");
    let texts = [
        table("", "#.png,@\r\n"),
        table("\u{feff}Label;File\r", "@;#.png\r"),
        table("sep=;\nMy pictures\n;\nimage;kind;\n", " #.PNG ; \"@\" ;\n\n")
            .replace(" \"", "\"")
            .replace("\" ", "\""),
        table(",path,class,note\n", "#,C:\\Users\\me\\set\\#.png,@,fine\n"),
        table("id\tspecies\n", "#\t@\n"),
        table("", "./set/#.png @\n"),
        table("file,label\n", &format!("{}/#.png,@\n", library.path("set").display())),
        plain.replacen('é', "e\u{301}", 1),
        plain.repeat(2),
    ];
    let utf16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let row = &with_labels(&library, &bytes).lines()[0];
        let found = ["rosé", "vert"].map(|label| row["per_class"][label]["queries"].clone());
        assert_eq!(
            (found, &row["map"]),
            ([json!(3), json!(3)], &json!(1.0)),
            "{}",
            bytes.escape_ascii()
        );
    }
}

#[test]
fn lost_files_and_their_labels_are_named() {
    let text = table("file,label\n\nlost.png,bleu\n", "#.png,@\n").replace("5.png,vert", "5.png,");
    let run = with_labels(&flat(), text);
    assert_eq!(run.lines()[0]["images"], 5);
    for note in [
        "line 3: there is no picture `lost.png`",
        "`bleu` has no picture",
        "5.png: it has no label",
    ] {
        assert!(run.stderr.contains(note), "{}", run.stderr);
    }
}

#[test]
fn an_ambiguous_table_is_refused_with_its_cause() {
    let library = flat();
    draw_class(&library, "set/a", 0, 7..8);
    draw_class(&library, "set/b", 1, 7..8);
    let plain = table("file,label\n", "#.png,@\n");
    let latin = plain.chars().map(|character| character as u8).collect();
    for (bytes, cause) in [
        (format!("{plain}0.png,vert\n").into_bytes(), "line 8: `0.png` has an earlier row"),
        (format!("{plain}7.png,vert\n").into_bytes(), "more than one picture is called `7.png`"),
        (format!("{plain}a/7.png,vert,clair\n").into_bytes(), "more cells than the header"),
        (table("file,colour,shape\n", "#.png,@,round\n").into_bytes(), "--label-column"),
        (b"file,label\n".to_vec(), "no row"),
        (latin, "not UTF-8"),
    ] {
        let run = with_labels(&library, bytes);
        assert!(run.status == 2 && run.stderr.contains(cause), "{cause}: {}", run.stderr);
    }
}

#[test]
fn targets_need_no_classes() {
    let library = flat();
    library.write("vectors.csv", table("path;x\n", "#.png;#,5\n").replace("5,5", "9,5"));
    library.write("targets.csv", "0.png,1.png\n0.png,4.png\n");
    let row = library.one("evaluate set --vectors mine=vectors.csv --targets targets.csv");
    let targets = &row["targets"];
    assert_eq!(json!([targets["within"]["1"], targets["worst"]]), json!([1, 4]));
    assert_eq!(targets["percentile"]["value"], (1.0 + 0.25) / 2.0);
    assert_eq!(row["precision"], Value::Null);
}

#[test]
fn a_bad_value_in_vectors_is_refused_with_its_line() {
    let library = flat();
    library.write("labels.csv", table("", "#.png,@\n"));
    library.write("vectors.csv", table("path,x,y\n", "#.png,#,1\n").replace("2,1", "2,NaN"));
    let message = library.refusal("evaluate set --labels labels.csv --vectors mine=vectors.csv");
    assert!(message.contains("line 4: `NaN`"), "{message}");
}
