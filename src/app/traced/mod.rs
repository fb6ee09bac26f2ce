//! The last trace, as the Trace pane and the debugger both see it.

mod code;
mod focus;
mod kernels;
mod recorded;
mod usage;

use std::sync::{Arc, Weak};

pub use code::{Code, Spot, cursor};
pub use focus::{DebugFocus, DebugTarget, element_named, thread_named};
pub use recorded::{Recorded, Stretches};
pub use usage::Usage;

use super::picture::Which;
use crate::compile::Build;
use crate::compile::kernels::Recompile;
use crate::run::{Execution, RunRequest};

#[derive(Clone, Debug, Default)]
pub struct Traced {
    pub status: Status,
    pub launches: Vec<Arc<Recorded>>,
    pub replayer: Option<Arc<Replayer>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Idle,
    Building,
    Running,
    /// With the end of what the program printed.
    Over(String),
    /// With the reason.
    Failed(String),
}

/// The run whose launches can be replayed, for as long as the trace's worker keeps it.
#[derive(Clone, Debug)]
pub struct Replayer {
    pub execution: Weak<Execution>,
    pub build: Arc<Build>,
    pub request: RunRequest,
    pub input: String,
    /// The code that a launch has been replayed with since, in place of the build's.
    pub edited: Option<Arc<Recompile>>,
}

/// Of those that fit, the first with a finding, or else the first.
pub fn find<'a>(launches: &'a [Arc<Recorded>], which: &Which) -> Option<&'a Arc<Recorded>> {
    let named = launches.iter().filter(|it| which.names(&it.launch));
    named.min_by_key(|it| it.launch.findings.is_empty())
}
