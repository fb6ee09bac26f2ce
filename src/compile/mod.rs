//! NVIDIA's tools: finding them, installing them, building with them and reading what they say.
//!
//! Everything here blocks, and takes a `Cancel` where it can take long.

pub mod assembly;
mod build;
mod bundled;
mod component;
mod diagnostics;
mod error;
pub mod kernels;
mod paths;
mod project;
mod release;
mod settings;
pub mod setup;
mod toolkit;
pub mod torch;
mod usage;

pub use build::{
    Arch, Build, BuildRequest, Builder, Coverage, Define, Isa, Overlays, Target, builds_at_once,
    is_source,
};
pub(crate) use build::{HOST_NOTE, PASCAL, VOLTA, include_folders, without_architectures};
pub use component::Component;
pub use diagnostics::{Culprit, Diagnostic, Fix, Note, Severity, explain_output, read_printed};
pub use error::Error;
pub(crate) use project::flags_of;
pub use project::{FileWatch, Root};
pub use release::Release;
pub use settings::BuildSettings;
pub use toolkit::Toolkit;
pub use usage::KernelUsage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Built,
    Cached,
    Failed,
}
