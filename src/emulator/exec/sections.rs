//! Runs of ops that a thread can run in any lane, and whether packing its path into fewer warps pays.

use std::collections::BTreeMap;
use std::ops::Range;

use super::code::{Code, Op, Packing};
use crate::emulator::ir::AccessKind;
use crate::emulator::ir::passes::Shape;
use crate::emulator::ptx::Width;
use crate::emulator::simd::LANES;

/// How many limits may each have their own section from one op.
const MOST_PER_OP: usize = 8;
/// How many ops a section may have to each side of that one.
const REACH: usize = 1024;

// All costs are rough numbers of the processor's cycles.
/// For each warp.
const ARITHMETIC: u32 = 3;
const CALL: u32 = 30;
const PATTERNED_ACCESS: u32 = 10;
const SCATTERED_LOAD: u32 = 70;
const SCATTERED_STORE: u32 = 120;
const ATOMIC: u32 = 30;
/// To move one warp of one register.
const MOVE: u32 = 60;
/// To pack and unpack, whatever is moved.
const START: u32 = 900;
/// How often a loop is taken to turn, until it has turned more.
const TURNS: u32 = 3;

/// A register that a section uses.
#[derive(Clone, Copy, Default)]
pub struct Use {
    pub register: u32,
    /// Whether the section may read the value that it has at the start.
    pub is_given: bool,
    pub is_written: bool,
}

/// What a warp costs.
#[derive(Clone, Copy, Default)]
struct Cost {
    /// While each thread is in its own lane, and so indexes have patterns.
    in_place: u32,
    packed: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The op at which other threads wait.
    pub end: usize,
    /// An observer hears of accesses lane by lane, so then a section has none.
    pub is_observed: bool,
}

/// A path that has come to a section.
#[derive(Clone, Copy)]
pub struct Visit {
    /// The number of its first block.
    pub gang: u64,
    pub threads: u32,
    pub warps: u32,
    /// Whether it has been packed already.
    pub is_packed: bool,
}

impl Visit {
    #[inline(always)]
    fn packed_warps(self) -> u32 {
        self.threads.div_ceil(LANES as u32)
    }
}

pub struct Section {
    /// They may start before the op at which threads enter, if a loop leads back there.
    pub ops: Range<usize>,
    pub uses: Vec<Use>,
    cost: Cost,
    /// How many rows go in, and come out.
    moved: u32,
    limits: Limits,
    latest: Option<Visit>,
    /// What packing would have saved in the turns that its threads have made so far.
    missed: u32,
}

/// One worker's sections.
pub struct Sections {
    /// By the op at which threads enter.
    all: Vec<Vec<Section>>,
}

impl Sections {
    pub fn new(code: &Code) -> Self {
        Self {
            all: code.ops.iter().map(|_| Vec::new()).collect(),
        }
    }

    /// The section for which to pack these threads of a gang, which are at an op.
    #[inline(always)]
    pub fn choose(
        &mut self,
        (pc, limits): (usize, Limits),
        visit: Visit,
        code: &Code,
    ) -> Option<&Section> {
        let options = &code.prepared.options;
        let is_sparse = match options.packing {
            Packing::WherePaying => 5 * visit.packed_warps() <= 2 * visit.warps,
            Packing::Always => visit.packed_warps() < visit.warps,
        };
        if !is_sparse || !options.optimise {
            return None;
        }
        let known = &mut self.all[pc];
        let place = (known.iter().position(|it| it.limits == limits)).unwrap_or(known.len());
        if place == known.len() && place < MOST_PER_OP {
            known.push(Section::new(pc, limits, code));
        }
        let section = known.get_mut(place).filter(|it| it.cost.packed > 0)?;
        (options.packing == Packing::Always || section.pays(visit)).then_some(section)
    }
}

