//! Ends the process with a message, where Rust would abort it, when the system has no more memory to give.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

struct Explaining;

#[global_allocator]
static ALLOCATOR: Explaining = Explaining;

fn checked(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        // Standard error has no buffer, so this allocates nothing.
        let message = "error: the computer is out of memory\n  close other programs, or make the scenario smaller; \
                       earlier results and the last checkpoint are kept\n";
        std::io::stderr().write_all(message.as_bytes()).ok();
        std::process::exit(1);
    }
    memory
}

// SAFETY: each call goes to the system's allocator as it is, and none unwinds.
unsafe impl GlobalAlloc for Explaining {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(memory, layout) }
    }
}
