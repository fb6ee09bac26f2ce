//! Everything that one block did.

use serde::{Deserialize, Serialize};

use super::{Lanes, each_lane};
use crate::emulator::exec::AccessKind;
use crate::emulator::trace::Request;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockTrace {
    /// Its number in the grid, with x counting fastest.
    pub block: u64,
    /// In the order that they ran: each warp in turn as far as the next barrier.
    pub steps: Vec<Step>,
    /// Who ran each line, by index into [`super::Launch::lines`]. None if nobody in this block did.
    pub lines: Vec<Option<LineThreads>>,
    /// The memory cap ended `steps` early. `lines` still covers all that the block did.
    pub cut_short: bool,
    pub provenance: Provenance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Provenance {
    Recorded,
    /// Run again, on the memory as it was when the launch began.
    Replayed,
    /// As that, with the other blocks. Their order, and so what it read from them, may differ.
    ReplayedWithOthers,
}

/// Counts for each thread of a block, at one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineThreads {
    /// How often it ran the part of the line that the fewest threads ran, as the body of an `if`.
    pub runs: Vec<u32>,
    /// For each warp, the lanes that ran any part of the line, as the condition of that `if`.
    pub reached: Vec<Lanes>,
    /// The warps that ran some of the line with threads masked off, a bit for each.
    pub divergent: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub warp: u32,
    pub lanes: Lanes,
    /// An index into [`super::Launch::lines`].
    pub line: usize,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// The warp came to this line, or its active lanes changed.
    Enter,
    Access(Box<Access>),
    /// These lanes wait at a barrier.
    Arrive,
    /// The barrier opens for these warps, a bit for each. The step's warp was the last to come.
    Release {
        warps: u32,
    },
    /// These lanes met at a `__syncwarp`, a shuffle or a vote.
    WarpSync,
    Exit,
    /// These lanes stop here, as [`super::Launch::findings`] explains.
    Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Load,
    Store,
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Place {
    /// With its index in [`super::Launch::buffers`], if it is listed.
    Global(Option<usize>),
    Constant(Option<usize>),
    Shared,
}

/// What ptxas makes of an access, which differs from the PTX only in shared memory and arrays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Issue {
    #[default]
    AsWritten,
    /// Each lane moves `size` bytes, from `before` bytes before its address, for later accesses too.
    Widened { before: u8, size: u8 },
    /// An earlier request has moved its bytes, so it makes none.
    Absorbed,
    /// It is to an array, whose tiles on a GPU are not public, so its cost is unknown.
    Tiled,
}

impl Issue {
    /// How far before its address a lane's request starts, and its size, for an access of this size.
    #[inline]
    pub fn reach(self, size: u32) -> (u32, u32) {
        match self {
            Self::Widened { before, size } => (before.into(), size.into()),
            _ => (0, size),
        }
    }
}

/// One warp's access. Where its lanes fell in several buffers, there is one for each.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    pub operation: Operation,
    pub place: Place,
    pub lanes: Lanes,
    /// The bytes that each lane moves.
    pub size: u32,
    /// By lane. In shared memory they are offsets into the block's.
    pub addresses: [u64; 32],
    pub issue: Issue,
    /// These lanes were out of range, so nothing moved and there are no values.
    pub refused: bool,
    /// `size` bytes for each lane: what it read or wrote, or what its atomic left.
    pub values: Vec<u8>,
    /// For an atomic, what each lane found.
    pub previous: Vec<u8>,
}

impl From<AccessKind> for Operation {
    fn from(kind: AccessKind) -> Self {
        match kind {
            AccessKind::Load => Self::Load,
            AccessKind::Store => Self::Store,
            AccessKind::Atomic => Self::Atomic,
        }
    }
}

impl Access {
    pub fn value(&self, lane: usize) -> Option<&[u8]> {
        self.values.chunks(self.size as usize).nth(lane)
    }

    pub fn previous_value(&self, lane: usize) -> Option<&[u8]> {
        self.previous.chunks(self.size as usize).nth(lane)
    }

    /// For its sectors or wavefronts.
    pub fn request(&self) -> Request {
        let (before, size) = self.issue.reach(self.size);
        Request {
            operation: self.operation,
            lanes: self.lanes,
            size,
            addresses: self.addresses.map(|it| (it as u32).wrapping_sub(before)),
        }
    }

    /// Makes this access's change to a picture of shared memory, in which None is unwritten.
    pub fn apply(&self, shared: &mut [Option<u8>]) {
        if self.place != Place::Shared || self.operation == Operation::Load {
            return;
        }
        for lane in each_lane(self.lanes) {
            let bytes = shared.iter_mut().skip(self.addresses[lane] as usize);
            for (byte, &value) in bytes.zip(self.value(lane).unwrap_or_default()) {
                *byte = Some(value);
            }
        }
    }
}

impl Step {
    pub fn access(&self) -> Option<&Access> {
        match &self.event {
            Event::Access(access) => Some(access),
            _ => None,
        }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let boxed = |it: &Access| size_of::<Access>() + it.values.len() + it.previous.len();
        size_of::<Self>() + self.access().map_or(0, boxed)
    }
}
