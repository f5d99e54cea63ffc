//! Drawn pictures with the texture of photos, and files with a camera's records.

use std::fs::File;
use std::time::{Duration, SystemTime};

use image::codecs::jpeg::JpegEncoder;
use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::library::Library;

/// Clouds of colour at every scale, 300 by 200.
pub fn photo(seed: u64) -> RgbImage {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let layers = [(6, 0.4), (15, 0.3), (45, 0.2), (300, 0.1)].map(|(cells, weight)| {
        let noise = RgbImage::from_fn(cells, cells * 2 / 3, |_, _| {
            let level: u8 = random.random();
            Rgb(if cells == 6 { [random.random(), level, random.random()] } else { [level; 3] })
        });
        (imageops::resize(&noise, 300, 200, FilterType::Triangle), weight)
    });
    RgbImage::from_fn(300, 200, |x, y| {
        let level = |at: usize| {
            layers.iter().map(move |(layer, weight)| f32::from(layer[(x, y)][at]) * weight)
        };
        Rgb([0, 1, 2].map(|at| level(at).sum::<f32>() as u8))
    })
}

pub fn scaled(image: &RgbImage, by: f32) -> RgbImage {
    let [width, height] = [image.width(), image.height()].map(|side| (side as f32 * by) as u32);
    imageops::resize(image, width, height, FilterType::Lanczos3)
}

pub fn part(image: &RgbImage, [x, y, width, height]: [u32; 4]) -> RgbImage {
    imageops::crop_imm(image, x, y, width, height).to_image()
}

pub fn on_ground(image: &RgbImage, level: u8, [x, y, width, height]: [u32; 4]) -> RgbImage {
    let mut ground = RgbImage::from_pixel(width, height, Rgb([level; 3]));
    imageops::replace(&mut ground, image, x.into(), y.into());
    ground
}

/// Writes a line of made-up letters, 12 pixels high.
pub fn write(image: &mut RgbImage, [left, top]: [u32; 2], letters: u32, level: u8, seed: u64) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    for letter in 0..letters {
        let strokes: u16 = if random.random_ratio(1, 5) { 0 } else { random.random() };
        for (x, y) in (0..6).flat_map(|x| (0..12).map(move |y| (x, y))) {
            if strokes >> (y / 3 * 3 + x / 2) & 1 == 1 {
                image[(left + 8 * letter + x, top + y)] = Rgb([level; 3]);
            }
        }
    }
}

pub fn page(seed: u64) -> RgbImage {
    let mut page = RgbImage::from_pixel(400, 520, Rgb([255; 3]));
    (0..22).for_each(|line| {
        write(&mut page, [40, 40 + 20 * line], 40, 0, seed * 100 + u64::from(line))
    });
    page
}

pub fn jpeg(image: &RgbImage, quality: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, quality).encode_image(image).unwrap();
    bytes
}

/// A JPEG with a second of capture, an exposure of 1/`shutter`, and perhaps a position.
pub fn shot(image: &RgbImage, second: u32, shutter: u32, gps: bool) -> Vec<u8> {
    let directory = |entries: &[[u32; 4]]| {
        let fields =
            entries.iter().flat_map(|[tag, kind, count, value]| [tag | kind << 16, *count, *value]);
        let fields = fields.chain([0]).flat_map(u32::to_le_bytes);
        (entries.len() as u16).to_le_bytes().into_iter().chain(fields).collect::<Vec<u8>>()
    };
    let first = [[0x8769, 4, 1, 100], [0x8825, 4, 1, 200]];
    let numbers =
        |values: &[u32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let parts = [
        (0, b"II*\0\x08\0\0\0".to_vec()),
        (8, directory(&first[..1 + usize::from(gps)])),
        (100, directory(&[[0x829a, 5, 1, 300], [0x9003, 2, 20, 320]])),
        (
            200,
            directory(&[
                [1, 2, 2, b'N'.into()],
                [2, 5, 3, 350],
                [3, 2, 2, b'E'.into()],
                [4, 5, 3, 350],
            ]),
        ),
        (300, numbers(&[1, shutter])),
        (320, format!("2021:06:01 12:00:{second:02}\0").into_bytes()),
        (350, numbers(&[48, 1, 51, 1, 30, 1])),
    ];
    let mut tiff = vec![0; 374];
    parts.iter().for_each(|(at, bytes)| tiff[*at..][..bytes.len()].copy_from_slice(bytes));
    let (plain, length) = (jpeg(image, 90), (tiff.len() as u16 + 8).to_be_bytes());
    [&plain[..2], b"\xff\xe1", &length, b"Exif\0\0", &tiff, &plain[2..]].concat()
}

impl Library {
    /// As a JPEG of quality 90, or a PNG.
    pub fn save(&self, name: &str, image: &RgbImage) {
        self.write(name, if name.ends_with(".png") { Vec::new() } else { jpeg(image, 90) });
        if name.ends_with(".png") {
            image.save(self.path(name)).unwrap();
        }
    }

    /// Makes a file older than any that the test writes.
    pub fn age(&self, name: &str) {
        let file = File::options().write(true).open(self.path(name)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)).unwrap();
    }

    /// Each group as its files' names, with the relation or the edits of all but the first.
    pub fn groups(&self, arguments: &str) -> Vec<String> {
        let member = |file: &Value| {
            let name = file["path"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap();
            let edits = file["edits"].as_array().unwrap().iter().map(|edit| edit.as_str().unwrap());
            match file["relation"].as_str().unwrap() {
                "original" => name.to_owned(),
                "edited" => format!("{name}:{}", edits.collect::<Vec<_>>().join("+")),
                relation => format!("{name}:{relation}"),
            }
        };
        let group = |line: &Value| {
            line["files"].as_array().unwrap().iter().map(member).collect::<Vec<_>>().join(" ")
        };
        self.json(&format!("duplicates {arguments}")).iter().map(group).collect()
    }
}
