//! Moves the steps that give the same in every turn ahead of a routine's loop.

use iced_x86::Code::{EVEX_Vmovaps_zmm_k1z_zmmm512, EVEX_Vmovaps_zmmm512_k1z_zmm};
use iced_x86::Register::ZMM0;

use super::Operand::{Memory, New, Read};
use super::step::{Bank, Step, Value};
use super::{Assembly, WARPS};

impl Assembly {
    /// Returns the steps to run first. They leave vectors in the frame, and the loop loads those.
    pub(super) fn take_invariants(&mut self) -> Vec<Step> {
        let mut is_invariant = vec![false; self.values.len()];
        let (mut early, mut kept) = (Vec::new(), Vec::new());
        for step in std::mem::take(&mut self.steps) {
            let is_early = step.is_pure
                && step.instruction.op1_register() != WARPS
                && step.reads().all(|Value(it)| is_invariant[it as usize]);
            step.results()
                .for_each(|Value(it)| is_invariant[it as usize] = is_early);
            early.extend(is_early.then(|| step.clone()));
            kept.push((step, is_early));
        }
        // From the last, so that only what the loop still reads is stored.
        let mut is_read = vec![false; self.values.len()];
        for (mut step, is_early) in kept.into_iter().rev() {
            if step.is_pure && !step.results().any(|Value(it)| is_read[it as usize]) {
                continue;
            }
            if let (true, [value]) = (
                is_early && !step.is_constant(),
                &*Vec::from_iter(step.results()),
            ) && self.values[value.0 as usize].bank == Bank::Vector
            {
                let place = Memory(self.room(self.tier.bytes()));
                early.push(self.step(EVEX_Vmovaps_zmmm512_k1z_zmm, &[place, Read(*value)], false));
                step = self.step(EVEX_Vmovaps_zmm_k1z_zmmm512, &[New(ZMM0), place], true);
                step.bindings[0].write = Some(*value);
            }
            step.reads()
                .for_each(|Value(it)| is_read[it as usize] = true);
            self.steps.push(step);
        }
        self.steps.reverse();
        early
    }
}
