//! Work that is done beside the window, of which only the latest matters.

use std::thread::{self, JoinHandle};

type Job<T> = Box<dyn FnOnce() -> T + Send>;

/// Runs one job at a time. A job that is asked for meanwhile takes the place of any that waits.
pub struct Latest<T> {
    running: Option<JoinHandle<T>>,
    waiting: Option<Job<T>>,
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self { running: None, waiting: None }
    }
}

impl<T: Send + 'static> Latest<T> {
    pub fn ask(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        match self.running {
            Some(_) => self.waiting = Some(Box::new(job)),
            None => self.running = Some(thread::spawn(job)),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    /// The outcome of the latest job, once. It is an error if the job panicked, which must not cost the user their work.
    pub fn take(&mut self) -> Option<thread::Result<T>> {
        let outcome = self.running.take_if(|running| running.is_finished())?.join();
        self.running = self.waiting.take().map(thread::spawn);
        self.running.is_none().then_some(outcome)
    }
}
