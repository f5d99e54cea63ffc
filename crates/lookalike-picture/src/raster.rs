//! The pixels of a file whose decoder yields them only at full size.

use std::sync::{Arc, OnceLock};

use crate::color::Transform;
use crate::format::{Format, Header, guarded};
use crate::memory::{self, Share};
use crate::picture::fit;
use crate::reduce::Reducer;
use crate::rows::Rows;
use crate::{Picture, Result, SMALL_SIDE, limits};

/// The longest side of the reduction that all small views of a large picture start from.
const OVERVIEW_SIDE: u32 = 4 * SMALL_SIDE;

/// A picture that takes more than this is decoded again rather than kept unasked.
const MAX_KEPT_BYTES: u64 = 64 << 20;

/// Decodes a file, and remembers what later views can use. All is as stored.
///
/// What is remembered never changes a result: the way to each size depends on the sizes alone.
pub(crate) struct Raster {
    format: &'static Format,
    size: (u32, u32),
    memory: u64,
    uncompressed: bool,
    transform: Option<Transform>,
    whole: OnceLock<(Arc<Picture>, Share<'static>)>,
    overview: OnceLock<Arc<Picture>>,
    pub damage: OnceLock<String>,
}

impl Raster {
    /// Refuses a file whose decoder would need more than the whole budget.
    pub fn new(
        format: &'static Format,
        header: &Header,
        transform: Option<Transform>,
    ) -> Result<Self> {
        let &Header { size, memory, uncompressed, .. } = header;
        limits::check_picture(size.0, size.1, memory)?;
        let (whole, overview, damage) = Default::default();
        Ok(Self { format, size, memory, uncompressed, transform, whole, overview, damage })
    }

    /// Whether it is compressed, and of two megapixels or more.
    pub fn is_slow(&self) -> bool {
        !self.uncompressed && u64::from(self.size.0) * u64::from(self.size.1) >= 2_000_000
    }

    /// The picture whole, or reduced to no less than twice `size`.
    pub fn at_least(&self, bytes: &[u8], size: (u32, u32)) -> Result<Arc<Picture>> {
        let wanted = self.reduction(OVERVIEW_SIDE.max(2 * size.0.max(size.1)));
        let overview = self.reduction(OVERVIEW_SIDE);
        if let Some(picture) = self.overview.get().filter(|_| wanted == overview) {
            return Ok(picture.clone());
        }
        match (self.whole.get(), wanted) {
            (Some((whole, _)), None) => Ok(whole.clone()),
            (Some((whole, _)), Some(size)) => {
                let mut reducer = Reducer::new(lookalike_simd::level(), self.size, size);
                whole.rgb().chunks(3 * self.size.0 as usize).for_each(|row| reducer.push(row));
                Ok(Arc::new(reducer.finish()))
            }
            (None, _) => self.decode(bytes, wanted, overview),
        }
    }

    /// The size with this longest side, if that at least halves the picture.
    fn reduction(&self, side: u32) -> Option<(u32, u32)> {
        let (width, height) = self.size;
        (width.max(height) / 2 >= side).then(|| fit(width, height, side))
    }

    fn decode(
        &self,
        bytes: &[u8],
        wanted: Option<(u32, u32)>,
        overview: Option<(u32, u32)>,
    ) -> Result<Arc<Picture>> {
        let rgb_bytes = |(width, height)| 3 * u64::from(width) * u64::from(height);
        let result_bytes = rgb_bytes(wanted.unwrap_or(self.size));
        limits::check_picture(self.size.0, self.size.1, self.memory + result_bytes)?;
        let _decoding = memory::DECODING.take(self.memory + result_bytes);
        let whole_bytes = rgb_bytes(self.size);
        let keep = whole_bytes <= MAX_KEPT_BYTES && (wanted.is_none() || !self.uncompressed);
        let kept = keep.then(|| memory::KEPT.try_take(whole_bytes)).flatten();

        let mut sizes: Vec<_> = overview.into_iter().chain(wanted).collect();
        sizes.dedup();
        let whole = wanted.is_none() || kept.is_some();
        let mut rows = Rows::new(self.size, self.transform.as_ref(), whole, &sizes)?;
        let outcome = guarded(|| (self.format.decode)(bytes, &mut rows));
        let decoded = rows.finish(outcome)?;

        let whole = decoded.whole.map(Arc::new);
        let mut reduced: Vec<_> = decoded.reduced.into_iter().map(Arc::new).collect();
        remember(&self.damage, decoded.damage);
        remember(&self.overview, reduced.first().cloned());
        remember(&self.whole, whole.clone().zip(kept));
        Ok(wanted.and(reduced.pop()).or(whole).expect("the rows were asked for it"))
    }
}

/// Another thread may have stored the same already.
pub(crate) fn remember<T>(cell: &OnceLock<T>, value: Option<T>) {
    if let Some(value) = value {
        cell.get_or_init(|| value);
    }
}
