//! Who gets the cores when both a check and a frame want them.

use std::sync::LazyLock;

use crate::gpu::Gpu;

#[derive(Clone, Copy)]
pub enum Priority {
    Normal,
    /// It gets only the time that nothing else wants, so on a busy machine a check takes long.
    Idle,
}

static IDLE_THREADS: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = rayon::ThreadPoolBuilder::new().num_threads((cores - 1).max(1));
    #[cfg(target_os = "linux")]
    let threads = threads.start_handler(|_| take_idle_policy());
    threads.build().expect("threads can be started")
});

/// A high `nice` would not do. Linux takes a core for busy unless its thread has this policy, and then wakes all the
/// threads that draw a frame on the other cores.
#[cfg(target_os = "linux")]
fn take_idle_policy() {
    // SAFETY: the parameters are integers, for which zero is valid and is what this policy needs. The call only reads them.
    unsafe { libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_IDLE, &std::mem::zeroed()) };
}

impl Priority {
    /// Checks give way only to a software adapter, which draws on the same cores.
    pub fn beside(gpu: &Gpu) -> Self {
        if gpu.is_software() { Self::Idle } else { Self::Normal }
    }

    pub fn run<T: Send>(self, job: impl FnOnce() -> T + Send) -> T {
        match self {
            Self::Normal => job(),
            Self::Idle => IDLE_THREADS.install(job),
        }
    }
}
