//! The papers' methods, through the library's front door.

use std::sync::Arc;

use lookalike::codec::{self, BlockSize, Codec, Format, Space};
use lookalike::picture::{Picture, Source};
use lookalike::{Input, Method, Model};

const NAMES: [&str; 12] = [
    "edbtc1",
    "edbtc2",
    "odbtc",
    "btc",
    "dbsbtc",
    "double-histogram",
    "histogram",
    "stacked-histogram",
    "correlogram",
    "lbp",
    "ltp",
    "dct",
];

fn drawn(width: u32, height: u32, color: impl Fn(u32, u32) -> [u8; 3]) -> Picture {
    let rgb = (0..width * height).flat_map(|at| color(at % width, at / width)).collect();
    Picture::new(width, height, rgb).unwrap()
}

fn scene(seed: u32) -> Picture {
    drawn(70, 45, |x, y| [x * y + seed, 3 * x + 40 * seed, (x ^ y) * seed].map(|level| level as u8))
}

fn fitted(spec: &str, pictures: impl IntoIterator<Item = Picture>) -> Method {
    let inputs: Vec<_> =
        pictures.into_iter().map(|picture| Input::Pixels(Arc::new(picture))).collect();
    let mut method: Method = spec.parse().unwrap();
    method.fit(&inputs, &()).unwrap();
    method
}

fn vector(method: &Method, picture: Picture) -> Vec<f32> {
    method.expand(&method.describe(&Source::from_picture(picture)).unwrap())
}

#[test]
fn each_method_has_its_paper_s_dimensions_and_takes_any_size() {
    let dimensions = [192, 128, 320, 4096 + 256, 150, 128, 64, 64, 256, 59, 118, 28];
    for (name, dimensions) in NAMES.into_iter().zip(dimensions) {
        let method = fitted(name, [drawn(1, 1, |_, _| [9; 3])]);
        for (width, height) in [(1, 1), (2, 37), (37, 2), (33, 19)] {
            let vector = vector(&method, drawn(width, height, |x, y| [(7 * x + y) as u8; 3]));
            assert_eq!(vector.len(), dimensions, "{name}");
            assert!(vector.iter().all(|value| value.is_finite()), "{name} at {width}x{height}");
        }
    }
    let table_iii: Method = "dbsbtc:colors=8,order=2,lhp=riu".parse().unwrap();
    assert_eq!(table_iii.members()[0].descriptor.layout().dimensions(), 8 + 5 + 9);
}

#[test]
fn a_btc_file_gives_the_vector_of_its_source() {
    let codecs = [Codec::Edbtc, Codec::Edbtc, Codec::Odbtc, Codec::Btc, Codec::Dbsbtc];
    for (name, codec) in NAMES.into_iter().zip(codecs) {
        for ((block_name, block), (space_name, space)) in
            BlockSize::NAMED.into_iter().zip(Space::NAMED)
        {
            let method =
                fitted(&format!("{name}:block={block_name},space={space_name}"), (1..4).map(scene));
            let file =
                codec::compress(&scene(5), Format { codec, block, space }).unwrap().to_bytes();
            let from_file = method.describe(&Source::from_bytes(file).unwrap()).unwrap();
            assert_eq!(method.expand(&from_file), vector(&method, scene(5)), "{method}");
        }
    }
}

#[test]
fn a_btc_file_of_another_format_is_decoded_first() {
    let format = Format { codec: Codec::Btc, block: BlockSize::Eight, space: Space::Rgb };
    let stream = codec::compress(&scene(5), format).unwrap();
    let method = fitted("edbtc1", [scene(1)]);
    let from_file = method.describe(&Source::from_bytes(stream.to_bytes()).unwrap()).unwrap();
    assert_eq!(
        method.expand(&from_file),
        vector(&method, Picture::new(70, 45, stream.decode()).unwrap())
    );
}

const RED: [u8; 3] = [200, 0, 0];
const WHITE: [u8; 3] = [255; 3];

/// Three flat red blocks, then one with white on its right half.
fn four_blocks() -> Picture {
    drawn(16, 4, |x, _| if x < 14 { RED } else { WHITE })
}

