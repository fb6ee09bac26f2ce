//! A view's selections: one or many, in order, and apart from each other.

use super::Selection;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selections {
    ranges: Vec<Selection>,
    primary: usize,
}

impl Selections {
    /// Sorts `ranges` and joins those that overlap. `primary` is the one that the view follows.
    pub fn new(ranges: Vec<Selection>, primary: usize) -> Self {
        let mut sorted: Vec<_> = ranges.into_iter().enumerate().collect();
        sorted.sort_by_key(|(_, it)| (it.range().start, it.range().end));
        let mut joined = Self {
            ranges: Vec::with_capacity(sorted.len()),
            primary: 0,
        };
        for (index, selection) in sorted {
            joined.push(selection);
            if index == primary {
                joined.primary = joined.ranges.len() - 1;
            }
        }
        match joined.ranges.is_empty() {
            true => Self::default(),
            false => joined,
        }
    }

    /// Two selections may touch, but a bare cursor joins whatever it touches.
    fn push(&mut self, next: Selection) {
        let Some(last) = self.ranges.last_mut() else {
            return self.ranges.push(next);
        };
        let (before, after) = (last.range(), next.range());
        if after.start > before.end
            || after.start == before.end && !last.is_empty() && !next.is_empty()
        {
            return self.ranges.push(next);
        }
        let end = before.end.max(after.end);
        *last = match last.head < last.anchor || next.head < next.anchor {
            true => Selection::new(end, before.start),
            false => Selection::new(before.start, end),
        };
    }

    pub fn all(&self) -> &[Selection] {
        &self.ranges
    }

    pub fn primary(&self) -> Selection {
        self.ranges[self.primary]
    }

    pub(super) fn primary_index(&self) -> usize {
        self.primary
    }

    pub fn are_many(&self) -> bool {
        self.ranges.len() > 1
    }

    /// With one more, which becomes the primary.
    pub fn with(&self, added: Selection) -> Self {
        Self::new([&self.ranges[..], &[added]].concat(), self.ranges.len())
    }

    pub fn map(&self, change: impl FnMut(Selection) -> Selection) -> Self {
        Self::new(
            self.ranges.iter().copied().map(change).collect(),
            self.primary,
        )
    }

    /// Those that reach into `start..=end`.
    pub fn touching(&self, start: usize, end: usize) -> &[Selection] {
        let rest = &self.ranges[self.ranges.partition_point(|it| it.range().end < start)..];
        &rest[..rest.partition_point(|it| it.range().start <= end)]
    }
}

impl Default for Selections {
    fn default() -> Self {
        Selection::default().into()
    }
}

impl From<Selection> for Selections {
    fn from(only: Selection) -> Self {
        Self {
            ranges: vec![only],
            primary: 0,
        }
    }
}
