//! A kernel as lowered: one flat list of operations for it and every function that it can call.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::AtomicBool;

use super::context::{Context, Lanes};
use super::fault::Outcome;
use super::invariant::Invariant;
use super::registers::{Mask, Predicate, Reg, RegisterCounts, Slot};
use super::shared::SharedLayout;
use super::transfer::Transfer;
use super::{Ordering, Scope};
use crate::emulator::ptx::Location;

#[derive(Default)]
pub struct Code {
    pub ops: Vec<Op>,
    /// One for each op, apart from it to keep the interpreter's data small.
    pub sites: Vec<Site>,
    /// Work that is the same in every block, and so is done once for each warp of a worker's.
    pub prologue: Vec<Action>,
    /// The kernel is the first.
    pub routines: Vec<Routine>,
    pub routines_by_address: HashMap<u64, usize>,
    pub shared: SharedLayout,
    pub prints: bool,
    /// Whether its last launch was long enough to be worth several threads from the start.
    pub was_slow: AtomicBool,
}

pub struct Op {
    pub guard: Option<Predicate>,
    pub effect: Effect,
}

#[repr(u8)]
pub enum Effect {
    Run(Action),
    Branch(usize),
    /// `__syncthreads()`, which is common enough to skip the general barrier.
    SyncThreads,
    Control(Box<Control>),
}

/// What changes which lanes run next, other than a plain branch.
pub enum Control {
    Switch {
        selector: Reg<u32>,
        targets: Vec<usize>,
    },
    Call(Call),
    Return,
    Exit,
    Barrier {
        id: Reg<u32>,
        /// None waits for the whole block.
        threads: Option<Reg<u32>>,
        /// False only announces the arrival.
        waits: bool,
    },
    /// Waits for the lanes that `members` names, and then runs `exchange` for each.
    WarpSync {
        members: Reg<u32>,
        exchange: Option<Action>,
    },
}

pub struct Call {
    pub callee: Callee,
    /// Byte ranges of the caller's frame.
    pub arguments: Vec<Range<u32>>,
    pub results: Vec<Range<u32>>,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Routine(usize),
    Pointer(Reg<u64>),
}

#[derive(Default)]
pub struct Routine {
    pub entry: usize,
    pub registers: RegisterCounts,
    /// Registers to fill on entry.
    pub invariants: Vec<(Slot, Invariant)>,
    pub frame_bytes: u32,
    pub frame_align: u32,
    /// Byte ranges of its frame.
    pub params: Vec<Range<u32>>,
    pub results: Vec<Range<u32>>,
}

/// What only observers and faults need to know about an op.
#[derive(Default)]
pub struct Site {
    pub location: Option<Location>,
    /// One PTX instruction may be several ops.
    pub starts_instruction: bool,
    pub event: Option<Event>,
}

pub enum Event {
    Transfer(Box<Transfer>),
    Fence(Ordering, Scope),
}

/// One instruction's work for some lanes of a warp, with its operands captured.
pub type Action = Box<dyn Fn(&mut Lanes, &mut Context, Mask) -> Outcome + Send + Sync>;

/// Runs an action that touches no memory, and so cannot fault.
pub fn run_in_registers(action: &Action, lanes: &mut Lanes, context: &mut Context, mask: Mask) {
    let outcome = action(lanes, context, mask);
    debug_assert!(outcome.is_ok());
}

/// Compiles `body` for the widest vectors that this CPU has. Mark it `#[inline(always)]`.
pub fn vectorised(
    body: impl Fn(&mut Lanes, &mut Context, Mask) -> Outcome + Send + Sync + 'static,
) -> Action {
    #[cfg(target_arch = "x86_64")]
    if has_avx2() {
        // SAFETY: this CPU has each feature that the function is compiled for.
        return unsafe { with_avx2(body) };
    }
    Box::new(body)
}

#[cfg(target_arch = "x86_64")]
fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

/// A closure inherits the features of the function that it is written in.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
fn with_avx2(
    body: impl Fn(&mut Lanes, &mut Context, Mask) -> Outcome + Send + Sync + 'static,
) -> Action {
    Box::new(move |lanes, context, mask| body(lanes, context, mask))
}
