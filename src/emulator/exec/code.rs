//! A kernel's typed form as the interpreter runs it: one flat list of operations.

use std::ops::Range;
use std::sync::Arc;

use super::movers::{self, Move, Survey};
use crate::emulator::ir::passes::{Dependence, Liveness, Pass, RegisterSet, Shape, Variations};
use crate::emulator::ir::{self, Callee, DriverFunction, Function, Instruction, Invariant};
use crate::emulator::ir::{Law, Operation, Ordering, Register, Routine};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{Compiled, Mask, Vectors};

/// How kernels are made ready to run. Any choice gives the same results.
#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Whether to run the passes, follow patterns, and run small blocks together.
    pub optimise: bool,
    pub vectors: Vectors,
    /// For how many warps a worker interprets an op before it compiles a region from there.
    pub hot_after: u64,
    pub packing: Packing,
}

/// When a path whose threads would fit fewer warps is packed into those.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    WherePaying,
    Always,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            optimise: true,
            vectors: Vectors::widest(),
            // By then interpreting has cost about as much as compiling will.
            hot_after: 4000,
            packing: Packing::WherePaying,
        }
    }
}

#[repr(u8)]
pub enum Op {
    Compute(Compute),
    Copy {
        result: u32,
        source: u32,
    },
    Transfer(Box<Transfer>),
    Branch {
        test: u32,
        flip: Mask,
        target: usize,
    },
    Jump(usize),
    /// `__syncthreads()`, which is common enough to skip the general barrier.
    SyncThreads,
    Exit,
    /// Tells the observer that these sites are being run.
    Steps(Range<usize>),
    /// Shows the observer the registers before this instruction.
    Probe(Box<Instruction>),
    /// What is rare enough to run straight from the typed form. Its targets are ops.
    Other(Box<Instruction>),
}

impl Op {
    /// Where a branch or a jump leads.
    pub fn target(&self) -> Option<usize> {
        match *self {
            Self::Branch { target, .. } | Self::Jump(target) => Some(target),
            _ => None,
        }
    }

    /// For arithmetic, a copy, a transfer or a branch.
    pub fn results_and_inputs(&self) -> (Vec<u32>, Vec<u32>) {
        match self {
            Self::Compute(op) => (vec![op.result], op.inputs().to_vec()),
            &Self::Copy { result, source } => (vec![result], vec![source]),
            Self::Transfer(op) => {
                let (results, sources) = op.results_and_sources();
                (results.to_vec(), [&[op.address], sources].concat())
            }
            &Self::Branch { test, .. } => (Vec::new(), vec![test]),
            _ => Default::default(),
        }
    }
}

pub struct Compute {
    pub function: Function,
    pub result: u32,
    /// The first stands in for those that it lacks.
    pub inputs: [u32; 4],
    /// What it adds to its result in place. If that is uniform, only the base need change.
    pub addend: Option<u32>,
    pub memo: u32,
    pub width: Width,
    pub follows_patterns: bool,
    /// Whether it depends only on the thread and on loops, and so comes again in the next block.
    pub recurs: bool,
}

impl Compute {
    pub fn inputs(&self) -> &[u32] {
        &self.inputs[..self.function.signature.len() - 1]
    }
}

pub struct Transfer {
    pub access: ir::Transfer,
    pub address: u32,
    /// What is loaded or stored. For an atomic, its result and then its two operands.
    pub values: [u32; 4],
    pub value_count: usize,
    pub result_count: usize,
    pub size: u32,
    pub element_bytes: u32,
    /// Its index among the kernel's transfers.
    pub route: usize,
    /// Whether it is a weak load or store of one element.
    pub is_simple: bool,
    /// Whether anything reads a result.
    pub is_used: bool,
    /// Whether the kernel looks at what it reads again and again, and so may be waiting for another value.
    pub polls: bool,
    pub mover: Compiled<Move>,
    pub surveyor: Compiled<Survey>,
}

/// The typed form after its passes, and what was learned of it on the way.
pub struct Prepared {
    pub form: ir::Kernel,
    pub options: Options,
    /// By site, whether what it computes can be the same from block to block.
    recurs: Vec<bool>,
    /// By site, how its inputs differ between threads. For a transfer, only its address counts.
    shapes: Vec<Shape>,
    pub dependence: Dependence,
}

