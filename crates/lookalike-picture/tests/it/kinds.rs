//! Telling what a file is.

use lookalike_picture::{Error, Source, Support, support};

use crate::files::Value::{Bytes, Directory, Number, Pointer};
use crate::files::{WRITTEN, encode, scene, tiff};

fn ftyp(brands: &[u8]) -> Vec<u8> {
    [&(brands.len() as u32 + 8).to_be_bytes(), b"ftyp", brands].concat()
}

#[test]
fn the_content_tells_the_format() {
    for (extension, format) in WRITTEN.iter().zip("jpeg png webp gif bmp tiff pnm".split(' ')) {
        let file = encode(&scene(20, 10), extension);
        for name in ["no-extension", "wrong.mp4", "wrong.txt"] {
            assert_eq!(support(&file, name.as_ref()), Support::Picture);
        }
        assert_eq!(Source::from_bytes(file).unwrap().info().format, format);
    }
}

#[test]
fn kinds_that_we_do_not_read_are_named_whatever_the_file_is_called() {
    let preview = [(254, Number(1)), (256, Number(1)), (257, Number(1)), (273, Pointer(b"\0"))];
    let with_preview = |more: &[_]| tiff(&[&preview, more].concat());
    assert!(Source::from_bytes(with_preview(&[])).is_ok());
    let files = [
        ("camera RAW", with_preview(&[(50706, Bytes(&[1, 4, 0, 0]))])),
        ("camera RAW", with_preview(&[(271, Bytes(b"NIKON\0")), (330, Number(900_000))])),
        ("camera RAW", with_preview(&[(330, Directory(&[(262, Number(32803))]))])),
        ("camera RAW", b"II*\0\x10\0\0\0CR\x02\0".to_vec()),
        ("camera RAW", ftyp(b"crx \0\0\0\x01crx isom")),
        ("camera RAW", b"FUJIFILMCCD-RAW 0201".to_vec()),
        ("camera RAW", b"IIRO\x08\0\0\0".to_vec()),
        ("camera RAW", b"IIU\0\x18\0\0\0".to_vec()),
        ("PSD", b"8BPS\0\x01".to_vec()),
        ("SVG", b"<?xml version='1.0'?>\n<!-- logo -->\n<svg></svg>".to_vec()),
        ("video", ftyp(b"qt  \0\0\0\0qt  ")),
        ("video", ftyp(b"isom\0\0\0\0isommp41")),
        ("video", b"RIFF\0\0\0\0AVI LIST".to_vec()),
    ];
    for (kind, file) in files {
        assert_eq!(support(&file, "photo.jpg".as_ref()), Support::Unsupported(kind));
        assert!(
            matches!(Source::from_bytes(file), Err(Error::Unsupported(found)) if found == kind)
        );
    }
    let directory_far_away = b"II*\0\0\0\x10\0";
    assert_eq!(support(directory_far_away, "a.ARW".as_ref()), Support::Unsupported("camera RAW"));
}

#[test]
fn other_files_get_a_reason_only_if_named_like_pictures() {
    let sound = ftyp(b"M4A \0\0\0\0M4A mp42");
    let files: [(&[u8], _); 5] = [
        (b"", "empty"),
        (b"<!DOCTYPE html><html><svg></svg>", "web page"),
        (b"BMW service history, 2019", "not a picture"),
        (b"P1 bugs to fix", "not a picture"),
        (&sound, "not a picture"),
    ];
    for (file, reason) in files {
        assert_eq!(support(file, "notes.txt".as_ref()), Support::Other);
        assert_eq!(support(file, "photo.JPG".as_ref()), Support::Picture);
        assert!(Source::from_bytes(file).err().unwrap().to_string().contains(reason));
    }
}
