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
    Free(u64),
    HostFunction,
    /// With the name of the library's function.
    Library(std::sync::Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub operation: Operation,
    pub at: Option<SourceLine>,
    /// From 1 in the order of their creation, and 0 for the legacy default stream.
    pub stream: u32,
    /// From 1 for the nodes of a graph that run beside the stream that it was launched in.
    pub branch: u32,
    /// Given only where there are several.
    pub device: Option<DeviceId>,
    /// From 1. Tasks of one step may run at the same time.
    pub step: u64,
    /// The entries of other streams that it waits for.
    pub waits_for: Vec<usize>,
    /// Where the host waited for it. That is given only for the last that a wait took in.
    pub awaited_at: Option<SourceLine>,
    /// How many kernels it and its descendants launched.
    pub children: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// The first ones, in the order that the program gave them.
    pub entries: Vec<Entry>,
    pub count: u64,
}

impl Entry {
    /// What tells its stream from all others.
    pub fn lane(&self) -> (Option<DeviceId>, u32, u32) {
        (self.device, self.stream, self.branch)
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
            Self::Free(_) => "free",
            Self::HostFunction => "host function",
            Self::Library(function) => function,
        })
    }
}
