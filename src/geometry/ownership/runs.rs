//! Counts what patches cover by laying them out as runs of consecutive numbers.

use std::ops::Range;

use super::patch::Patch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    Missed,
    Once,
    Several,
}

/// A range cut into stretches of equal cover, in order.
#[derive(Clone, Debug)]
pub struct Coverage(Vec<(Range<i128>, Cover)>);

impl Coverage {
    /// `None` if the patches, which lie within `whole`, make more than `budget` runs.
    pub(super) fn of<'a>(
        patches: impl Iterator<Item = &'a Patch>,
        whole: Range<i128>,
        budget: usize,
    ) -> Option<Self> {
        let mut edges = vec![(whole.end, 0)];
        for patch in patches {
            push_edges(patch, &mut edges, budget)?;
        }
        edges.sort_unstable();
        let mut stretches: Vec<(Range<i128>, Cover)> = Vec::new();
        let (mut from, mut depth) = (whole.start, 0);
        for (at, change) in edges {
            let cover = match depth {
                0 => Cover::Missed,
                1 => Cover::Once,
                _ => Cover::Several,
            };
            match stretches.last_mut() {
                _ if at == from => {}
                Some((last, same)) if *same == cover => last.end = at,
                _ => stretches.push((from..at, cover)),
            }
            (from, depth) = (at, depth + change);
        }
        Some(Self(stretches))
    }

    pub fn stretches(&self, cover: Cover) -> impl Iterator<Item = &Range<i128>> {
        let matching = self.0.iter().filter(move |(_, own)| *own == cover);
        matching.map(|(range, _)| range)
    }

    pub fn count(&self, cover: Cover) -> u128 {
        let lengths = self.stretches(cover).map(|range| range.end - range.start);
        lengths.sum::<i128>() as u128
    }

    /// The cover of each stretch that overlaps `range`.
    pub fn within(&self, range: Range<i128>) -> impl Iterator<Item = Cover> {
        let first = self.0.partition_point(|(own, _)| own.end <= range.start);
        let overlapping = self.0[first..].iter();
        overlapping
            .take_while(move |(own, _)| own.start < range.end)
            .map(|(_, cover)| *cover)
    }
}

/// Adds where each of the patch's runs starts and ends, with the change in depth there.
fn push_edges(patch: &Patch, edges: &mut Vec<(i128, i32)>, budget: usize) -> Option<()> {
    let (mut length, mut depth) = (1, 1);
    let mut starts = vec![patch.span.start];
    for side in patch.sides().into_iter().rev() {
        let step = patch.index.steps[side].abs();
        let count = i128::from(patch.region.count[side]);
        if step == 0 {
            depth = 2;
        } else if step == length {
            length *= count;
        } else if starts.len() as i128 * count > budget as i128 {
            return None;
        } else {
            let along = |start: i128| (0..count).map(move |place| start + place * step);
            starts = starts.into_iter().flat_map(along).collect();
        }
    }
    let ends = |start| [(start, depth), (start + length, -depth)];
    edges.extend(starts.into_iter().flat_map(ends));
    (edges.len() <= 2 * budget).then_some(())
}