impl Prepared {
    pub fn new(mut form: ir::Kernel, options: Options, stepping: Stepping) -> Self {
        // The engine indexes rows on the strength of this.
        form.verify().expect("lowering makes a sound form");
        let variations: Vec<_> = form.routines.iter().map(Variations::of).collect();
        let dependence = Dependence::of(&form, &variations);
        let mut recurs = vec![false; form.sites.len()];
        let mut shapes = vec![Shape::Uniform; form.sites.len()];
        for (routine, variations) in form.routines.iter().zip(&variations) {
            for instruction in routine.instructions() {
                let mut each = instruction.uses().map(|it| variations.get(it));
                recurs[instruction.site] = each.all(|it| !it.by_block && !it.by_data);
                let is_transfer = matches!(instruction.operation, Operation::Transfer(_));
                let inputs = instruction
                    .inputs
                    .iter()
                    .take(if is_transfer { 1 } else { 4 });
                let shape = inputs.map(|&it| variations.get(it).shape).max();
                shapes[instruction.site] = shape.unwrap_or(Shape::Varying);
            }
        }
        if options.optimise {
            for pass in Pass::ALL {
                // A probe is to see the very result of each instruction, in the order of their lines.
                if stepping != Stepping::Probed
                    || !matches!(
                        pass,
                        Pass::RelaxNans
                            | Pass::Narrow
                            | Pass::Speculate
                            | Pass::Schedule
                            | Pass::RestoreDivisions
                            | Pass::Shorten
                    )
                {
                    pass.run(&mut form);
                }
            }
        }
        Self {
            form,
            options,
            recurs,
            shapes,
            dependence,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stepping {
    Silent,
    Announced,
    Probed,
}

pub struct Code {
    pub prepared: Arc<Prepared>,
    pub ops: Vec<Op>,
    /// For each op: its site, and the part of `live` that has a bit for each register live before it.
    places: Vec<(usize, Range<usize>)>,
    live: Vec<u64>,
    pub prologue: Vec<Compute>,
    /// The first op of each routine.
    pub entries: Vec<usize>,
    /// For each memo, how many keys its instruction may try.
    pub allowances: Vec<u8>,
    /// By width.
    pub selects: [Function; 3],
    pub copies: [Function; 3],
    pub transfers: usize,
    pub prints: bool,
    pub calls_runtime: bool,
    /// Whether it launches kernels, copies or fills.
    pub queues_work: bool,
    /// Whether a thread looks at what an atomic or volatile access reads, and so may wait for another.
    pub polls: bool,
    /// Whether it has no fence, atomic or volatile access, by which another worker could see its stores.
    pub is_unordered: bool,
    /// Whether it neither calls nor uses `alloca`, so that local memory keeps its place and bounds.
    pub has_fixed_frame: bool,
}

impl Code {
    pub fn new(prepared: &Arc<Prepared>, stepping: Stepping) -> Self {
        let (form, vectors) = (&prepared.form, prepared.options.vectors);
        let widths = [Width::Predicate, Width::Narrow, Width::Wide];
        let print = Callee::Driver(DriverFunction::Print);
        let mut code = Self {
            prepared: Arc::clone(prepared),
            ops: Vec::new(),
            places: Vec::new(),
            live: Vec::new(),
            prologue: Vec::new(),
            entries: Vec::new(),
            allowances: Vec::new(),
            selects: widths.map(|width| Function::select(vectors, width)),
            copies: widths.map(|width| Function::identity(vectors, width)),
            calls_runtime: form.runtime_calls().next().is_some(),
            queues_work: form.runtime_calls().any(ir::RuntimeFunction::queues_work),
            prints: (form.instructions())
                .any(|it| matches!(&it.operation, Operation::Call(call) if call.callee == print)),
            transfers: 0,
            polls: false,
            has_fixed_frame: form.routines.len() == 1
                && !(form.instructions()).any(|it| matches!(it.operation, Operation::Alloca(_))),
            is_unordered: form.instructions().all(|it| match &it.operation {
                Operation::Transfer(it) => it.ordering == Ordering::Weak && it.update.is_none(),
                other => !matches!(other, Operation::Fence(..)),
            }),
        };
        for instruction in &form.routines[0].prologue {
            if let Operation::Compute(function) = &instruction.operation {
                let op = code.compute(function, instruction);
                code.prologue.push(op);
            }
        }
        (form.routines.iter()).for_each(|routine| code.add_routine(routine, stepping));
        code
    }

    #[inline(always)]
    pub fn form(&self) -> &ir::Kernel {
        &self.prepared.form
    }

    /// The ops of the routine that has this one.
    pub fn routine_of(&self, op: usize) -> Range<usize> {
        let next = self.entries.partition_point(|&it| it <= op);
        self.entries[next - 1]..self.entries.get(next).map_or(self.ops.len(), |&it| it)
    }

    pub fn shape(&self, op: usize) -> Shape {
        self.prepared.shapes[self.site(op)]
    }

    pub fn site(&self, op: usize) -> usize {
        self.places[op].0
    }

    #[inline]
    pub fn live_before(&self, op: usize) -> &[u64] {
        &self.live[self.places[op].1.clone()]
    }

    pub fn is_live_before(&self, op: usize, register: u32) -> bool {
        let word = self.live_before(op).get(register as usize / 64);
        word.is_some_and(|word| word >> (register % 64) & 1 == 1)
    }

    /// Whether it polls in a loop.
    pub fn may_spin(&self) -> bool {
        (self.ops.iter()).any(|op| matches!(op, Op::Transfer(it) if it.polls))
    }

    /// Whether it has any barrier other than `__syncthreads()`.
    pub fn names_barriers(&self) -> bool {
        let is_barrier = |it: &Instruction| matches!(it.operation, Operation::Barrier { .. });
        (self.ops.iter()).any(|op| matches!(op, Op::Other(it) if is_barrier(it)))
    }

    pub fn is_empty_loop(&self, body: Range<usize>) -> bool {
        self.ops[body]
            .iter()
            .all(|op| matches!(op, Op::Steps(_) | Op::Probe(_)))
    }

    fn add_routine(&mut self, routine: &Routine, stepping: Stepping) {
        let entry = self.ops.len();
        self.entries.push(entry);
        let results = routine.instructions().flat_map(|it| &it.results);
        let words = results.map(|it| it.number() / 64 + 1).max().unwrap_or(0);
        let (mut starts, mut jumps) = (Vec::new(), Vec::new());
        let blocks = routine.blocks.iter().zip(routine.loops());
        for ((block, is_in_loop), mut live) in blocks.zip(Liveness::of(routine).at_end) {
            starts.push(self.ops.len());
            let (last, mut lives) = (self.remember(&live, words), Vec::new());
            for instruction in block.instructions.iter().rev() {
                let is_used = instruction.results.iter().any(|&it| live.contains(it));
                live.step_back(instruction);
                lives.push((self.remember(&live, words), is_used));
            }
            let mut unheard = block.sites.clone();
            unheard.end *= usize::from(stepping == Stepping::Announced);
            for (instruction, (live, is_used)) in
                block.instructions.iter().zip(lives.into_iter().rev())
            {
                let place = (instruction.site, live);
                if !instruction.operation.is_pure() && unheard.contains(&instruction.site) {
                    self.push(Op::Steps(unheard.start..instruction.site + 1), &place);
                    unheard.start = instruction.site + 1;
                }
                if stepping == Stepping::Probed {
                    self.push(Op::Probe(Box::new(instruction.clone())), &place);
                }
                self.add_instruction(instruction, routine, is_used, &place);
                if let Some(Op::Transfer(op)) = self.ops.last_mut() {
                    // A function may be called from a loop.
                    op.polls &= is_in_loop || entry > 0;
                }
                jumps.extend(
                    (!instruction.operation.targets().is_empty()).then(|| self.ops.len() - 1),
                );
            }
            if !unheard.is_empty() {
                self.push(Op::Steps(unheard.clone()), &(unheard.start, last));
            }
        }
        // Until now a jump has named a block.
        for jump in jumps {
            let targets = match &mut self.ops[jump] {
                Op::Branch { target, .. } | Op::Jump(target) => std::slice::from_mut(target),
                Op::Other(instruction) => instruction.operation.targets_mut(),
                _ => &mut [],
            };
            targets.iter_mut().for_each(|it| *it = starts[*it]);
        }
    }

    fn remember(&mut self, live: &RegisterSet, words: usize) -> Range<usize> {
        let is_trusted = self.prepared.options.optimise;
        let live = live.words()[..words].iter();
        (self.live).extend(live.map(|&word| if is_trusted { word } else { u64::MAX }));
        self.live.len() - words..self.live.len()
    }

    fn push(&mut self, op: Op, place: &(usize, Range<usize>)) {
        self.ops.push(op);
        self.places.push(place.clone());
    }

    fn add_instruction(
        &mut self,
        instruction: &Instruction,
        routine: &Routine,
        is_used: bool,
        place: &(usize, Range<usize>),
    ) {
        if let Some(guard) = instruction.guard {
            let (test, flip) = (guard.register.index, guard.flip());
            if let Operation::Jump(target) = instruction.operation {
                return self.push(Op::Branch { test, flip, target }, place);
            }
            let (flip, target) = (!flip, self.ops.len() + 2);
            self.push(Op::Branch { test, flip, target }, place);
        }
        let is_zero = |it: Register| routine.invariants.contains(&(it, Invariant::Constant(0)));
        let op = match (&instruction.operation, &instruction.inputs[..]) {
            (Operation::Compute(function), _) => Op::Compute(self.compute(function, instruction)),
            (Operation::Copy, [source]) => Op::Copy {
                result: instruction.results[0].index,
                source: source.index,
            },
            (Operation::Transfer(access), _) => {
                Op::Transfer(Box::new(self.transfer(access, instruction, is_used)))
            }
            (&Operation::Jump(target), _) => Op::Jump(target),
            (Operation::Barrier { waits: true }, &[id]) if is_zero(id) => Op::SyncThreads,
            (Operation::Exit, _) => Op::Exit,
            _ => Op::Other(Box::new(instruction.clone())),
        };
        self.push(op, place);
    }

    fn compute(&mut self, function: &Function, instruction: &Instruction) -> Compute {
        let (inputs, result) = (&instruction.inputs, instruction.results[0]);
        let recurs = self.prepared.recurs[instruction.site];
        let is_likely = recurs
            || !matches!(
                function.law,
                Law::Unknown
                    | Law::UpperProduct
                    | Law::Saturate
                    | Law::FusedDown
                    | Law::Least
                    | Law::Greatest
            );
        self.allowances.push(if is_likely { 96 } else { 4 });
        Compute {
            function: function.clone(),
            result: result.index,
            inputs: std::array::from_fn(|it| inputs.get(it).unwrap_or(&inputs[0]).index),
            addend: match (function.law, &inputs[..]) {
                _ if !self.prepared.options.optimise => None,
                (Law::Add, &[a, b]) if a == result => Some(b.index),
                (Law::Add, &[a, b]) if b == result => Some(a.index),
                _ => None,
            },
            memo: self.allowances.len() as u32 - 1,
            width: result.width,
            recurs,
            follows_patterns: self.prepared.options.optimise,
        }
    }

    fn transfer(&mut self, access: &ir::Transfer, it: &Instruction, is_used: bool) -> Transfer {
        let vectors = self.prepared.options.vectors;
        let mut values = it.results.iter().chain(&it.inputs[1..]).cycle();
        let polls = access.ordering != Ordering::Weak && is_used;
        self.polls |= polls;
        self.transfers += 1;
        Transfer {
            access: access.clone(),
            address: it.inputs[0].index,
            values: std::array::from_fn(|_| values.next().map_or(0, |it| it.index)),
            value_count: it.results.len() + it.inputs.len() - 1,
            result_count: it.results.len(),
            size: access.size(),
            element_bytes: access.element.bytes(),
            route: self.transfers - 1,
            is_simple: access.ordering == Ordering::Weak
                && access.update.is_none()
                && !access.is_async
                && access.elements == 1,
            is_used,
            polls,
            mover: movers::mover(vectors, access),
            surveyor: movers::surveyor(vectors, it.inputs[0].width),
        }
    }
}
