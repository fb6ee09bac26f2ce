//! What the Layout view needs of a launch, and how its selection moves.

use super::{LoggedAccess, Move, Subject, buffer_of};
use crate::geometry::layout::ArrayLayout;
use crate::geometry::{Axis, ThreadId};

/// Where the length of a row comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    User,
    Source,
    Guess,
}

impl Subject {
    /// Of the selected buffer: by the user's row width, or else the source's, or else a guess.
    pub fn array_layout(&self) -> Option<(ArrayLayout, Evidence)> {
        let buffer = self.selected_buffer()?;
        let usage = self.recorded.usage(self.buffer);
        let rows = |width, channels| usage.rows_of(width, channels, self.launch(), buffer);
        let written = usage.formula.as_ref().and_then(|it| it.layout.clone());
        Some(match (self.given_width(self.buffer), written) {
            (Some(width), _) => (rows(width?, 1), Evidence::User),
            (None, Some(layout)) => (layout, Evidence::Source),
            (None, None) => {
                let guess = self.recorded.surveys[self.buffer].matrix?;
                (rows(guess.width, guess.channels), Evidence::Guess)
            }
        })
    }

    /// What the selected thread did to the selected buffer, each with its index.
    pub fn own_accesses(&self) -> Vec<(LoggedAccess<'_>, i128)> {
        let Some((buffer, analysis)) = self.selected_buffer().zip(self.analysis()) else {
            return Vec::new();
        };
        let usage = self.recorded.usage(self.buffer);
        let own = analysis.of_thread(self.thread, None).filter(|it| {
            buffer_of(it.access.place) == Some(self.buffer) && usage.counts(it.access.operation)
        });
        let indexed = own.map(|it| {
            let element = buffer.element_at(it.access.addresses[self.lane()]);
            (it, i128::from(element) - i128::from(buffer.origin))
        });
        indexed.collect()
    }

    /// Selects the thread's next element in the buffer, or the one before, going round.
    pub(super) fn step_own_element(&mut self, by: isize) {
        let origin = self.selected_buffer().map_or(0, |it| it.origin);
        let own = self.own_accesses().into_iter();
        let own = own.filter(|it| !it.0.access.refused);
        let mut own: Vec<_> = own.map(|it| (it.1 + i128::from(origin)) as u64).collect();
        own.sort_unstable();
        own.dedup();
        let from = own.binary_search(&self.element).unwrap_or(0).cast_signed();
        if let Some(to) = (from + by).checked_rem_euclid(own.len().cast_signed()) {
            self.element = own[to.cast_unsigned()];
        }
    }

    /// A 1-D grid has no rows to move by, so there the arrows go through the matrix.
    pub(super) fn step_in_layout(&mut self, step: Move) {
        let is_flat = self.launch().shape.rank() == 1;
        let layout = self.array_layout().filter(|_| is_flat);
        match layout.and_then(|it| self.neighbour_in(&it.0, step)) {
            Some(element) => self.pick_element(self.buffer, element),
            None => self.step_through_grid(step),
        }
    }

    fn neighbour_in(&self, layout: &ArrayLayout, step: Move) -> Option<u64> {
        let (side, by) = match step {
            Move::Across(by) => (0, by),
            Move::Down(by) => (1, by),
            Move::LeapDown(by) if layout.sides[2].extent > 1 => (2, by),
            Move::LeapAcross(_) | Move::LeapDown(_) | Move::First | Move::Last => return None,
        };
        let origin = self.selected_buffer()?.origin;
        let from = i128::from(self.element.saturating_sub(origin));
        let (at, side) = (layout.spot(from)?[side], &layout.sides[side]);
        let to = at.saturating_add_signed(by).min(side.extent - 1);
        let element = from + (i128::from(to) - i128::from(at)) * i128::from(side.stride);
        Some(element as u64 + origin)
    }

    /// A leap is a block, except that in a volume one up or down is a layer.
    fn step_through_grid(&mut self, step: Move) {
        let (shape, from) = (self.launch().shape, self.id());
        let blocks = |axis, by: i64| shape.neighbour(from, axis, by * i64::from(shape.block[axis]));
        self.select(match step {
            Move::Across(by) => shape.neighbour(from, Axis::X, by),
            Move::Down(by) => shape.neighbour(from, Axis::Y, by),
            Move::LeapAcross(by) => blocks(Axis::X, by),
            Move::LeapDown(by) if shape.rank() == 3 => shape.neighbour(from, Axis::Z, by),
            Move::LeapDown(by) => blocks(Axis::Y, by),
            Move::First => ThreadId::default(),
            Move::Last => shape.last_thread(),
        });
        if !self.follow_thread(self.buffer) {
            self.element = 0;
        }
    }
}
