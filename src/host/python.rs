//! Which Python is the user's own. Nothing here starts a process.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Environment;

/// The usual names of a project's virtual environment.
const FOLDERS: [&str; 4] = [".venv", "venv", ".env", "env"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Python {
    pub program: PathBuf,
    /// Whether it merely lies in the project. Only a user's command may then start it.
    pub is_projects: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum NoPython {
    #[error("build.python in the settings names {}, which is not a program", .0.display())]
    BadSetting(PathBuf),
    #[error(
        "there is no Python on PATH. Activate an environment before you start warpdeck, load a \
         module, or set build.python"
    )]
    NotFound,
}

impl Python {
    /// Looks in the setting, the active environment, those in `folder` and above it, and `PATH`,
    /// in that order. Conda's base is active at every login, so it is no choice of the user's.
    pub fn find(
        setting: Option<&Path>,
        environment: &Environment,
        folder: &Path,
    ) -> Result<Self, NoPython> {
        let below = |root: &Path| environment.which(root.join("bin/python"));
        let users = |program| Self {
            program,
            is_projects: false,
        };
        if let Some(named) = setting {
            let near = folder.ancestors().map(|above| above.join(named));
            let mut near = near.filter(|path| named.components().count() > 1 || path.is_dir());
            let found = near.find_map(|path| below(&path).or_else(|| environment.which(path)));
            let found = found.or_else(|| environment.which(named));
            return found.map(users).ok_or(NoPython::BadSetting(named.into()));
        }
        let active = |variable| below(Path::new(environment.get(variable)?));
        let is_base = environment.get("CONDA_DEFAULT_ENV") == Some("base".as_ref());
        let projects = || {
            let roots = (folder.ancestors()).flat_map(|above| FOLDERS.map(|it| above.join(it)));
            let program = roots.filter(|it| is_own(it)).find_map(|it| below(&it))?;
            Some(Self {
                program,
                is_projects: true,
            })
        };
        let on_path = || {
            ["python3", "python"]
                .iter()
                .find_map(|it| environment.which(it))
        };
        (active("VIRTUAL_ENV"))
            .or_else(|| active("CONDA_PREFIX").filter(|_| !is_base))
            .map(users)
            .or_else(projects)
            .or_else(|| on_path().map(users))
            .ok_or(NoPython::NotFound)
    }

    /// Puts its folder first on `PATH`, as activating it would, so that `pytest` is its own.
    pub fn activate(&self, environment: Environment) -> Environment {
        let own = self.program.parent().unwrap_or(&self.program);
        let path = Vec::from_iter(std::env::split_paths(
            environment.get("PATH").unwrap_or_default(),
        ));
        let name = self.program.file_name().unwrap_or_default();
        if environment.which(name).as_ref() == Some(&self.program) {
            return environment;
        }
        match std::env::join_paths([own.to_owned()].into_iter().chain(path)) {
            Ok(path) => environment.with("PATH", path),
            Err(_) => environment,
        }
    }
}

/// Anyone can make `/tmp/.venv`.
fn is_own(root: &Path) -> bool {
    let owner = root.symlink_metadata().map(|it| it.uid());
    owner.is_ok_and(|it| it == nix::unistd::geteuid().as_raw()) && is_environment(root)
}

pub fn is_environment(folder: &Path) -> bool {
    ["pyvenv.cfg", "conda-meta"]
        .iter()
        .any(|mark| folder.join(mark).exists())
}

/// Whether a file belongs to Python or to an installed package, and so not to the user's project.
pub fn is_installed(path: &Path) -> bool {
    let parts = Vec::from_iter(path.iter().filter_map(|part| part.to_str()));
    parts.windows(2).any(|pair| {
        matches!(pair[1], "site-packages" | "dist-packages")
            || pair[0].starts_with("lib") && pair[1].starts_with("python3")
    })
}

pub fn is_script(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("py"))
}
