//! Our own block-truncation files.

use lookalike_btc::Stream;

use super::{Header, frame_bytes};
use crate::layout::Layout;
use crate::rows::Rows;
use crate::{Error, Result};

pub fn header(bytes: &[u8]) -> Result<Header<'_>> {
    let header = lookalike_btc::Header::parse(bytes)?;
    let size = (header.width, header.height);
    Ok(Header { size, bit_depth: 8, memory: frame_bytes(size, 3), ..Header::default() })
}

pub fn decode(bytes: &[u8], rows: &mut Rows) -> Result<()> {
    rows.push_all(&Layout::Rgb, &Stream::from_bytes(bytes)?.decode(), 3 * rows.size().0);
    Ok(())
}

impl From<lookalike_btc::Error> for Error {
    fn from(error: lookalike_btc::Error) -> Self {
        match error {
            lookalike_btc::Error::Damaged(reason) => Self::damaged(reason),
            lookalike_btc::Error::Size { .. } => Self::TooLarge(error.to_string()),
            _ => Self::NotAPicture(error.to_string()),
        }
    }
}
