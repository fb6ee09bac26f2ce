//! The tree of splits, and the part of the pane that each gets.

use ratatui::layout::{Position, Rect};

use crate::app::layout::{split_columns, split_rows};

/// The whole of a pair's room, in the unit of its `share`.
const WHOLE: u32 = 10_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SplitId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    SideBySide,
    Stacked,
}

impl Axis {
    /// The least that a split may have: columns, or rows with its title.
    pub fn least(self) -> u16 {
        match self {
            Self::SideBySide => 16,
            Self::Stacked => 3,
        }
    }

    /// A rule parts splits that stand side by side. A title does that for stacked ones.
    fn gap(self) -> u16 {
        u16::from(self == Self::SideBySide)
    }

    pub fn extent(self, area: Rect) -> u16 {
        match self {
            Self::SideBySide => area.width,
            Self::Stacked => area.height,
        }
    }

    fn cut(self, area: Rect, at: u16) -> (Rect, Rect) {
        match self {
            Self::SideBySide => split_columns(area, at),
            Self::Stacked => split_rows(area, at),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Splits {
    One(SplitId),
    Two(Box<Pair>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    axis: Axis,
    /// The first's part of the room. Until the user sets it, all splits along the axis are alike.
    share: Option<u32>,
    sides: [Splits; 2],
}

/// The boundary between the two sides of a pair, named by the split just after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub before: SplitId,
    pub axis: Axis,
    pub area: Rect,
}

impl Default for Splits {
    fn default() -> Self {
        Self::One(SplitId::default())
    }
}

impl Pair {
    fn areas(&self, area: Rect) -> [Rect; 2] {
        let room = self.room(area);
        let [first, second] = self.sides.each_ref().map(|side| side.across(self.axis));
        let share = self.share.unwrap_or(WHOLE * first / (first + second));
        let wanted = ((u32::from(room) * share + WHOLE / 2) / WHOLE) as u16;
        let (first, rest) = self.axis.cut(area, self.bounded(wanted, room));
        [first, self.axis.cut(rest, self.axis.gap()).1]
    }

    fn room(&self, area: Rect) -> u16 {
        self.axis.extent(area).saturating_sub(self.axis.gap())
    }

    /// The nearest extent for the first side that leaves every split its least.
    fn bounded(&self, wanted: u16, room: u16) -> u16 {
        let (least, gap) = (self.axis.least(), self.axis.gap());
        let need = |side: &Splits| side.across(self.axis) as u16 * (least + gap) - gap;
        wanted
            .max(need(&self.sides[0]))
            .min(room.saturating_sub(need(&self.sides[1])))
    }

    fn set_first(&mut self, wanted: u16, area: Rect) {
        let room = self.room(area).max(1);
        self.share = Some(WHOLE * u32::from(self.bounded(wanted, room)) / u32::from(room));
    }
}

impl Splits {
    /// From left to right and from top to bottom.
    pub fn ids(&self) -> Vec<SplitId> {
        self.areas(Rect::default())
            .into_iter()
            .map(|(id, _)| id)
            .collect()
    }

    pub fn are_many(&self) -> bool {
        matches!(self, Self::Two(_))
    }

    pub fn areas(&self, area: Rect) -> Vec<(SplitId, Rect)> {
        match self {
            Self::One(id) => vec![(*id, area)],
            Self::Two(pair) => {
                let sides = pair.sides.iter().zip(pair.areas(area));
                sides.flat_map(|(side, area)| side.areas(area)).collect()
            }
        }
    }

    pub fn edges(&self, area: Rect) -> Vec<Edge> {
        let Self::Two(pair) = self else {
            return Vec::new();
        };
        let (axis, [first, second]) = (pair.axis, pair.areas(area));
        let own = Edge {
            before: pair.sides[1].first(),
            axis,
            area: axis.cut(axis.cut(area, axis.extent(first)).1, 1).0,
        };
        [
            vec![own],
            pair.sides[0].edges(first),
            pair.sides[1].edges(second),
        ]
        .concat()
    }

    fn first(&self) -> SplitId {
        match self {
            Self::One(id) => *id,
            Self::Two(pair) => pair.sides[0].first(),
        }
    }

    /// The most splits that a line along `axis` crosses.
    fn across(&self, axis: Axis) -> u32 {
        let Self::Two(pair) = self else { return 1 };
        let [first, second] = pair.sides.each_ref().map(|side| side.across(axis));
        if pair.axis == axis {
            first + second
        } else {
            first.max(second)
        }
    }

    /// Puts `new` after `at`.
    pub fn divide(&mut self, at: SplitId, axis: Axis, new: SplitId) {
        match self {
            Self::One(id) if *id == at => {
                let (share, sides) = (None, [at, new].map(Self::One));
                *self = Self::Two(Box::new(Pair { axis, share, sides }));
            }
            Self::One(_) => {}
            Self::Two(pair) => pair
                .sides
                .iter_mut()
                .for_each(|side| side.divide(at, axis, new)),
        }
    }

    /// Returns a split that gets the room. The last split stays.
    pub(super) fn remove(&mut self, id: SplitId) -> Option<SplitId> {
        let Self::Two(pair) = self else { return None };
        let Some(gone) = pair.sides.iter().position(|side| *side == Self::One(id)) else {
            return pair.sides.iter_mut().find_map(|side| side.remove(id));
        };
        *self = std::mem::take(&mut pair.sides[1 - gone]);
        if gone == 0 {
            Some(self.first())
        } else {
            self.ids().pop()
        }
    }

    /// Gives a split more cells along an axis, or fewer. Returns whether it has a neighbour there.
    pub fn grow(&mut self, id: SplitId, axis: Axis, cells: i16, area: Rect) -> bool {
        let Self::Two(pair) = self else { return false };
        let areas = pair.areas(area);
        let side = usize::from(pair.sides[1].ids().contains(&id));
        if pair.sides[side].grow(id, axis, cells, areas[side]) {
            return true;
        }
        if pair.axis == axis {
            let cells = if side == 0 {
                cells
            } else {
                cells.saturating_neg()
            };
            pair.set_first(axis.extent(areas[0]).saturating_add_signed(cells), area);
        }
        pair.axis == axis
    }

    pub fn drag(&mut self, edge: Edge, to: Position, area: Rect) {
        let Self::Two(pair) = self else { return };
        if pair.sides[1].first() == edge.before {
            let wanted = match pair.axis {
                Axis::SideBySide => to.x.saturating_sub(area.x),
                Axis::Stacked => to.y.saturating_sub(area.y),
            };
            return pair.set_first(wanted, area);
        }
        let areas = pair.areas(area);
        for (side, area) in pair.sides.iter_mut().zip(areas) {
            side.drag(edge, to, area);
        }
    }

    pub fn make_even(&mut self) {
        if let Self::Two(pair) = self {
            pair.share = None;
            pair.sides.iter_mut().for_each(Self::make_even);
        }
    }
}
