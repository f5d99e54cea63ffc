//! The identity of a file's bytes.

use twox_hash::XxHash3_128;

/// The 128-bit XXH3 hash of some bytes.
///
/// A cryptographic hash would cost a third of the time that a camera JPEG takes to index. This one
/// does not collide by accident; whatever moves a file compares the bytes themselves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContentHash(pub [u8; 16]);

impl ContentHash {
    /// Hashes bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(XxHash3_128::oneshot(bytes).to_be_bytes())
    }

    /// The first half, which orders pictures without regard to their names or their history.
    pub fn key(self) -> u64 {
        (u128::from_be_bytes(self.0) >> 64) as u64
    }
}

impl std::fmt::Display for ContentHash {
    fn fmt(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(to, "{:032x}", u128::from_be_bytes(self.0))
    }
}
