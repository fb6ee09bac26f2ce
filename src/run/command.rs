//! What runs: a program that we built, or a command of the user's.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::compile::{Builder, Error};
use crate::host::Environment;
use crate::host::python::{Python, is_script};

pub const NOT_EMULATED: &str =
    "Running with no GPU: a command's kernels are not emulated, so nothing watches them";
pub const NEEDS_GPU: &str = "a command's kernels can be watched only on a GPU. To work on one of \
                             them on the CPU, capture it on a GPU or write a launch file for it";

/// Line tables for the kernels and their launches, in any extension that the command builds.
const LINE_TABLES: &str = "-lineinfo -Xcompiler=-g1";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Executable {
    /// What the build for the place made, of a program or a launch file.
    Built(PathBuf),
    Command(UserCommand),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserCommand {
    pub kind: CommandKind,
    /// The kernels that are defined in this folder are the user's own.
    pub project: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CommandKind {
    /// An absolute path, for the user's own interpreter.
    Python(PathBuf),
    /// For `sh`. The run's arguments follow its last word.
    Shell(String),
}

impl Executable {
    pub fn built(&self) -> Option<&Path> {
        match self {
            Self::Built(path) => Some(path),
            Self::Command(_) => None,
        }
    }

    pub fn command(&self) -> Option<&UserCommand> {
        match self {
            Self::Built(_) => None,
            Self::Command(command) => Some(command),
        }
    }

    /// The file that stands for it in a message.
    pub fn path(&self) -> &Path {
        match self {
            Self::Built(path) => path,
            Self::Command(command) => command.script().unwrap_or(&command.project),
        }
    }
}

impl UserCommand {
    pub fn script(&self) -> Option<&Path> {
        match &self.kind {
            CommandKind::Python(script) => Some(script),
            CommandKind::Shell(_) => None,
        }
    }

    /// The Python files that it names.
    pub(super) fn scripts(&self) -> Vec<PathBuf> {
        match &self.kind {
            CommandKind::Python(script) => vec![script.clone()],
            CommandKind::Shell(text) => {
                // pytest names a test as `FILE::TEST`.
                let words = shlex::split(text).unwrap_or_default();
                let files = words.iter().filter_map(|word| word.split("::").next());
                Vec::from_iter(
                    files
                        .map(|it| self.project.join(it))
                        .filter(|it| is_script(it)),
                )
            }
        }
    }

    pub(super) fn has_own_profiler(&self) -> bool {
        let names = [
            "torch.profiler",
            "autograd.profiler",
            "torch import profiler",
        ];
        let mut texts = self.scripts().into_iter().flat_map(std::fs::read_to_string);
        texts.any(|text| {
            let mut code = text.lines().filter_map(|line| line.split('#').next());
            code.any(|line| names.iter().any(|name| line.contains(name)))
        })
    }

    pub fn folder(&self) -> &Path {
        let beside = self.script().and_then(Path::parent);
        beside.unwrap_or(&self.project)
    }

    /// Its words before the run's arguments, and its variables.
    pub(super) fn prepare(
        &self,
        builder: &Builder,
        arguments: &[OsString],
    ) -> Result<(Vec<OsString>, Environment), Error> {
        let (setting, mut environment) = (&builder.settings.python, builder.environment.clone());
        let python = Python::find(setting.as_deref(), &environment, self.folder());
        let words = match (&self.kind, python) {
            (CommandKind::Python(script), Ok(python)) => {
                script.metadata().map_err(Error::io("read", script))?;
                environment = python.activate(environment);
                vec![python.program.into(), script.into()]
            }
            (CommandKind::Shell(text), python) if python.is_ok() || setting.is_none() => {
                environment = (python.iter()).fold(environment, |it, python| python.activate(it));
                let text = match arguments.is_empty() {
                    true => text.clone(),
                    false => format!("{} \"$@\"", text.trim_end()),
                };
                vec!["/bin/sh".into(), "-c".into(), text.into(), "sh".into()]
            }
            (_, python) => {
                let why = python.err().map(|why| why.to_string());
                return Err(Error::Refused(why.unwrap_or_default()));
            }
        };
        // PyTorch and CuPy look for the toolkit here first.
        if let Ok(toolkit) = builder.toolkit()
            && environment.which("nvcc").is_none()
            && environment.get("CUDA_HOME").is_none()
        {
            environment = environment.with("CUDA_HOME", toolkit.root());
        }
        let flags = flags_with(&environment, "NVCC_PREPEND_FLAGS", LINE_TABLES);
        Ok((words, environment.with("NVCC_PREPEND_FLAGS", flags)))
    }
}

/// `ours`, and then the flags that the variable has.
pub(super) fn flags_with(environment: &Environment, variable: &str, ours: &str) -> OsString {
    let all = [ours.as_ref()].into_iter().chain(environment.get(variable));
    Vec::from_iter(all).join(" ".as_ref())
}

impl fmt::Display for UserCommand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            CommandKind::Python(script) => {
                script.file_name().unwrap_or_default().display().fmt(out)
            }
            CommandKind::Shell(text) => write!(out, "`{text}`"),
        }
    }
}
