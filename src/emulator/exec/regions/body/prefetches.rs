//! Writes a region's requests for the cache lines that its accesses are likely to use soon.

use iced_x86::Code::Prefetcht0_m8;

use super::{Body, Side};
use crate::emulator::exec::pattern::Pattern;
use crate::emulator::exec::regions::form::Form;
use crate::emulator::exec::regions::group::Member;
use crate::emulator::exec::regions::piece::Pieces;
use crate::emulator::exec::regions::plan::Argument;
use crate::emulator::exec::regions::x86::Address;
use crate::emulator::exec::regions::x86::Operand::Memory;
use crate::emulator::simd::{CACHE_LINE, HALF};

impl Body<'_> {
    /// Asks for a member's lines in the half that this side starts.
    pub(super) fn prefetch(&mut self, group: usize, member: &Member, side: Side) {
        let pattern = self.patterns.get(self.plan.groups[group].route.placed);
        let (ahead, grain) = (Argument::GroupAhead(group), pattern.grain());
        let starts = match self.form_of(member) {
            Form::Same => return,
            Form::Adjacent if grain.adjacent[member.size.ilog2() as usize] == u64::MAX => Some(
                Vec::from_iter((0..member.size as i32 * HALF as i32).step_by(CACHE_LINE)),
            ),
            Form::Pieces(strips) if grain.is_periodic => Some(lines_of(strips, pattern)),
            _ => None,
        };
        let lines = match starts {
            Some(starts) => {
                let first = self.first_lane(ahead, pattern, side);
                starts.iter().map(|&it| first.plus(it)).collect()
            }
            None => self.share_of_lines(ahead, pattern, side),
        };
        for line in lines {
            (self.to).effect(Prefetcht0_m8, &[Memory(line.plus(member.displacement))]);
        }
    }

    /// Where halves differ, each asks for as many of the whole pattern's lines.
    fn share_of_lines(&mut self, ahead: Argument, pattern: &Pattern, side: Side) -> Vec<Address> {
        let (all, halves) = (&pattern.grain().lines, pattern.offsets().len() / HALF);
        let ahead = Address::at(self.pointer(self.place_of(ahead)));
        let each = all.len().div_ceil(halves);
        let line = |nth: usize| {
            let table = Vec::from_iter((0..halves).map(|it| all[(it * each + nth) % all.len()]));
            let entry = self.entry(&table, HALF, side);
            ahead.indexed(self.offset_at(entry), 1)
        };
        (0..each).map(line).collect()
    }
}

/// The starts of a half's pieces, from its first lane, that are at least a line apart.
fn lines_of(strips: &[Pieces], pattern: &Pattern) -> Vec<i32> {
    let leads = pattern.offsets().iter().step_by(HALF / strips.len());
    let each = strips.iter().zip(leads);
    let mut starts = Vec::from_iter(
        each.flat_map(|(strip, lead)| strip.all.iter().map(move |it| lead + it.start)),
    );
    starts.sort_unstable();
    starts.dedup_by(|later, earlier| *later - *earlier < CACHE_LINE as i32);
    starts
}
