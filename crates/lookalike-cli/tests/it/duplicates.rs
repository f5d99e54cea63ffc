//! Finding copies.

use image::imageops;
use image::{DynamicImage, Rgb, RgbImage};
use lookalike::copies::{self, Alignment, Scope};

use crate::library::Library;
use crate::photos::{jpeg, on_ground, page, part, photo, scaled, shot, write};

fn tilted(image: &RgbImage, degrees: f32) -> RgbImage {
    let (large, (sin, cos)) = (scaled(image, 3.0), degrees.to_radians().sin_cos());
    let (middle_x, middle_y) = (image.width() as f32 / 2.0, image.height() as f32 / 2.0);
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let (x, y) = (x as f32 + 0.5 - middle_x, y as f32 + 0.5 - middle_y);
        let [x, y] = [middle_x + x * cos - y * sin, middle_y + x * sin + y * cos]
            .map(|at| (3.0 * at) as i32);
        large.get_pixel_checked(x as u32, y as u32).copied().unwrap_or(Rgb([0; 3]))
    })
}

fn grey(image: &RgbImage) -> RgbImage {
    DynamicImage::from(imageops::grayscale(image)).into_rgb8()
}

/// An object with a long tail on a pale backdrop, 400 by 300.
fn on_backdrop(seed: u64) -> RgbImage {
    let mut scene = on_ground(&scaled(&photo(seed), 0.7), 232, [90, 80, 400, 300]);
    for (x, y, pixel) in scene.enumerate_pixels_mut() {
        if (x as f32 - 195.0).hypot(1.5 * (y as f32 - 150.0)) > 100.0 {
            *pixel = Rgb([if x > 200 && y.abs_diff(150) < 5 { 90 } else { 232 }; 3]);
        }
    }
    scene
}

#[test]
fn every_kind_of_copy_is_found_and_named() {
    let (library, picture) = (Library::new(), photo(0));
    (1..20).for_each(|seed| library.save(&format!("p/other{seed}.jpg"), &photo(seed)));
    let mut captioned = picture.clone();
    (0..2).for_each(|line| write(&mut captioned, [30, 140 + 14 * line], 20, 255, line.into()));
    let mut screenshot = on_ground(&picture, 245, [20, 150, 340, 600]);
    [30, 110, 380, 400]
        .into_iter()
        .for_each(|top| write(&mut screenshot, [20, top], 25, 0, top.into()));
    let copies = [
        ("half", scaled(&picture, 0.5)),
        ("large", scaled(&picture, 2.0)),
        ("stretched", imageops::thumbnail(&picture, 300, 140)),
        ("crop", part(&picture, [80, 10, 212, 142])),
        ("mix", grey(&imageops::flip_horizontal(&part(&picture, [10, 30, 240, 160])))),
        ("framed", on_ground(&picture, 255, [30, 30, 360, 260])),
        ("screenshot", screenshot),
        ("turned", imageops::rotate90(&picture)),
        ("mirrored", imageops::flip_horizontal(&picture)),
        ("tilted", tilted(&picture, 5.0)),
        ("bright", imageops::brighten(&picture, 40)),
        ("captioned", captioned),
    ];
    copies.iter().for_each(|(name, copy)| library.save(&format!("p/{name}.jpg"), copy));
    library.save("p/a.jpg", &picture);
    library.age("p/a.jpg");
    library.write("p/twin.jpg", library.read("p/a.jpg"));
    library.write("p/poor.jpg", jpeg(&picture, 15));
    let expected = "a.jpg twin.jpg:identical half.jpg:same large.jpg:same poor.jpg:same stretched.jpg:same \
        crop.jpg:crop mix.jpg:crop+mirror+tone framed.jpg:border screenshot.jpg:border turned.jpg:turn \
        mirrored.jpg:mirror tilted.jpg:tilt bright.jpg:tone captioned.jpg:overlay";
    assert_eq!(library.groups("p"), [expected]);

    let before = library.json("duplicates");
    library.rename("p", "away");
    assert_eq!(
        library.json("duplicates")[0]["files"].as_array().unwrap().len(),
        15,
        "from the index alone"
    );
    library.rename("away", "p");
    std::fs::remove_dir_all(library.path("index")).unwrap();
    library.one("index p/turned.jpg p/mix.jpg p/half.jpg");
    assert_eq!(library.json("duplicates p --threads 1"), before, "in another order");
}

