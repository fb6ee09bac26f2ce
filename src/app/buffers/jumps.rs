//! The places that jumps left, to go back to and then forward again.

use super::BufferId;
use crate::text::{Direction, Position, Revision};

const MOST: usize = 100;

/// A position, as of a revision of its buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub buffer: BufferId,
    pub position: Position,
    pub revision: Revision,
}

#[derive(Debug, Default)]
pub(super) struct Jumps {
    back: Vec<Place>,
    forward: Vec<Place>,
}

impl Jumps {
    pub fn leave(&mut self, place: Place) {
        self.forward.clear();
        if self.back.len() == MOST {
            self.back.remove(0);
        }
        self.back.push(place);
    }

    /// The nearest place in that direction that `is_elsewhere`. The way back then leads `here`.
    pub fn step(
        &mut self,
        direction: Direction,
        here: Place,
        is_elsewhere: impl Fn(&Place) -> bool,
    ) -> Option<Place> {
        let (from, to) = match direction {
            Direction::Backward => (&mut self.back, &mut self.forward),
            Direction::Forward => (&mut self.forward, &mut self.back),
        };
        let index = from.iter().rposition(is_elsewhere)?;
        to.push(here);
        from.drain(index..).next()
    }
}
