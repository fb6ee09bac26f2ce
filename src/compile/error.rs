use std::io;
use std::path::{Path, PathBuf};

use super::Component;
use crate::host::process;

/// Why a tool could not do its job. Errors in the user's code are diagnostics instead.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// `setup` can install this, so the caller should offer to.
    #[error("{} is not installed", .0.title())]
    Missing(Component),
    #[error("stopped")]
    Cancelled,
    /// In words that name the cause and the fix.
    #[error("{0}")]
    Refused(String),
    #[error("build.nvcc in the settings names {}, which is not a program", .0.display())]
    BadNvcc(PathBuf),
    #[error("{} is not a program by itself: build a .cu file instead", .0.display())]
    NotSource(PathBuf),
    #[error("{} has no program: no source in it has a main function", .0.display())]
    NoProgram(PathBuf),
    #[error("the build succeeded, but it made no program")]
    NothingMade,
    #[error("there are several programs: {}. Name one with --target", .0.join(", "))]
    WhichProgram(Vec<String>),
    #[error("there is no program {}, only {}", .0, .1.join(", "))]
    NoSuchProgram(String, Vec<String>),
    #[error("save {} first: the project's build system reads it from the disk", .0.display())]
    Unsaved(PathBuf),
    #[error("this project needs {0}, which is not on PATH. Load its module, or have it installed")]
    NoTool(&'static str),
    #[error("{} is larger than {limit_mb} MB, the limit for a source file", path.display())]
    TooLarge { path: PathBuf, limit_mb: u64 },
    #[error(
        "the compiler is installed with Python's pip, which this machine lacks. Load a Python \
         module, run `python3 -m ensurepip --user`, or have the package python3-pip installed"
    )]
    NoPip,
    #[error(
        "setup needs {needed_mb} MB free in {}, which has {free_mb} MB. Make room, or set \
         XDG_DATA_HOME to a folder on a larger disk",
        folder.display()
    )]
    NoRoom {
        folder: PathBuf,
        needed_mb: u64,
        free_mb: u64,
    },
    #[error("pip could not install the wheels. {advice}\npip said: {said}")]
    Pip { advice: &'static str, said: String },
    #[error("cannot write in {}: {cause}. Make room there, or set XDG_CACHE_HOME to a folder that you can write in", folder.display())]
    NoCache { folder: PathBuf, cause: io::Error },
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        action: &'static str,
        path: PathBuf,
        cause: io::Error,
    },
}

impl Error {
    /// Whether a full disk or quota is the cause.
    pub(super) fn is_for_want_of_room(&self) -> bool {
        let (Self::NoCache { cause, .. } | Self::Io { cause, .. }) = self else {
            return false;
        };
        matches!(
            cause.kind(),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded
        )
    }

    /// For `map_err`.
    pub(crate) fn no_cache(folder: &Path) -> impl FnOnce(io::Error) -> Self + use<> {
        let folder = folder.to_owned();
        move |cause| Self::NoCache { folder, cause }
    }

    /// For `map_err`: names what was being done, and to which file.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self + use<> {
        let path = path.to_owned();
        move |cause| Self::Io {
            action,
            path,
            cause,
        }
    }
}

impl From<process::Error> for Error {
    fn from(error: process::Error) -> Self {
        match error {
            process::Error::Cancelled => Self::Cancelled,
            process::Error::Start { program, cause } => Self::io("run", &program)(cause),
        }
    }
}