#[test]
fn crops_of_real_photos_are_found() {
    let Some(folder) = lookalike_testkit::shared("images/train") else { return };
    let (library, files) = (Library::new(), lookalike_testkit::files_in(&folder));
    for (number, path) in files.iter().step_by(20).enumerate() {
        let picture = image::open(path).unwrap().into_rgb8();
        let (width, height, shift) = (picture.width(), picture.height(), number as u32 % 5);
        let crop = part(
            &picture,
            [width * shift / 16, height * (4 - shift) / 16, width * 3 / 4, height * 3 / 4],
        );
        library.save(&format!("p/{number}-a.jpg"), &picture);
        library.save(&format!("p/{number}-b.jpg"), &grey(&imageops::flip_horizontal(&crop)));
    }
    let groups = library.groups("p");
    assert!(groups.len() >= 92, "{} of 99", groups.len());
    for group in groups {
        let sources: Vec<_> =
            group.split(' ').map(|name| name.split('-').next().unwrap()).collect();
        assert_eq!(sources, [sources[0]; 2], "{group}");
    }
}

#[test]
fn the_best_copy_comes_first_even_if_it_is_newest() {
    let picture = photo(0);
    let whole = jpeg(&picture, 90);
    let rivals = [
        (jpeg(&part(&picture, [0, 0, 260, 170]), 90), "is whole"),
        (jpeg(&on_ground(&picture, 0, [40, 40, 380, 280]), 90), "is unedited"),
        (jpeg(&grey(&picture), 90), "is unedited"),
        (jpeg(&tilted(&picture, -5.0), 90), "is unedited"),
        (jpeg(&scaled(&picture, 1.5), 95), "has more real detail"),
        (jpeg(&scaled(&picture, 0.8), 100), "has more real detail"),
        (jpeg(&imageops::blur(&picture, 1.5), 90), "has more real detail"),
        (jpeg(&picture, 20), "has more real detail"),
        (whole[..whole.len() * 9 / 10].to_vec(), "is not damaged"),
    ];
    for (rival, reason) in rivals {
        let library = Library::new();
        library.write("p/a.jpg", rival);
        library.age("p/a.jpg");
        library.write("p/best.jpg", &whole);
        let group = library.one("duplicates p");
        assert_eq!(library.paths(group["files"].as_array().unwrap())[0], "p/best.jpg", "{reason}");
        assert_eq!(group["reason"], format!("it {reason}"));
    }
}

#[test]
fn a_plain_backdrop_is_part_of_the_picture_and_padding_is_not() {
    let (library, scene) = (Library::new(), on_backdrop(0));
    library.save("p/all.jpg", &scene);
    library.save("p/middle.jpg", &part(&scene, [40, 30, 320, 240]));
    library.save("p/square.jpg", &part(&scene, [50, 0, 300, 300]));
    library.save("p/padded.jpg", &on_ground(&scene, 232, [40, 30, 480, 360]));
    ["p/middle.jpg", "p/square.jpg", "p/padded.jpg"].iter().for_each(|name| library.age(name));
    assert_eq!(library.groups("p"), ["all.jpg middle.jpg:crop square.jpg:crop padded.jpg:border"]);
}

#[test]
fn a_faint_watermark_on_a_plain_backdrop_is_an_overlay() {
    let scene = on_backdrop(0);
    let mut stamp = RgbImage::new(400, 300);
    write(&mut stamp, [80, 120], 18, 255, 1);
    for opacity in [0.3, 0.6] {
        let mut marked = scene.clone();
        for (level, _) in marked.iter_mut().zip(&*stamp).filter(|(_, stamp)| **stamp > 0) {
            *level += (opacity * f32::from(255 - *level)) as u8;
        }
        let library = Library::new();
        library.save("p/marked.jpg", &marked);
        library.age("p/marked.jpg");
        library.save("p/plain.jpg", &scene);
        assert_eq!(library.groups("p"), ["plain.jpg marked.jpg:overlay"], "{opacity}");
    }
}

#[test]
fn metadata_then_age_decide_and_keep_outranks_both() {
    let library = Library::new();
    library.save("p/old.jpg", &photo(0));
    library.age("p/old.jpg");
    library.write("p/a.jpg", library.read("p/old.jpg"));
    assert_eq!(library.one("duplicates p")["reason"], "it is older");
    library.write("p/dated.jpg", shot(&photo(0), 1, 100, false));
    assert_eq!(library.groups("p"), ["dated.jpg a.jpg:same old.jpg:same"]);
    library.save("safe/small.jpg", &scaled(&photo(0), 0.5));
    assert_eq!(
        library.groups("p --keep safe"),
        ["small.jpg a.jpg:same dated.jpg:same old.jpg:same"]
    );
}

