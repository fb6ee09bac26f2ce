//! An instruction: what it defines, what it uses, and what else it does.

use std::ops::Range;
use std::sync::Arc;

use super::function::{Function, Operands};
use super::update::Cells;
use super::value::{Predicate, Register};
use crate::emulator::ptx::{StateSpace, Type};
use crate::emulator::simd::{Compiled, LANES, Mask};
use crate::emulator::texture::{Lookup, SurfaceAccess};

#[derive(Clone)]
pub struct Instruction {
    /// Threads for which this is false skip it.
    pub guard: Option<Predicate>,
    pub operation: Operation,
    pub results: Vec<Register>,
    pub inputs: Vec<Register>,
    /// An index into the kernel's sites, which gives its place in the source.
    pub site: usize,
}

#[derive(Clone)]
pub enum Operation {
    Copy,
    Compute(Function),
    /// Its inputs are the address, and then what is stored or an atomic's two operands.
    Transfer(Transfer),
    /// Reads a texture. Its inputs are the handle, x, y, z, the layer, and any level or gradients.
    Sample(Lookup),
    /// Gives the address in a surface, and whether there is one, for a handle, x, y and z.
    Locate(SurfaceAccess),
    Fence(Ordering, Scope),
    Sleep,
    /// What becomes of asynchronous copies. Its input, if it has one, is an `mbarrier`'s address.
    Copies(CopyStep),
    Query(Query),
    /// Takes as many bytes of the stack as its input says, at this alignment.
    Alloca(u64),
    /// Casts a vote at the next barrier.
    Vote,
    /// Its inputs are its number, and how many threads it is for unless that is all of them.
    Barrier {
        /// False only announces the arrival.
        waits: bool,
    },
    /// Waits for the lanes that its first input names. An exchange offers them its second.
    Meet(Option<Exchange>),
    /// What a whole warp works out together, as on a tensor core.
    Collective(Collective),
    /// Stops a warp that is not whole. With a tile, its inputs are that tile's address and stride,
    /// which all of the warp's lanes must agree on.
    WholeWarp(Option<Tile>),
    Call(Call),
    Jump(usize),
    /// Jumps to the block that its input picks.
    Switch(Vec<usize>),
    Return,
    Exit,
    Stop(Stop),
}

/// The matrix in memory that a fragment is loaded from or stored to.
#[derive(Debug, Clone, Copy)]
pub struct Tile {
    /// From its address to its first element, in bytes.
    pub offset: i64,
    pub element_bytes: u32,
    /// Each line must start at a multiple of so many bytes.
    pub alignment: u32,
}

#[derive(Clone)]
pub struct Transfer {
    pub kind: AccessKind,
    pub addressing: Addressing,
    /// Whether it names global or constant memory, which is the same for every thread.
    pub is_global: bool,
    pub offset: i64,
    /// A load fills the rest of each register with zeros.
    pub element: Type,
    /// One, two or four, which make at most 16 bytes.
    pub elements: usize,
    pub ordering: Ordering,
    pub scope: Scope,
    /// Whether it only passes an argument or a result, which observers do not hear.
    pub is_argument: bool,
    /// Whether it is the store of a `cp.async`, which lands when it is waited for.
    pub is_async: bool,
    pub update: Option<Compiled<Cells>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CopyStep {
    /// Closes a group of the thread's copies.
    Commit,
    /// Waits for all of its groups but the latest so many.
    Wait(u32),
    /// Makes a barrier wait for its copies so far. This and the next have an offset for the address.
    Entrust(i64),
    /// The thread is about to ask whether a barrier has opened.
    Test(i64),
}

/// How an instruction's address is read. Global and constant addresses are generic ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Addressing {
    /// By a wide register. The others are narrow.
    Generic,
    Shared,
    Local,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Load,
    Store,
    Atomic,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Ordering {
    #[default]
    Weak,
    Volatile,
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    /// Only fences are sequentially consistent.
    Sc,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumString)]
pub enum Scope {
    #[strum(serialize = "cta", serialize = "cluster")]
    Block,
    #[default]
    #[strum(serialize = "gpu", serialize = "gl")]
    Device,
    #[strum(serialize = "sys")]
    System,
}

