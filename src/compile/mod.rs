//! NVIDIA's tools: finding them, installing them, building with them and reading what they say.
//!
//! Everything here blocks, and takes a `Cancel` where it can take long.

pub mod assembly;
mod build;
mod diagnostics;
mod error;
mod project;
mod settings;
pub mod setup;
mod toolkit;
mod usage;

pub use build::{Arch, Build, BuildRequest, Builder, Define, Outcome, Overlays, Target, is_source};
pub(crate) use build::{HOST_NOTE, include_folders};
pub use diagnostics::{Culprit, Diagnostic, Note, Severity, explain_output};
pub use error::Error;
pub(crate) use project::flags_of;
pub use project::{FileWatch, Root};
pub use settings::BuildSettings;
pub use setup::Component;
pub use toolkit::Toolkit;
pub use usage::KernelUsage;
