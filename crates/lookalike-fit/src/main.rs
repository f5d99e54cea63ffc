//! Fits a shipped projection on a folder of three sets of pictures: `train`, whose subfolders are
//! classes, and the large photos of `camera` and `kodak`.

mod learn;
mod look;
mod views;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use lookalike::method::projection::Projection;
use lookalike::method::subject;

use learn::Settings;

const USAGE: &str = "usage: lookalike-fit look|subject FOLDER OUTPUT";

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [method, folder, output] = &arguments[..] else { bail!(USAGE) };
    let (mut classes, mut paths) = (Vec::new(), Vec::new());
    for (class, folder) in entries(&folder.join("train"))?.iter().enumerate() {
        paths.extend(entries(folder)?);
        classes.resize(paths.len(), class);
    }
    let (means, axes) = match method.to_str() {
        Some("look") => {
            let photos = [entries(&folder.join("camera"))?, entries(&folder.join("kodak"))?];
            look::fit(&paths, &classes, &photos.concat())?
        }
        Some("subject") => {
            let network = subject::network(&())?;
            let (samples, pictures) =
                views::samples(&paths, |planes| subject::features(network, planes))?;
            learn::projection(samples, &pictures, &Settings { shrinkage: 2.0, whitening: 0.25 })
        }
        _ => bail!(USAGE),
    };
    Ok(fs::write(output, Projection::encode(means.as_slice(), axes.as_slice()))?)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
