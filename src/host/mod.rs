//! How a process starts and ends: here, with modules, or by a scheduler.

mod ask;
mod cancel;
mod child;
pub mod confine;
pub mod console;
mod environment;
mod error;
mod exit;
pub mod guest;
mod limit;
pub mod links;
pub mod modules;
pub mod process;
pub mod pty;
pub mod python;
pub mod scheduler;
mod settings;
mod supervisor;
pub mod transcript;

pub use ask::{ask, ask_text};
pub use cancel::{Cancel, Stopping};
pub use child::{Child, Control, Group, Priority};
pub use environment::Environment;
pub use exit::Exit;
pub use limit::TimeLimit;
pub use settings::{On, RunSettings};
