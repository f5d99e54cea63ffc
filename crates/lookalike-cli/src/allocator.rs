//! An allocator that asks Linux to back large blocks with huge pages.
//!
//! A new process faults in each 4 KiB of a large picture, which takes about as long as reading the
//! picture does. Many systems give 2 MiB pages only to memory that asks for them.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::NonNull;

use nix::sys::mman::{MmapAdvise, madvise};

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// The system's allocator, with that advice.
struct Advising;

#[global_allocator]
static ALLOCATOR: Advising = Advising;

/// Advises on every page that a large block touches. Advice on a part would split its mapping,
/// and `realloc` would then have to copy it.
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    let before = block.addr() % PAGE;
    if size >= HUGE_PAGE
        && let Some(start) = NonNull::new(block.wrapping_sub(before))
    {
        // SAFETY: the pages are mapped, and this advice changes no byte. A kernel with other pages,
        // or no huge ones, refuses it, which does no harm.
        let _ = unsafe { madvise(start.cast(), before + size, MmapAdvise::MADV_HUGEPAGE) };
    }
    block
}

// SAFETY: each method passes its caller's promises on to `System`, and returns what that gives.
#[allow(unsafe_op_in_unsafe_fn)]
unsafe impl GlobalAlloc for Advising {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(System.alloc(layout), layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(System.alloc_zeroed(layout), layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(System.realloc(block, layout, size), size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        System.dealloc(block, layout);
    }
}
