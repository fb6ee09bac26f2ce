//! Collects straight-line code, and its constants.

use std::cmp::Reverse;
use std::collections::hash_map::{Entry, HashMap};

use arrayvec::ArrayVec;
use foldhash::fast::FixedState;
use iced_x86::{Code, EncodingKind, Instruction, OpKind, Register};

use super::step::{Bank, Binding, Bindings, Place, Step, Value};
use super::{VECTOR, vex};
use crate::emulator::ptx::Width;
use crate::emulator::simd::Tier;

/// It points to the frame, which has the arguments, then constants, and then what is spilled.
pub const FRAME: Register = Register::RDI;

#[derive(Clone, Copy)]
pub struct Address {
    /// None is the frame.
    pub base: Option<Value>,
    /// With its scale.
    pub index: Option<(Value, u32)>,
    pub displacement: i32,
}

impl Address {
    pub fn in_frame(offset: usize) -> Self {
        Self {
            base: None,
            index: None,
            displacement: offset as i32,
        }
    }

    pub fn at(base: Value) -> Self {
        let base = Some(base);
        Self {
            base,
            ..Self::in_frame(0)
        }
    }

    pub fn indexed(self, index: Value, scale: u32) -> Self {
        let index = Some((index, scale));
        Self { index, ..self }
    }

    pub fn plus(self, bytes: i32) -> Self {
        let displacement = self.displacement + bytes;
        Self {
            displacement,
            ..self
        }
    }

    pub(super) fn write_to(self, instruction: &mut Instruction) {
        instruction.set_memory_base(FRAME);
        instruction.set_memory_displacement64(i64::from(self.displacement) as u64);
        // The encoder widens it if it must.
        instruction.set_memory_displ_size(1);
    }
}

#[derive(Clone, Copy)]
pub enum Operand {
    /// A new value, in a register like this one.
    New(Register),
    Read(Value),
    /// As much of a value as a register like this one has.
    Part(Value, Register),
    /// A new value that starts as this one, in a register like this one.
    Changed(Value, Register),
    Fixed(Register),
    Memory(Address),
    Byte(u8),
    /// These come last. Lanes outside the mask are kept, or zeroed.
    Merging(Value),
    Zeroing(Value),
}

#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub bank: Bank,
    /// Whether an instruction that has only 16 vector registers names it.
    pub is_low: bool,
    /// Whether only pure steps led to it. Steps on any other are seldom equal, so none is looked for.
    is_pure: bool,
}

pub struct Assembly {
    pub tier: Tier,
    pub(super) steps: Vec<Step>,
    pub(super) values: Vec<Traits>,
    pub(super) frame: Vec<u8>,
    pauses: Vec<usize>,
    constants: HashMap<Vec<u8>, usize, FixedState>,
    /// Each pure step, less its results, and its bindings with them.
    known: HashMap<Step, Bindings, FixedState>,
}

impl Assembly {
    pub fn new(tier: Tier, argument_bytes: usize) -> Self {
        Self {
            tier,
            steps: Vec::new(),
            values: Vec::new(),
            pauses: Vec::new(),
            frame: vec![0; argument_bytes],
            constants: HashMap::default(),
            known: HashMap::default(),
        }
    }

