//! Keeps the C allocator from giving each picture's buffers back to the system.

use std::hint::black_box;
use std::sync::Once;

/// glibc returns free memory beyond twice the largest block yet freed (`mallopt(3)`, "dynamic mmap
/// threshold"). Decoding holds a little more than twice its largest buffer, so every picture would
/// fault all its pages in afresh, which takes as long as decoding it. Freeing one larger block,
/// never touched, raises the mark.
pub(crate) fn keep_freed_pages() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| drop(black_box(Vec::<u8>::with_capacity(8 << 20))));
}
