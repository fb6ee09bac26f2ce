//! Threads that sleep between launches. Starting and joining one costs as much as a short launch.
//!
//! Unlike a pool's, their work is only an offer: what none has begun when a launch ends is taken back.
//! So a launch never waits behind one that spins, nor for a thread that was lost in a fork.

use std::marker::PhantomData;
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use crate::locks::lock;

/// Workers end at nearly the same time, and to sleep and be woken takes about this long.
const SPIN: Duration = Duration::from_micros(60);

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

static IDLE: Mutex<Vec<Arc<Helper>>> = Mutex::new(Vec::new());

#[derive(Default)]
struct Helper {
    /// Its thread keeps this locked while it works.
    offer: Mutex<Option<Job<'static>>>,
    offered: Condvar,
}

impl Helper {
    fn start() -> Option<Arc<Self>> {
        let helper = Arc::<Self>::default();
        let own = Arc::clone(&helper);
        let started = std::thread::Builder::new().spawn(move || own.serve());
        started.is_ok().then_some(helper)
    }

    fn serve(&self) {
        let mut offer = lock(&self.offer);
        while let Ok(woken) = self.offered.wait_while(offer, |it| it.is_none()) {
            offer = woken;
            offer.take().into_iter().for_each(|job| job());
        }
    }

    /// Waits for its job, or takes that back. Returns whether it panicked.
    fn dismiss(&self) -> bool {
        let since = Instant::now();
        while since.elapsed() < SPIN {
            if let Ok(mut offer) = self.offer.try_lock() {
                *offer = None;
                return false;
            }
            std::hint::spin_loop();
        }
        *lock(&self.offer) = None;
        self.offer.is_poisoned()
    }
}

/// The helpers of one launch, which may borrow what lives for `'a`.
pub struct Helpers<'a> {
    engaged: Vec<Arc<Helper>>,
    borrowed: PhantomData<fn(&'a ()) -> &'a ()>,
}

impl<'a> Helpers<'a> {
    /// Returns once each job that `lead` has offered has ended, or has been taken back.
    pub fn during(lead: impl FnOnce(&mut Self)) {
        lead(&mut Self {
            engaged: Vec::new(),
            borrowed: PhantomData,
        });
    }

    /// At a limit on threads, nobody takes it.
    pub fn offer(&mut self, job: impl FnOnce() + Send + 'a) {
        let idle = lock(&IDLE).pop();
        let Some(helper) = idle.or_else(Helper::start) else {
            return;
        };
        // SAFETY: only `during` makes one of these, and it always drops it, which ends the borrow.
        let job = unsafe { std::mem::transmute::<Job<'a>, Job<'static>>(Box::new(job)) };
        *lock(&helper.offer) = Some(job);
        helper.offered.notify_one();
        self.engaged.push(helper);
    }
}

impl Drop for Helpers<'_> {
    fn drop(&mut self) {
        match self.engaged.iter().filter(|it| it.dismiss()).count() {
            1.. => assert!(std::thread::panicking(), "a worker panicked"),
            // The first is taken first again, and finds its caches as it left them.
            0 => lock(&IDLE).extend(self.engaged.drain(..).rev()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

    use super::*;

    #[test]
    fn a_job_that_has_begun_is_waited_for_and_holds_up_no_other_launch() {
        let (begun, count) = (Barrier::new(3), AtomicU32::new(0));
        let job = || {
            begun.wait();
            std::thread::sleep(100 * SPIN);
            count.fetch_add(1, SeqCst);
        };
        Helpers::during(|first| {
            first.offer(job);
            Helpers::during(|second| {
                second.offer(job);
                begun.wait();
            });
        });
        assert_eq!(count.into_inner(), 2);
    }

    #[test]
    fn an_offer_to_a_lost_thread_is_taken_back() {
        let (lost, held) = (Arc::<Helper>::default(), Arc::new(()));
        let given = Arc::clone(&held);
        *lock(&lost.offer) = Some(Box::new(move || drop(given)));
        assert!(!lost.dismiss());
        assert_eq!(Arc::strong_count(&held), 1);
    }

    #[test]
    #[should_panic = "a worker panicked"]
    fn a_helpers_panic_reaches_the_launch() {
        let begun = Barrier::new(2);
        Helpers::during(|helpers| {
            helpers.offer(|| panic!("{:?}", begun.wait()));
            begun.wait();
        });
    }
}