    /// An empty one that has this one's frame so far.
    pub fn next_body(&self) -> Self {
        Self {
            frame: self.frame.clone(),
            constants: self.constants.clone(),
            ..Self::new(self.tier, 0)
        }
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Whether a processor of its tier has every instruction.
    pub(super) fn can_run(&self) -> bool {
        let is_wider = |it: &Step| it.instruction.encoding() == EncodingKind::EVEX;
        let has_masks = || self.values.iter().any(|it| it.bank == Bank::Mask);
        self.tier == Tier::Avx512 || !(self.steps.iter().any(is_wider) || has_masks())
    }

    /// Takes the steps from each of these places to the next, and to the end, in turn. They must store
    /// nothing, and share only pure values.
    pub fn interleave(&mut self, starts: &[usize]) {
        let Some(&first) = starts.first() else { return };
        let rank = |index: usize| {
            let is_shared = self.steps[index]
                .results()
                .all(|it| self.values[it.0 as usize].is_pure);
            let own = starts.partition_point(|&it| it <= index) - 1;
            // Counted from the end, since only the first has the shared steps.
            let end = starts.get(own + 1).map_or(self.steps.len(), |&it| it);
            (!is_shared).then_some(Reverse(end - index))
        };
        let mut order = Vec::from_iter(first..self.steps.len());
        order.sort_by_cached_key(|&it| rank(it));
        let steps = Vec::from_iter(order.iter().map(|&it| self.steps[it].clone()));
        self.steps.splice(first.., steps);
    }

    /// Marks a place at which another warp's steps could come in.
    pub fn pause(&mut self) {
        self.pauses.push(self.steps.len());
    }

    /// The most vectors, and the most masks, that are alive at a pause and that warps do not share.
    pub fn pressure(&self) -> [usize; 2] {
        let (mut is_alive, mut now, mut most) = (vec![false; self.values.len()], [0; 3], [0; 2]);
        for (index, step) in self.steps.iter().enumerate().rev() {
            let results = step.results().map(|it| (it, false));
            for (Value(value), is_read) in results.chain(step.reads().map(|it| (it, true))) {
                let (value, bank) = (value as usize, self.values[value as usize].bank as usize);
                now[bank] -= usize::from(is_alive[value]);
                is_alive[value] = is_read && !self.values[value].is_pure;
                now[bank] += usize::from(is_alive[value]);
            }
            if self.pauses.binary_search(&index).is_ok() {
                most = [0, 1].map(|bank| most[bank].max(now[bank]));
            }
        }
        most
    }

    /// The most steps that wait for each other in a row.
    pub fn depth(&self) -> usize {
        let mut depths = vec![0; self.values.len()];
        for step in &self.steps {
            let inputs = step
                .reads()
                .filter(|it| !self.values[it.0 as usize].is_pure);
            let depth = 1 + inputs.map(|it| depths[it.0 as usize]).max().unwrap_or(0);
            step.results().for_each(|it| depths[it.0 as usize] = depth);
        }
        depths.into_iter().max().unwrap_or(0)
    }

    /// A value that no step defines.
    pub fn anything(&mut self, width: Width) -> Value {
        self.value(if width == Width::Predicate && self.tier == Tier::Avx512 {
            Bank::Mask
        } else {
            Bank::Vector
        })
    }

    pub fn vector(&mut self, bytes: &[u8]) -> Value {
        let operands = [
            Operand::New(Register::ZMM0),
            Operand::Memory(self.constant(bytes)),
        ];
        self.pure(Code::EVEX_Vmovaps_zmm_k1z_zmmm512, &operands)
    }

    pub fn zeros(&mut self) -> Value {
        self.vector(&[0; VECTOR][..self.tier.bytes()])
    }

    pub fn mask(&mut self, bits: u64) -> Value {
        let operands = [
            Operand::New(Register::K0),
            Operand::Memory(self.constant(&bits.to_le_bytes())),
        ];
        self.pure(Code::VEX_Kmovq_kr_km64, &operands)
    }

    /// New bytes of the frame, aligned for a vector.
    pub fn room(&mut self, bytes: usize) -> Address {
        let offset = self.frame.len().next_multiple_of(self.tier.bytes());
        self.frame.resize(offset + bytes, 0);
        Address::in_frame(offset)
    }

    /// Stores a vector in the frame, where its words can be read one by one.
    pub fn listed(&mut self, vector: Value) -> Address {
        let list = self.room(self.tier.bytes());
        self.effect(
            Code::EVEX_Vmovaps_zmmm512_k1z_zmm,
            &[Operand::Memory(list), Operand::Read(vector)],
        );
        list
    }

    pub fn constant(&mut self, bytes: &[u8]) -> Address {
        if let Some(&offset) = self.constants.get(bytes) {
            return Address::in_frame(offset);
        }
        let alignment = bytes.len().next_power_of_two().min(VECTOR);
        let offset = self.frame.len().next_multiple_of(alignment);
        self.frame.resize(offset, 0);
        self.frame.extend(bytes);
        self.constants.insert(bytes.to_vec(), offset);
        Address::in_frame(offset)
    }

    /// An instruction whose result may be shared with an equal one's. It may read what never changes.
    pub fn pure(&mut self, code: Code, operands: &[Operand]) -> Value {
        let step = self.step(code, operands, true);
        self.push(step)[0].write.expect("it has a result")
    }

    /// One with a result, which keeps its place among the effects.
    pub fn load(&mut self, code: Code, operands: &[Operand]) -> Value {
        let step = self.step(code, operands, false);
        self.push(step)[0].write.expect("it has a result")
    }

    pub fn effect(&mut self, code: Code, operands: &[Operand]) {
        let step = self.step(code, operands, false);
        self.push(step);
    }

    /// Leaves the routine, with this turn's warps not done, unless two masks, or with AVX2 vectors, are zero.
    pub fn leave_unless_empty(&mut self, [a, b]: [Value; 2]) {
        use Operand::{New, Read};
        match self.tier {
            Tier::Avx2 => {
                let operands = [New(Register::YMM0), Read(a), Read(b)];
                let both = if a == b {
                    a
                } else {
                    self.pure(Code::VEX_Vpor_ymm_ymm_ymmm256, &operands)
                };
                self.effect(Code::VEX_Vptest_ymm_ymmm256, &[Read(both); 2]);
            }
            Tier::Avx512 => self.effect(Code::VEX_Kortestw_kr_kr, &[Read(a), Read(b)]),
        }
        let mut step = self.step(Code::Jne_rel32_64, &[], false);
        // The way out is at address 0.
        step.instruction.set_op0_kind(OpKind::NearBranch64);
        self.push(step);
    }

    pub(super) fn value(&mut self, bank: Bank) -> Value {
        self.values.push(Traits {
            bank,
            is_low: self.tier == Tier::Avx2,
            is_pure: false,
        });
        Value(self.values.len() as u32 - 1)
    }

    /// Returns its bindings, or those of an earlier step that has the same results.
    pub(super) fn push(&mut self, step: Step) -> Bindings {
        let bindings = step.bindings.clone();
        if step.is_pure && step.reads().all(|it| self.values[it.0 as usize].is_pure) {
            step.results()
                .for_each(|it| self.values[it.0 as usize].is_pure = true);
            let mut key = step.clone();
            key.bindings.iter_mut().for_each(|it| it.write = None);
            match self.known.entry(key) {
                Entry::Occupied(earlier) => return earlier.get().clone(),
                Entry::Vacant(place) => place.insert(bindings.clone()),
            };
        }
        if step.instruction.encoding() == EncodingKind::VEX {
            (step.reads().chain(step.results()))
                .for_each(|it| self.values[it.0 as usize].is_low = true);
        }
        self.steps.push(step);
        bindings
    }

    pub(super) fn step(&mut self, code: Code, operands: &[Operand], is_pure: bool) -> Step {
        let (mut instruction, mut bindings) = (Instruction::default(), ArrayVec::new());
        instruction.set_code(self.tier.pick(vex::narrowed(code), code));
        let mut bind = |place, read, write| bindings.push(Binding { place, read, write });
        for (number, &operand) in (0..).zip(operands) {
            let bank = |it: Value| self.values[it.0 as usize].bank;
            let (like, read, writes) = match operand {
                Operand::New(like) => (like, None, true),
                Operand::Read(it) => (bank(it).first(self.tier), Some(it), false),
                Operand::Part(it, like) => (like, Some(it), false),
                Operand::Changed(it, like) => (like, Some(it), true),
                Operand::Fixed(register) => {
                    instruction.set_op_register(number, register);
                    continue;
                }
                Operand::Byte(byte) => {
                    instruction.set_op_kind(number, OpKind::Immediate8);
                    instruction.set_immediate8(byte);
                    continue;
                }
                Operand::Memory(address) => {
                    instruction.set_op_kind(number, OpKind::Memory);
                    address.write_to(&mut instruction);
                    if address.base.is_some() {
                        bind(Place::Base, address.base, None);
                    }
                    if let Some((index, scale)) = address.index {
                        instruction.set_memory_index(Register::RAX);
                        instruction.set_memory_index_scale(scale);
                        bind(Place::Index, Some(index), None);
                    }
                    continue;
                }
                Operand::Merging(mask) | Operand::Zeroing(mask) => {
                    instruction.set_zeroing_masking(matches!(operand, Operand::Zeroing(_)));
                    bind(Place::Opmask, Some(mask), None);
                    continue;
                }
            };
            let like = if like.is_zmm() {
                Bank::Vector.first(self.tier)
            } else {
                like
            };
            instruction.set_op_register(number, like);
            let result = Bank::of(like.full_register())
                .filter(|_| writes)
                .map(|it| self.value(it));
            bind(Place::Operand(number), read, result);
        }
        Step {
            instruction,
            bindings,
            is_pure,
        }
    }
}
