//! Writes a region's accesses whose addresses have no pattern, with their checks.

use iced_x86::Code::*;
use iced_x86::Register::{EAX, XMM0, ZMM0};

use super::indexes::Indexed;
use super::{Body, Side};
use crate::emulator::exec::movers::CLOSE_BYTES;
use crate::emulator::exec::pattern::PatternId;
use crate::emulator::exec::regions::plan::Argument;
use crate::emulator::exec::regions::x86::Operand::{Changed, Memory, New, Part, Read, Zeroing};
use crate::emulator::exec::regions::x86::{
    Address, Places, Strip, VECTOR, Value, gather, pack, scatter, unpack,
};
use crate::emulator::ir::AccessKind;
use crate::emulator::ptx::{Type, Width};
use crate::emulator::simd::Tier;

/// What a side has of an access that has been checked.
#[derive(Clone, Copy)]
pub(super) enum Located {
    /// Its lanes' offsets from the window's host.
    Listed(Address),
    /// Its words, if they were close.
    Loaded(Value),
}

impl Body<'_> {
    /// Leaves the routine unless each active lane's bytes are aligned, and in the window.
    pub(super) fn locate(
        &mut self,
        index: usize,
        addresses: (Strip, Option<Indexed>),
        side: Side,
    ) -> Located {
        let (lanes, planned) = (self.lanes(side), &self.plan.scattered[index]);
        let (mut offsets, is_unsure) = self.offsets_of(index, addresses, lanes);
        let last = self.broadcast(self.place_of(Argument::WindowLast(index)), Width::Narrow);
        let elements = self.elements(offsets, planned.size);
        let is_past = self.exceeds(elements, last, lanes);
        self.to
            .leave_unless_empty([is_past, is_unsure.unwrap_or(is_past)]);
        if planned.is_local() {
            let pitch = self.word(planned.window.pitch);
            offsets = self.combine(EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32, elements, pitch);
        }
        if planned.window.copies != PatternId::UNIFORM {
            let copies = Memory(self.in_pattern(self.patterns.get(planned.window.copies), side));
            offsets = self.to.pure(
                EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32,
                &[New(ZMM0), Read(offsets), copies],
            );
        }
        if planned.is_close {
            let host = self.window_host(index);
            return Located::Loaded(self.load_close(host, offsets, lanes));
        }
        if let Some(lanes) = lanes.filter(|_| planned.kind == AccessKind::Load) {
            // Idle lanes load the window's first bytes.
            offsets = match self.to.tier {
                Tier::Avx2 => self.combine(VEX_Vpand_ymm_ymm_ymmm256, offsets, lanes),
                Tier::Avx512 => self.to.pure(
                    EVEX_Vmovdqu32_zmm_k1z_zmmm512,
                    &[New(ZMM0), Read(offsets), Zeroing(lanes)],
                ),
            };
        }
        Located::Listed(self.to.listed(offsets))
    }

    /// Returns the bytes that it loads, lane after lane.
    pub(super) fn scattered(
        &mut self,
        index: usize,
        located: Located,
        stored: Option<Strip>,
        side: Side,
    ) -> Vec<Value> {
        let (host, planned) = (self.window_host(index), &self.plan.scattered[index]);
        match (located, stored) {
            (Located::Loaded(words), _) => vec![words],
            (Located::Listed(list), None) => {
                gather(&mut self.to, host, list, planned.bytes_per_lane())
            }
            (Located::Listed(list), Some(value)) => {
                self.store_apart((host, list), (&[value], planned.size), side);
                Vec::new()
            }
        }
    }

    /// Stores so many bytes of some values for each lane, at its offset in a list.
    pub(super) fn store_apart(
        &mut self,
        (host, list): (Address, Address),
        (values, size): (&[Strip], u32),
        side: Side,
    ) {
        let (packed, sets) = (pack(&mut self.to, values), self.sets(side));
        let places = match [0, 1].map(|part| self.mask_of(&sets, (Width::Wide, part))) {
            [Some(low), Some(high)] => Places::of_some(&mut self.to, (host, list), [low, high]),
            _ => Places::of_all(host, list),
        };
        scatter(&mut self.to, places, &packed, size);
    }

    fn window_host(&mut self, index: usize) -> Address {
        Address::at(self.pointer(self.place_of(Argument::WindowHost(index))))
    }

    /// The addresses' distances from the window, and any lanes for which narrow words may be wrong.
    fn offsets_of(
        &mut self,
        index: usize,
        addresses: (Strip, Option<Indexed>),
        lanes: Option<Value>,
    ) -> (Value, Option<Value>) {
        let origin = self.broadcast(
            self.place_of(Argument::WindowOrigin(index)),
            addresses.0.width(),
        );
        match addresses {
            (Strip::Wide(_), Some(indexed)) => {
                let (offsets, is_unsure) = self.indexed_offsets(indexed, origin, lanes);
                (offsets, Some(is_unsure))
            }
            (Strip::Wide(both), None) => {
                let both =
                    both.map(|it| self.combine(EVEX_Vpsubq_zmm_k1z_zmm_zmmm512b64, it, origin));
                let (lower, upper) = (self.words_of(both, 0), self.words_of(both, 1));
                (lower, Some(self.is_not_zero(upper, lanes)))
            }
            (Strip::Narrow(it) | Strip::Predicate(it), _) => (
                self.combine(EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32, it, origin),
                None,
            ),
        }
    }

    /// The first or the second word of each wide value.
    pub(super) fn words_of(&mut self, both: [Value; 2], word: u32) -> Value {
        unpack(&mut self.to, &both, (4 * word, 8), Type::U32).parts()[0]
    }

    /// Loads the words from the first active lane's on, and picks each lane's. It leaves if one is further.
    fn load_close(&mut self, host: Address, offsets: Value, lanes: Option<Value>) -> Value {
        let active = lanes.map_or(offsets, |it| {
            self.to.pure(
                EVEX_Vpcompressd_zmmm512_k1z_zmm,
                &[New(ZMM0), Read(offsets), Zeroing(it)],
            )
        });
        let first = self.to.pure(
            EVEX_Vpbroadcastd_zmm_k1z_xmmm32,
            &[New(ZMM0), Part(active, XMM0)],
        );
        let apart = self.combine(EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32, offsets, first);
        let (words, last) = (self.elements(apart, 4), self.word(CLOSE_BYTES / 4 - 1));
        let is_further = self.exceeds(words, last, lanes);
        self.to.leave_unless_empty([is_further; 2]);
        let from = host.indexed(
            self.to
                .pure(EVEX_Vmovd_rm32_xmm, &[New(EAX), Part(active, XMM0)]),
            1,
        );
        let near = self
            .to
            .load(EVEX_Vmovdqu32_zmm_k1z_zmmm512, &[New(ZMM0), Memory(from)]);
        let operands = [
            Changed(near, ZMM0),
            Read(words),
            Memory(from.plus(VECTOR as i32)),
        ];
        self.to
            .load(EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32, &operands)
    }
}
