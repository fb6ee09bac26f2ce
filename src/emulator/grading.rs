//! What the checker of exercises asks of an emulated program, and the log of tasks that it gets back.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::streams::Operation;

/// Holds [`Orders`], as JSON.
pub const VARIABLE: &str = "WARPDECK_GRADING";
/// Each task is logged as a line of this word, a tab and a length, and then that many bytes.
pub const TASK: &str = "task";

#[derive(Debug, Serialize, Deserialize)]
pub struct Orders {
    /// The program adds its own events to the same file, so all are in order.
    pub log: PathBuf,
    pub logs_memory: bool,
    /// A cubin with its PTX beside it, to run in place of the program's own.
    pub device_code: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub operation: Operation,
    /// 0 is the default stream.
    pub stream: u32,
    /// No wait orders the tasks of one step.
    pub step: u64,
    /// A launch's, in a form that does not depend on where memory lies.
    pub arguments: Vec<u8>,
    /// Whether it read memory that CUDA knows, and not only the host's own.
    pub has_source: bool,
    /// What host code wrote through its pointers since the task before.
    pub before: Vec<Change>,
    pub after: Vec<Change>,
}

/// From the first changed word of an allocation to the last. It starts as zeros.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub allocation: u64,
    pub is_host_visible: bool,
    pub size: u32,
    pub offset: u32,
    pub bytes: Vec<u8>,
}

impl Task {
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}
