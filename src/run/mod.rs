//! Running a program, and what watches a run: the recorder, the sanitizer, the profiler and sweeps.

pub mod execution;
pub mod instrument;
pub mod launches;
pub mod profile;
pub mod sanitizer;
pub mod sweep;
