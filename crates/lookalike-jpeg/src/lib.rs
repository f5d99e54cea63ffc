//! Reads just the DCT coefficients of a JPEG that a small picture needs.
//!
//! ```
//! use lookalike_jpeg::{Coefficients, Header, Result};
//!
//! /// The mean luma of the top left block.
//! fn corner(bytes: &[u8]) -> Result<f32> {
//!     let header = Header::parse(bytes)?;
//!     let coefficients = Coefficients::read(&header, bytes, [1, 0, 0])?;
//!     let dc = f32::from(coefficients.dc_row(0, 0)[0]);
//!     Ok(128.0 + dc * f32::from(coefficients.quantizers(0)[0]) / 8.0)
//! }
//! assert!(corner(b"GIF89a").is_err());
//! ```

mod automaton;
mod blocks;
mod cache;
mod coefficients;
mod error;
mod grid;
mod header;
mod huffman;
mod lanes;
mod pairs;
mod progressive;
mod scan;
mod segment;
mod sequential;
mod skim;
mod standard;
mod stream;

pub use blocks::{GROUP, Group};
pub use coefficients::Coefficients;
pub use error::{Damage, Error, Result};
pub use header::{Component, Header};
pub use segment::{Segment, segments};
pub use standard::ZIGZAG;
