//! A thread that runs jobs one at a time. It starts with its first job.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::locks::lock;

/// How long exiting waits for a lane, which a dead file server could hold for ever.
const PATIENCE: Duration = Duration::from_secs(10);

type Task = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Jobs {
    waiting: VecDeque<Task>,
    running: bool,
}

#[derive(Default)]
struct Shared {
    jobs: Mutex<Jobs>,
    changed: Condvar,
}

#[derive(Default)]
pub struct Lane {
    shared: Option<Arc<Shared>>,
}

impl Lane {
    /// Runs `task` after all that came before it.
    pub fn queue(&mut self, task: impl FnOnce() + Send + 'static) {
        let shared = self.shared.get_or_insert_with(|| {
            let shared = Arc::new(Shared::default());
            let theirs = Arc::clone(&shared);
            std::thread::spawn(move || theirs.serve());
            shared
        });
        shared.lock().waiting.push_back(Box::new(task));
        shared.changed.notify_all();
    }

    /// Runs `task` next, in place of any that have not started.
    pub fn replace(&mut self, task: impl FnOnce() + Send + 'static) {
        if let Some(shared) = &self.shared {
            shared.lock().waiting.clear();
        }
        self.queue(task);
    }

    /// Waits until every job is done.
    pub fn finish(&mut self) {
        if let Some(shared) = &self.shared {
            let busy = |jobs: &mut Jobs| jobs.running || !jobs.waiting.is_empty();
            drop(
                shared
                    .changed
                    .wait_timeout_while(shared.lock(), PATIENCE, busy),
            );
        }
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Jobs> {
        lock(&self.jobs)
    }

    fn serve(&self) {
        loop {
            let waited = self
                .changed
                .wait_while(self.lock(), |jobs| jobs.waiting.is_empty());
            let mut jobs = waited.unwrap_or_else(PoisonError::into_inner);
            let Some(task) = jobs.waiting.pop_front() else {
                continue;
            };
            jobs.running = true;
            drop(jobs);
            // One job's panic must not stop the saves queued behind it.
            let _ = catch_unwind(AssertUnwindSafe(task));
            self.lock().running = false;
            self.changed.notify_all();
        }
    }
}
