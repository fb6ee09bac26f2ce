//! Writes the branches of a region. Both of their sides run, each for a set of lanes.

use iced_x86::Code::*;
use iced_x86::Register::{K0, YMM0};

use super::indexes::Indexed;
use super::{Body, Held, Side};
use crate::emulator::exec::code::Op;
use crate::emulator::exec::regions::group::Group;
use crate::emulator::exec::regions::x86::Operand::{New, Read};
use crate::emulator::exec::regions::x86::{Strip, Value, lift};
use crate::emulator::ir::AccessKind;
use crate::emulator::simd::{Mask, Tier};

/// Where a side's lanes are. Those that were idle when the region began go along with the rest.
#[derive(Clone, Default)]
pub(super) struct Paths {
    /// None if no lane waits, or if all do.
    running: Option<Value>,
    /// With the op at which they wait.
    waiting: Vec<(usize, Value)>,
}

impl Paths {
    pub(super) fn jump(&mut self, target: usize) -> Option<()> {
        self.waiting.push((target, self.running.take()?));
        Some(())
    }
}

impl Body<'_> {
    /// Returns the lanes that run an op, unless that is all of them.
    pub(super) fn arrive(&mut self, pc: usize, paths: &mut Paths) -> Option<Value> {
        let arriving = paths.waiting.extract_if(.., |it| it.0 == pc).map(|it| it.1);
        let all = paths.running.into_iter().chain(arriving);
        paths.running = all.reduce(|a, b| self.either(a, b));
        paths.running.take_if(|_| paths.waiting.is_empty());
        paths.running
    }

    pub(super) fn branch(&mut self, (test, flip): (Value, Mask), target: usize, paths: &mut Paths) {
        let all = paths.running.unwrap_or_else(|| match self.to.tier {
            Tier::Avx2 => self.word(u32::MAX),
            Tier::Avx512 => self.to.mask(u64::MAX),
        });
        let ayes = paths.running.map_or(test, |it| self.both(test, it));
        let noes = self.logic([VEX_Vpandn_ymm_ymm_ymmm256, VEX_Kandnw_kr_kr_kr], test, all);
        let (going, staying) = if flip == 0 {
            (ayes, noes)
        } else {
            (noes, ayes)
        };
        match paths.waiting.iter_mut().find(|it| it.0 == target) {
            Some((_, lanes)) => *lanes = self.either(*lanes, going),
            None => paths.waiting.push((target, going)),
        }
        paths.running = Some(staying);
    }

    /// Gives a register a value. The lanes that wait keep theirs, if they will read it.
    pub(super) fn define(
        &mut self,
        register: u32,
        mut value: (Strip, Option<Indexed>),
        side: Side,
        held: &mut Held,
    ) -> Option<()> {
        let is_needed = |it: &(usize, Value)| self.code.is_live_before(it.0, register);
        if held.paths.waiting.iter().any(is_needed) {
            let old = self.read(register, side, held)?.0;
            value = (self.select(side.guard?, value.0, old)?, None);
        }
        held.registers.insert(register, value);
        Some(())
    }

    pub(super) fn select(&mut self, lanes: Value, theirs: Strip, others: Strip) -> Option<Strip> {
        let (inputs, width) = ([Strip::Predicate(lanes), theirs, others], theirs.width());
        let stencil = self.code.selects[width as usize].stencil.as_ref()?;
        lift(&mut self.to, stencil, &inputs, width)
    }

    /// Whether a member is a store that can be made with the next, as when each side of a branch stores
    /// to the same place. That is so if its threads then jump past all of the group's stores.
    pub(super) fn can_postpone(&self, group: &Group, number: usize) -> bool {
        let [own, next, ..] = &group.members[number..] else {
            return false;
        };
        let mut later = self.code.ops[own.pc + 1..].iter();
        let leaving = later.find(|it| !matches!(it, Op::Compute(_) | Op::Copy { .. }));
        let mut stores = group
            .members
            .iter()
            .filter(|it| it.kind == AccessKind::Store);
        [own, next]
            .iter()
            .all(|it| it.kind == AccessKind::Store && it.is_single && it.guard.is_some())
            && (group.bundles.iter())
                .all(|it| it.members.end <= number || it.members.start > number + 1)
            && (own.displacement, own.size) == (next.displacement, next.size)
            && matches!(leaving, Some(&Op::Jump(target)) if stores.all(|it| it.pc < target))
    }

    pub(super) fn both(&mut self, a: Value, b: Value) -> Value {
        self.logic([VEX_Vpand_ymm_ymm_ymmm256, VEX_Kandw_kr_kr_kr], a, b)
    }

    pub(super) fn either(&mut self, a: Value, b: Value) -> Value {
        self.logic([VEX_Vpor_ymm_ymm_ymmm256, VEX_Korw_kr_kr_kr], a, b)
    }

    fn logic(&mut self, [vectors, masks]: [iced_x86::Code; 2], a: Value, b: Value) -> Value {
        let (code, like) = self.to.tier.pick((vectors, YMM0), (masks, K0));
        self.to.pure(code, &[New(like), Read(a), Read(b)])
    }
}
