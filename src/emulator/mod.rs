//! Runs a CUDA program on the CPU: its PTX, behind our own CUDA runtime.

pub mod checks;
pub mod child;
pub mod cudart;
pub mod exec;
pub mod findings;
pub mod ir;
pub mod memory;
mod observing;
mod progress;
pub mod ptx;
pub mod simd;
pub mod streams;
pub mod trace;

pub use child::{CheckLevel, EMULATION_NOTICE, EmulatedRun, EmulatorSettings, Listing, Report};
pub use findings::{Finding, FindingKind};
pub use progress::Progress;
