//! How a command is started and cancelled, and what it printed.

mod exit;
pub mod pty;
pub mod transcript;

pub use exit::Exit;