impl Section {
    #[cold]
    fn new(pc: usize, limits: Limits, code: &Code) -> Self {
        let ops = extent(pc, limits, code);
        let (mut uses, mut cost) = (BTreeMap::<u32, Use>::new(), Cost::default());
        let mut loops = Vec::new();
        for at in ops.clone().rev() {
            loops.retain(|&head| head <= at);
            loops.extend(code.ops[at].target().filter(|&it| it <= at));
            let turns = TURNS.pow(loops.len().min(3) as u32);
            let each = cost_of(&code.ops[at], code.shape(at));
            cost.in_place += turns * each.in_place;
            cost.packed += turns * each.packed;
            let (results, inputs) = code.ops[at].results_and_inputs();
            for &register in results.iter().chain(&inputs) {
                let known = uses.entry(register).or_default();
                known.register = register;
                known.is_written |= results.contains(&register);
            }
        }
        let (mut uses, mut moved) = (Vec::from_iter(uses.into_values()), 0);
        let goes_on = code.routine_of(pc).contains(&ops.end);
        for it in &mut uses {
            let is_carried = it.is_written && code.is_live_before(pc, it.register);
            it.is_given = is_carried || !it.is_written;
            let is_kept = it.is_written && goes_on && code.is_live_before(ops.end, it.register);
            moved += u32::from(code.is_live_before(pc, it.register)) + u32::from(is_kept);
        }
        Self {
            ops,
            uses,
            cost,
            moved,
            limits,
            latest: None,
            missed: 0,
        }
    }

    #[inline(always)]
    fn pays(&mut self, visit: Visit) -> bool {
        let now = match visit.is_packed {
            true => self.cost.packed,
            false => self.cost.in_place,
        };
        let gain = (visit.warps * now).saturating_sub(visit.packed_warps() * self.cost.packed);
        // A loop that has turned often is likely to go on.
        self.missed = match self.latest.replace(visit) {
            Some(it) if it.gang == visit.gang && it.threads >= visit.threads => {
                self.missed.saturating_add(gain / TURNS)
            }
            _ => 0,
        };
        gain.saturating_add(self.missed) > START + visit.packed_warps() * self.moved * MOVE
    }
}

/// The ops around this one that need no particular lane, with no jump back out of them.
fn extent(pc: usize, limits: Limits, code: &Code) -> Range<usize> {
    let is_movable = |at: &usize| match &code.ops[*at] {
        Op::Compute(_) | Op::Copy { .. } | Op::Branch { .. } | Op::Jump(_) => true,
        Op::Transfer(_) if limits.is_observed => false,
        Op::Transfer(it) => it.access.is_global && !it.access.is_async && !it.polls,
        _ => false,
    };
    let routine = code.routine_of(pc);
    let (first, end) = (
        routine.start.max(pc.saturating_sub(REACH)),
        routine.end.min(limits.end).min(pc + REACH),
    );
    let earliest = (first..pc)
        .rev()
        .take_while(is_movable)
        .last()
        .unwrap_or(pc);
    let (mut ops, mut next) = (pc..pc, pc);
    let reach = |at: usize| code.ops[at].target().map_or(at, |it| it.min(at));
    for at in (pc..end).take_while(is_movable) {
        let mut start = ops.start.min(reach(at));
        while next > start && start >= earliest {
            next -= 1;
            start = start.min(reach(next));
        }
        if start < earliest {
            break;
        }
        ops = start..at + 1;
    }
    ops
}

fn cost_of(op: &Op, shape: Shape) -> Cost {
    let (patterned, varying) = match op {
        Op::Compute(it) if it.function.stencil.is_none() => (0, CALL),
        Op::Compute(it) if it.width == Width::Wide => (0, 2 * ARITHMETIC),
        Op::Transfer(it) => match it.access.kind {
            AccessKind::Load => (PATTERNED_ACCESS, SCATTERED_LOAD),
            AccessKind::Store => (PATTERNED_ACCESS, SCATTERED_STORE),
            AccessKind::Atomic => {
                return Cost {
                    in_place: ATOMIC,
                    packed: ATOMIC,
                };
            }
        },
        _ => (0, ARITHMETIC),
    };
    let (in_place, packed) = match shape {
        Shape::Uniform => (0, 0),
        Shape::Patterned => (patterned, varying),
        Shape::Varying => (varying, varying),
    };
    Cost { in_place, packed }
}
