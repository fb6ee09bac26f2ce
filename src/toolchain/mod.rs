//! NVIDIA's tools: finding them, installing them, building with them and reading what they say.
//!
//! Everything here blocks, and takes a [`Cancel`] where it can take long.

pub mod assembly;
mod build;
pub mod clangd;
mod diagnostics;
pub mod doctor;
mod error;
pub mod execution;
pub mod instrument;
pub mod launches;
pub mod process;
pub mod profile;
mod project;
pub mod sanitizer;
mod settings;
pub mod setup;
pub mod sweep;
mod toolkit;
mod usage;

pub use crate::launcher::Environment;
pub use build::{Arch, Build, BuildRequest, Builder, Define, Outcome, Overlays, Target, is_source};
pub use diagnostics::{Culprit, Diagnostic, Note, Severity, explain_output};
pub use error::Error;
pub use process::{Cancel, Priority};
pub use project::{Following, Root};
pub use settings::BuildSettings;
pub use setup::Component;
pub use toolkit::Toolkit;
pub use usage::KernelUsage;
