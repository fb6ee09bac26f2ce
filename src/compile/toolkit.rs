//! Finding nvcc, and what lies beside it. Nothing here runs it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::paths::for_nvcc;
use super::{BuildSettings, Component, Error, Release, bundled};
use crate::folders::Folders;
use crate::gpu::Version;
use crate::host::Environment;

/// Where installers put `cuda` or `cuda-VERSION`.
const USUAL_PARENTS: [&str; 3] = ["/usr/local", "/opt", "/usr/lib"];
/// Older ones lack the emulator's architecture, or cannot list their own.
const OLDEST_USABLE: Version = Version::new(11, 1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Toolkit {
    nvcc: PathBuf,
    root: PathBuf,
    ours: Option<Release>,
    is_named: bool,
}

impl Toolkit {
    /// The one that the settings, `PATH`, `CUDA_HOME` or `CUDA_PATH` names, in that order. With none,
    /// the first that suits the machine, of those in the usual folders, from `setup` and from our wheel.
    pub fn find(
        settings: &BuildSettings,
        environment: &Environment,
        folders: &Folders,
    ) -> Result<Self, Error> {
        let below = |root: &Path| environment.which(root.join("bin/nvcc"));
        let named_by = |variable| below(Path::new(environment.get(variable)?));
        let named = match &settings.nvcc {
            Some(path) => {
                let nvcc = environment.which(path).or_else(|| below(path));
                Some(nvcc.ok_or(Error::BadNvcc(path.clone()))?)
            }
            None => (environment.which("nvcc"))
                .or_else(|| named_by("CUDA_HOME"))
                .or_else(|| named_by("CUDA_PATH")),
        };
        if let Some(nvcc) = named {
            return Ok(Self {
                is_named: true,
                ..Self::at(nvcc, folders)
            });
        }
        let usual = USUAL_PARENTS.iter().flat_map(|it| toolkits_in(it.as_ref()));
        let found = usual
            .chain(installed(folders))
            .chain(bundled::root())
            .filter_map(|root| below(&root));
        let mut found = Vec::from_iter(found.map(|nvcc| Self::at(nvcc, folders)));
        found.dedup();
        // With no choice to make, the driver is left alone.
        if found.len() > 1 {
            found.sort_by_cached_key(|toolkit| {
                let version = toolkit.version().filter(|it| *it >= OLDEST_USABLE);
                let runs = version.is_some_and(|it| settings.platform().runs(it).is_ok());
                (version.is_none(), !runs)
            });
        }
        (found.into_iter().next()).ok_or(Error::Missing(Component::Compiler))
    }

    /// One that `setup` installed, to try where this one has failed and nobody named it.
    pub(super) fn spare(&self, settings: &BuildSettings, folders: &Folders) -> Option<PathBuf> {
        let release = Release::for_platform(settings.platform());
        (!self.is_named && !self.is_ours() && release.has(Component::Compiler, folders))
            .then(|| release.root(folders))
    }

    fn at(nvcc: PathBuf, folders: &Folders) -> Self {
        // nvcc finds its parts beside the path that it was called by. A link to something else,
        // such as ccache, has to keep its name.
        let real = nvcc
            .canonicalize()
            .ok()
            .filter(|real| real.ends_with("nvcc"));
        let nvcc = real.unwrap_or(nvcc);
        let root = nvcc.ancestors().nth(2).unwrap_or(Path::new("/")).to_owned();
        let is_it = |it: &Release| it.root(folders).canonicalize().is_ok_and(|it| it == root);
        let ours = Release::WHOLE.iter().copied().find(is_it);
        let [nvcc, root] = [nvcc, root].map(|it| for_nvcc(&it).unwrap_or(it));
        Self {
            ours,
            is_named: false,
            nvcc,
            root,
        }
    }

    pub fn nvcc(&self) -> &Path {
        &self.nvcc
    }

    /// The folder that holds `bin` and `include`.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether `setup` installed it, and so can add to it.
    pub fn is_ours(&self) -> bool {
        self.ours.is_some()
    }

    pub(super) fn release(&self) -> Option<Release> {
        self.ours
    }

    /// Whether the user or a module chose it.
    pub fn is_named(&self) -> bool {
        self.is_named
    }

    /// The folder of its headers. conda's is under `targets`, and its `include` holds other packages'.
    pub fn include_folder(&self) -> PathBuf {
        let targets = fs::read_dir(self.root.join("targets"))
            .into_iter()
            .flatten();
        let targets = targets.flatten().map(|it| it.path().join("include"));
        let usual = self.root.join("include");
        let mut folders = std::iter::once(usual.clone()).chain(targets);
        (folders.find(|it| it.join("cuda_runtime_api.h").exists())).unwrap_or(usual)
    }

    /// As its headers state it.
    pub fn version(&self) -> Option<Version> {
        let header = File::open(self.include_folder().join("cuda_runtime_api.h")).ok()?;
        let mut lines = BufReader::new(header).lines().map_while(Result::ok);
        let stated = |line: String| {
            line.strip_prefix("#define CUDART_VERSION")?
                .trim()
                .parse()
                .ok()
        };
        let number: u32 = lines.find_map(stated)?;
        Some(Version::new(number / 1000, number % 1000 / 10))
    }

    /// The folder of the CUDA runtime and libraries, unless they are among the system's.
    pub fn library_folder(&self) -> Option<PathBuf> {
        let folders = ["lib", "lib64"].map(|name| self.root.join(name));
        folders
            .into_iter()
            .find(|folder| folder.join("libcudart_static.a").exists())
    }
}

/// The older first: it is there because a GPU or a driver that shares this home needs it.
fn installed(folders: &Folders) -> impl Iterator<Item = PathBuf> {
    let releases = Release::WHOLE.iter().rev();
    releases
        .filter(|release| release.has(Component::Compiler, folders))
        .map(|release| release.root(folders))
}

/// `parent/cuda`, which is the administrator's choice, then each `parent/cuda-VERSION`, newest first.
fn toolkits_in(parent: &Path) -> Vec<PathBuf> {
    let mut versioned: Vec<(Vec<u32>, PathBuf)> = fs::read_dir(parent)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| {
            let name = entry.file_name();
            let parts = name.to_str()?.strip_prefix("cuda-")?.split('.');
            Some((
                parts.map(|part| part.parse().ok()).collect::<Option<_>>()?,
                entry.path(),
            ))
        })
        .collect();
    versioned.sort();
    let newest_first = versioned.into_iter().rev().map(|(_, path)| path);
    std::iter::once(parent.join("cuda"))
        .chain(newest_first)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_compared_as_numbers() {
        let parent = tempfile::tempdir().unwrap();
        for name in ["cuda-9.2", "cuda-12.10", "cuda-12.4", "cuda-samples"] {
            fs::create_dir(parent.path().join(name)).unwrap();
        }
        let expected = ["cuda", "cuda-12.10", "cuda-12.4", "cuda-9.2"];
        assert_eq!(
            toolkits_in(parent.path()),
            expected.map(|name| parent.path().join(name))
        );
    }
}