#[test]
fn pictures_that_only_look_alike_are_not_copies() {
    let library = Library::new();
    library.write("p/burst1.jpg", shot(&photo(0), 1, 100, false));
    library.write("p/burst2.jpg", shot(&photo(0), 2, 100, false));
    library.write("p/bracket.jpg", shot(&imageops::brighten(&photo(0), 30), 1, 50, false));
    for number in 0..4 {
        library.save(&format!("p/page{number}.png"), &page(number.into()));
        library.save(&format!("p/pan{number}.jpg"), &part(&photo(1), [8 * number, 0, 270, 200]));
        let flat =
            RgbImage::from_fn(200, 100, |x, _| Rgb([(120 + number + x * number / 30) as u8; 3]));
        library.save(&format!("p/flat{number}.png"), &flat);
        let mut scene = photo(2);
        imageops::replace(&mut scene, &scaled(&photo(10 + u64::from(number)), 0.4), 90, 60);
        library.save(&format!("p/object{number}.jpg"), &scene);
    }
    for step in 0..3 {
        let frame = tilted(&on_backdrop(4), 0.6 * step as f32);
        let frame = part(&frame, [6 + 10 * step, 6 + 8 * step, 366, 270]);
        library.save(&format!("p/handheld{step}.jpg"), &frame);
    }
    for word in [3, 4] {
        let mut screenshot = on_ground(&photo(5), 245, [20, 150, 340, 600]);
        write(&mut screenshot, [20, 400], 25, 0, 0);
        write(&mut screenshot, [280, 20], 4, 0, word);
        library.save(&format!("p/screenshot{word}.jpg"), &screenshot);
        let mut form = page(9);
        write(&mut form, [40, 480], 4, 0, word);
        library.save(&format!("p/form{word}.png"), &form);
    }
    library.save("p/linked.jpg", &photo(3));
    #[cfg(unix)]
    {
        std::fs::hard_link(library.path("p/linked.jpg"), library.path("p/hard.jpg")).unwrap();
        std::os::unix::fs::symlink("linked.jpg", library.path("p/soft.jpg")).unwrap();
    }
    assert_eq!(library.groups("p"), [""; 0]);

    library.save("p/page2.jpg", &page(2));
    library.write("p/flat.png", library.read("p/flat0.png"));
    library.age("p/flat0.png");
    library.age("p/page2.png");
    assert_eq!(library.groups("p"), ["flat0.png flat.png:identical", "page2.png page2.jpg:same"]);
}

#[test]
fn a_palette_makes_no_other_picture() {
    let library = Library::new();
    for (number, picture) in [photo(0), on_backdrop(1)].into_iter().enumerate() {
        library.save(&format!("p/{number}.png"), &picture);
        picture.save(library.path("palette.gif")).unwrap();
        let palette = image::open(library.path("palette.gif")).unwrap().into_rgb8();
        library.save(&format!("p/{number}-palette.png"), &palette);
    }
    let summary = library.run("duplicates p").stderr;
    assert!(summary.contains("2 groups: 0 identical, 2 same, 0 edited"), "{summary}");
}

/// Ragged lines of text under a title bar, and a pale word that is made from `word`.
fn window(seed: u64, word: u64) -> RgbImage {
    let mut window = RgbImage::from_fn(1280, 800, |_, y| Rgb([if y < 50 { 110 } else { 250 }; 3]));
    for line in 0..16 {
        let letters = 30 + (line * line * 7 + 31 * seed as u32) % 60;
        write(&mut window, [70, 84 + 38 * line], letters, 5, 100 * seed + u64::from(line));
    }
    write(&mut window, [1000, 300], 3, 200, word);
    window
}

#[test]
fn a_window_saved_as_jpeg_is_a_spare_copy_unless_a_pale_word_differs() {
    let library = Library::new();
    for seed in 0..4 {
        library.save(&format!("{seed}/a.png"), &window(seed, 3));
        library.write(format!("{seed}/b.jpg"), jpeg(&window(seed, 3), 80));
        library.age(&format!("{seed}/b.jpg"));
        library.write(format!("{seed}/c.jpg"), jpeg(&window(seed, 4), 80));
        assert_eq!(library.groups(&seed.to_string()), ["a.png b.jpg:same"]);
    }
}

#[test]
fn groups_do_not_chain() {
    let (library, picture) = (Library::new(), scaled(&photo(0), 2.0));
    for (step, (width, height)) in
        [(600, 400), (450, 300), (336, 224), (252, 168)].into_iter().enumerate()
    {
        library.save(&format!("p/{step}.jpg"), &part(&picture, [0, 0, width, height]));
    }
    assert!(
        library
            .groups("p")
            .iter()
            .all(|group| !(group.contains("0.jpg") && group.contains("3.jpg")))
    );

    library.write("q/1.jpg", shot(&photo(1), 1, 100, false));
    library.write("q/2.jpg", shot(&photo(1), 2, 100, false));
    library.save("safe/bare.jpg", &photo(1));
    let [group] = library.groups("q --keep safe").try_into().unwrap();
    assert_eq!(group.split(' ').count(), 2, "{group}");
}

