//! The spec parser, and the methods' own checks of their keys.
#![no_main]

use lookalike::{Method, Spec};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(spec) = text.parse::<Spec>() else { return };
    if let Ok(method) = Method::new(&spec) {
        // An index stores each descriptor under its id, and makes it again from that.
        for id in method.descriptors().map(|descriptor| descriptor.id()) {
            let again = Method::new(&id.parse().unwrap()).unwrap();
            assert!(again.descriptors().map(|descriptor| descriptor.id()).eq([id]));
        }
    }
});
