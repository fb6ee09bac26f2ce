//! Which release's parts go with a builder's toolkit, and where `setup` put them.

use std::path::PathBuf;

use super::{Arch, Builder, PASCAL, Target};
use crate::compile::{Component, Error, Release, Toolkit};
use crate::geometry::Capability;
use crate::gpu::Platform;

impl Builder {
    /// The release to take a component from.
    pub fn release_for(&self, component: Component) -> Release {
        let toolkit = self.toolkit().ok();
        let version = toolkit.as_ref().and_then(Toolkit::version);
        let newest = || Release::for_platform(self.settings.platform());
        match (component, toolkit.and_then(|it| it.release()), version) {
            (Component::Cmake, ..) => Release::CUDA_13,
            (_, _, Some(version)) if component.stands_alone() => {
                Release::for_tool(component, version)
            }
            (_, Some(ours), _) if self.settings.platform().runs(ours.version()).is_ok() => ours,
            _ => newest(),
        }
    }

    /// The root of the release that has this component for us, if `setup` has installed it.
    pub fn installed(&self, component: Component) -> Option<PathBuf> {
        let release = self.release_for(component);
        (release.has(component, &self.folders)).then(|| release.root(&self.folders))
    }

    /// One of the toolkit's other programs, or else that of the component which `setup` installed.
    pub fn tool(&self, name: &str, component: Component) -> Result<PathBuf, Error> {
        let ours = || Some(self.installed(component)?.join("bin").join(name));
        (self.beside_nvcc_or_on_path(name).or_else(ours)).ok_or(Error::Missing(component))
    }

    /// Whether its toolkit builds for Pascal and Volta.
    pub fn has_pascal(&self) -> bool {
        let pascal = Platform {
            oldest_gpu: Some(Capability::from_sm(PASCAL)),
            driver: None,
        };
        let version = self.toolkit().ok().and_then(|toolkit| toolkit.version());
        version.is_some_and(|version| pascal.runs(version).is_ok())
    }

    /// Fails where a program for a GPU would not run, and `setup` has a toolkit whose would.
    pub fn require_fitting_toolkit(&self, target: Target) -> Result<(), Error> {
        let (Target::Gpu(Arch::Sm(_)) | Target::GpuDebug(Arch::Sm(_))) = target else {
            return Ok(());
        };
        let found = self.toolkit().ok().filter(|toolkit| !toolkit.is_named());
        let Some(version) = found.and_then(|toolkit| toolkit.version()) else {
            return Ok(());
        };
        let platform = self.settings.platform();
        let other = Release::for_platform(platform).version();
        match platform.runs(version).is_err() && platform.runs(other).is_ok() {
            true => Err(Error::Missing(Component::Compiler)),
            false => Ok(()),
        }
    }
}
