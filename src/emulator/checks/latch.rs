//! A lock for what is held briefly and seldom contested.
//!
//! Unlike a `Mutex`, it is let go by a plain store, which does not wait for earlier stores to
//! reach the cache. Those of a kernel mostly miss it.

use std::cell::UnsafeCell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const SPINS: u32 = 256;

pub struct Latch<T> {
    is_held: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: only the thread that set `is_held` uses the value.
unsafe impl<T: Send> Sync for Latch<T> {}

struct Held<'a>(&'a AtomicBool);

impl Drop for Held<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.store(false, Release);
    }
}

impl<T> Latch<T> {
    pub fn new(value: T) -> Self {
        Self {
            is_held: AtomicBool::new(false),
            value: UnsafeCell::new(value),
        }
    }

    #[inline(always)]
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        while self.is_held.swap(true, Acquire) {
            self.wait();
        }
        let _held = Held(&self.is_held);
        // SAFETY: this thread holds it until `_held` is dropped.
        work(unsafe { &mut *self.value.get() })
    }

    #[cold]
    fn wait(&self) {
        for _ in (0..SPINS).take_while(|_| self.is_held.load(Relaxed)) {
            std::hint::spin_loop();
        }
        if self.is_held.load(Relaxed) {
            std::thread::yield_now();
        }
    }
}
