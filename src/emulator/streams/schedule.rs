//! A run's tasks, their streams and the waits between them. It has no times: they would be the emulator's.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::emulator::findings::{SourceLine, bare_name};
use crate::emulator::memory::DeviceId;
use crate::geometry::Shape;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operation {
    /// With the kernel's symbol.
    Launch(std::sync::Arc<str>, Shape),
    /// These have their bytes.
    CopyToDevice(u64),
    CopyToHost(u64),
    CopyOnDevice(u64),
    CopyToPeer(u64),
    CopyOnHost(u64),
    Fill(u64),
    /// A graph's node.
    Allocate(u64),
    Free(u64),
    HostFunction,
    /// With the name of the library's function.
    Library(std::sync::Arc<str>),
}

/// What tells a stream from all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Lane {
    /// Given only where there are several.
    pub device: Option<DeviceId>,
    /// From 1 in the order of their creation, and 0 for the legacy default stream.
    pub stream: u32,
    /// From 1 for the nodes of a graph that run beside the stream that it was launched in.
    pub branch: u32,
}

/// How a kernel queued a task.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Descent {
    /// How many entries before its own the kernel's stands.
    pub parent_back: usize,
    /// 1 if the host launched that kernel.
    pub depth: usize,
    pub stream: ChildStream,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ChildStream {
    /// The default stream of the block with this number.
    Block(u64),
    Thread,
    Created,
    FireAndForget,
    Tail,
}

/// A child has the lane and the step of the host's launch that it comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub operation: Operation,
    /// From 1 among the launches of its kernel, as a capture counts them.
    pub nth: u64,
    pub at: Option<SourceLine>,
    /// Where the graph was launched whose node it is.
    pub graph_at: Option<SourceLine>,
    pub descent: Option<Descent>,
    pub lane: Lane,
    /// From 1. Tasks of one step may run at the same time.
    pub step: u64,
    /// The entries of other streams that it waits for.
    pub waits_for: Vec<usize>,
    /// Where the host waited for it. That is given only for the last that a wait took in.
    pub awaited_at: Option<SourceLine>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// The first ones, in the order that the host gave them, each followed by its descendants.
    pub entries: Vec<Entry>,
    pub count: u64,
}

impl Schedule {
    /// The host's entry that this one is, or comes from.
    pub fn root(&self, index: usize) -> usize {
        let mut earlier = self.entries.iter().take(index + 1);
        earlier.rposition(|it| it.descent.is_none()).unwrap_or(0)
    }
}

impl Operation {
    /// As the subject of a sentence.
    pub fn subject(&self) -> String {
        match self {
            Self::Launch(..) | Self::Library(_) => self.to_string(),
            _ => format!("the {self}"),
        }
    }

    pub fn bytes(&self) -> Option<u64> {
        match *self {
            Self::Launch(..) | Self::HostFunction | Self::Library(_) => None,
            Self::CopyToDevice(bytes)
            | Self::CopyToHost(bytes)
            | Self::CopyOnDevice(bytes)
            | Self::CopyToPeer(bytes)
            | Self::CopyOnHost(bytes)
            | Self::Fill(bytes)
            | Self::Allocate(bytes)
            | Self::Free(bytes) => Some(bytes),
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Launch(symbol, _) => return out.write_str(&bare_name(symbol)),
            Self::CopyToDevice(_) => "copy to GPU",
            Self::CopyToHost(_) => "copy to host",
            Self::CopyOnDevice(_) => "copy on GPU",
            Self::CopyToPeer(_) => "copy to peer",
            Self::CopyOnHost(_) => "copy on host",
            Self::Fill(_) => "memset",
            Self::Allocate(_) => "allocation",
            Self::Free(_) => "free",
            Self::HostFunction => "host function",
            Self::Library(function) => function,
        })
    }
}
