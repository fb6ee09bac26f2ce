//! A launch as a value: a kernel, a shape, arguments and the bytes behind them.
//!
//! [`build`] compiles the device code that a [`LaunchFile`] names, and asks the compiler for the
//! kernel's types. The result is a [`Plan`], kept as a program that the one pipeline runs like any
//! other. That program is our own binary, which binds the plan to a [`Setup`] and [`play`]s it on a
//! [`Device`]. There is no host code, so none can turn up in a finding.

mod bind;
mod build;
mod capture;
mod contents;
pub mod contest;
mod devices;
mod entries;
mod file;
mod guess;
pub mod headings;
mod loaded;
mod plan;
mod play;
mod setup;
mod types;
mod verify;

use std::path::{Path, PathBuf};

pub use build::{build, device_request};
pub use capture::{check_capture_path, save_capture};
pub use devices::{Device, Engine, Gpu};
pub use entries::definition;
pub use file::{LaunchFile, text_of};
pub use guess::{Draft, KernelLaunch, Row, RowKind};
pub use loaded::Loaded;
pub use plan::{PLAY_SUBCOMMAND, Plan};
pub use play::{PlayOptions, play, play_on_cpu};
pub use setup::{Buffer, Setup};
pub use verify::{Difference, Tolerance};

use crate::compile::{Diagnostic, Severity};

pub const ENDING: &str = ".launch.toml";

pub fn is_launch_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.to_lowercase().ends_with(ENDING)
}

/// What is wrong with a line of a launch file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{line}: {message}", file.file_name().unwrap_or_default().display())]
pub struct Mistake {
    pub file: PathBuf,
    pub line: u32,
    pub message: String,
}

impl From<Mistake> for Diagnostic {
    fn from(mistake: Mistake) -> Self {
        Self::new(Severity::Error, mistake.message).at(mistake.file, mistake.line)
    }
}
