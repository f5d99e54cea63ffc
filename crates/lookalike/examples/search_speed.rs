//! Times an index's plain neighbour search, one query at a time, for `bench/scale.py`.
//!
//! Usage: `search_speed INDEX QUERIES K exact|default`, where QUERIES holds `look` vectors as
//! signed bytes. It prints each query's seconds and the similarities that it found.

use std::error::Error;
use std::time::Instant;

use lookalike::vector::Vector;
use lookalike::{Index, SearchOptions};

const DIMENSIONS: usize = 128;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, index, queries, k, mode] = &arguments[..] else {
        return Err("usage: search_speed INDEX QUERIES K exact|default".into());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let (index, k) = (Index::open(index)?, k.parse()?);
    let searcher =
        index.searcher(&SearchOptions { exact: mode == "exact", ..Default::default() })?;
    let bytes: Vec<i8> = std::fs::read(queries)?.into_iter().map(u8::cast_signed).collect();
    let search = |query: &[i8]| {
        let (query, started) = ([Vector::default().bytes(query)], Instant::now());
        let nearest = searcher.space().nearest(&query, k);
        let seconds = started.elapsed().as_secs_f64();
        (seconds, nearest.iter().map(|near| near.similarity).collect::<Vec<_>>())
    };
    // A first pass maps the pages. One exact search reads them all.
    let warming = if mode == "exact" { 1 } else { usize::MAX };
    bytes.chunks(DIMENSIONS).take(warming).for_each(|query| drop(search(query)));
    let (seconds, similarities): (Vec<_>, Vec<_>) = bytes.chunks(DIMENSIONS).map(search).unzip();
    println!("{}", serde_json::json!({ "seconds": seconds, "similarities": similarities }));
    Ok(())
}
