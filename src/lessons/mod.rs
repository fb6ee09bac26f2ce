//! Exercises: the pack that holds them, the checker, and what a student has done.
//!
//! The checker builds a solution together with `harness.cuh` and the exercise's `check.cu`, and
//! runs that in the emulator. `trial` gathers what happened, and `judge` turns it into a verdict.

mod budget;
mod checker;
mod events;
mod judge;
mod pack;
mod progress;
mod results;
mod submissions;
mod trial;
mod verdict;

pub use checker::{Checker, Solution, fresh_seed};
pub use pack::{Exercise, Pack};
pub use progress::{Progress, ProgressFile};
pub use results::{CaseArray, Results, Writer};
pub use submissions::{Submission, Submissions};
pub use verdict::{Focus, KnownLaunch, Picture, Status, Verdict};
