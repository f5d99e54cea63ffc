//! Fits a shipped projection on a folder of pictures whose subfolders are classes.

mod learn;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use lookalike::method::look;
use lookalike::method::projection::Projection;
use lookalike_picture::Source;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [folder, output] = &arguments[..] else { bail!("usage: lookalike-fit FOLDER OUTPUT") };
    let (mut classes, mut paths) = (Vec::new(), Vec::new());
    for (class, folder) in entries(folder)?.iter().enumerate() {
        paths.extend(entries(folder)?);
        classes.resize(paths.len(), class);
    }
    let features = paths.par_iter().map(|path| {
        let source = Source::from_bytes(fs::read(path)?)?;
        Ok(DVector::from_vec(look::features(source.small()?)))
    });
    let samples = DMatrix::from_columns(&features.collect::<Result<Vec<_>>>()?);
    let (means, axes) = learn::projection(samples, &classes);
    Ok(fs::write(output, Projection::encode(means.as_slice(), axes.as_slice()))?)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
