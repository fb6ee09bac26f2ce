//! How a feature asks the Trace pane for a picture.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Notice;
use crate::compile::Build;
use crate::emulator::CheckLevel;
use crate::emulator::trace::Launch;
use crate::geometry::ThreadId;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumIter,
)]
#[serde(rename_all = "snake_case")]
pub enum View {
    #[default]
    Launches,
    Threads,
    Data,
    Coalescing,
    Shared,
    Time,
    Layout,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub program: Program,
    /// None for those that the user gave.
    pub arguments: Option<Vec<String>>,
    pub check_level: CheckLevel,
    pub aim: PictureFocus,
    /// Stands over the picture.
    pub caption: Option<Notice>,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            program: Program::OnScreen,
            arguments: None,
            check_level: CheckLevel::Basic,
            aim: PictureFocus::default(),
            caption: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Program {
    OnScreen,
    /// It is opened first.
    File(PathBuf),
    /// A build for the emulator.
    Built(Arc<Build>),
}

/// What to select. Whatever is None stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PictureFocus {
    /// If none is given, an element, or a thread at a line, opens the view that suits it.
    pub view: Option<View>,
    pub launch: Option<Which>,
    /// A launch to show beside it.
    pub versus: Option<Which>,
    /// From 1.
    pub line: Option<u32>,
    pub thread: Option<ThreadId>,
    /// A parameter's name, and an index. Unless `thread` is given, its writer is selected too.
    pub element: Option<(String, u64)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Which {
    /// From 0.
    Number(u64),
    /// Its first launch with a finding, or else its first.
    Kernel(String),
}

impl Which {
    pub fn names(&self, launch: &Launch) -> bool {
        match self {
            Self::Number(number) => launch.number == *number,
            Self::Kernel(name) => launch.kernel == *name,
        }
    }
}

/// How the arrows and their like move a picture's selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Across(i64),
    Down(i64),
    LeapAcross(i64),
    LeapDown(i64),
    First,
    Last,
}
