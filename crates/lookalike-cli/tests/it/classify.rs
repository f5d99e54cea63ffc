//! `classify` as people use it. `tests/python` checks each classifier against scikit-learn's.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use crate::evaluate::{draw_class, three_classes};
use crate::library::Library;

/// The (path, label, fold) rows of a run's predictions.
fn folds(library: &Library, options: &str) -> Vec<[String; 3]> {
    library
        .one(&format!("classify --examples set --classifier bayes --predictions p.csv {options}"));
    let table = String::from_utf8(library.read("p.csv")).unwrap();
    let row = |line: &str| [2, 3, 6].map(|at| line.split(',').nth(at).unwrap().to_owned());
    table.lines().skip(1).map(row).collect()
}

#[test]
fn every_classifier_learns_plain_classes() {
    let library = three_classes();
    let rows = library
        .json("classify --examples set --classifier knn,svm,lda,bayes,tree -k 1,3 --pca 0.9");
    assert_eq!(rows.len(), 6);
    for row in rows {
        assert_eq!(row["labels"], json!(["blue", "green", "red"]));
        assert_eq!(row["confusion"], json!([[6, 0, 0], [0, 5, 0], [0, 0, 4]]), "{row}");
        assert_eq!(row["accuracy"], 1.0);
    }
}

#[test]
fn lda_refuses_examples_that_show_no_spread() {
    let library = Library::new();
    draw_class(&library, "set/red", 0, 0..1);
    draw_class(&library, "set/green", 1, 0..1);
    let refusal = library.refusal("classify set/red --examples set --classifier lda");
    assert!(refusal.contains("only one example of each class"));
}

#[test]
fn a_saved_classifier_gives_the_same_labels() {
    let library = three_classes();
    draw_class(&library, "new", 1, 10..11);
    draw_class(&library, "new", 0, 11..12);
    library.write("new/broken.jpg", "no picture");
    for options in [
        "--method btc:colors=8",
        "-k 3 --standardize",
        "--classifier svm",
        "--classifier lda --pca 0.9",
        "--classifier bayes --pca 0.9",
        "--classifier tree --pca 0.9",
    ] {
        let fresh = library.json(&format!("classify new --examples set --save saved {options}"));
        assert_eq!(
            json!([fresh[0]["label"], fresh[1]["label"]]),
            json!(["green", "red"]),
            "{options}"
        );
        assert!(fresh.iter().all(|one| (0.5..=1.0).contains(&one["confidence"].as_f64().unwrap())));
        let run = library.run("classify new --trained saved --json");
        assert_eq!(run.lines(), fresh, "{options}");
        assert!(run.stderr.contains("broken.jpg"));
    }
    let saved = library.read("saved");
    library.write("saved", &saved[..saved.len() - 1]);
    assert!(library.refusal("classify new --trained saved").contains("damaged"));
    assert!(
        library.refusal("classify new --trained new/10.png").contains("not a lookalike classifier")
    );
}

#[test]
fn folds_are_stratified_and_seeded() {
    let library = three_classes();
    let rows = folds(&library, "--folds 3");
    let mut counts = BTreeMap::new();
    rows.iter().for_each(|[_, label, fold]| *counts.entry((label, fold)).or_insert(0) += 1);
    assert!(
        counts.len() == 9 && counts.values().all(|count| (1..=2).contains(count)),
        "{counts:?}"
    );
    assert_eq!(rows, folds(&library, "--folds 3 --threads 1"));
    assert_ne!(rows, folds(&library, "--folds 3 --seed 1"));
}

#[test]
fn a_group_is_never_split() {
    let library = three_classes();
    let rows = ["red", "blue"].map(|c| (0..4).map(move |at| format!("{c}/{at}.png,{c},day{at}\n")));
    library.write(
        "labels.csv",
        "file,label,shoot\n".to_owned() + &rows.into_iter().flatten().collect::<String>(),
    );
    for (options, count) in [("--folds 2", 2), ("--leave-one-out", 4)] {
        let rows = folds(&library, &format!("--labels labels.csv --groups shoot {options}"));
        let days: BTreeSet<_> =
            rows.iter().map(|[path, _, fold]| (&path[path.len() - 5..], fold)).collect();
        assert_eq!(days.len(), 4);
        assert_eq!(days.iter().map(|(_, fold)| fold).collect::<BTreeSet<_>>().len(), count);
    }
}

#[test]
fn a_picture_left_out_gets_the_label_of_the_nearest_other() {
    let library = three_classes();
    let names = [("red", 4), ("green", 5), ("blue", 6)]
        .map(|(class, count)| (0..count).map(move |at| format!("{class}/{at}.png")));
    // Along a line, with ever wider gaps: each is nearest to the one before it.
    let rows =
        names.into_iter().flatten().zip(0..).map(|(name, at)| format!("{name},{}\n", at * at));
    library.write("line.csv", rows.collect::<String>());
    let options = "--vectors line=line.csv --vectors-distance l2,l1 --leave-one-out";
    let rows = library.json(&format!("classify --examples set {options}"));
    let expected = json!([[5, 1, 0], [0, 4, 1], [0, 0, 4]]);
    assert_eq!([&rows[0]["confusion"], &rows[1]["confusion"]], [&expected; 2]);
}

#[test]
fn constant_vectors_break_no_classifier() {
    let library = three_classes();
    let rows = ["red", "blue"].map(|c| (0..4).map(move |at| format!("{c}/{at}.png,0,7\n")));
    library.write("same.csv", rows.into_iter().flatten().collect::<String>());
    for steps in ["", "--standardize --pca 0.95"] {
        let options = format!(
            "--vectors same=same.csv --classifier knn,svm,lda,bayes,tree --folds 4 {steps}"
        );
        for row in library.json(&format!("classify --examples set {options}")) {
            assert_eq!(row["accuracy"], 0.5, "{row}");
        }
    }
}

#[test]
fn a_class_of_one_is_named_and_not_tested() {
    let library = three_classes();
    library.draw("set/lonely/one.png", 1);
    let run = library.run("classify --examples set --json");
    assert_eq!(run.lines()[0]["images"], 15);
    assert!(run.stderr.contains("`lonely` has only one picture"), "{}", run.stderr);
    assert!(library.refusal("classify --examples set --folds 16").contains("16 folds of 15"));
    assert!(library.refusal("classify --examples set --pca 95").contains("0.95"));
}
