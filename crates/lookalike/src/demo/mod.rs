//! Draws a small collection of pictures, to try things on.

mod paint;
mod scenes;

use std::path::{Path, PathBuf};

use lookalike_picture::{Picture, Region, Source};
use rayon::prelude::*;

use crate::{Error, Result, output};
use paint::Dice;
use scenes::SCENES;

const WIDTH: u32 = 480;
const HEIGHT: u32 = 320;
const EACH: u32 = 8;

/// Where the demo keeps its pictures: in the user's cache folder, apart from any index.
pub fn folder() -> Result<PathBuf> {
    Ok(crate::folder::home()?.cache_dir().join("lookalike").join("demo"))
}

/// Writes eight JPEGs of each of eight kinds of scene into a subfolder each, and a few copies of
/// them into `copies`. It gives the path of one, to search by.
pub fn draw(folder: &Path) -> Result<PathBuf> {
    let write = |subfolder: &str, name: &str, picture: &Picture| {
        let subfolder = folder.join(subfolder);
        std::fs::create_dir_all(&subfolder).map_err(Error::io("create", &subfolder))?;
        output::write_picture(&subfolder.join(name), picture)
    };
    (0..SCENES.len() * EACH as usize).into_par_iter().try_for_each(|at| {
        let (kind, number) = (at / EACH as usize, at as u32 % EACH + 1);
        let name = SCENES[kind].0;
        let picture = scene(kind, number);
        write(name, &format!("{name}-{number}.jpg"), &picture)?;
        let source = Source::from_picture(picture);
        let (edit, copy) = match (kind, number) {
            (1 | 4, 2) => ("small", source.thumbnail(WIDTH * 2 / 3)?),
            (2 | 5, 2) => {
                let middle = Region { x: 40, y: 20, width: WIDTH - 90, height: HEIGHT - 60 };
                ("cropped", source.region(middle)?.thumbnail(WIDTH)?)
            }
            (3, 2) => ("copy", source.thumbnail(WIDTH)?),
            _ => return Ok(()),
        };
        write("copies", &format!("{name}-{number}-{edit}.jpg"), &copy)
    })?;
    Ok(folder.join("sunset").join("sunset-1.jpg"))
}

/// One drawn picture, 480 by 320. Those of one `kind` (0 to 7, repeating) look alike, and each
/// `seed` gives another.
pub fn scene(kind: usize, seed: u32) -> Picture {
    let kind = kind % SCENES.len();
    let dice = Dice::new(seed.wrapping_mul(SCENES.len() as u32).wrapping_add(kind as u32));
    let pixel = |at: u32| {
        let [x, y] = [at % WIDTH, at / WIDTH].map(|pixels| pixels as f32 / HEIGHT as f32);
        SCENES[kind].1(dice, x, y).map(|level| level as u8)
    };
    Picture::new(WIDTH, HEIGHT, (0..WIDTH * HEIGHT).flat_map(pixel).collect()).expect("it is sized")
}
