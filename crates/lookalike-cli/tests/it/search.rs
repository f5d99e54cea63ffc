//! `search`, `describe`, `thumbnail` and `demo`.

use std::process::Stdio;

use serde_json::Value;

use crate::library::{Library, Run, picture};

fn numbers(hits: &[Value], field: &str) -> Vec<f64> {
    hits.iter().map(|hit| hit[field].as_f64().unwrap()).collect()
}

#[test]
fn a_query_is_its_own_first_hit_and_its_copies_come_next() {
    let library = Library::of(30);
    library.write("photos/-twin.jpg", library.read("photos/7.jpg"));
    library.draw("photos/as.png", 7);
    let hits = library.json("search photos/7.jpg --in photos -k 10");
    assert_eq!(library.paths(&hits[..3]), ["photos/7.jpg", "photos/-twin.jpg", "photos/as.png"]);
    assert_eq!(numbers(&hits, "rank"), (1..=10).map(f64::from).collect::<Vec<_>>());
    let scores = numbers(&hits, "score");
    assert!(scores.is_sorted_by(|a, b| a >= b) && scores[0] == 1.0 && scores[9] >= 0.0);
    assert_eq!(hits[0]["query"], hits[0]["path"]);

    let others = library.json("search photos/7.jpg -k 9 --no-self");
    assert_eq!(library.paths(&others), library.paths(&hits[1..]));
}

#[test]
fn indexes_of_any_size_give_every_picture_once() {
    for count in [1, 2, 5, 50] {
        let library = Library::indexed(count);
        library.draw("query.png", 0);
        let mut paths = library.paths(&library.json("search query.png -k 100"));
        assert_eq!(paths[0], "photos/0.jpg");
        paths.sort();
        paths.dedup();
        assert_eq!(paths.len() as u64, count);
    }
}

