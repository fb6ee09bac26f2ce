//! The limits on others' code that the kernel does not keep for us.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::host::{Cancel, TimeLimit};

pub const MOST_BYTES: u64 = 256 << 20;
const MOST_FILES: usize = 200;
const MOST_THREADS: usize = 200;
const TICK: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Excess {
    #[error("took more than {0}")]
    Time(TimeLimit),
    #[error("wrote more than {} MiB", MOST_BYTES >> 20)]
    Bytes,
    #[error("made more than {MOST_FILES} files")]
    Files,
    #[error("started more than {MOST_THREADS} threads")]
    Threads,
}

#[derive(Default)]
pub struct Watchdog<'a> {
    pub time_limit: Option<TimeLimit>,
    pub folders: Vec<&'a Path>,
    pub process: Option<u32>,
}

impl Watchdog<'_> {
    /// Cancels the work at an excess, and when `cancel` is cancelled.
    pub fn over<T>(&self, cancel: &Cancel, work: impl FnOnce(&Cancel) -> T) -> (T, Option<Excess>) {
        let (stop, began) = (&Cancel::default(), Instant::now());
        let (working, ended) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let watcher = scope.spawn(move || {
                while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    let excess = self.excess(began);
                    if excess.is_some() || cancel.check().is_err() {
                        // The second leaves no time to tidy up.
                        stop.cancel();
                        stop.cancel();
                        return excess;
                    }
                }
                self.excess(Instant::now())
            });
            let result = work(stop);
            drop(working);
            (result, watcher.join().unwrap_or_default())
        })
    }

    fn excess(&self, began: Instant) -> Option<Excess> {
        let walk = |folder| {
            ignore::WalkBuilder::new(folder)
                .standard_filters(false)
                .build()
        };
        let files = self.folders.iter().flat_map(walk).flatten();
        let sizes = files.filter_map(|it| Some(it.metadata().ok()?.len()));
        let sizes = Vec::from_iter(sizes.take(MOST_FILES + 1));
        let threads = (self.process).and_then(|id| fs::read_dir(format!("/proc/{id}/task")).ok());
        if sizes.len() > MOST_FILES {
            Some(Excess::Files)
        } else if sizes.iter().sum::<u64>() >= MOST_BYTES {
            Some(Excess::Bytes)
        } else if threads.is_some_and(|mut it| it.nth(MOST_THREADS).is_some()) {
            Some(Excess::Threads)
        } else {
            let limit = self.time_limit.filter(|it| began.elapsed() > it.duration());
            limit.map(Excess::Time)
        }
    }
}
