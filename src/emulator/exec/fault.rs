//! What can stop a thread, and the log that merges it by source line.

use std::mem::discriminant;
use std::sync::Arc;

use super::{AccessKind, Space};
use crate::emulator::memory::{Allocation, DeviceId, FreeError};
use crate::emulator::ptx::Location;
use crate::emulator::texture::{Misuse, ObjectKind};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    /// The kernel's mangled name.
    pub kernel: Arc<str>,
    pub location: Option<Location>,
    /// With `thread`, the lowest-numbered thread that did this. `kind` describes that one.
    pub block: [u32; 3],
    pub thread: [u32; 3],
    /// How many threads did this at this line.
    pub threads: u64,
    /// False if the launch was cut short, so that `threads` is a lower bound.
    pub counted_all: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FaultKind {
    Memory(Box<MemoryFault>),
    Object(ObjectFault),
    Tensor(TensorMisuse),
    Assert {
        expression: String,
    },
    Trap,
    Deadlock(Wait),
    /// An instruction, or a function that no module defines.
    Unsupported {
        name: String,
    },
    StackOverflow,
    /// A call through a pointer that is not a function's.
    BadCall {
        address: u64,
    },
    BadFree {
        address: u64,
        error: FreeError,
    },
    Cancelled,
}

/// What deadlocked threads wait for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    Barrier,
    /// Lanes that the mask of a `_sync` function names.
    WarpSync,
    /// A change in memory.
    Spin,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MemoryFault {
    pub problem: Problem,
    pub access: AccessKind,
    pub space: Space,
    pub address: u64,
    pub size: u32,
    /// What holds the address, or is nearest to it.
    pub region: Option<Region>,
}

/// A misuse of what the instruction takes for a texture or a surface.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ObjectFault {
    pub kind: ObjectKind,
    pub handle: u64,
    pub misuse: Misuse,
}

/// How a warp broke a rule of the tensor cores.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TensorMisuse {
    /// Only so many of its lanes came.
    Lanes(u32),
    /// This lane gave another than the first did.
    Pointer(usize),
    Stride(usize),
    /// The tile starts so many bytes past a multiple of the alignment.
    Start {
        excess: u32,
        alignment: u32,
    },
    /// Both count elements.
    Padding {
        stride: u32,
        multiple: u32,
    },
}

impl TensorMisuse {
    pub fn is_misalignment(self) -> bool {
        matches!(self, Self::Start { .. } | Self::Padding { .. })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Problem {
    OutOfBounds,
    Misaligned,
    Freed,
    Null,
    HostPointer,
    ReadOnly,
    /// The memory is out of the reach of this device, which the kernel runs on.
    OtherDevice(DeviceId),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Region {
    /// A variable's mangled name.
    pub name: Option<Arc<str>>,
    pub address: u64,
    pub size: u64,
    /// None for shared, local and parameter memory.
    pub allocation: Option<Allocation>,
}

impl From<Allocation> for Region {
    fn from(allocation: Allocation) -> Self {
        Self {
            name: allocation.name.clone(),
            address: allocation.address,
            size: allocation.size,
            allocation: Some(allocation),
        }
    }
}

impl FaultKind {
    /// Whether the other threads go on, so that all who do the same are counted.
    pub(super) fn stops_only_its_thread(&self) -> bool {
        !matches!(
            self,
            Self::Deadlock(_) | Self::Unsupported { .. } | Self::StackOverflow | Self::Cancelled
        )
    }

    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Memory(a), Self::Memory(b)) => {
                (a.problem, a.access, a.space) == (b.problem, b.access, b.space)
            }
            _ => discriminant(self) == discriminant(other),
        }
    }
}

#[derive(Default)]
pub(super) struct FaultLog(Vec<Fault>);

impl FaultLog {
    pub fn add(&mut self, fault: Fault) {
        fn line(fault: &Fault) -> Option<(&str, u32)> {
            (fault.location.as_ref()).map(|location| (&*location.file, location.line))
        }
        let same =
            |known: &&mut Fault| line(known) == line(&fault) && known.kind.is_like(&fault.kind);
        let Some(known) = self.0.iter_mut().find(same) else {
            // Threads that wait for a stopped thread are its victims, not a second fault.
            if self.0.is_empty() || !matches!(fault.kind, FaultKind::Deadlock(_)) {
                self.0.push(fault);
            }
            return;
        };
        let threads = known.threads + fault.threads;
        let order = |fault: &Fault| [fault.block, fault.thread].map(|[x, y, z]| [z, y, x]);
        if order(&fault) < order(known) {
            *known = fault;
        }
        known.threads = threads;
    }

    pub fn finish(mut self, counted_all: bool) -> Vec<Fault> {
        for fault in &mut self.0 {
            fault.counted_all = counted_all;
        }
        self.0.sort_by_key(|fault| {
            let [x, y, z] = fault.block;
            (fault.kind == FaultKind::Cancelled, [z, y, x])
        });
        self.0
    }
}