/// A value that only the machine knows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Query {
    /// Nanoseconds, from this bit up.
    Clock(Clock, u32),
    ActiveMask,
    /// How many threads voted yes at the last barrier.
    Ayes,
    Voters,
    /// Whether its input is an address of this space.
    InSpace(StateSpace),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    SinceStart,
    SinceEpoch,
}

/// Decides from what a warp's lanes offered, and from a set of lanes.
pub type Decision = Arc<dyn Fn(&[u64; LANES], Mask) -> u32 + Send + Sync>;

pub type Collective = Arc<dyn WarpFunction>;

/// One of an instruction's inputs or results, by its index, and a lane.
pub type Holding = (usize, usize);

pub trait WarpFunction: Send + Sync {
    /// Fills each result of a warp's lanes from each of their inputs.
    fn run(&self, inputs: &[[u64; LANES]], results: &mut [[u64; LANES]]);

    /// The inputs that a result is made from.
    fn sources(&self, result: Holding) -> Vec<Holding>;
}

/// How lanes that have met get their results.
#[derive(Clone)]
pub enum Exchange {
    /// A loop over the offers and the third input, whose masks are the lanes that are present.
    Shuffle(Compiled<Operands>),
    /// All the members get the same.
    Agree(Decision),
    /// Each lane gets those of its members that offered what it did.
    Match,
}

#[derive(Clone)]
pub struct Call {
    pub callee: Callee,
    /// Byte ranges of the caller's frame.
    pub arguments: Vec<Range<u32>>,
    pub results: Vec<Range<u32>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    Routine(usize),
    /// The instruction's input.
    Pointer,
    Driver(DriverFunction),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
pub enum DriverFunction {
    #[strum(serialize = "vprintf")]
    Print,
    #[strum(serialize = "__assertfail")]
    FailAssertion,
    #[strum(serialize = "malloc", serialize = "__nv_aligned_device_malloc")]
    Allocate,
    #[strum(serialize = "free")]
    Free,
    #[strum(disabled)]
    Runtime(super::RuntimeCall),
}

/// Why a thread can go no further.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stop {
    Trap,
    /// An instruction, or a name that no module defines.
    Unsupported(String),
}

impl Transfer {
    pub fn size(&self) -> u32 {
        self.element.bytes() * self.elements as u32
    }

    /// Whether threads of a block that give the same address get the same value.
    pub fn is_uniform_at_one_address(&self) -> bool {
        self.kind == AccessKind::Load && self.addressing != Addressing::Local
    }
}

impl Operation {
    /// Whether its results follow from its inputs, and it does nothing else.
    pub fn is_pure(&self) -> bool {
        matches!(self, Self::Copy | Self::Compute(_))
    }

    pub fn ends_block(&self) -> bool {
        matches!(
            self,
            Self::Jump(_) | Self::Switch(_) | Self::Return | Self::Exit | Self::Stop(_)
        )
    }

    pub fn targets(&self) -> &[usize] {
        match self {
            Self::Jump(target) => std::slice::from_ref(target),
            Self::Switch(targets) => targets,
            _ => &[],
        }
    }

    pub fn targets_mut(&mut self) -> &mut [usize] {
        match self {
            Self::Jump(target) => std::slice::from_mut(target),
            Self::Switch(targets) => targets,
            _ => &mut [],
        }
    }
}

impl Instruction {
    /// Its inputs and its guard.
    pub fn uses(&self) -> impl Iterator<Item = Register> {
        let guard = self.guard.map(|guard| guard.register);
        self.inputs.iter().copied().chain(guard)
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Register> {
        let guard = self.guard.as_mut().map(|guard| &mut guard.register);
        self.inputs.iter_mut().chain(guard)
    }

    /// The uses that decide which threads run what, and which bytes they touch.
    pub fn steering(&self) -> impl Iterator<Item = Register> {
        let inputs = match self.operation {
            Operation::Copy
            | Operation::Compute(_)
            | Operation::Query(_)
            | Operation::Vote
            | Operation::Collective(_) => 0,
            Operation::Transfer(_) | Operation::Meet(_) => 1,
            _ => self.inputs.len(),
        };
        let guard = self.guard.map(|guard| guard.register);
        self.inputs[..inputs].iter().copied().chain(guard)
    }

    pub fn falls_through(&self) -> bool {
        self.guard.is_some() || !self.operation.ends_block()
    }
}
