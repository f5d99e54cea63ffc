//! `encode`, `decode` and `train`, and the papers' methods in an index.

use crate::library::{Library, picture};

#[test]
fn encode_reports_what_decode_gives_back() {
    let library = Library::new();
    library.draw("a.png", 1);
    for codec in ["btc", "edbtc", "odbtc", "dbsbtc"] {
        let report = library.one(&format!("encode a.png -o a.btc --codec {codec} --space lab"));
        let bytes = library.read("a.btc").len();
        assert_eq!(report["bytes"], bytes);
        assert!((report["bits_per_pixel"].as_f64().unwrap() - bytes as f64 / 768.0).abs() < 1e-9);

        assert!(library.json("decode a.btc -o b.png").is_empty());
        let decoded = image::open(library.path("b.png")).unwrap().into_rgb8();
        let error = |(a, b): (&u8, &u8)| f64::from(a.abs_diff(*b)).powi(2);
        let squares: f64 = decoded.iter().zip(picture(1).iter()).map(error).sum();
        let psnr = 10.0 * (255.0 * 255.0 * decoded.len() as f64 / squares).log10();
        assert!((report["psnr"].as_f64().unwrap() - psnr).abs() < 1e-6, "{codec}: {report}");
    }
}

#[test]
fn a_btc_file_is_described_as_its_source() {
    let library = Library::of(3);
    library.one("train photos --method btc:block=8 -o model");
    library.one("encode photos/1.jpg -o 1.btc --codec btc --block 8");
    let lines = library.json("describe photos/1.jpg 1.btc --model model");
    assert_eq!(lines[0]["vector"], lines[1]["vector"]);
}

#[test]
fn one_index_holds_every_method() {
    let library = Library::indexed(5);
    let names = || {
        lookalike::method::METHODS.iter().map(|entry| entry.name).filter(|&name| name != "subject")
    };
    for name in names() {
        library.one(&format!("index --method {name}"));
    }
    for name in names() {
        let hits = library.json(&format!("search photos/3.jpg -k 2 --method {name}"));
        assert_eq!(library.paths(&hits)[0], "photos/3.jpg", "{name}");
        assert!(hits[0]["similarity"].as_f64() > hits[1]["similarity"].as_f64(), "{name}");
    }
}

#[test]
fn train_names_the_files_that_it_left_out() {
    let library = Library::of(2);
    library.write("photos/bad.jpg", "not a picture");
    library.write("photos/copy.jpg", library.read("photos/0.jpg"));
    let report = library.one("train photos --method edbtc1 -o model");
    assert_eq!([&report["images"], &report["sampled"]], [3, 2]);
    assert_eq!(library.paths(report["skipped"].as_array().unwrap()), ["photos/bad.jpg"]);
    assert!(library.refusal("train photos --method lbp -o model").contains("nothing to fit"));
}

#[test]
fn damaged_files_are_refused_and_inputs_are_kept() {
    let library = Library::of(2);
    library.one("train photos --method edbtc1 -o model");
    library.one("encode photos/0.jpg -o a.btc");
    for name in ["model", "a.btc"] {
        let mut bytes = library.read(name);
        bytes[100] ^= 1;
        library.write(name, bytes);
    }
    library.write("empty/notes.txt", "no picture");
    for (arguments, cause) in [
        ("decode a.btc -o a.png", "checksum"),
        ("decode photos/0.jpg -o a.png", "not a .btc file"),
        ("describe photos/0.jpg --model model", "damaged"),
        ("encode photos/0.jpg -o photos/0.jpg", "also an input"),
        ("encode photos/0.jpg -o a.png", "only .btc files"),
        ("describe empty", "no pictures"),
        ("train photos --method btc -o photos/1.jpg", "also an input"),
    ] {
        assert!(library.refusal(arguments).contains(cause), "{arguments}");
    }
    assert!(!library.path("a.png").exists());
}
