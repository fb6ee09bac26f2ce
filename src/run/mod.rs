//! The one way to run a program, for the IDE and the command line alike.
//!
//! A [`RunContext`] holds what the user has set. It chooses the [`Place`], and turns a build for that
//! place into a [`RunRequest`]. An [`Execution`] starts that under its [`Instrument`], keeps the time
//! limit, obeys a cancel and tells how it [`Ended`]. Profiles and sweeps are series of such runs.

pub mod capture;
mod command;
pub mod compare;
mod context;
mod debugging;
mod execution;
mod injected;
mod instrument;
pub mod launches;
pub mod ncu;
mod place;
pub mod profile;
pub mod replay;
mod rows;
pub mod sanitizer;
mod scratch;
mod start;
pub mod sweep;

pub use command::{CommandKind, Executable, NEEDS_GPU, NOT_EMULATED, UserCommand};
pub use context::{RunContext, RunRequest, StartIn};
pub use debugging::{debugger, paused};
pub use execution::{Ended, Ending, Execution, Update};
pub use injected::check_cupti;
pub use instrument::{Instrument, Measured, Observed};
pub use place::{LocalGpu, Place, Placement, others_warning};
pub use rows::rows;
pub use scratch::scratch;
pub use start::Io;
