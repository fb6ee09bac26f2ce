//! Writes one turn of a region's loop: all of its ops, for a few warps.

mod accesses;
mod branches;
mod bundles;
mod flaws;
mod indexes;
mod locals;
mod masks;
mod pieces;
mod prefetches;
mod rows;
mod runs;
mod scattered;

use std::collections::HashMap;
use std::ops::Range;

use foldhash::fast::FixedState;
use iced_x86::Code::*;
use iced_x86::Register::{EAX, RAX, XMM0, YMM0, ZMM0};

use super::plan::{Argument, Plan, Speculation};
use super::x86::Operand::{Byte, Changed, Fixed, Memory, New, Part, Read};
use super::x86::{Address, Assembly, Strip, Value, WARPS, lift};
use crate::emulator::exec::code::{Code, Op, Transfer};
use crate::emulator::exec::pattern::Patterns;
use crate::emulator::ir::AccessKind;
use crate::emulator::ptx::Width;
use crate::emulator::simd::{LANES, Tier};
use branches::Paths;
use indexes::Indexed;
use scattered::Located;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    /// For warps whose lanes are all active, or may all be written.
    Whole,
    /// The same, with stores that pass the caches by.
    Streaming,
    /// It changes no idle lane's memory or registers.
    Masked,
}

/// The lanes of one of a turn's warps that fill a narrow vector: a half, or with AVX2 a quarter.
#[derive(Clone, Copy)]
struct Side {
    warp: Value,
    /// Where the warp starts in a narrow row.
    start: Value,
    /// The first of its lanes.
    lane: usize,
    /// Inside a branch, those that have not jumped past the op.
    guard: Option<Value>,
}

/// The values of one side, part of the way through a turn.
#[derive(Clone, Default)]
struct Held {
    registers: HashMap<u32, (Strip, Option<Indexed>), FixedState>,
    /// The scattered access that is about to be made.
    located: Option<Located>,
    /// By scattered access.
    gathered: Vec<Vec<Value>>,
    paths: Paths,
    /// By group, a store that is to be made with the next: its lanes, and its value.
    postponed: HashMap<usize, (Value, Strip), FixedState>,
    /// By group, the words of its latest bundle.
    bundled: HashMap<usize, Vec<Strip>, FixedState>,
}

/// What loads elements of this size side by side, and the register that they fill.
fn load_of(size: u32) -> (iced_x86::Code, iced_x86::Register) {
    match size {
        1 => (EVEX_Vmovdqu8_xmm_k1z_xmmm128, XMM0),
        2 => (EVEX_Vmovdqu16_ymm_k1z_ymmm256, YMM0),
        4 => (EVEX_Vmovdqu32_zmm_k1z_zmmm512, ZMM0),
        _ => (EVEX_Vmovdqu64_zmm_k1z_zmmm512, ZMM0),
    }
}

pub(super) struct Body<'a> {
    pub to: Assembly,
    pub plan: &'a Plan,
    pub variant: Variant,
    pub code: &'a Code,
    pub patterns: &'a Patterns,
    /// The vectors of the inputs that are uniform.
    pub uniforms: Vec<Value>,
}

