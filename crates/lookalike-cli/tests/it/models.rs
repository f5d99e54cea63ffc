//! The models that an index fits or is given, and the settings of a method that it holds.

use serde_json::Value;

use crate::library::{Library, Run};

const METHOD: &str = "edbtc1:colors=8,patterns=8";

/// A picture's vector under the index's model, or under what the options name.
fn vector(library: &Library, options: &str) -> Value {
    library.one(&format!("describe photos/0.jpg --method {METHOD} {options}"))["vector"].take()
}

/// Each hit's similarity to the query, which shows every stored vector.
fn similarities(library: &Library, query: &str) -> Vec<Value> {
    library.json(&format!("search {query}")).iter().map(|hit| hit["similarity"].clone()).collect()
}

#[test]
fn an_index_fits_again_when_it_doubles_and_forgets_how_it_grew() {
    let grown = Library::of(3);
    grown.one(&format!("index photos --method {METHOD}"));
    let first = vector(&grown, "");
    (3..5).for_each(|seed| grown.draw(format!("photos/{seed}.jpg"), seed));
    assert_eq!(grown.one("index")["described"], 2);
    assert_eq!(vector(&grown, ""), first);
    grown.draw("photos/5.jpg", 5);
    assert_eq!(grown.one("index")["described"], 6);
    assert_ne!(vector(&grown, ""), first);

    let at_once = Library::of(1);
    (1..6).for_each(|seed| at_once.draw(format!("photos/z/{}.jpg", 9 - seed), seed));
    at_once.one(&format!("index photos --method {METHOD} --threads 1"));
    assert_eq!(vector(&grown, ""), vector(&at_once, ""));
    assert_eq!(similarities(&grown, "photos/0.jpg"), similarities(&at_once, "photos/0.jpg"));
}

#[test]
fn a_model_is_kept_while_a_picture_is_offline() {
    let library = Library::of(1);
    library.draw("drive/1.jpg", 1);
    library.one(&format!("index photos drive --method {METHOD}"));
    let first = vector(&library, "");
    library.rename("drive", "away");
    (2..5).for_each(|seed| library.draw(format!("photos/{seed}.jpg"), seed));
    assert_eq!(library.one("index")["offline"], 1);
    assert_eq!(vector(&library, ""), first);
    assert_eq!(similarities(&library, "photos/0.jpg").len(), 5);

    library.rename("away", "drive");
    assert_eq!(library.one("index")["described"], 5);
    assert_ne!(vector(&library, ""), first);
}

#[test]
fn a_given_model_replaces_every_vector_and_is_never_fitted_again() {
    let library = Library::of(2);
    library.draw("other/a.jpg", 20);
    library.one(&format!("train other --method {METHOD} -o model"));
    library.one(&format!("index photos --method {METHOD}"));
    assert_eq!(library.one("index --model model")["described"], 2);
    (2..6).for_each(|seed| library.draw(format!("photos/{seed}.jpg"), seed));
    assert_eq!(library.one("index")["described"], 4);
    assert_eq!(vector(&library, ""), vector(&library, "--model model"));

    library.one("index photos --model model --index fresh");
    let fresh = similarities(&library, "photos/0.jpg --index fresh");
    assert_eq!(similarities(&library, "photos/0.jpg"), fresh);
}

#[test]
fn files_that_cannot_be_fitted_on_are_skipped() {
    let library = Library::new();
    library.draw("a.png", 0);
    library.write("photos/cut.png", &library.read("a.png")[..60]);
    let report = library.one(&format!("index photos --method {METHOD}"));
    assert_eq!([&report["images"], &report["described"]], [0, 0]);
    assert_eq!(library.paths(report["skipped"].as_array().unwrap()), ["photos/cut.png"]);
    library.draw("photos/0.jpg", 0);
    assert_eq!(library.one("index")["described"], 1);
}

#[test]
fn the_help_for_a_missing_setting_adds_that_setting() {
    let library = Library::of(2);
    library.one("index photos --method dct:bins=16");
    let search = "search photos/0.jpg --method dct:bins=32";
    assert!(library.refusal(search).contains("`lookalike index --method dct:bins=32`"));
    library.one("index --method dct:bins=32");
    assert_eq!(library.json(search).len(), 2);
}

#[test]
fn look_keeps_working_without_the_weights_of_subject() {
    let library = Library::indexed(2);
    let refusal = library.refusal("index --method subject --weights none");
    assert!(refusal.contains("model.safetensors") && refusal.contains("--weights"));
    assert_eq!(library.json("search photos/0.jpg --weights none").len(), 2);

    // Only CI downloads the weights for a test.
    let offline = if std::env::var_os("CI").is_some() { "0" } else { "1" };
    let added = Run::of(library.command("index --method subject").env("HF_HUB_OFFLINE", offline));
    if added.status != 0 {
        return lookalike_testkit::skip("the weights of `subject` are not at hand");
    }
    library.draw("photos/2.jpg", 2);
    let run = library.run("index --weights none");
    assert_eq!((run.status, run.stderr.matches("left for a later run").count()), (0, 1));
    assert_eq!(library.json("search photos/2.jpg --method look --weights none").len(), 3);
}
