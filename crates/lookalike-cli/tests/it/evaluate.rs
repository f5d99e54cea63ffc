//! `evaluate` as people use it. `tests/python` checks its figures against other libraries.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use lookalike::distance::Distance;
use lookalike::evaluate::{Dataset, Entrant, Item, Measure, Options, evaluate};
use lookalike::picture::Picture;
use serde_json::{Value, json};

use crate::library::Library;

/// Draws `0.png`, `1.png` and so on into a folder. One kind's pictures differ in one dot.
pub fn draw_class(library: &Library, folder: &str, kind: u8, seeds: std::ops::Range<u32>) {
    for seed in seeds {
        let stripes = image::RgbImage::from_fn(40, 32, |x, y| {
            let stripe = [x, y, x + y][usize::from(kind)] / 4 % 2;
            let mut colour = [60 + 50 * stripe as u8; 3];
            colour[usize::from(kind)] += 70;
            if (x, y) == (9 + seed, 9 + seed) {
                colour = [255; 3];
            }
            colour.into()
        });
        let file = library.path(format!("{folder}/{seed}.png"));
        std::fs::create_dir_all(library.path(folder)).unwrap();
        stripes.save(file).unwrap();
    }
}

/// `set` holds 4 `red`, 5 `green` and 6 `blue` pictures.
pub fn three_classes() -> Library {
    let library = Library::new();
    for (kind, name) in (0..).zip(["red", "green", "blue"]) {
        draw_class(&library, &format!("set/{name}"), kind, 0..4 + u32::from(kind));
    }
    library
}

/// Pictures that are much like each other, in classes that mean nothing.
fn arbitrary_classes(names: [&str; 3]) -> Library {
    let library = Library::new();
    (0..18).for_each(|seed| {
        library.draw(format!("set/{}/{seed}.png", names[seed as usize % 3]), seed)
    });
    library
}

fn titles(rows: &[Value]) -> Vec<String> {
    let title = |row: &Value| format!("{} {}", row["method"].as_str().unwrap(), row["reranked"]);
    rows.iter().map(title).collect()
}

#[test]
fn unequal_classes_are_scored_at_the_smallest() {
    let row = three_classes().one("evaluate set");
    let counts = ["images", "classes", "top", "dimensions", "bytes"].map(|name| row[name].clone());
    assert_eq!(counts, [15, 3, 4, 128, 128]);
    for name in ["precision", "arr", "map", "map_without_query", "nearest_neighbor"] {
        assert_eq!(row[name], 1.0, "{name}");
    }
    assert_eq!(row["per_class"]["red"]["precision_without_query"], 0.75);
    assert_eq!(row["per_class"]["green"]["recall"], 0.8);
}

#[test]
fn a_comparison_gives_each_method_a_plain_row() {
    let library = three_classes();
    let rows = |options: &str| titles(&library.json(&format!("evaluate set {options}")));
    assert_eq!(rows(""), ["look true"]);
    assert_eq!(rows("--no-rerank"), ["look false"]);
    assert_eq!(rows("--method look --method lbp"), ["look false", "look true", "lbp false"]);
    assert_eq!(
        rows("--method lbp --method edbtc2 --sweep colors+patterns=4,8"),
        ["lbp false", "edbtc2:colors=4,patterns=4 false", "edbtc2:colors=8,patterns=8 false"]
    );
}

#[test]
fn a_swept_row_equals_the_method_on_its_own() {
    let library = arbitrary_classes(["a", "b", "c"]);
    let rows =
        library.json("evaluate set --method edbtc1 --sweep colors=4,16 --sweep distance=l1,l2");
    assert_eq!(rows.len(), 4);
    for row in rows {
        let alone =
            library.one(&format!("evaluate set --method {}", row["method"].as_str().unwrap()));
        assert_eq!(row["per_class"], alone["per_class"]);
    }
}

#[test]
fn neither_names_nor_threads_change_a_figure() {
    let figures = |names, threads| {
        let command =
            format!("evaluate set --method edbtc1:colors=2,patterns=2 --tune --threads {threads}");
        let row = arbitrary_classes(names).one(&command);
        [row["intervals"].clone(), row["tuning"].clone(), row["precision_at"].clone()]
    };
    assert_eq!(figures(["a", "b", "c"], 1), figures(["z", "y", "x"], 3));
}

#[test]
fn a_constant_descriptor_scores_chance() {
    // Nearly half are of the first class, which ties in file order would favour.
    let label = |at: usize| Some(if at < 400 { 0 } else { at / 100 }.to_string());
    let items = (0..1000).map(|at| Item { label: label(at), ..Item::default() }).collect();
    let constant =
        Entrant::Distances { name: "constant".into(), matrix: vec![1.0; 1_000_000].into() };
    let options = Options { top: Some(100), ..Options::default() };
    let found =
        evaluate(&Dataset { items, ..Dataset::default() }, &[constant], &options, &()).unwrap();
    let measures = &found.rows[0].retrieval.as_ref().unwrap().measures;
    let (precision, chance) = (measures[Measure::PrecisionWithoutQuery].value, 0.4 * 0.4 + 0.06);
    assert!((precision - chance).abs() < 0.04, "{precision}");
}

