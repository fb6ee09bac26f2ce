//! Exercises: the pack that holds them, the checker, grading, and what a student has done.
//!
//! A solution is built as one `unit` with `harness.cuh` and the exercise's `check.cu`, and run in the
//! emulator. `trial` gathers what happened in a run, `judge` decides a case, and `cases` the whole.
//! `checker` does that for the user's own solution, and `grader` for those of a `class`.

mod budget;
mod cases;
mod checker;
pub mod class;
mod comparing;
mod declared;
mod events;
mod grader;
mod host_work;
mod judge;
mod pack;
mod points;
mod progress;
mod reference;
mod results;
mod staging;
mod trial;
mod unit;
mod verdict;
mod watchdog;

pub use checker::{Checker, Solution, fresh_seed};
pub use grader::Grader;
pub use pack::{Exercise, Pack};
pub use points::{Points, Worth};
pub use progress::{Progress, ProgressFile};
pub use results::{CaseArray, Results, Writer};
pub use verdict::{CaseVerdict, Focus, KnownLaunch, Picture, Status, Verdict};
