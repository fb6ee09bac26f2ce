//! A job's folder, through which the node and we tell each other everything.

use std::fs;
use std::path::{Path, PathBuf};

use crate::folders::Folders;

pub const OBSERVATIONS: &str = "observations";

pub const NAME_PREFIX: &str = "warpdeck-";

// The files of a job's folder.
pub const SCRIPT: &str = "job.sh";
/// Apart from the script, and removed once read, since an environment may hold secrets.
pub const VARIABLES: &str = "variables";
/// The node's name and the job's number, from the moment that it starts.
pub const STARTED: &str = "started";
/// The number of a batch job, from the moment that it is submitted.
pub const NUMBER: &str = "number";
pub const GPUS: &str = "gpus";
pub const EXIT: &str = "exit";
pub const OUTPUT: &str = "output.txt";
/// A folder for the program. It stays as long as the job's, for the sake of its line table.
pub const PROGRAM: &str = "program";

pub fn jobs_folder(folders: &Folders) -> PathBuf {
    folders.state.join("jobs-v1")
}

/// The program's, once it has ended.
pub fn exit_code(folder: &Path) -> Option<u8> {
    let code = fs::read_to_string(folder.join(EXIT)).ok()?;
    code.trim().parse().ok()
}

/// The node's name and the job's number, once it has started.
pub fn started(folder: &Path) -> Option<(String, String)> {
    let line = fs::read_to_string(folder.join(STARTED)).ok()?;
    let (node, id) = line.strip_suffix('\n')?.split_once(' ')?;
    Some((node.to_owned(), id.to_owned()))
}
