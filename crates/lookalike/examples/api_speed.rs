//! Times in Rust the calls that `bench/python_api.py` makes from Python.
//!
//! Usage: `api_speed INDEX FOLDER`. For each job's number that it reads, it does that job on the
//! pictures in the folder, and prints the seconds of each call. So the two can take turns.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use lookalike::{Index, Input, Method, SearchOptions, describe_all, pictures_in};

const BATCH: usize = 100;
const K: usize = 10;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, index, folder] = &arguments[..] else {
        return Err("usage: api_speed INDEX FOLDER".into());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let (index, method) = (Index::open(index)?, Method::default());
    let paths = pictures_in(folder.as_ref(), &())?.paths;
    let inputs: Vec<Input> = paths.iter().map(Input::from).collect();
    let descriptors: Vec<_> = method.descriptors().collect();
    let describe = |inputs: &[Input]| -> lookalike::Result<Vec<Vec<f32>>> {
        let described = describe_all(&descriptors, inputs, &())?;
        described.into_iter().map(|one| Ok(method.expand(&one?.vectors))).collect()
    };
    let (matrix, values) = (index.matrix(None)?, describe(&inputs)?.concat());
    let vectors = |count: usize| values.chunks(count * method.dimensions());
    let options = SearchOptions::default();
    for job in std::io::stdin().lines() {
        let seconds = match job?.parse()? {
            0 => timed(inputs.chunks(BATCH), describe),
            1 => timed(inputs.chunks(1), describe),
            2 => timed(paths.iter(), |path| index.search(path, &options)),
            3 => timed(vectors(BATCH), |vectors| matrix.nearest_each(vectors, K, false, &())),
            _ => timed(vectors(1), |vector| matrix.nearest(vector, K, false)),
        };
        println!("{:?}", seconds?);
    }
    Ok(())
}

fn timed<T, U>(
    calls: impl Iterator<Item = T>,
    job: impl Fn(T) -> lookalike::Result<U>,
) -> lookalike::Result<Vec<f64>> {
    let seconds = |call| {
        let started = Instant::now();
        black_box(job(call)?);
        Ok(started.elapsed().as_secs_f64())
    };
    calls.map(seconds).collect()
}
