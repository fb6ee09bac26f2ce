//! The typed form of a kernel, which everything that runs or reasons about one reads.
//!
//! `symbols` links modules. `lower` turns PTX into this form, with one function of `opcodes` for
//! each opcode. `passes` analyse and improve it, `verify` checks it, and `text` prints it.

mod elementary;
mod float;
mod function;
mod instruction;
mod invariant;
mod lower;
mod opcodes;
pub mod passes;
mod runtime;
mod shared;
mod stencil;
mod symbols;
mod text;
mod update;
mod value;
mod verify;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

pub use function::{Function, Law, Nans, Operands, Sign};
pub use instruction::{
    AccessKind, Addressing, Call, Callee, Clock, Collective, CopyStep, DriverFunction, Exchange,
    Holding, Instruction, Operation, Ordering, Query, Scope, Stop, Tile, Transfer, WarpFunction,
};
pub use invariant::Invariant;
pub use opcodes::{Holder, MatrixLayout};
pub use runtime::{RuntimeCall, RuntimeFunction};
pub use shared::{ARRAY_SHIFT, RESERVED_SHARED_BYTES, SharedArray, SharedLayout};
pub use stencil::Stencil;
pub use symbols::{ItemId, LinkError, Symbol, Symbols};
pub use update::Cells;
pub use value::{Predicate, Register, Row, Value, Word};
pub use verify::Malformed;

use super::ptx::{Location, Width};
use super::simd::Vectors;

/// Where each space starts among generic addresses. Each has 4 GiB.
pub const SHARED_BASE: u64 = 0x1000 << 32;
pub const LOCAL_BASE: u64 = 0x1001 << 32;
pub const PARAM_BASE: u64 = 0x1002 << 32;
pub const FUNCTION_BASE: u64 = 0x1100 << 32;

/// CUDA's limit on a thread's local memory.
pub const MAX_STACK_BYTES: u32 = 512 << 10;

/// With [`THREADS_PER_MULTIPROCESSOR`], how many threads can wait for each other, as on an H100.
pub const MULTIPROCESSORS: u32 = 132;
pub const THREADS_PER_MULTIPROCESSOR: u32 = 2048;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
// A full word, because the interpreter stalls on reloading a byte that it has just stored.
#[repr(usize)]
pub enum Space {
    Global,
    Shared,
    Local,
    Constant,
    Param,
}

impl Space {
    /// Whether only the worker that runs a block uses its bytes.
    #[inline(always)]
    pub fn is_own(self) -> bool {
        matches!(self, Self::Shared | Self::Local)
    }
}

/// A kernel, with every function that it can call.
#[derive(Clone, Default)]
pub struct Kernel {
    /// The kernel's own is the first.
    pub routines: Vec<Routine>,
    pub routines_by_address: HashMap<u64, usize>,
    pub sites: Vec<Site>,
    pub shared: SharedLayout,
    /// The bytes of the kernel's frame in which a thread puts the arguments of a launch.
    pub launch_buffer: std::ops::Range<u32>,
    /// Those that its functions are compiled for.
    pub vectors: Vectors,
}

/// One instruction of the PTX. It may have become several instructions, or none.
#[derive(Clone)]
pub struct Site {
    /// The opcode with its modifiers.
    pub name: Arc<str>,
    pub location: Option<Location>,
    /// Whether a thread that gets here counts as running its line.
    pub is_step: bool,
}

/// One function. A register may be defined in several places, as in PTX.
#[derive(Clone, Default)]
pub struct Routine {
    pub name: String,
    /// By [`Register::index`].
    pub registers: Vec<Width>,
    /// Registers that are filled on entry, and that no instruction defines.
    pub invariants: Vec<(Register, Invariant)>,
    /// Arithmetic that is the same in every block of a launch, and so need not be run for each.
    pub prologue: Vec<Instruction>,
    /// In an order in which threads that part meet again soonest, if the earliest always run.
    pub blocks: Vec<BasicBlock>,
    pub frame_bytes: u32,
    pub frame_align: u32,
    /// Byte ranges of its frame.
    pub params: Vec<Range<u32>>,
    pub results: Vec<Range<u32>>,
    /// Those of each of its function's variables, which are none if that lives elsewhere.
    pub variables: Vec<Range<u32>>,
}

/// Only its last instruction may jump. Threads that do not, go on to the next block.
#[derive(Clone, Default)]
pub struct BasicBlock {
    pub instructions: Vec<Instruction>,
    /// The PTX that it stands for.
    pub sites: Range<usize>,
}

/// Where one argument lies among a launch's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Param {
    pub offset: usize,
    pub size: usize,
}

impl Kernel {
    /// Its calls of the CUDA runtime.
    pub fn runtime_calls(&self) -> impl Iterator<Item = RuntimeFunction> {
        self.instructions().filter_map(|it| match &it.operation {
            Operation::Call(call)
                if let Callee::Driver(DriverFunction::Runtime(it)) = call.callee =>
            {
                Some(it.function)
            }
            _ => None,
        })
    }

    pub fn lower(symbols: &Symbols, id: ItemId, arguments: &[Param], vectors: Vectors) -> Self {
        lower::lower(symbols, id, arguments, vectors, opcodes::decode)
    }

    /// All but those of the prologue.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.routines.iter().flat_map(Routine::instructions)
    }
}

impl Routine {
    /// All but those of the prologue.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    pub fn add_register(&mut self, width: Width) -> Register {
        self.registers.push(width);
        let index = self.registers.len() as u32 - 1;
        Register { width, index }
    }

    /// The blocks that a thread may go on to from this one.
    pub fn successors(&self, block: usize) -> impl Iterator<Item = usize> {
        let last = self.blocks[block].instructions.last();
        let targets = last.map_or(&[][..], |last| last.operation.targets());
        let next = last.is_none_or(Instruction::falls_through);
        targets.iter().copied().chain(next.then_some(block + 1))
    }

    /// By block, whether a thread may come back to it: some jump leads from there or later, to there or earlier.
    pub fn loops(&self) -> Vec<bool> {
        let (mut all, mut earliest) = (vec![false; self.blocks.len()], usize::MAX);
        for (block, is_in_loop) in all.iter_mut().enumerate().rev() {
            earliest = self.successors(block).fold(earliest, usize::min);
            *is_in_loop = earliest <= block;
        }
        all
    }

    /// The registers that hold one value for as long as the routine runs.
    pub fn fixed(&self) -> impl Iterator<Item = Register> {
        let hoisted = self.prologue.iter().flat_map(|it| &it.results).copied();
        self.invariants.iter().map(|it| it.0).chain(hoisted)
    }
}
