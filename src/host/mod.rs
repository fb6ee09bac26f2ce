//! How a command is started and cancelled, and what it printed.

mod ask;
pub mod deadline;
mod environment;
mod exit;
pub mod guest;
mod limit;
pub mod modules;
pub mod process;
pub mod pty;
pub mod scheduler;
mod settings;
pub mod transcript;

pub use ask::{ask, ask_text};
pub use environment::Environment;
pub use exit::Exit;
pub use limit::TimeLimit;
pub use process::{Cancel, Priority};
pub use settings::{On, RunSettings};
