//! Compiling a program's sources side by side.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use super::BuildRequest;
use crate::compile::Error;
use crate::host::Priority;

/// Other people use the machine too.
const MOST_BUILDS_AT_ONCE: usize = 4;

/// Threads that help their callers, in the whole process: a sweep builds several programs at once.
static HELPERS: AtomicUsize = AtomicUsize::new(0);

pub fn builds_at_once() -> usize {
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    cores.min(MOST_BUILDS_AT_ONCE)
}

/// The results in the requests' order, or the first error. What nobody asked for takes one core.
pub fn build_each<T: Send>(
    requests: &[BuildRequest],
    build: impl Fn(&BuildRequest) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut done = Vec::new();
        loop {
            let place = next.fetch_add(1, Relaxed);
            let Some(result) = requests.get(place).map(&build) else {
                return done;
            };
            if result.is_err() {
                next.store(requests.len(), Relaxed);
            }
            done.push((place, result));
        }
    };
    let one_more = |count| Some(count + 1).filter(|&count| count < builds_at_once());
    let mut done = thread::scope(|scope| {
        let helpers: Vec<_> = (requests.iter().skip(1))
            .take_while(|it| it.priority == Priority::Normal)
            .take_while(|_| HELPERS.fetch_update(Relaxed, Relaxed, one_more).is_ok())
            .map(|_| scope.spawn(|| (work(), HELPERS.fetch_sub(1, Relaxed)).0))
            .collect();
        let mut done = work();
        for helper in helpers {
            done.extend((helper.join()).unwrap_or_else(|it| std::panic::resume_unwind(it)));
        }
        done
    });
    done.sort_by_key(|it| it.0);
    done.into_iter().map(|it| it.1).collect()
}
