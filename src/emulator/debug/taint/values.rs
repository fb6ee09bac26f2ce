//! The births that arithmetic gives, passes on or clears.

use std::sync::Arc;

use super::{Taint, Taints};
use crate::emulator::debug::arithmetic::{Birth, Deed, Real};
use crate::emulator::exec::{LANES, Probe};
use crate::emulator::ir::{Collective, Function, Law};
use crate::emulator::simd::{by_lane, lanes_of};

impl Taints<'_> {
    pub(super) fn compute(&self, probe: &Probe, function: &Function, thread: usize) -> Taint {
        let (site, count) = (probe.instruction.site, probe.instruction.inputs.len());
        let taint = |index| self.input(probe, index, thread);
        let arithmetic = &self.arithmetic[site];
        if function.law == Law::Select {
            return taint(2 - (probe.input(0, thread) & 1) as usize);
        }
        let Some(real) = arithmetic.result.filter(|_| function.name.is_none()) else {
            return (0..count)
                .filter(|_| arithmetic.keeps_bits || function.name.is_some())
                .find_map(taint);
        };
        let inputs: [u64; 4] = std::array::from_fn(|it| {
            if it < count {
                probe.input(it, thread)
            } else {
                0
            }
        });
        let value = real.worst((function.scalar)(
            inputs[0], inputs[1], inputs[2], inputs[3],
        ));
        if value.is_finite() {
            return None;
        }
        let operands = inputs.map(|bits| {
            arithmetic
                .input
                .map_or(bits as i32 as f64, |it: Real| it.worst(bits))
        });
        let spoiled = (0..count).filter(|&it| !operands[it].is_finite());
        let parents = spoiled.filter_map(|it| Some((operands[it].is_nan(), taint(it)?)));
        self.descend(
            thread,
            Deed::Computed(site, operands, count),
            value,
            parents,
        )
    }

    /// A value has the birth of an operand of its own kind, or else a new one. Each parent comes
    /// with whether it is a NaN.
    fn descend(
        &self,
        thread: usize,
        deed: Deed,
        value: f64,
        parents: impl Iterator<Item = (bool, Arc<Birth>)>,
    ) -> Taint {
        match parents.min_by_key(|it| !it.0) {
            Some((was_nan, parent)) if was_nan == value.is_nan() => Some(parent),
            parent => self.birth(thread, deed, Some(value), parent.map(|it| it.1)),
        }
    }

    /// For the warp that starts at thread `first`.
    pub(super) fn collective(&mut self, probe: &Probe, work: &Collective, first: usize) {
        let instruction = probe.instruction;
        let bits = |index, thread| match probe.lanes.has(thread) {
            true => probe.input(index, thread),
            false => 0,
        };
        let inputs = (0..instruction.inputs.len()).map(|it| by_lane(|lane| bits(it, first + lane)));
        let mut results = vec![[0; LANES]; instruction.results.len()];
        work.run(&Vec::from_iter(inputs), &mut results);
        let real = self.arithmetic[instruction.site].result.map(Real::packed);
        let taint = |index: usize, lane: usize| {
            let value = real.map(|it| it.worst(results[index][lane]));
            if value.is_some_and(f64::is_finite) {
                return None;
            }
            let sources = work.sources((index, lane)).into_iter();
            let mut parents =
                sources.filter_map(|(input, lane)| self.input(probe, input, first + lane));
            let Some(value) = value else {
                return parents.next();
            };
            // A birth with no value of its own may be of either kind.
            let parents = parents.map(|it| (it.value.unwrap_or(value).is_nan(), it));
            self.descend(first + lane, Deed::Multiplied, value, parents)
        };
        let mut found = Vec::new();
        for lane in lanes_of(probe.lanes.mask(first / LANES)) {
            for (index, &result) in instruction.results.iter().enumerate() {
                found.push((result, first + lane, taint(index, lane)));
            }
        }
        for (result, thread, taint) in found {
            self.set((probe.depth, result), thread, taint);
        }
    }
}
