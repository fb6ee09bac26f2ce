//! Finding nvcc, and what lies beside it. Nothing here starts a process.

use std::fs;
use std::path::{Path, PathBuf};

use super::{BuildSettings, Component, Error, bundled, component};
use crate::folders::Folders;
use crate::host::Environment;

/// Where installers put `cuda` or `cuda-VERSION`.
const USUAL_PARENTS: [&str; 3] = ["/usr/local", "/opt", "/usr/lib"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Toolkit {
    nvcc: PathBuf,
    root: PathBuf,
    ours: bool,
}

impl Toolkit {
    /// Looks in the settings, `PATH`, `CUDA_HOME`, `CUDA_PATH`, what `setup` installed, the usual
    /// folders, and what came with our wheel, in that order.
    pub fn find(
        settings: &BuildSettings,
        environment: &Environment,
        folders: &Folders,
    ) -> Result<Self, Error> {
        let program = |path: &Path| environment.which(path);
        let below = |root: &Path| program(&root.join("bin/nvcc"));
        let named_by = |variable| below(Path::new(environment.get(variable)?));
        let ours = component::root(folders);
        let nvcc = match &settings.nvcc {
            Some(path) => program(path)
                .or_else(|| below(path))
                .ok_or(Error::BadNvcc(path.clone())),
            None => environment
                .which("nvcc")
                .or_else(|| named_by("CUDA_HOME"))
                .or_else(|| named_by("CUDA_PATH"))
                .or_else(|| below(&ours).filter(|_| Component::Compiler.is_installed(folders)))
                .or_else(|| {
                    let mut roots = USUAL_PARENTS
                        .iter()
                        .flat_map(|parent| toolkits_in(parent.as_ref()));
                    roots.find_map(|root| below(&root))
                })
                .or_else(|| below(&bundled::root()?))
                .ok_or(Error::Missing(Component::Compiler)),
        }?;
        // nvcc finds its parts beside the path that it was called by. A link to something else,
        // such as ccache, has to keep its name.
        let real = nvcc
            .canonicalize()
            .ok()
            .filter(|real| real.ends_with("nvcc"));
        let nvcc = real.unwrap_or(nvcc);
        let root = nvcc.ancestors().nth(2).unwrap_or(Path::new("/")).to_owned();
        let ours = ours.canonicalize().is_ok_and(|ours| ours == root);
        Ok(Self { nvcc, root, ours })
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
        self.ours
    }

    /// The folder of the CUDA runtime and libraries, unless they are among the system's.
    pub fn library_folder(&self) -> Option<PathBuf> {
        let folders = ["lib", "lib64"].map(|name| self.root.join(name));
        folders
            .into_iter()
            .find(|folder| folder.join("libcudart_static.a").exists())
    }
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
