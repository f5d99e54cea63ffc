//! Times in Rust the calls that `bench/python_api.py` makes from Python.
//!
//! Usage: `api_speed INDEX FOLDER`. It prints the seconds that each job takes for all the
//! pictures in the folder, with each call counted at its best of several.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use lookalike::{Index, Input, Method, SearchOptions, describe_all, pictures_in};

const BATCH: usize = 100;
const PASSES: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, index, folder] = &arguments[..] else {
        return Err("usage: api_speed INDEX FOLDER".into());
    };
    let (index, method) = (Index::open(index)?, Method::default());
    let paths = pictures_in(folder.as_ref(), &())?.paths;
    let inputs: Vec<Input> = paths.iter().map(Input::from).collect();
    let descriptors: Vec<_> = method.descriptors().collect();
    let describe = |inputs: &[Input]| -> lookalike::Result<Vec<Vec<f32>>> {
        let described = describe_all(&descriptors, inputs, &())?;
        described.into_iter().map(|one| Ok(method.expand(&one?.vectors))).collect()
    };
    let (matrix, vectors) = (index.matrix(None)?, describe(&inputs)?);
    let options = SearchOptions::default();
    let seconds = [
        best(inputs.chunks(BATCH), describe)?,
        best(inputs.chunks(1), describe)?,
        best(paths.iter(), |path| index.search(path, &options))?,
        best(vectors.chunks(BATCH), |vectors| {
            matrix.nearest_each(&vectors.concat(), 10, false, &())
        })?,
        best(vectors.iter(), |vector| matrix.nearest(vector, 10, false))?,
    ];
    println!("{seconds:?}");
    Ok(())
}

fn best<T, U>(
    calls: impl ExactSizeIterator<Item = T> + Clone,
    job: impl Fn(T) -> lookalike::Result<U>,
) -> lookalike::Result<f64> {
    let mut seconds = vec![f64::INFINITY; calls.len()];
    for _ in 0..PASSES {
        for (least, call) in seconds.iter_mut().zip(calls.clone()) {
            let started = Instant::now();
            black_box(job(call)?);
            *least = least.min(started.elapsed().as_secs_f64());
        }
    }
    Ok(seconds.iter().sum())
}
