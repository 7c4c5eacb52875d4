//! Ctrl-C, which ends a job early and keeps what it has made.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use super::print;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn catch() {
    let caught = ctrlc::set_handler(|| {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
        print::note("\nStopping, and saving what is done so far. Press Ctrl-C again to quit at once.");
    });
    if let Err(cause) = caught {
        print::note(format!("warning: Ctrl-C will end this run without results: {cause}"));
    }
}

pub fn check() -> ControlFlow<()> {
    if IS_INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
