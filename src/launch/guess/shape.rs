//! The block and the grid that a kernel seems written for.

use super::kernel::{Guesser, captured, matches};
use super::reach::{Blocks, Reach};
use crate::geometry::{Axis, Dim3};
use crate::launch::headings::Heading;

impl Guesser<'_> {
    /// Whether it may learn which thread it is from a function or a macro.
    fn hides_its_index(&self) -> bool {
        let body = &self.heading.body;
        let is_called = |it: &Heading| it.body.contains("Idx") && body.contains(&it.name);
        !body.contains("Idx")
            && (matches(r"this_grid|thread_rank|(?-i:[A-Z_]{6,})\s*\(", body)
                || self
                    .all
                    .functions
                    .iter()
                    .any(|it| !it.is_kernel && is_called(it)))
    }

    pub(super) fn is_one_block(&self) -> bool {
        !self.heading.body.contains("blockIdx") && !self.hides_its_index()
    }

    pub(super) fn block(&self, reach: &mut Reach) -> Dim3 {
        let body = &self.heading.body;
        let uses = |axis: Axis| matches(&format!(r"threadIdx\s*\.\s*{axis}"), body);
        let usual = match (uses(Axis::Y), uses(Axis::Z)) {
            (_, true) => Dim3::new(8, 8, 4),
            (true, _) => Dim3::new(16, 16, 1),
            _ if !uses(Axis::X) && !self.hides_its_index() => Dim3::ONE,
            _ => Dim3::line(256),
        };
        // No constant is mistaken for the size of this block.
        reach.block = Dim3::new(7, 7, 7);
        let shared = |axis: Axis| {
            let extents = captured(r"__shared__[^;\[]*\[([^;=,]*)\]", body)?;
            let extents = Vec::from_iter(extents.rsplit("]["));
            let is_tile = extents.len() == usual.rank()
                && !body.contains("blockDim.x)")
                && !body.contains("+= blockDim");
            let size = self.constant(extents.get(axis as usize).filter(|_| is_tile)?)?;
            // A tile's padding is no thread's.
            Some(1 << size.checked_ilog2()?).filter(|it| *it >= 64 || usual.rank() > 1)
        };
        let sides = Axis::ALL.map(|axis| match reach.step(axis) {
            _ if !uses(axis) => usual[axis],
            Some((step @ 2..=1024, true)) if step % 7 != 0 => step as u32,
            _ => shared(axis).unwrap_or(usual[axis]),
        });
        let guessed = Some(Dim3::from(sides)).filter(|it| it.count() <= 1024);
        let heading = self
            .text
            .lines()
            .skip(*self.heading.lines.start())
            .take(3)
            .collect::<String>();
        let bound =
            captured(r"__launch_bounds__\s*\(([^,)]*)", &heading).and_then(|it| self.constant(it));
        let block = self.own_block.or(guessed).unwrap_or(usual);
        bound
            .filter(|it| u64::from(*it) < block.count() && block.rank() == 1)
            .map_or(block, Dim3::line)
    }

    pub(super) fn grid(&self, reach: &Reach) -> Vec<Blocks> {
        let mut unused = Vec::from_iter(reach.sizes.iter().filter(|it| !reach.uses(&it.name)));
        let each = Axis::ALL.into_iter().take(self.rank).map(|axis| {
            let is_used = matches(&format!(r"blockIdx\s*\.\s*{axis}"), &self.heading.body);
            let number = |blocks: i128| Blocks {
                formula: blocks.to_string(),
                trials: [blocks; 2],
            };
            let by_threads = reach.step(axis).is_none_or(|(step, _)| {
                step > 1 && reach.sizes.iter().all(|it| step % it.trials[0] != 0)
            });
            let nearest = reach
                .sizes
                .iter()
                .rev()
                .nth(axis as usize)
                .or(reach.sizes.first());
            match reach.grid_by_guard(axis) {
                Some(blocks) => blocks,
                None if !is_used && !self.hides_its_index() => number(1),
                None => match unused.pop().or(nearest.filter(|_| by_threads)) {
                    Some(size) => reach.grid_for(axis, size),
                    None => number(4),
                },
            }
        });
        each.collect()
    }
}