#[test]
fn a_function_sees_each_picture_once() {
    let (library, calls) = (three_classes(), Arc::new(AtomicUsize::new(0)));
    let counter = calls.clone();
    let describe: Arc<lookalike::evaluate::Function> = Arc::new(move |picture: &Picture| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(picture.pixels()[0].map(f32::from).into())
    });
    let entrants = [Distance::L1, Distance::Cosine].map(|distance| Entrant::Function {
        name: "corner".into(),
        describe: describe.clone(),
        distance,
    });
    let dataset = Dataset::from_folder(library.path("set"), &()).unwrap();
    for row in evaluate(&dataset, &entrants, &Options::default(), &()).unwrap().rows {
        assert_eq!(row.retrieval.unwrap().measures[Measure::Map].value, 1.0);
    }
    assert_eq!(calls.load(Ordering::Relaxed), 15);
}

#[test]
fn tiles_equal_the_same_tiles_cut_beforehand() {
    let library = Library::new();
    for seed in 0..4 {
        library.draw(format!("whole/{seed}.png"), seed);
        std::fs::create_dir_all(library.path(format!("cut/{seed}.png"))).unwrap();
        for (x, y) in (0..3).flat_map(|x| [(x, 0), (x, 1)]) {
            let whole = crate::library::picture(seed);
            let tile = image::imageops::crop_imm(&whole, 30 * x, 30 * y, 30, 30).to_image();
            tile.save(library.path(format!("cut/{seed}.png/{x}{y}.png"))).unwrap();
        }
    }
    let tiled = library.one("evaluate whole --tiles 30 --no-rerank");
    assert_eq!(json!([tiled["images"], tiled["classes"], tiled["top"]]), json!([24, 4, 6]));
    let cut = library.one("evaluate cut --no-rerank");
    assert!((tiled["map"].as_f64().unwrap() - cut["map"].as_f64().unwrap()).abs() < 1e-3);
    assert_eq!(library.one("evaluate whole --tiles 30 --method edbtc1")["images"], 24);
}

#[test]
fn queries_inside_the_folder_are_kept_out_of_the_collection() {
    let library = three_classes();
    draw_class(&library, "set/queries/green", 1, 10..12);
    draw_class(&library, "set/queries/violet", 2, 10..11);
    let run = library.run("evaluate set --queries set/queries --json");
    let row = &run.lines()[0];
    assert_eq!(json!([row["images"], row["queries"], row["top"]]), json!([15, 2, 5]));
    assert_eq!(row["precision_without_query"], 1.0);
    assert!(run.stderr.contains("`violet` has no picture in the collection"), "{}", run.stderr);
}

#[test]
fn what_is_left_out_is_named() {
    let library = three_classes();
    library.draw("set/lonely/one.png", 1);
    library.draw("set/loose.png", 2);
    library.write("set/red/broken.jpg", "no picture");
    let run = library.run("evaluate set --json");
    assert_eq!(json!([run.lines()[0]["classes"], run.lines()[0]["top"]]), json!([3, 4]));
    for name in ["`lonely` has only one picture", "loose.png", "broken.jpg"] {
        assert!(run.stderr.contains(name), "{}", run.stderr);
    }
}

#[test]
fn the_report_stands_alone_and_names_stay_text() {
    let library = three_classes();
    let label = |class: &str| if class == "red" { "=<script>".into() } else { class.to_owned() };
    let rows =
        ["red", "green"].map(|c| (0..4).map(move |at| format!("{c}/{at}.png,{}\n", label(c))));
    library.write("labels.csv", rows.into_iter().flatten().collect::<String>());
    library.json("evaluate set --labels labels.csv --method edbtc1 --report r.html --csv tables");
    let page = String::from_utf8(library.read("r.html")).unwrap();
    assert!(page.contains("=&lt;script&gt;") && !page.contains("<script"));
    assert_eq!(page.matches("src=\"").count(), page.matches("src=\"data:image/").count());
    assert_eq!(page.matches("class=\"codebook\"").count(), 3);
    assert_eq!(page.matches("<polyline").count(), 2);
    let table = String::from_utf8(library.read("tables/per_class.csv")).unwrap();
    assert!(table.contains("edbtc1,'=<script>,4,"), "{table}");
}

#[test]
fn refusals_name_their_cause() {
    let library = three_classes();
    for (options, cause) in [
        ("set/red", "no classes"),
        ("set --top 16", "1 to 15"),
        ("set --tune", "no method has weights"),
        ("set --sweep colors=4", "no key `colors`"),
        ("set --method edbtc1 --sweep colors=4,0", "cannot be `0`"),
        ("set --tiles 64", "smaller than one tile"),
        ("set --report set/red/0.png", "also an input"),
        ("set --vectors mine=lost.npy", "lost.npy does not exist"),
    ] {
        let message = library.refusal(&format!("evaluate {options}"));
        assert!(message.contains(cause), "{options}: {message}");
    }
}
