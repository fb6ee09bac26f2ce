//! What an installation would fetch, and what it would cost.

use std::path::PathBuf;

use super::conda;
use crate::compile::release::{Origin, Package};
use crate::compile::{Builder, Component, Release};
use crate::folders::Folders;
use crate::host::modules;

/// What installing some components would add.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// Those that are missing.
    pub components: Vec<Component>,
    /// A module that would do in place of the download.
    pub module: Option<String>,
    /// Sentences on why this release, and on what it will not do.
    pub remarks: Vec<String>,
    pub(super) folders: Folders,
    pub(super) parts: Vec<Part>,
}

/// What goes in one release's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Part {
    pub release: Release,
    pub packages: Vec<Package>,
}

impl Plan {
    /// With each component from the release that suits this toolkit and machine.
    pub fn new(builder: &Builder, components: &[Component]) -> Self {
        let wanted = components.iter().map(|&it| (builder.release_for(it), it));
        Self::of(&builder.folders, wanted).explained(builder)
    }

    pub fn of(folders: &Folders, wanted: impl IntoIterator<Item = (Release, Component)>) -> Self {
        let mut plan = Self {
            components: Vec::new(),
            module: None,
            remarks: Vec::new(),
            folders: folders.clone(),
            parts: Vec::new(),
        };
        for (release, component) in wanted {
            if release.has(component, folders) || plan.components.contains(&component) {
                continue;
            }
            plan.components.push(component);
            if plan.parts.iter().all(|part| part.release != release) {
                let packages = Vec::new();
                plan.parts.push(Part { release, packages });
            }
            for part in plan.parts.iter_mut().filter(|it| it.release == release) {
                let mut packages = release.packages(component);
                packages.retain(|it| !part.packages.contains(it));
                part.packages.extend(packages);
            }
        }
        plan.still_missing()
    }

    pub(super) fn still_missing(mut self) -> Self {
        for part in &mut self.parts {
            let root = part.release.root(&self.folders);
            part.packages.retain(|it| !it.receipt(&root).exists());
        }
        self.parts.retain(|part| !part.packages.is_empty());
        self
    }

    /// The release of its first component.
    pub fn release(&self) -> Option<Release> {
        Some(self.parts.first()?.release)
    }

    fn compiler(&self) -> Option<Release> {
        let is_first = self.components.first() == Some(&Component::Compiler);
        self.release().filter(|_| is_first)
    }

    /// Adds the remarks on its compiler, if it has one.
    pub fn explained(mut self, builder: &Builder) -> Self {
        let Some(release) = self.compiler() else {
            return self;
        };
        let platform = builder.settings.platform();
        let found = builder.toolkit().ok();
        let found = found.and_then(|it| Some((it.version()?, it.root().to_owned())));
        let newest = Release::CUDA_13;
        let remark = match (platform.runs(release.version()), found) {
            (Err(why), _) => Some(format!(
                "{release} {why}, so its programs will run here only on the CPU."
            )),
            (_, Some((version, root))) if let Err(why) = platform.runs(version) => {
                Some(format!("CUDA {version}, in {}, {why}.", root.display()))
            }
            _ => (platform.runs(newest.version()).err()).map(|why| format!("{newest} {why}.")),
        };
        self.remarks.extend(remark);
        self
    }

    /// Asks the module system for a toolkit, if the compiler is among what is missing.
    pub fn or_module(self, builder: &Builder) -> Self {
        let environment = &builder.environment;
        let module = (self.compiler())
            .and_then(|_| modules::newest_cuda(builder.settings.platform(), environment));
        let loaded = environment.get("LOADEDMODULES").unwrap_or_default();
        let is_new = |name: &String| !loaded.to_string_lossy().split(':').any(|it| it == name);
        Self {
            module: module.filter(is_new),
            ..self
        }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// The wheels, as pip is asked for them.
    pub fn requirements(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().flat_map(Part::requirements)
    }

    /// The folder that holds all of it.
    pub fn folder(&self) -> PathBuf {
        match &self.parts[..] {
            [only] => only.release.root(&self.folders),
            _ => self.folders.data.clone(),
        }
    }

    /// What it costs, to be read before agreeing.
    pub fn cost(&self) -> String {
        let download_mb: u64 = self.parts.iter().map(Part::download_mb).sum();
        let installed_mb: u64 = self.parts.iter().map(Part::installed_mb).sum();
        let folder = self.folder();
        format!(
            "{download_mb} MB to download, {installed_mb} MB on disk, in {}",
            folder.display()
        )
    }
}

impl Part {
    fn needs_conda(&self) -> bool {
        self.packages.iter().any(|it| it.origin != Origin::Wheel)
    }

    pub fn requirements(&self) -> impl Iterator<Item = &str> {
        let wheels = self.packages.iter().filter(|it| it.origin == Origin::Wheel);
        (wheels.map(|wheel| &*wheel.name)).chain(self.needs_conda().then_some(conda::CLIENT))
    }

    fn download_mb(&self) -> u64 {
        let packages: u64 = self.packages.iter().map(|it| it.download_mb).sum();
        packages + u64::from(self.needs_conda()) * conda::CLIENT_DOWNLOAD_MB
    }

    fn installed_mb(&self) -> u64 {
        self.packages.iter().map(|it| it.installed_mb).sum()
    }

    /// The packages and their contents are on disk together for a moment.
    pub fn peak_mb(&self) -> u64 {
        let client = u64::from(self.needs_conda()) * conda::CLIENT_INSTALLED_MB;
        self.download_mb() + self.installed_mb() + client
    }
}
