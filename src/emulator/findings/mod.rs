//! What a run found wrong with a program, in a beginner's words.

macro_rules! regex {
    ($pattern:literal) => {
        LazyLock::new(|| Regex::new($pattern).expect("a valid pattern"))
    };
}

mod binary;
mod causes;
mod faults;
mod locals;
mod names;
mod results;
mod scene;
pub mod source;
mod tables;
mod textures;

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::memory::Allocation;

pub use causes::swapped_launch;
pub use faults::{reach_advice, verb, who};
pub(super) use locals::Locals;
pub use names::{bare_name, buffer_name, demangle, parameter_types};
pub(super) use names::{parameter_name, type_size};
pub use results::Fate;
pub(super) use scene::users_line;
pub use scene::{Element, Scene};
pub use tables::{Frame, Tables};

/// The names in snake case are the `kind` of `warpdeck check --json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    OutOfBounds,
    Misaligned,
    UseAfterFree,
    /// A kernel used host memory.
    HostPointer,
    /// The host used device memory.
    DevicePointer,
    /// A kernel used another device's memory, with no access to it.
    OtherDevice,
    /// A kernel gave a child a pointer to shared or local memory.
    PrivatePointer,
    ReadOnly,
    LaunchFailed,
    CallFailed,
    Deadlock,
    Assertion,
    Trap,
    StackOverflow,
    BadCall,
    BadFree,
    /// A handle is no texture or surface, or not of the kind that a kernel takes it for.
    BadTexture,
    /// A warp came to the tensor cores in part, or with several pointers or strides.
    TensorMisuse,
    /// The host used memory that pending work uses, or ended before a kernel's output was fetched.
    MissingSync,
    /// The host code crashed for a reason of its own.
    Crash,
    /// Where a kernel was when the user stopped it.
    Stopped,
    LinkFailed,
    Unsupported,
    Race,
    Uninitialized,
    BarrierDivergence,
    /// A shuffle's value came from a lane that was not there, and was used.
    AbsentLane,
    Leak,
    /// A launch file's buffer is not as it expects.
    WrongResult,
    /// A clock timed a launch that was not waited for.
    UnwaitedTimer,
    /// `cudaMemset` was given a value for elements, and sets bytes.
    MemsetValue,
    /// A copy or a fill was given a count of elements, and takes bytes.
    CountNotBytes,
    /// The program counted the devices, and did no work.
    FewDevices,
}

impl FindingKind {
    /// Whether a correct program may do this on purpose, so that it is no finding.
    pub fn is_warning(self) -> bool {
        matches!(
            self,
            Self::UnwaitedTimer | Self::MemsetValue | Self::CountNotBytes | Self::FewDevices
        )
    }
}

/// A row of Problems, and of `warpdeck check --json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub file: Option<PathBuf>,
    /// From 1.
    pub line: Option<u32>,
    /// The bare name, with no namespace or template arguments.
    pub kernel: Option<String>,
    pub block: Option<[u32; 3]>,
    pub thread: Option<[u32; 3]>,
    pub message: String,
    /// How many launches or calls were merged into this finding. The message is the first one's.
    pub count: u64,
}

/// What the runtime knows, and the engine does not.
pub trait Host {
    /// The live allocation that holds the address.
    fn allocation(&self, address: u64) -> Option<Allocation>;
    /// Its first bytes, if it is large.
    fn contents(&self, allocation: &Allocation) -> Vec<u8>;
    /// Bytes from row to row, if it came from `cudaMallocPitch`.
    fn pitch(&self, allocation: &Allocation) -> Option<u64>;
    /// Words to follow "it was freed": where, and why there.
    fn release(&self, allocation: &Allocation) -> String;
    /// The same for a texture or surface object that was destroyed.
    fn destruction(&self, handle: u64) -> Option<String>;
    /// The `__device__` or `__constant__` variable that the host knows by this address.
    fn variable(&self, address: u64) -> Option<String>;
    /// Whether this is the host's table of a class's virtual functions.
    fn is_class_table(&self, address: u64) -> bool;
    /// Whether this is in one of the program's host functions.
    fn is_code(&self, address: u64) -> bool;
}

/// A line of the user's source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: PathBuf,
    pub line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.file.file_name().unwrap_or_default();
        write!(f, "{}:{}", name.display(), self.line)
    }
}

impl Finding {
    pub fn new(kind: FindingKind, at: Option<SourceLine>, message: impl Into<String>) -> Self {
        Self {
            kind,
            line: at.as_ref().map(|at| at.line),
            file: at.map(|at| at.file),
            kernel: None,
            block: None,
            thread: None,
            message: message.into(),
            count: 1,
        }
    }

    /// Something that the emulator cannot do, such as `cublasSgemm`.
    pub fn unsupported(what: &str, at: Option<SourceLine>) -> Self {
        let message = format!("the emulator does not support {what}: run this on a GPU");
        Self::new(FindingKind::Unsupported, at, message)
    }

    pub fn in_kernel(self, bare_name: &str) -> Self {
        let kernel = Some(bare_name.to_owned());
        Self { kernel, ..self }
    }

    pub fn by(self, block: [u32; 3], thread: [u32; 3]) -> Self {
        Self {
            block: Some(block),
            thread: Some(thread),
            ..self
        }
    }

    /// Whether the two are one row: the same kind of fault at the same line.
    pub fn merges_with(&self, other: &Self) -> bool {
        (self.kind, self.line, &self.file) == (other.kind, other.line, &other.file)
            && (self.line.is_some() || self.message == other.message)
    }

    /// The message, and how often it happened.
    pub fn text(&self) -> String {
        match self.count {
            ..=1 => self.message.clone(),
            count => format!("{} ({count} times)", self.message),
        }
    }

    /// The text, after its line if it has one.
    pub fn text_with_line(&self) -> String {
        let line = self.line.map(|line| format!("line {line}: "));
        line.unwrap_or_default() + &self.text()
    }
}