#[test]
fn without_reranking_the_score_is_the_cosine_of_the_described_vectors() {
    let library = Library::indexed(12);
    let vector = |path: &str| -> Vec<f64> {
        serde_json::from_value(library.one(&format!("describe {path}"))["vector"].take()).unwrap()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let hits = library.json("search photos/3.jpg --no-rerank -k 5");
    let query = vector("photos/3.jpg");
    for (path, score) in library.paths(&hits).iter().zip(numbers(&hits, "score")) {
        let other = vector(path);
        let cosine = dot(&query, &other) / (dot(&query, &query) * dot(&other, &other)).sqrt();
        assert!((cosine.max(0.0) - score).abs() < 2e-3, "{cosine} {score}");
    }
    assert_eq!(numbers(&hits, "score"), numbers(&hits, "similarity"));
}

#[test]
fn in_searches_only_that_folder() {
    let library = Library::indexed(10);
    library.draw("photos-2/a.jpg", 50);
    library.draw("photos/inner/b.jpg", 51);
    assert_eq!(
        library.paths(&library.json("search photos/1.jpg --in photos-2")),
        ["photos-2/a.jpg"]
    );
    assert_eq!(
        library.paths(&library.json("search photos/1.jpg --in photos/inner")),
        ["photos/inner/b.jpg"]
    );
    assert_eq!(library.json("search photos/1.jpg --in photos").len(), 11);
    assert_eq!(library.json("search photos/1.jpg").len(), 12);
}

#[test]
fn each_makes_every_picture_a_query_and_goes_on_past_a_bad_one() {
    let library = Library::indexed(6);
    library.write("photos/bad.jpg", "no picture");
    let run = library.run("search photos --each -k 2 --json");
    assert!(run.stderr.contains("bad.jpg"));
    let hits = run.lines();
    assert_eq!(hits.len(), 12);
    assert!(hits.iter().step_by(2).all(|hit| hit["query"] == hit["path"]));
}

#[test]
fn results_do_not_depend_on_threads_or_on_the_order_of_indexing() {
    let library = Library::of(40);
    (0..30).for_each(|seed| library.draw(format!("more/{seed}.png"), seed));
    library.one("index photos more --threads 1 --index one");
    library.one("index more --index two");
    library.one("index photos --index two");
    let search = |rest| library.json(&format!("search photos --each -k 70 {rest}"));
    assert_eq!(search("--index one --threads 1"), search("--index two"));
}

#[test]
fn examples_regions_and_a_least_similarity_say_what_is_meant() {
    let library = Library::indexed(20);
    let both =
        library.paths(&library.json("search photos/4.jpg photos/9.jpg --unlike photos/2.jpg"));
    assert_eq!(both[..2], ["photos/4.jpg", "photos/9.jpg"]);
    assert_eq!((both.len(), both.contains(&"photos/2.jpg".into())), (19, false));

    let mut pair = image::RgbImage::new(192, 64);
    image::imageops::replace(&mut pair, &picture(5), 0, 0);
    image::imageops::replace(&mut pair, &picture(6), 96, 0);
    pair.save(library.path("pair.png")).unwrap();
    for (left, found) in [(0, "photos/5.jpg"), (96, "photos/6.jpg")] {
        let hits = library.json(&format!("search pair.png --region {left},0,96,64 -k 1"));
        assert_eq!(library.paths(&hits), [found]);
    }
    assert!(library.refusal("search pair.png --region 500,0,10,10").contains("pair.png"));
    for (option, is_found) in [("", true), ("--no-self", false)] {
        let hits = library.json(&format!("search photos/4.jpg --region 0,0,90,60 -k 3 {option}"));
        let paths = library.paths(&hits);
        assert_eq!((paths.len(), paths.contains(&"photos/4.jpg".into())), (3, is_found));
    }

    let mut all = numbers(&library.json("search photos/4.jpg"), "similarity");
    all.sort_by(f64::total_cmp);
    let least = (all[14] + all[15]) / 2.0;
    assert_eq!(library.json(&format!("search photos/4.jpg --min-similarity {least}")).len(), 5);
}

#[test]
fn a_least_similarity_loses_no_hit_that_is_ranked_low() {
    let library = Library::indexed(60);
    let several = "photos/0.jpg photos/1.jpg photos/2.jpg --unlike photos/3.jpg";
    for query in (0..6).map(|seed| format!("photos/{seed}.jpg")).chain([several.into()]) {
        let all = library.json(&format!("search {query} -k 60"));
        let mut falling = numbers(&all, "similarity");
        falling.sort_by(|a, b| b.total_cmp(a));
        for k in [4, 6, 9] {
            let least = (falling[k - 1] + falling[k]) / 2.0;
            let mut near = all.clone();
            near.retain(|hit| hit["similarity"].as_f64().unwrap() >= least);
            let hits = library.json(&format!("search {query} -k {k} --min-similarity {least}"));
            assert_eq!(library.paths(&hits), library.paths(&near), "{query}");
        }
    }
}

#[test]
fn what_is_missing_gets_one_message_and_status_2() {
    let library = Library::of(2);
    assert!(library.refusal("search photos/0.jpg").contains("there is no index"));
    assert!(library.refusal("status").contains("lookalike index FOLDER"));
    assert!(
        library.refusal("search nothing.jpg --in photos").contains("nothing.jpg does not exist")
    );
    assert!(library.refusal("search photos/0.jpg --in nowhere").contains("nowhere does not exist"));
    assert!(library.refusal("index photos nowhere").contains("nowhere does not exist"));
    assert!(library.refusal("index photos --method lok").contains("methods: look"));
    assert!(library.refusal("index photos --method look:size=3").contains("its keys: "));
    assert!(library.refusal("index photos --method look:distance=x").contains("canberra"));
    assert!(!library.path("index").exists());
}

#[test]
fn an_unreadable_file_is_named_and_the_run_goes_on() {
    let library = Library::of(3);
    library.write("photos/empty.jpg", "");
    library.write("photos/notes.txt", "not a picture, and not named like one");
    library.write("photos/clip.mp4", b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom");
    for _ in 0..2 {
        let run = library.run("index photos --json");
        assert!(run.stderr.contains("empty.jpg: ") && run.stderr.contains("1 video file"));
        let report = run.lines().remove(0);
        assert_eq!((&report["images"], &report["unsupported"]["video"]), (&3.into(), &1.into()));
        let skipped = report["skipped"].as_array().unwrap();
        assert_eq!(library.paths(skipped), ["photos/clip.mp4", "photos/empty.jpg"]);
    }
    assert!(library.run("status").stdout.contains("empty.jpg: "));
    assert_eq!(library.run("index --strict").status, 1);
}

#[test]
fn a_jpeg_that_is_cut_short_is_indexed_and_reported() {
    let library = Library::of(2);
    let whole = library.read("photos/0.jpg");
    library.write("photos/cut.jpg", &whole[..whole.len() * 8 / 10]);
    let report = library.one("index photos");
    assert_eq!(report["images"], 3);
    assert_eq!(library.paths(report["damaged"].as_array().unwrap()), ["photos/cut.jpg"]);
}

#[test]
fn outputs_never_replace_inputs() {
    let library = Library::indexed(4);
    let before = library.read("photos/1.jpg");
    library.refusal("thumbnail photos/1.jpg -o photos/../photos/1.jpg");
    assert_eq!(library.run("search photos/0.jpg -k 1 --sheet photos/1.jpg").status, 2);
    assert_eq!(library.read("photos/1.jpg"), before);

    library.json("thumbnail photos/1.jpg -o small.png --size 48");
    assert_eq!(image::image_dimensions(library.path("small.png")).unwrap(), (48, 32));
    library.json("search photos/0.jpg --sheet sheet.png");
    let (width, height) = image::image_dimensions(library.path("sheet.png")).unwrap();
    assert!(width > 4 * height, "the query and four hits in one row");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let library = Library::indexed(40);
    let mut command = library.command("search photos --each --json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let run = Run::from(child.wait_with_output().unwrap());
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
}

#[test]
fn the_demo_finds_sunsets_and_leaves_the_index_alone() {
    let library = Library::new();
    let mut command = library.command("demo --json");
    let hits =
        Run::of(command.env("HOME", library.path("home")).env_remove("XDG_CACHE_HOME")).lines();
    assert_eq!(hits.len(), 8);
    assert!(hits.iter().all(|hit| hit["path"].as_str().unwrap().contains("sunset")));
    assert!(!library.path("index").exists());

    // Its five copies are the only ones: walls of other bricks are not.
    let pictures = std::path::Path::new(hits[0]["path"].as_str().unwrap()).ancestors().nth(2);
    let groups = Run::of(library.command("duplicates --json").arg(pictures.unwrap())).lines();
    let sizes: Vec<_> =
        groups.iter().map(|group| group["files"].as_array().unwrap().len()).collect();
    assert_eq!(sizes, [2; 5]);
}

#[test]
fn a_file_is_no_folder_to_search_in() {
    let library = Library::of(2);
    assert!(library.refusal("search photos/0.jpg --in photos/1.jpg").contains("not a folder"));
}
