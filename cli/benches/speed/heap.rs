//! The command's allocator, with a count of the bytes in use.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

use mimalloc::MiMalloc;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    /// The bytes in use and the most that were, while [`peak`] runs.
    static BYTES: Cell<Option<(isize, isize)>> = const { Cell::new(None) };
}

fn count(change: isize) {
    if let Some((used, most)) = BYTES.get() {
        BYTES.set(Some((used + change, most.max(used + change))));
    }
}

// SAFETY: each method hands its own contract on to mimalloc.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        // SAFETY: as above.
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-layout.size().cast_signed());
        // SAFETY: as above.
        unsafe { MiMalloc.dealloc(pointer, layout) }
    }
}

/// The most bytes that `run` held at once.
pub(crate) fn peak(run: impl FnOnce()) -> f64 {
    BYTES.set(Some((0, 0)));
    run();
    BYTES.take().map_or(0, |(_, most)| most) as f64
}
