//! The worker's thread.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use super::report::Reporting;
use super::worker::{Load, Reply, Request, Worker};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::view::feed::Moment;
use crate::view::subject::Subject;

/// What the worker's thread tells the window.
pub enum News {
    /// The first moment, or why there is none.
    Started(Result<Start>),
    Reply(Reply),
}

pub struct Start {
    pub subject: Subject,
    pub moment: Moment,
    pub reporting: Arc<Reporting>,
}

/// Makes a worker, and the first moment of its subject.
pub fn start(gpu: &Gpu, subject: Subject, load: Load) -> Result<(Worker, Start)> {
    let mut worker = Worker::new(gpu, subject.clone(), load)?;
    let first = worker.answer(Request::default());
    let moment = first.moment.ok_or(Error::Device { message: first.failure.unwrap_or_default() })?;
    let reporting = worker.reporting.clone();
    Ok((worker, Start { subject, moment, reporting }))
}

/// A worker's thread, which answers requests until this is ended.
pub struct Thread {
    pub requests: Sender<Request>,
    handle: JoinHandle<Option<Worker>>,
}

impl Thread {
    /// `make` gives the worker, on its thread, and may tell the window how that went.
    pub fn spawn<T: Fn(News) + Send + 'static>(
        tell: T,
        make: impl FnOnce(&T) -> Option<Worker> + Send + 'static,
    ) -> Self {
        let (requests, asked) = mpsc::channel();
        let handle = thread::spawn(move || {
            let mut worker = make(&tell);
            asked
                .into_iter()
                .filter_map(|request| Some(worker.as_mut()?.answer(request)))
                .map(News::Reply)
                .for_each(tell);
            worker
        });
        Self { requests, handle }
    }

    pub fn has_ended(&self) -> bool {
        self.handle.is_finished()
    }

    pub fn end(self) -> Option<Worker> {
        drop(self.requests);
        self.handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
