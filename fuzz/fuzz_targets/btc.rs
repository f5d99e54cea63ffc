//! The `.btc` parser: what it accepts decodes, and survives being written again.
#![no_main]

use lookalike_btc::Stream;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Stream::from_bytes(bytes);
    // No mutation would get past the checksum unless it is put right.
    let content = &bytes[..bytes.len().saturating_sub(4)];
    let sealed = [content, &crc32fast::hash(content).to_le_bytes()].concat();
    let Ok(stream) = Stream::from_bytes(&sealed) else { return };
    let (header, pixels) = (stream.header(), stream.decode());
    assert_eq!(pixels.len(), 3 * header.width as usize * header.height as usize);
    assert!(Stream::from_bytes(&stream.to_bytes()).unwrap().decode() == pixels);
});
