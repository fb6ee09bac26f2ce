//! Runs a CUDA program on the CPU: its PTX, behind our own CUDA runtime.

pub mod capture;
pub mod checks;
pub mod child;
pub mod cudart;
pub mod debug;
pub mod estimate;
pub mod exec;
pub mod findings;
pub mod grading;
pub mod ir;
pub mod memory;
mod observing;
mod progress;
pub mod ptx;
mod relink;
pub mod simd;
pub mod streams;
pub mod texture;
pub mod trace;
pub mod tracing;

use serde::{Deserialize, Serialize};

pub use child::{Architecture, EMULATION_NOTICE, EmulatedRun, EmulatorSettings, Listing, Report};
pub use findings::{Finding, FindingKind};
pub use progress::Progress;

/// How closely a run is watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CheckLevel {
    /// Bad accesses, ignored errors and deadlocks.
    Basic,
    /// Also races, reads of unwritten memory, divergent barriers and leaks.
    Full,
}
