//! Writes one turn of a region's loop: all of its ops, for a few warps.

mod accesses;
mod bundles;
mod indexes;
mod pieces;
mod scattered;

use std::collections::HashMap;

use foldhash::fast::FixedState;
use iced_x86::Code::*;
use iced_x86::Register::{EAX, K0, RAX, ZMM0};

use super::plan::{Argument, Plan, Speculation};
use super::x86::Operand::{Byte, Changed, Fixed, Memory, Merging, New, Part, Read};
use super::x86::{Address, Assembly, Half, VECTOR, Value, WARPS, lift};
use crate::emulator::exec::code::{Code, Op, Transfer};
use crate::emulator::exec::pattern::{PatternId, Patterns};
use crate::emulator::ir::AccessKind;
use crate::emulator::ptx::Width;
use crate::emulator::simd::{LANES, Mask};
use indexes::Indexed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    /// For warps whose lanes are all active, or may all be written.
    Whole,
    /// The same, with stores that pass the caches by.
    Streaming,
    /// It touches no idle lane's memory or registers.
    Masked,
}

/// Half of one of a turn's warps.
#[derive(Clone, Copy)]
struct Side {
    warp: Value,
    /// Where the warp starts in a narrow row.
    start: Value,
    /// 0 or 1.
    half: i32,
}

/// The values of one half, part of the way through a turn.
#[derive(Clone, Default)]
struct Held {
    registers: HashMap<u32, (Half, Option<Indexed>), FixedState>,
    /// By scattered access.
    gathered: Vec<Vec<Value>>,
    /// By group, the words of its latest bundle.
    bundled: HashMap<usize, Vec<Half>, FixedState>,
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

fn broadcast_of(width: Width) -> iced_x86::Code {
    match width {
        Width::Wide => EVEX_Vpbroadcastq_zmm_k1z_xmmm64,
        _ => EVEX_Vpbroadcastd_zmm_k1z_xmmm32,
    }
}

impl Body<'_> {
    /// Each op is written for `together` halves before the next op.
    pub fn turn(&mut self, warps: usize, together: usize) -> Option<()> {
        let (to, mut sides) = (&mut self.to, Vec::new());
        let mut rest = to.pure(Mov_r32_rm32, &[New(EAX), Fixed(WARPS)]);
        for _ in 0..warps {
            let warp = to.pure(Tzcnt_r32_rm32, &[New(EAX), Part(rest, EAX)]);
            rest = to.pure(VEX_Blsr_r32_rm32, &[New(EAX), Part(rest, EAX)]);
            let bits = size_of::<[u32; LANES]>().ilog2() as u8;
            let start = to.pure(Shl_rm64_imm8, &[Changed(warp, RAX), Byte(bits)]);
            sides.extend([0, 1].map(|half| Side { warp, start, half }));
        }
        // Until the last scattered access has been checked, the interpreter may have to start again.
        let (plan, mut held) = (self.plan, Vec::new());
        let last_check = plan.scattered.last().map_or(0, |it| it.pcs[0]);
        for sides in sides.chunks(together) {
            held.clear();
            held.resize(sides.len(), Held::default());
            for pc in plan.ops.clone() {
                for (&side, held) in sides.iter().zip(&mut held) {
                    self.op(pc, side, held)?;
                }
                self.to.pause();
                let outputs = plan.outputs.iter().enumerate();
                for (index, output) in outputs.filter(|(_, it)| it.pc.max(last_check) == pc) {
                    for (&side, held) in sides.iter().zip(&held) {
                        self.write(index, held.registers[&output.register].0, side);
                    }
                }
            }
        }
        self.to
            .effect(Mov_r32_rm32, &[Fixed(WARPS), Part(rest, EAX)]);
        Some(())
    }

