//! Threads that sleep between launches. Starting and joining one costs as much as a short launch.
//!
//! Unlike a pool's, their work is only an offer: what none has begun when a launch ends is taken back.
//! So a launch never waits behind one that spins, nor for a thread that was lost in a fork.

use std::marker::PhantomData;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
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

    fn wait(&self) -> MutexGuard<'_, Option<Job<'static>>> {
        let since = Instant::now();
        while since.elapsed() < SPIN {
            match self.offer.try_lock() {
                Ok(offer) => return offer,
                Err(_) => std::hint::spin_loop(),
            }
        }
        lock(&self.offer)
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
        (self.engaged.iter()).for_each(|it| *it.wait() = None);
        let has_panicked = self.engaged.iter().any(|it| it.offer.is_poisoned());
        match has_panicked {
            true => assert!(std::thread::panicking(), "a worker panicked"),
            // The first is taken first again, and finds its caches as it left them.
            false => lock(&IDLE).extend(self.engaged.drain(..).rev()),
        }
    }
}
