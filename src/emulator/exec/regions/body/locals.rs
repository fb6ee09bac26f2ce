//! Writes a region's accesses to local memory at an address that all threads share.

use iced_x86::Register::ZMM0;

use super::{Body, Side, load_of};
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::regions::piece::Others;
use crate::emulator::exec::regions::x86::Operand::{Memory, New};
use crate::emulator::exec::regions::x86::{Address, Strip, pack};
use crate::emulator::ptx::Width;

impl Body<'_> {
    /// The lanes' first words are at an address, and each further word is `pitch` bytes on.
    pub(super) fn load_local(&mut self, op: &Transfer, (at, pitch): (Address, i32)) -> Vec<Strip> {
        let words = Vec::from_iter((0..op.size as i32 / 4).map(|word| {
            let from = Memory(at.plus(word * pitch));
            Strip::Narrow(self.to.load(load_of(4).0, &[New(ZMM0), from]))
        }));
        if op.element_bytes == 4 {
            return words;
        }
        let wide = |pair| {
            let parts = pack(&mut self.to, pair);
            Strip::of(Width::Wide, |part| parts[part])
        };
        words.chunks(2).map(wide).collect()
    }

    pub(super) fn store_local(
        &mut self,
        stored: &[Strip],
        (at, pitch): (Address, i32),
        side: Side,
    ) {
        let words = Vec::from_iter(stored.iter().flat_map(|&value| match value {
            Strip::Wide(both) => vec![self.words_of(both, 0), self.words_of(both, 1)],
            Strip::Narrow(it) | Strip::Predicate(it) => vec![it],
        }));
        let sets = self.sets(side);
        for (number, word) in (0..).zip(words) {
            let to = (at.plus(number * pitch), Others::Rewritten);
            self.store_words((Strip::Narrow(word), 4), to, &sets);
        }
    }
}