    fn op(&mut self, pc: usize, side: Side, held: &mut Held) -> Option<()> {
        match &self.code.ops[pc] {
            &Op::Copy { result, source } => {
                let value = self.read(source, side, held)?;
                held.registers.insert(result, value);
            }
            Op::Compute(op) => {
                let each = op.inputs().iter().map(|&it| self.read(it, side, held));
                let (inputs, known): (Vec<_>, Vec<_>) = each.collect::<Option<_>>()?;
                let stencil = op.function.stencil.as_ref()?;
                let value = lift(&mut self.to, stencil, &inputs, op.width)?;
                let indexed = (self.plan.speculation == Speculation::Allowed
                    && !self.plan.scattered.is_empty())
                .then(|| self.follow_index(op, &inputs, &known));
                held.registers.insert(op.result, (value, indexed.flatten()));
            }
            Op::Transfer(op) => {
                let loaded = self.transfer(pc, op, side, held)?;
                let results = op.results_and_sources().0.iter().zip(loaded);
                (held.registers).extend(results.map(|(&register, it)| (register, (it, None))));
            }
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
    ) -> Option<Vec<Half>> {
        let sources = op.results_and_sources().1.iter();
        let stored: Vec<_> = sources
            .map(|&it| Some(self.read(it, side, held)?.0))
            .collect::<Option<_>>()?;
        let mut scattered = self.plan.scattered.iter().enumerate();
        let Some((index, access)) = scattered.find(|(_, it)| it.pcs.contains(&pc)) else {
            return self.access(pc, op, &stored, (side, held));
        };
        if pc == access.pcs[0] {
            let addresses = self.read(op.address, side, held)?;
            held.gathered
                .push(self.scattered(index, addresses, stored.first().copied(), side));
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
        Address::in_frame(self.plan.index(argument) * size_of::<u64>())
    }

    fn pointer(&mut self, place: Address) -> Value {
        self.to.pure(Mov_r64_rm64, &[New(RAX), Memory(place)])
    }

    /// A word in every lane.
    fn broadcast(&mut self, place: Address, width: Width) -> Value {
        self.to
            .pure(broadcast_of(width), &[New(ZMM0), Memory(place)])
    }

    /// Where a half starts in the row that a pointer in the frame leads to.
    fn in_row(&mut self, pointer: Address, width: Width, side: Side) -> Address {
        let words = self.pointer(pointer);
        let (index, scale, half) = match width {
            Width::Predicate => (side.warp, size_of::<Mask>() as u32, size_of::<u16>()),
            Width::Narrow => (side.start, 1, VECTOR),
            Width::Wide => (side.start, 2, 2 * VECTOR),
        };
        Address::at(words)
            .indexed(index, scale)
            .plus(side.half * half as i32)
    }

    /// The active lanes of a half's first or second vector. None if all may be taken for active.
    fn lanes(&mut self, side: Side, part: usize) -> Option<Value> {
        (self.variant == Variant::Masked).then(|| {
            let masks = self.in_row(self.place_of(Argument::Lanes), Width::Predicate, side);
            self.load_mask(masks, part)
        })
    }

    /// Loading a mask for each use is quicker than keeping it, since there are only seven registers.
    fn load_mask(&mut self, half: Address, part: usize) -> Value {
        let code = [VEX_Kmovw_kr_km16, VEX_Kmovb_kr_km8][part];
        self.to
            .load(code, &[New(K0), Memory(half.plus(part as i32))])
    }

    /// Stores so many bytes of each word side by side, in the lanes that `mask` gives for each vector.
    fn store_words(
        &mut self,
        (value, size): (Half, u32),
        to: Address,
        mask: impl Fn(&mut Self, usize) -> Option<Value>,
    ) {
        let code = match size {
            1 => EVEX_Vpmovdb_xmmm128_k1z_zmm,
            2 => EVEX_Vpmovdw_ymmm256_k1z_zmm,
            4 => EVEX_Vmovdqu32_zmmm512_k1z_zmm,
            _ => EVEX_Vmovdqu64_zmmm512_k1z_zmm,
        };
        for (part, &vector) in value.parts().iter().enumerate() {
            let mut operands = vec![Memory(to.plus((part * VECTOR) as i32)), Read(vector)];
            operands.extend(mask(self, part).map(Merging));
            self.to.effect(code, &operands);
        }
    }

    fn read(
        &mut self,
        register: u32,
        side: Side,
        held: &mut Held,
    ) -> Option<(Half, Option<Indexed>)> {
        if let Some(&value) = held.registers.get(&register) {
            return Some(value);
        }
        let mut inputs = self.plan.inputs.iter().enumerate();
        let (index, input) = inputs.find(|(_, it)| it.register == register)?;
        let base = self.broadcast(self.place_of(Argument::InputBase(index)), input.width);
        let pointer = self.place_of(Argument::InputWords(index));
        let words = self.in_row(pointer, input.width, side);
        let value = Half::of(input.width, |part| {
            let words = Memory(words.plus((part * VECTOR) as i32));
            let add = match input.width {
                _ if input.wants == Some(PatternId::UNIFORM) => return base,
                Width::Predicate => return self.to.load(VEX_Kmovw_kr_km16, &[New(K0), words]),
                Width::Narrow => EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32,
                Width::Wide => EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64,
            };
            self.to.load(add, &[New(ZMM0), Read(base), words])
        });
        if input.wants == Some(PatternId::UNIFORM) && !self.uniforms.contains(&base) {
            self.uniforms.push(base);
        }
        held.registers.insert(register, (value, None));
        Some((value, None))
    }

    fn write(&mut self, output: usize, value: Half, side: Side) {
        let pointer = self.place_of(Argument::OutputWords(output));
        let row = self.in_row(pointer, value.width(), side);
        let is_protected = self.plan.outputs[output].is_protected;
        let lanes = |body: &mut Self, part| is_protected.then(|| body.lanes(side, part))?;
        let Half::Predicate(mut truth) = value else {
            return self.store_words((value, 4 * value.parts().len() as u32), row, lanes);
        };
        if let Some(lanes) = lanes(self, 0) {
            let old = self.load_mask(row, 0);
            let mut combine = |code, a, b| self.to.pure(code, &[New(K0), Read(a), Read(b)]);
            let kept = combine(VEX_Kandnw_kr_kr_kr, lanes, old);
            let new = combine(VEX_Kandw_kr_kr_kr, lanes, truth);
            truth = combine(VEX_Korw_kr_kr_kr, kept, new);
        }
        self.to
            .effect(VEX_Kmovw_m16_kr, &[Memory(row), Read(truth)]);
    }
}
