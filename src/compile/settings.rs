use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::emulator::Architecture;
use crate::geometry::Capability;
use crate::gpu::{self, Platform};

/// The `[build]` section. `nvcc`, `host_compiler` and `flags` decide which programs run, so a
/// project's values for them count only once the user has accepted them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BuildSettings {
    pub nvcc: Option<PathBuf>,
    /// Given to nvcc as `-ccbin`.
    pub host_compiler: Option<PathBuf>,
    /// An interpreter or an environment's folder, for Python files and for PyTorch's headers.
    pub python: Option<PathBuf>,
    /// One argument each. An `-arch` or `-gencode` here replaces ours.
    pub flags: Vec<String>,
    /// Look for errors after a pause in typing.
    pub auto_check: bool,
    /// After a clean check, build the program too, so that running it starts at once.
    pub build_ahead: bool,
    pub cache_mb: u64,
    /// The program to build where a folder or a file is part of several.
    pub target: Option<String>,
    /// For make, or for CMake when it configures.
    pub project_arguments: Vec<String>,
    /// From `scheduler.sm`: the toolkit has to suit the nodes too.
    #[serde(skip)]
    pub nodes: Option<Capability>,
    /// A copy of `emulator.arch`, which a build for the CPU must match.
    #[serde(skip)]
    pub emulated: Architecture,
}

impl Default for BuildSettings {
    fn default() -> Self {
        Self {
            nvcc: None,
            host_compiler: None,
            python: None,
            flags: Vec::new(),
            auto_check: true,
            build_ahead: true,
            cache_mb: 100,
            target: None,
            project_arguments: Vec::new(),
            nodes: None,
            emulated: Architecture::default(),
        }
    }
}

impl BuildSettings {
    /// What programs have to run on. It may wait for the driver, once.
    pub fn platform(&self) -> Platform {
        let here = gpu::platform();
        Platform {
            oldest_gpu: here.oldest_gpu.into_iter().chain(self.nodes).min(),
            ..here
        }
    }
}
