//! What the program holds for a stream, an event, a graph or a node.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::error::{Code, Failure};

#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(u64);

impl Handle {
    /// Null. As a stream, the legacy one or, in code that was compiled so, the thread's own.
    pub const DEFAULT: Self = Self(0);
    pub const LEGACY: Self = Self(1);
    pub const PER_THREAD: Self = Self(2);
    /// A stream of our own, whose work is kept to become a graph's node.
    pub const DRAFT: Self = Self(0xff);

    /// Never reused, so that a stale handle is caught. A later one is greater.
    pub fn issue() -> Self {
        static ISSUED: AtomicU64 = AtomicU64::new(1);
        Self(ISSUED.fetch_add(1, Relaxed) << 8)
    }
}

pub fn unknown(what: &str) -> Failure {
    Code::INVALID_HANDLE.because(format!(
        "the {what} was never created, or has been destroyed"
    ))
}