#[test]
fn edbtc1_counts_the_nearest_codewords() {
    let method = fitted("edbtc1:colors=2,patterns=2", [four_blocks()]);
    let codebooks = method.members()[0].descriptor.codebooks().unwrap();
    let white = codebooks.colors[1].codewords.iter().position(|word| word == &[WHITE]).unwrap();
    let edge =
        codebooks.patterns.iter().position(|bits| *bits == [false, false, true, true].repeat(4));
    let vector = vector(&method, four_blocks());
    assert_eq!(vector[..2], [1.0, 0.0]);
    assert_eq!((vector[2 + white], vector[3 - white]), (0.25, 0.75));
    assert_eq!((vector[4 + edge.unwrap()], vector[5 - edge.unwrap()]), (0.25, 0.75));
}

#[test]
fn bccm_is_the_joint_probability_of_the_two_means() {
    let method = fitted("btc:colors=2,patterns=2,trainer=kmeans", [four_blocks()]);
    let codebooks = method.members()[0].descriptor.codebooks().unwrap();
    let red = codebooks.colors[0].codewords.iter().position(|word| word == &[RED]).unwrap();
    let mut matrix = [[0.0; 2]; 2];
    (matrix[red][red], matrix[1 - red][red]) = (0.75, 0.25);
    assert_eq!(vector(&method, four_blocks())[..4], *matrix.as_flattened());
}

#[test]
fn the_stacked_histogram_is_the_mean_after_each_pass() {
    // 0 0 255 becomes 0 85 170, and then 28 85 142: levels 0, 1 and 2 both times.
    let picture = drawn(3, 1, |x, _| [0, 0, if x == 2 { 255 } else { 0 }]);
    let vector = vector(&"double-histogram:window=3,passes=2".parse().unwrap(), picture);
    assert_eq!(vector[..4], [2.0 / 3.0, 0.0, 0.0, 1.0 / 3.0]);
    assert_eq!(vector[64..68], [1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0, 0.0]);
}

#[test]
fn dct_bins_span_fixed_ranges_and_are_scaled_by_their_deviation() {
    // Grey 100 has DC 800, in bin 13 of 32; grey 200 is in bin 26. AC 0 starts bin 17.
    let grey = |level| drawn(16, 8, move |_, _| [level; 3]);
    let plain = vector(&"dct:standardize=false".parse().unwrap(), grey(100));
    assert_eq!(plain[..8], [13.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 17.0]);
    let scaled = vector(&fitted("dct", [grey(100), grey(200)]), grey(100));
    assert_eq!((scaled[0], scaled[7]), (13.0 / 6.5, 17.0));
}

#[test]
fn side_describes_the_shrunken_picture() {
    let small = Source::from_picture(scene(2)).thumbnail(32).unwrap();
    for name in NAMES {
        let method = fitted(&format!("{name}:side=32"), [scene(1)]);
        assert_eq!(vector(&method, scene(2)), vector(&method, small.clone()), "{name}");
    }
}

#[test]
fn a_model_depends_on_the_seed_and_not_on_order_or_threads() {
    let model = |spec, order: [u32; 3]| fitted(spec, order.map(scene)).model().unwrap();
    let codebooks = |model: &Model| {
        Method::with_model(None, model).unwrap().members()[0].descriptor.codebooks().unwrap()
    };
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for (spec, reseeded) in [("edbtc1", "edbtc1:seed=2"), ("btc", "btc:seed=2")] {
        let first = model(spec, [1, 2, 3]);
        assert_eq!(first, one_thread.install(|| model(spec, [3, 1, 2])));
        assert_ne!(codebooks(&first), codebooks(&model(reseeded, [1, 2, 3])));
    }
}

#[test]
fn a_wrong_key_or_value_gets_the_valid_ones() {
    let help = |spec: &str| spec.parse::<Method>().err().unwrap().help().unwrap();
    assert_eq!(help("edbtc1:block=5"), "valid values: 4, 8, 16");
    assert_eq!(help("btc:space=hsv"), "valid values: rgb, ycbcr, lab");
    assert_eq!(help("double-histogram:window=6"), "valid values: odd numbers from 1 to 15");
    assert!(help("dbsbtc:patterns=9").starts_with("its keys: colors, space, block"));
}
