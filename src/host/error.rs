use std::io;
use std::path::PathBuf;

/// Why a tool did not run to its end.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("stopped")]
    Cancelled,
    #[error("cannot run {}: {cause}", program.display())]
    Start { program: PathBuf, cause: io::Error },
}