#[test]
fn a_crowd_of_copies_is_one_group() {
    let (library, picture) = (Library::new(), scaled(&photo(0), 0.4));
    for number in 0..120 {
        let copy = part(&picture, [0, 0, 120 - number / 20, 80]);
        library.write(format!("p/{number}.jpg"), jpeg(&copy, 75 + number as u8 % 20));
    }
    assert_eq!(library.one("duplicates p")["files"].as_array().unwrap().len(), 120);

    library.save("p/crop.jpg", &part(&picture, [25, 18, 90, 60]));
    let found = library.one("duplicates p --of p/0.jpg");
    assert_eq!(found["files"].as_array().unwrap().len(), 121, "the crowd does not hide a crop");
}

#[test]
fn one_picture_and_two_collections() {
    let library = Library::new();
    (0..3).for_each(|seed| library.save(&format!("all/train/{seed}.jpg"), &photo(seed)));
    library.save("all/train/0b.jpg", &scaled(&photo(0), 0.7));
    library.save("all/leak.jpg", &part(&photo(0), [20, 20, 240, 160]));
    library.write("all/twin.jpg", library.read("all/train/1.jpg"));
    library.age("all/train/1.jpg");
    library.save("all/new.jpg", &photo(9));
    let pairs = ["0.jpg leak.jpg:crop", "0b.jpg leak.jpg:crop", "1.jpg twin.jpg:identical"];
    assert_eq!(library.groups("all --against all/train"), pairs);
    assert_eq!(library.groups("all --against all/train --unmatched"), ["new.jpg"]);
    assert_eq!(library.groups("all/train --against all --unmatched"), ["2.jpg"]);
    assert!(library.refusal("duplicates all --against all").contains("both sides"));

    library.save("asked.png", &imageops::rotate180(&photo(2)));
    assert_eq!(library.groups("--of asked.png"), ["asked.png 2.jpg:turn"]);
    assert_eq!(library.groups("--of all/twin.jpg"), ["twin.jpg 1.jpg:identical"]);
    assert_eq!(library.groups("all/train --of all/leak.jpg"), ["leak.jpg 0.jpg:crop 0b.jpg:crop"]);
    assert_eq!(library.groups("--of all/new.jpg"), [""; 0]);
    assert!(library.refusal("duplicates --of missing.jpg").contains("does not exist"));
}

#[test]
fn a_marked_pair_stays_apart() {
    let library = Library::new();
    library.save("p/a.jpg", &photo(0));
    library.save("p/b.jpg", &scaled(&photo(0), 0.5));
    library.one("index p --method histogram");
    assert_eq!(library.groups(""), ["a.jpg b.jpg:same"], "it adds the fingerprints");
    library.json("duplicates --not-copies p/a.jpg p/b.jpg");
    library.rename("p/b.jpg", "p/sub/c.jpg");
    library.json("forget p");
    assert_eq!(library.groups("p"), [""; 0]);
    assert_eq!(library.groups("--of p/a.jpg"), [""; 0]);
    assert_eq!(library.groups("p --against p/sub"), [""; 0]);
    library.json("duplicates --unmark p/sub/c.jpg p/a.jpg");
    assert_eq!(library.groups("p"), ["a.jpg c.jpg:same"]);
}

#[test]
fn another_keeper_turns_the_alignment_round() {
    let library = Library::new();
    library.save("p/a.jpg", &photo(0));
    library.save("p/b.jpg", &part(&photo(0), [60, 20, 225, 150]));
    library.one("index p");
    let index = lookalike::Index::open(library.path("index")).unwrap();
    let [group] = copies::groups(&index, &Scope::default(), &()).unwrap().try_into().unwrap();
    let assert_near = |found: Alignment, expected: [f32; 6]| {
        assert!(found.0.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01), "{found:?}");
    };
    assert_near(group.files[1].alignment, [0.75, 0.0, 0.0, 0.75, 0.2, 0.1]);
    let turned = copies::with_keeper(&index, &group, &library.path("p/b.jpg")).unwrap();
    assert_eq!(turned.files[1].path, library.path("p/a.jpg"));
    assert_near(turned.files[1].alignment, group.files[1].alignment.inverse().0);
}
