//! The CUDA releases that `setup` installs parts of, each in a folder of its own.

mod packages;

use std::fmt;
use std::path::PathBuf;

pub(super) use packages::{Origin, Package};

use super::Component;
use crate::folders::Folders;
use crate::gpu::{Platform, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Release(Version);

impl Release {
    pub const CUDA_13: Self = Self(Version::new(13, 0));
    /// The last for Maxwell, Pascal and Volta, and for drivers before 580.
    pub const CUDA_12: Self = Self(Version::new(12, 9));

    /// Those whose compiler can be installed, newest first.
    pub const WHOLE: &[Self] = match cfg!(target_arch = "x86_64") {
        true => &[Self::CUDA_13, Self::CUDA_12],
        false => &[Self::CUDA_13],
    };

    /// The newest that runs there. Where none does, the newest still builds for the emulator.
    pub fn for_platform(platform: Platform) -> Self {
        let mut whole = Self::WHOLE.iter().copied();
        let runs = whole.find(|release| platform.runs(release.0).is_ok());
        runs.unwrap_or(Self::CUDA_13)
    }

    /// The one whose `tool` works with a toolkit of this version.
    pub(super) fn for_tool(tool: Component, toolkit: Version) -> Self {
        let mut whole = Self::WHOLE.iter().copied();
        match tool {
            // Its headers name the types of their own release's cuda.h.
            Component::Cupti => Self(toolkit),
            _ => (whole.rfind(|it| it.0.major >= toolkit.major)).unwrap_or(Self::CUDA_13),
        }
    }

    pub fn version(self) -> Version {
        self.0
    }

    /// Where it is, or will be.
    pub fn root(self, folders: &Folders) -> PathBuf {
        folders.data.join(format!("cuda-{}", self.0))
    }

    pub fn has(self, component: Component, folders: &Folders) -> bool {
        let root = self.root(folders);
        (self.packages(component).iter()).all(|package| package.receipt(&root).exists())
    }

    pub(super) fn packages(self, component: Component) -> Vec<Package> {
        match self {
            Self::CUDA_13 => packages::of_cuda_13(component),
            Self::CUDA_12 => packages::of_cuda_12(component),
            Self(other) => vec![packages::cupti(other)],
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "CUDA {}", self.0)
    }
}

impl std::str::FromStr for Release {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut whole = Self::WHOLE.iter().copied();
        let is_named =
            |it: &Self| [it.0.major.to_string(), it.0.to_string()].contains(&text.into());
        whole.find(is_named).ok_or_else(|| {
            let names = Vec::from_iter(Self::WHOLE.iter().map(|it| it.0.to_string()));
            format!("setup can install {}", names.join(" or "))
        })
    }
}
