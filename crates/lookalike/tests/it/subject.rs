use lookalike::Method;
use lookalike::picture::{Picture, Region, Source};
use lookalike_network::Weights;
use lookalike_testkit::{files_in, shared, skip};

/// Only CI downloads the weights for a test.
fn subject() -> Option<Method> {
    let at_hand = Weights { endpoint: None, ..Weights::from_env() }.load(&|_, _| true).is_ok();
    if !at_hand && std::env::var_os("CI").is_none() {
        skip("the weights of `subject` are not in the cache or LOOKALIKE_WEIGHTS");
        return None;
    }
    Some(Method::new(&"subject".parse().unwrap()).unwrap())
}

fn vector(method: &Method, source: &Source) -> Vec<f32> {
    method.expand(&method.describe(source).unwrap())
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

#[test]
fn the_nearest_picture_shows_the_same_subject() {
    let (Some(method), Some(folder)) = (subject(), shared("images/corel1k")) else { return };
    let files: Vec<_> = files_in(&folder).into_iter().step_by(10).collect();
    let sources =
        files.iter().map(|file| Source::from_bytes(std::fs::read(file).unwrap()).unwrap());
    let vectors: Vec<_> = sources.map(|source| vector(&method, &source)).collect();
    let right = (0..files.len()).filter(|&query| {
        let likeness = |&other: &usize| cosine(&vectors[query], &vectors[other]);
        let others = (0..files.len()).filter(|&other| other != query);
        let nearest = others.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap();
        files[nearest].parent() == files[query].parent()
    });
    assert!(right.count() >= 85);
}

#[test]
fn a_crop_stays_near_its_picture() {
    let (Some(method), Some(folder)) = (subject(), shared("images/kodak")) else { return };
    for file in files_in(&folder) {
        let source = Source::from_bytes(std::fs::read(file).unwrap()).unwrap();
        let (width, height) = (source.info().width - 80, source.info().height - 80);
        let crop = source.region(Region { x: 60, y: 20, width, height }).unwrap();
        assert!(cosine(&vector(&method, &source), &vector(&method, &crop)) > 0.7);
    }
}

#[test]
fn a_flat_picture_has_one_vector_whatever_its_shape() {
    let Some(method) = subject() else { return };
    let flat = |(width, height): (u32, u32)| {
        let rgb = [200, 40, 40].repeat((width * height) as usize);
        vector(&method, &Source::from_picture(Picture::new(width, height, rgb).unwrap()))
    };
    let square = flat((160, 160));
    assert_eq!(square.len(), 128);
    for size in [(1, 1), (1, 3000), (3000, 1), (7, 5)] {
        assert!(cosine(&square, &flat(size)) > 0.99, "{size:?}");
    }
}
