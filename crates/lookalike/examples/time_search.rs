//! Prints the seconds that one search by id takes, for the benchmarks.
//!
//! Usage: `time_search INDEX ID…`

use std::time::{Duration, Instant};

use lookalike::{Example, Index, SearchOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let index = Index::open(arguments.next().ok_or("name an index")?)?;
    let ids = arguments.map(|id| id.parse()).collect::<Result<Vec<_>, _>>()?;
    let mut best = Duration::MAX;
    for _ in 0..3 {
        let start = Instant::now();
        for &id in &ids {
            index.search(Example::Indexed(id), &SearchOptions::default())?;
        }
        best = best.min(start.elapsed());
    }
    println!("{}", best.as_secs_f64() / ids.len() as f64);
    Ok(())
}
