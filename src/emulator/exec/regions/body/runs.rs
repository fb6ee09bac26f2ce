//! Writes the loads and stores of a side whose lanes are in a few runs of adjacent elements.

use iced_x86::Code::*;
use iced_x86::Register::{YMM0, ZMM0};

use super::masks::Set;
use super::{Body, Side, load_of};
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::regions::form::Run;
use crate::emulator::exec::regions::piece::Others;
use crate::emulator::exec::regions::x86::Operand::{Changed, Memory, Merging, New, Read, Zeroing};
use crate::emulator::exec::regions::x86::{Address, Strip, Value};
use crate::emulator::simd::Tier;

impl Body<'_> {
    /// Where a side's first lane would be in a run, and where the run's lanes are listed.
    fn find_run(&mut self, run: &Run, host: Address, side: Side) -> (Address, Address) {
        let [origin, lanes] =
            [&run.origins, &run.lanes].map(|it| self.entry(it, self.to.tier.lanes(), side));
        (host.indexed(self.offset_at(origin), 1), lanes)
    }

    pub(super) fn load_runs(
        &mut self,
        op: &Transfer,
        runs: &[Run],
        host: Address,
        side: Side,
    ) -> Option<Vec<Strip>> {
        let width = op.access.element.width();
        let packed = runs.iter().fold(None, |earlier: Option<Strip>, run| {
            let (origin, lanes) = self.find_run(run, host, side);
            Some(Strip::of(width, |part| {
                let lanes = self.mask_at(lanes, (width, part));
                self.load_run(
                    op,
                    run,
                    (origin, part),
                    lanes,
                    earlier.map(|it| it.parts()[part]),
                )
            }))
        })?;
        Some(self.elements_of(op, packed.parts(), (0, op.size)))
    }

    /// Adds a run's lanes to a vector that has the earlier runs', and else zeros.
    fn load_run(
        &mut self,
        op: &Transfer,
        run: &Run,
        (origin, part): (Address, usize),
        lanes: Value,
        earlier: Option<Value>,
    ) -> Value {
        let ((code, register), from) = match run.is_one_element {
            true => (
                (self.broadcast_of(op.access.element.width()), ZMM0),
                Memory(origin),
            ),
            false => (load_of(op.size), Memory(self.part_of(origin, part))),
        };
        if self.to.tier == Tier::Avx512 {
            let operands = match earlier {
                Some(it) => [Changed(it, register), from, Merging(lanes)],
                None => [New(register), from, Zeroing(lanes)],
            };
            return self.to.load(code, &operands);
        }
        let own = if run.is_one_element {
            let all = self.to.load(code, &[New(register), from]);
            self.combine(VEX_Vpand_ymm_ymm_ymmm256, all, lanes)
        } else {
            self.to
                .load(VEX_Vpmaskmovd_ymm_ymm_m256, &[New(YMM0), Read(lanes), from])
        };
        earlier.map_or(own, |it| self.combine(VEX_Vpor_ymm_ymm_ymmm256, it, own))
    }

    pub(super) fn store_run(
        &mut self,
        run: &Run,
        (host, others): (Address, Others),
        value: (Strip, u32),
        side: Side,
    ) {
        let (origin, lanes) = self.find_run(run, host, side);
        let sets = Vec::from_iter([Set::Bits(lanes)].into_iter().chain(self.sets(side)));
        self.store_words(value, (origin, others), &sets);
    }
}
