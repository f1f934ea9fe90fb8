//! Large blocks in huge pages.
//!
//! The engines read tables of gigabytes in no order. With small pages, nearly each read then misses
//! the address cache too. Most Linux systems give huge pages only where a program asks for them.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, with that request. Name it as `#[global_allocator]` to get the speed of the command.
pub struct Allocator;

#[cfg(target_os = "linux")]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    const LARGE: usize = 4 << 20;
    if size >= LARGE && !block.is_null() {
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
    block
}

#[cfg(not(target_os = "linux"))]
fn advised(block: *mut u8, _: usize) -> *mut u8 {
    block
}

// SAFETY: each call goes to the system's allocator with the caller's own arguments.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
