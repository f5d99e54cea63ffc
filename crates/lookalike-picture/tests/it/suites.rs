//! The public test files of every format, against what Pillow and ImageMagick read.

use lookalike_picture::{Picture, Source};

/// These carry a profile that the expected values ignore.
const COLOR_MANAGED: [&str; 7] = [
    "arrow.heic",
    "ycck.jpg",
    "sideways_bench.jpg",
    "bench_oriented_brg.jxl",
    "grayscale_jpeg.jxl",
    "lz77_flower.jxl",
    "patches_lossless.jxl",
];

/// Mean red, green and blue, then the mean luma of each quadrant.
fn summary(picture: &Picture) -> [f64; 7] {
    let (width, height) = picture.size();
    let first_half =
        |at: u32, length: u32| (f64::from(length) / 2.0 - f64::from(at)).clamp(0.0, 1.0);
    let mut sums = [0.0; 7];
    for (at, pixel) in (0..).zip(picture.pixels()) {
        let [r, g, b] = pixel.map(f64::from);
        let luma = 4.0 * (0.299 * r + 0.587 * g + 0.114 * b);
        let (left, top) = (first_half(at % width, width), first_half(at / width, height));
        let (upper, lower) = (luma * top, luma * (1.0 - top));
        let parts =
            [r, g, b, upper * left, upper * (1.0 - left), lower * left, lower * (1.0 - left)];
        sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
    }
    sums.map(|sum| sum / f64::from(width * height))
}

#[test]
fn every_file_reads_as_expected() {
    let Some(folder) = lookalike_testkit::shared("formats") else { return };
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let mut faults = Vec::new();
    for line in table.lines().skip(1) {
        let (path, numbers) = line.split_once('\t').unwrap();
        let numbers: Vec<f64> = numbers.split('\t').map(|field| field.parse().unwrap()).collect();
        let source = Source::from_bytes(std::fs::read(folder.join(path)).unwrap());
        let read = source.and_then(|source| Ok((source.thumbnail(256)?, source)));
        let Ok((thumbnail, source)) = read.map_err(|error| faults.push(format!("{path}: {error}")))
        else {
            continue;
        };
        let (info, found) = (source.info(), summary(&thumbnail));
        let error = found.iter().zip(&numbers[2..]).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        let allowed =
            if COLOR_MANAGED.iter().any(|name| path.ends_with(name)) { 35.0 } else { 4.0 };
        // libjpeg repeats chroma samples when a row has only two, and we interpolate.
        let allowed = allowed + if info.format == "jpeg" && info.width <= 4 { 2.0 } else { 0.0 };
        if [info.width, info.height].map(f64::from) != numbers[..2] || error > allowed {
            faults.push(format!("{path}: {info:?}, {found:.1?} is off by {error:.1}"));
        }
        faults.extend(source.damage().map(|damage| format!("{path}: {damage}")));
    }
    assert!(table.lines().count() > 250 && faults.is_empty(), "{}", faults.join("\n"));
}
