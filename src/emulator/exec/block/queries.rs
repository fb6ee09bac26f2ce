//! The values that come from the machine: special registers, clocks and the stack.

use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use super::Block;
use crate::emulator::exec::FaultKind;
use crate::emulator::exec::context::Context;
use crate::emulator::exec::pattern::PatternId;
use crate::emulator::ir::{Clock, Instruction, Invariant, Query, Register};
use crate::emulator::ir::{LOCAL_BASE, MAX_STACK_BYTES, MULTIPROCESSORS, PARAM_BASE, SHARED_BASE};
use crate::emulator::memory::Kind;
use crate::emulator::ptx::{StateSpace, Width};
use crate::emulator::simd::LANES;

fn cut(value: u64, width: Width) -> u64 {
    match width {
        Width::Predicate => value & 1,
        Width::Narrow => (value as u32).into(),
        Width::Wide => value,
    }
}

impl Block {
    #[inline]
    pub(super) fn fill(&mut self, register: Register, invariant: Invariant, cx: &mut Context) {
        let (launch, mut pattern) = (cx.grid.launch, PatternId::UNIFORM);
        let base = match invariant {
            Invariant::Constant(value) => value,
            Invariant::Argument { offset, ty } => {
                let bytes = launch.params.iter().skip(offset as usize);
                let bytes = bytes.take(ty.bytes() as usize).rev();
                ty.extend(bytes.fold(0, |value, &byte| value << 8 | u64::from(byte)))
            }
            Invariant::Frame(offset) => self.memory.frame.start.wrapping_add(offset).into(),
            Invariant::Thread(_) | Invariant::Lane | Invariant::Warp => {
                pattern = cx.space.pattern_of(invariant);
                0
            }
            Invariant::BlockSize(axis) => launch.block[axis].into(),
            Invariant::Block(axis) => {
                if axis == 0 && cx.space.gang.blocks > 1 {
                    pattern = cx.space.pattern_of(invariant);
                }
                self.coordinates[axis].into()
            }
            Invariant::GridSize(axis) => launch.grid[axis].into(),
            Invariant::Multiprocessor => self.numbers.start % u64::from(MULTIPROCESSORS),
            Invariant::DynamicShared => launch.dynamic_shared.into(),
            Invariant::TotalShared => {
                (launch.kernel.static_shared() + launch.dynamic_shared).into()
            }
            Invariant::GridWorkspace(shift) => cx.grid.workspace >> shift & 0xffff_ffff,
        };
        let slot = self.registers.at_mut(register.index);
        slot.set(cut(base, register.width), pattern, &cx.space.patterns);
    }

    pub(super) fn query(&mut self, query: Query, instruction: &Instruction, cx: &Context) {
        let result = instruction.results[0];
        match query {
            Query::Clock(clock, shift) => {
                let now = cut(nanoseconds(clock) >> shift, result.width);
                self.write(result.index, now, PatternId::UNIFORM, cx);
            }
            Query::ActiveMask => self.write_each(result, cx, |block, thread| {
                block.path.lanes.mask(thread / LANES).into()
            }),
            Query::Ayes => self.write_each(result, cx, |block, thread| {
                block.barriers.tally(thread / LANES).ayes.into()
            }),
            Query::Voters => self.write_each(result, cx, |block, thread| {
                block.barriers.tally(thread / LANES).voters.into()
            }),
            Query::InSpace(space) => self.write_each(result, cx, |block, thread| {
                let address = block.registers.of(instruction.inputs[0]).get(thread);
                (space_of(address, cx) == space).into()
            }),
        }
    }

    /// What `alloca` takes is the same for every thread, and is given back when the function returns.
    pub(super) fn alloca(&mut self, align: u64, instruction: &Instruction, cx: &mut Context) {
        let (sizes, result) = (
            self.registers.of(instruction.inputs[0]),
            instruction.results[0],
        );
        let size = self.path.lanes.threads().map(|it| sizes.get(it)).max();
        let start = u64::from(self.memory.frame.end).next_multiple_of(align);
        let end = start.saturating_add(size.unwrap_or(0));
        if end > MAX_STACK_BYTES.into() {
            return self.trap_all(&{ self.path.lanes }, &FaultKind::StackOverflow);
        }
        self.memory.frame.end = end as u32;
        self.memory
            .local
            .reserve(end as u32, cx.space.gang.warps(), &mut cx.space.patterns);
        self.write(
            result.index,
            cut(start, result.width),
            PatternId::UNIFORM,
            cx,
        );
    }
}

fn space_of(address: u64, cx: &Context) -> StateSpace {
    match address & !0xffff_ffff {
        SHARED_BASE => StateSpace::Shared,
        LOCAL_BASE => StateSpace::Local,
        PARAM_BASE => StateSpace::Param,
        _ => match cx.grid.launch.memory.find(address) {
            Some(allocation) if allocation.kind == Kind::Constant => StateSpace::Const,
            _ => StateSpace::Global,
        },
    }
}

fn nanoseconds(clock: Clock) -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let elapsed = match clock {
        Clock::SinceStart => START.elapsed(),
        Clock::SinceEpoch => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
    };
    elapsed.as_nanos() as u64
}
