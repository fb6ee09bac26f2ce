//! The levels of zoom, and how the selection moves in each.

use super::Scene;
use crate::geometry::{Axis, Dim3, Shape, ThreadId, WARP_SIZE};

/// How many blocks of a 1D grid, and how many lanes of a warp, are drawn in a row.
pub const BLOCKS_A_ROW: u64 = 8;
pub const LANES_A_ROW: u64 = 8;
const ROWS_A_PAGE: i128 = 8;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::EnumIter,
)]
#[strum(ascii_case_insensitive)]
pub enum Level {
    #[default]
    Grid,
    Block,
    Warp,
    Thread,
    Data,
}

impl Level {
    pub fn inner(self) -> Self {
        match self {
            Self::Grid => Self::Block,
            Self::Block => Self::Warp,
            Self::Warp | Self::Thread | Self::Data => Self::Thread,
        }
    }

    pub fn outer(self) -> Self {
        match self {
            Self::Grid | Self::Block | Self::Data => Self::Grid,
            Self::Warp => Self::Block,
            Self::Thread => Self::Warp,
        }
    }
}

/// Something that can be selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Block(Dim3),
    Thread(ThreadId),
    Element(i128),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Move {
    Across(i128),
    Down(i128),
    /// Along z, or by a page where there is no z.
    Deeper(i128),
    /// By whole blocks, in the picture of a layout.
    Leap(Axis, i128),
    First,
    Last,
}

impl Move {
    /// Among things in one line that is drawn `columns` to a row.
    fn along(self, from: i128, columns: u64, last: i128) -> i128 {
        match self {
            Self::Across(by) | Self::Leap(Axis::X, by) => from + by,
            Self::Down(by) | Self::Leap(_, by) => from + by * i128::from(columns),
            Self::Deeper(by) => from + by * ROWS_A_PAGE * i128::from(columns),
            Self::First => 0,
            Self::Last => last,
        }
    }

    /// From thread to thread through the whole grid.
    fn through(self, shape: Shape, from: ThreadId) -> ThreadId {
        let blocks = |axis, by: i128| (axis, by * i128::from(shape.block[axis]));
        let (axis, by) = match self {
            Self::Across(by) => (Axis::X, by),
            Self::Down(by) => (Axis::Y, by),
            Self::Deeper(by) if shape.rank() == 3 => (Axis::Z, by),
            Self::Deeper(by) => blocks(Axis::Y, by),
            Self::Leap(axis, by) => blocks(axis, by),
            Self::First => return ThreadId::default(),
            Self::Last => return shape.last_thread(),
        };
        shape.neighbour(from, axis, by as i64)
    }

    fn in_order(self, extent: Dim3, from: Dim3, columns: u64) -> Dim3 {
        let last = i128::from(extent.count()) - 1;
        let to = self.along(extent.linear(from).into(), columns, last);
        extent.at(to.clamp(0, last) as u64)
    }

    fn within(self, extent: Dim3, mut at: Dim3, columns: u64) -> Dim3 {
        let (axis, by) = match self {
            Self::Across(by) if extent.rank() > 1 => (&mut at.x, by),
            Self::Down(by) if extent.rank() > 1 => (&mut at.y, by),
            Self::Deeper(by) if extent.rank() == 3 => (&mut at.z, by),
            Self::Deeper(by) if extent.rank() == 2 => (&mut at.y, by * ROWS_A_PAGE),
            _ => return self.in_order(extent, at, columns),
        };
        *axis = axis.saturating_add_signed(by as i32);
        extent.clamp(at)
    }
}

impl Scene {
    pub fn go_to(&mut self, target: Target) {
        match target {
            Target::Block(block) => self.select(ThreadId {
                block,
                ..self.thread()
            }),
            Target::Thread(id) => self.select(id),
            Target::Element(element) => self.select_element(element),
        }
    }

    pub(super) fn is_at(&self, target: Target) -> bool {
        match target {
            Target::Block(block) => block == self.thread().block,
            Target::Thread(id) => id == self.thread(),
            Target::Element(element) => Some(element) == self.element,
        }
    }

    pub(super) fn destination(&self, level: Level, step: Move) -> Target {
        let (id, shape) = (self.thread(), self.shape);
        let thread = |thread| Target::Thread(ThreadId { thread, ..id });
        match level {
            Level::Grid if shape.rank() > 1 => Target::Thread(step.through(shape, id)),
            Level::Grid => Target::Block(step.within(shape.grid, id.block, BLOCKS_A_ROW)),
            Level::Block => thread(step.within(shape.block, id.thread, WARP_SIZE.into())),
            Level::Warp | Level::Thread => {
                thread(step.in_order(shape.block, id.thread, LANES_A_ROW))
            }
            Level::Data => {
                let last = self.ownership.as_ref().map_or(0, |it| it.extent() - 1);
                Target::Element(step.along(self.element.unwrap_or(last), self.data_columns(), last))
            }
        }
    }
}
