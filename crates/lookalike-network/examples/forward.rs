//! Runs the network for `bench/network.py`.
//!
//! Reads 160x160 RGB pictures from stdin, and prints JSON: the seconds that loading took, the
//! seconds that each picture took, and its pooled output.

use std::io::Read;
use std::time::Instant;

use lookalike_network::{SIDE, Weights};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let start = Instant::now();
    let network = Weights::from_env().load(&|_, _| true)?;
    let load = start.elapsed().as_secs_f64();
    let run = |pixels| {
        let start = Instant::now();
        let pooled = network.features(pixels).pooled;
        (start.elapsed().as_secs_f64(), pooled)
    };
    let pictures = bytes.as_chunks::<3>().0.as_chunks::<{ SIDE * SIDE }>().0;
    let (seconds, pooled): (Vec<_>, Vec<_>) = pictures.iter().map(run).unzip();
    println!(r#"{{"load": {load}, "seconds": {seconds:?}, "pooled": {pooled:?}}}"#);
    Ok(())
}
