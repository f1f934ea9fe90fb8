//! Large blocks in huge pages, and a clean end when there are none.
//!
//! The engines read tables of gigabytes in no order. With small pages, nearly each read then misses
//! the address cache too. Most Linux systems give huge pages only where a program asks for them.

#![allow(unsafe_code)]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::OnceLock,
};

/// The system's allocator, with that request. Name it as `#[global_allocator]` to get the speed of the command.
pub struct Allocator;

/// Called in place of Rust's abort when the system refuses a block. It must not allocate or unwind.
pub static WHEN_EXHAUSTED: OnceLock<fn() -> !> = OnceLock::new();

#[inline]
fn granted(block: *mut u8, size: usize) -> *mut u8 {
    if !block.is_null() {
        advise(block, size);
    } else if let Some(end) = WHEN_EXHAUSTED.get() {
        end();
    }
    block
}

#[cfg(target_os = "linux")]
fn advise(block: *mut u8, size: usize) {
    const LARGE: usize = 4 << 20;
    if size >= LARGE {
        // Advice on a part of a mapping would split it, and then it could not grow in place.
        let before = block.addr() % rustix::param::page_size();
        // SAFETY: these are the pages that the block lies in, and this advice changes no byte of them.
        _ = unsafe {
            rustix::mm::madvise(
                block.wrapping_sub(before).cast(),
                before + size,
                rustix::mm::Advice::LinuxHugepage,
            )
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise(_: *mut u8, _: usize) {}

// SAFETY: each call goes to the system's allocator with the caller's own arguments.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
