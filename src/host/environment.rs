use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;

use super::confine::{self, Confinement};

/// The variables that tools are found by and run with, which need not be this process's own.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Environment {
    pub fn current() -> Self {
        std::env::vars_os().collect()
    }

    pub fn with(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.0.insert(name.into(), value.into());
        self
    }

    /// Its commands, and the emulator, then run confined.
    pub fn confined(self, confinement: &Confinement) -> Self {
        self.with(confine::VARIABLE, confinement.encoded())
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(OsStr::new(name)).map(OsString::as_os_str)
    }

    /// The program that a shell would start for `name`. Relative entries of `PATH` are left
    /// out: opening a folder must not run an `nvcc` that lies in it.
    pub fn which(&self, name: impl AsRef<OsStr>) -> Option<PathBuf> {
        let path = std::env::split_paths(self.get("PATH").unwrap_or_default());
        let path = std::env::join_paths(path.filter(|folder| folder.is_absolute())).ok();
        which::which_in(name, path, std::env::current_dir().unwrap_or_default()).ok()
    }

    pub fn variables(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(&program);
        if self.get(confine::VARIABLE).is_some() {
            command = confine::wrapper();
            command.arg(program);
        }
        command.env_clear().envs(&self.0);
        command
    }
}

impl FromIterator<(OsString, OsString)> for Environment {
    fn from_iter<I: IntoIterator<Item = (OsString, OsString)>>(variables: I) -> Self {
        Self(variables.into_iter().collect())
    }
}
