//! Bounds our own evaluation, of the source and of compiled code, as a compiler's run is bounded.

use std::rc::Rc;
use std::time::{Duration, Instant};

use hlslsmith_machine::Interrupt;
use hlslsmith_toolchain::{Stop, thread_time};

/// Fires on a stop, or once this thread has used `time` more of the processor.
pub(crate) fn interrupt(stop: &Stop, time: Duration) -> Interrupt {
    let (stop, started, used) = (stop.clone(), Instant::now(), thread_time());
    // The wall clock is far cheaper to read, and is never behind.
    Rc::new(move || stop.requested() || started.elapsed() > time && thread_time().saturating_sub(used) > time)
}
