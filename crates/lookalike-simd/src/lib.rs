//! Chooses the vector instructions that lookalike's kernels run on.
//!
//! A kernel is written once with `fearless_simd` and entered through
//! `dispatch!(lookalike_simd::level(), simd => kernel(simd, …))`.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best instructions of this processor. `LOOKALIKE_SIMD` (`avx2`, `sse4.2` or `baseline`)
/// caps them, to measure what an older processor would do.
#[inline]
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let cap = std::env::var("LOOKALIKE_SIMD").unwrap_or_default();
        let mut named = named_levels().into_iter();
        named.find(|(name, _)| *name == cap).map_or_else(Level::new, |(_, level)| level)
    });
    *LEVEL
}

/// Every level that this processor can run, for testing a kernel against its plain version.
pub fn levels() -> Vec<Level> {
    named_levels().into_iter().map(|(_, level)| level).chain([Level::new()]).collect()
}

fn named_levels() -> Vec<(&'static str, Level)> {
    let levels = [
        ("baseline", Some(Level::baseline())),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", Level::new().as_sse4_2().map(Level::Sse4_2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", Level::new().as_avx2().map(Level::Avx2)),
    ];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

/// Repeats a block for each index below a constant of up to 8, so that arrays indexed by it stay
/// in registers and whatever depends on it is settled when compiling.
#[macro_export]
macro_rules! unrolled {
    ($index:ident in ..$end:expr => $body:block) => {
        $crate::unrolled!(@each $index, $end, $body, 0 1 2 3 4 5 6 7)
    };
    (@each $index:ident, $end:expr, $body:block, $($value:literal)*) => {
        $(
            // The copies past the end never run, and the last may assign what none reads.
            #[allow(unconditional_panic, unused_assignments)]
            { let $index: usize = $value; if $index < $end $body };
        )*
    };
}
