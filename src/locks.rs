//! Locking that outlasts a panic on another thread.

use std::sync::{Mutex, MutexGuard, PoisonError};

#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
