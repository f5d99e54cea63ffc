//! Block truncation codecs and the `.btc` file.
//!
//! Each codec cuts a picture into square blocks, and keeps two colours a block and one bit a pixel
//! that chooses between them. They differ in how they pick the colours and the bits.
//!
//! ```
//! use lookalike_btc::{BlockSize, Codec, Format, Space, Stream};
//!
//! let format = Format { codec: Codec::Edbtc, block: BlockSize::Four, space: Space::Rgb };
//! let rgb = [0, 0, 0, 250, 120, 10];
//! let file = Stream::encode(&rgb, 2, 1, format)?.to_bytes();
//! assert_eq!(Stream::from_bytes(&file)?.decode(), rgb);
//! # Ok::<(), lookalike_btc::Error>(())
//! ```

mod bitmap;
mod encode;
mod error;
mod file;
mod format;
mod nearest;
mod space;
mod stream;
mod threads;

pub use bitmap::Bitmap;
pub use error::{Error, Result};
pub use file::is_btc;
pub use format::{BlockSize, Codec, Format, Header, MAX_PIXELS};
pub use nearest::{Codewords, MAX_CODEWORDS};
pub use space::Space;
pub use stream::{Color, Quantizers, Stream};
pub use threads::Threads;