impl Body<'_> {
    /// Each op is written for `together` sides before the next op. Those up to the last check are for all.
    pub fn turn(&mut self, warps: usize, together: usize) -> Option<()> {
        let (to, mut sides) = (&mut self.to, Vec::new());
        let mut rest = to.pure(Mov_r32_rm32, &[New(EAX), Fixed(WARPS)]);
        for _ in 0..warps {
            let warp = to.pure(Tzcnt_r32_rm32, &[New(EAX), Part(rest, EAX)]);
            rest = to.pure(VEX_Blsr_r32_rm32, &[New(EAX), Part(rest, EAX)]);
            let bits = size_of::<[u32; LANES]>().ilog2() as u8;
            let start = to.pure(Shl_rm64_imm8, &[Changed(warp, RAX), Byte(bits)]);
            let lanes = (0..LANES).step_by(to.tier.lanes());
            sides.extend(lanes.map(|lane| Side {
                warp,
                start,
                lane,
                guard: None,
            }));
        }
        // Until the last scattered access has been checked, the interpreter may have to start again.
        let (ops, mut held) = (&self.plan.ops, vec![Held::default(); sides.len()]);
        let checked = self
            .plan
            .scattered
            .last()
            .map_or(ops.start, |it| it.pcs[0] + 1);
        for pc in ops.start..checked {
            self.op_for_all(pc, &sides, &mut held)?;
            self.to.pause();
        }
        for (sides, held) in sides.chunks(together).zip(held.chunks_mut(together)) {
            self.write_outputs(ops.start..checked, sides, held);
            for pc in checked..ops.end {
                self.op_for_all(pc, sides, held)?;
                self.to.pause();
                self.write_outputs(pc..pc + 1, sides, held);
            }
        }
        self.to
            .effect(Mov_r32_rm32, &[Fixed(WARPS), Part(rest, EAX)]);
        Some(())
    }

    /// Those that these ops are the last to define.
    fn write_outputs(&mut self, ops: Range<usize>, sides: &[Side], held: &[Held]) {
        let outputs = self.plan.outputs.iter().enumerate();
        for (index, output) in outputs.filter(|(_, it)| ops.contains(&it.pc)) {
            for (&side, held) in sides.iter().zip(held) {
                self.write(index, held.registers[&output.register].0, side);
            }
        }
    }

    fn op_for_all(&mut self, pc: usize, sides: &[Side], held: &mut [Held]) -> Option<()> {
        let op = &self.code.ops[pc];
        let sides = &Vec::from_iter(sides.iter().zip(&mut *held).map(|(&side, held)| Side {
            guard: self.arrive(pc, &mut held.paths),
            ..side
        }));
        // All sides' offsets come first, since each takes long to reach the scalar registers.
        if let Some(index) = self.plan.scattered.iter().position(|it| it.pcs[0] == pc)
            && let Op::Transfer(op) = op
        {
            for (&side, held) in sides.iter().zip(&mut *held) {
                let addresses = self.read(op.address, side, held)?;
                held.located = Some(self.locate(index, addresses, side));
            }
        }
        for (sides, held) in sides.chunks(2).zip(held.chunks_mut(2)) {
            let mut starts = Vec::new();
            for (&side, held) in sides.iter().zip(held) {
                starts.push(self.to.len());
                self.op(pc, side, held)?;
            }
            // With AVX2 a function may be longer than the processor looks ahead.
            if self.to.tier == Tier::Avx2 && matches!(op, Op::Compute(_)) {
                self.to.interleave(&starts);
            }
        }
        Some(())
    }

    fn op(&mut self, pc: usize, side: Side, held: &mut Held) -> Option<()> {
        match &self.code.ops[pc] {
            &Op::Copy { result, source } => {
                let value = self.read(source, side, held)?;
                self.define(result, value, side, held)?;
            }
            Op::Compute(op) => {
                let each = op.inputs().iter().map(|&it| self.read(it, side, held));
                let (inputs, known): (Vec<_>, Vec<_>) = each.collect::<Option<_>>()?;
                let stencil = op.function.stencil.as_ref()?;
                let value = lift(&mut self.to, stencil, &inputs, op.width)?;
                let indexed = (self.plan.speculation == Speculation::Allowed
                    && !self.plan.scattered.is_empty())
                .then(|| self.follow_index(op, &inputs, &known));
                self.define(op.result, (value, indexed.flatten()), side, held)?;
            }
            Op::Transfer(op) => {
                let loaded = self.transfer(pc, op, side, held)?;
                for (&result, value) in op.results_and_sources().0.iter().zip(loaded) {
                    self.define(result, (value, None), side, held)?;
                }
            }
            &Op::Branch { test, flip, target } => {
                let test = self.read(test, side, held)?.0.parts()[0];
                self.branch((test, flip), target, &mut held.paths);
            }
            &Op::Jump(target) => held.paths.jump(target)?,
            Op::Steps(_) => {}
            _ => return None,
        }
        Some(())
    }

    /// Returns the elements that it loads.
    fn transfer(
        &mut self,
        pc: usize,
        op: &Transfer,
        side: Side,
        held: &mut Held,
    ) -> Option<Vec<Strip>> {
        let sources = op.results_and_sources().1.iter();
        let stored: Vec<_> = sources
            .map(|&it| Some(self.read(it, side, held)?.0))
            .collect::<Option<_>>()?;
        let mut scattered = self.plan.scattered.iter().enumerate();
        let Some((index, access)) = scattered.find(|(_, it)| it.pcs.contains(&pc)) else {
            return self.access(pc, op, stored, (side, held));
        };
        if let Some(located) = held.located.take() {
            held.gathered
                .push(self.scattered(index, located, stored.first().copied(), side));
        }
        let start = (op.access.offset - access.bytes.start) as u32;
        Some(match access.kind {
            AccessKind::Load => {
                self.elements_of(op, &held.gathered[index], (start, access.bytes_per_lane()))
            }
            _ => Vec::new(),
        })
    }

    fn combine(&mut self, code: iced_x86::Code, a: Value, b: Value) -> Value {
        self.to.pure(code, &[New(ZMM0), Read(a), Read(b)])
    }

    fn word(&mut self, word: u32) -> Value {
        let place = self.to.constant(&word.to_le_bytes());
        self.broadcast(place, Width::Narrow)
    }

    fn place_of(&self, argument: Argument) -> Address {
        Address::in_frame(self.plan.layout().index(argument) * size_of::<u64>())
    }

    fn pointer(&mut self, place: Address) -> Value {
        self.to.pure(Mov_r64_rm64, &[New(RAX), Memory(place)])
    }
}
