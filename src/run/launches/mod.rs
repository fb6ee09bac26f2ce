//! What a program did on the GPU: its launches and copies, and the calls that failed.

pub(super) mod failure;
pub(super) mod format;
pub(super) mod lines;
mod own;
mod read;
pub mod units;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use own::OwnKernels;
pub use read::{Depth, read, read_commands};

use crate::emulator::findings::{SourceLine, demangle};
use crate::geometry::Shape;

/// Why a run has no recording.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unrecorded {
    #[error("this toolkit lacks CUPTI, which `warpdeck setup cupti` installs")]
    NoCupti,
    #[error("CUDA_INJECTION64_PATH already names another tool")]
    Occupied,
    #[error("a command's launches are recorded only on a GPU")]
    NoGpu,
    #[error("the script uses PyTorch's profiler, and CUPTI takes one listener")]
    OwnProfiler,
    #[error("the recorder failed: {0}")]
    Failed(String),
}

/// The `[launches]` section.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LaunchSettings {
    /// Record every GPU run.
    pub record: bool,
}

impl Default for LaunchSettings {
    fn default() -> Self {
        Self { record: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[strum(to_string = "kernel")]
    Kernel,
    #[strum(to_string = "copy to GPU")]
    CopyToDevice,
    #[strum(to_string = "copy to host")]
    CopyToHost,
    #[strum(to_string = "copy on GPU")]
    CopyOnDevice,
    #[strum(to_string = "copy on host")]
    CopyOnHost,
    #[strum(to_string = "copy to peer")]
    CopyToPeer,
    #[strum(to_string = "memset")]
    Fill,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// With no scope or template arguments.
    pub name: String,
    /// With them, as in `scale<float>`.
    pub label: String,
    /// As the driver knows it. A tool that gives a signature gives none.
    pub symbol: Option<String>,
    /// Whether a command's project defines it, and not a library.
    pub is_own: bool,
}

impl Kernel {
    pub fn of_symbol(symbol: &str) -> Self {
        Self {
            symbol: Some(symbol.to_owned()),
            ..Self::of_signature(&demangle(symbol))
        }
    }

    /// From `void ns::scale<float>(float*)`, as NVIDIA's tools print it.
    pub fn of_signature(signature: &str) -> Self {
        let mut depth = 0;
        let parameters = signature.rfind(|character| {
            depth += i32::from(character == ')') - i32::from(character == '(');
            character == '(' && depth == 0
        });
        let label = &signature[..parameters.unwrap_or(signature.len())];
        let label = label.trim_start_matches("void ");
        Self {
            name: crate::emulator::findings::bare_name(label),
            label: label.replace("(anonymous namespace)::", ""),
            symbol: None,
            is_own: false,
        }
    }
}

/// One launch, copy or memset that the GPU carried out.
#[derive(Clone, Debug, PartialEq)]
pub struct Work {
    pub kind: Kind,
    pub launch: Option<(Arc<Kernel>, Shape)>,
    pub at: Option<Arc<SourceLine>>,
    /// Since the run's first work began.
    pub start_ns: u64,
    pub duration_ns: u64,
    pub device: u32,
    pub stream: u32,
    pub bytes: u64,
}

impl Work {
    pub fn label(&self) -> String {
        label(self.kind, self.launch.as_ref().map(|(kernel, _)| &**kernel))
    }

    pub fn is_own(&self) -> bool {
        self.launch.as_ref().is_some_and(|(it, _)| it.is_own)
    }

    pub fn end_ns(&self) -> u64 {
        self.start_ns.saturating_add(self.duration_ns)
    }
}

/// All the launches of one kernel, or all the copies in one direction.
#[derive(Clone, Debug, PartialEq)]
pub struct Total {
    pub kind: Kind,
    pub kernel: Option<Arc<Kernel>>,
    pub count: u64,
    pub duration_ns: u64,
    pub bytes: u64,
}

impl Total {
    pub fn label(&self) -> String {
        label(self.kind, self.kernel.as_deref())
    }

    pub fn is_own(&self) -> bool {
        self.kernel.as_ref().is_some_and(|it| it.is_own)
    }
}

fn label(kind: Kind, kernel: Option<&Kernel>) -> String {
    kernel.map_or_else(|| kind.to_string(), |kernel| kernel.label.clone())
}

/// A launch that CUDA refused, whether or not the program noticed.
#[derive(Clone, Debug, PartialEq)]
pub struct Refused {
    pub kernel: Kernel,
    pub shape: Shape,
    pub at: Option<SourceLine>,
    pub count: u64,
    pub cause: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// The first ten thousand, by their start. A command's own launches come before them.
    pub work: Vec<Work>,
    pub refused: Vec<Refused>,
    /// Of all the work, listed or not. A command's own come first, and then the longest.
    pub totals: Vec<Total>,
    /// From the start of the first work to the end of the last.
    pub span_ns: u64,
    /// Work that has no times, because it faulted or the program did not wait for it.
    pub untimed: u64,
    /// Whether a process was killed or crashed, and so lost its last second.
    pub cut_short: bool,
}

impl Recording {
    pub fn count(&self) -> u64 {
        self.totals.iter().map(|total| total.count).sum()
    }

    pub fn duration_ns(&self) -> u64 {
        self.totals.iter().map(|total| total.duration_ns).sum()
    }

    /// The totals of every kernel, or of those with this name.
    pub fn kernels<'a>(&'a self, name: Option<&'a str>) -> impl Iterator<Item = &'a Total> {
        let is_it = move |kernel: &Kernel| name.is_none_or(|name| kernel.name == name);
        (self.totals.iter()).filter(move |total| total.kernel.as_deref().is_some_and(is_it))
    }
}
