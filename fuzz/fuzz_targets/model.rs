//! The model parser, and the codebooks inside: what is accepted can describe a picture.
#![no_main]

use lookalike::picture::{Picture, Source};
use lookalike::{ContentHash, Method, Model};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Model::from_bytes(bytes);
    // No mutation would get past the hash unless it is put right.
    let content = &bytes[..bytes.len().saturating_sub(16)];
    let Ok(model) = Model::from_bytes(&[content, &ContentHash::of(content).0].concat()) else {
        return;
    };
    assert_eq!(Model::from_bytes(&model.to_bytes()).unwrap(), model);
    // `subject` would download its weights.
    if model.ids().iter().any(|id| id.to_lowercase().contains("subject")) {
        return;
    }
    if let Ok(method) = Method::with_model(None, &model) {
        let picture = Picture::new(8, 8, (0..192).collect()).unwrap();
        let _ = method.describe(&Source::from_picture(picture));
    }
});
