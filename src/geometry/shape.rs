//! The shape of a launch, and the place of a thread in it.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub const WARP_SIZE: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

/// An extent, or a position inside one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "[u32; 3]", into = "[u32; 3]")]
#[repr(C)]
pub struct Dim3 {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

impl Dim3 {
    pub const ZERO: Self = Self::new(0, 0, 0);
    pub const ONE: Self = Self::new(1, 1, 1);

    pub const fn new(x: u32, y: u32, z: u32) -> Self {
        Self { x, y, z }
    }

    pub const fn line(x: u32) -> Self {
        Self::new(x, 1, 1)
    }

    /// Saturates, which only an illegal extent can make it do.
    pub fn count(self) -> u64 {
        (u64::from(self.x) * u64::from(self.y)).saturating_mul(u64::from(self.z))
    }

    /// How many axes, from x up, it takes to describe this extent.
    pub fn rank(self) -> usize {
        match (self.y, self.z) {
            (1, 1) => 1,
            (_, 1) => 2,
            _ => 3,
        }
    }

    /// The number of a position in this extent, with x running fastest.
    pub fn linear(self, at: Self) -> u64 {
        let row = u64::from(at.z) * u64::from(self.y) + u64::from(at.y);
        row * u64::from(self.x) + u64::from(at.x)
    }

    /// The inverse of [`Self::linear`], for an extent with no zero in it.
    pub fn at(self, linear: u64) -> Self {
        let (width, height) = (u64::from(self.x), u64::from(self.y));
        let row = linear / width;
        Self::new(
            (linear % width) as u32,
            (row % height) as u32,
            (row / height) as u32,
        )
    }

    /// The nearest position to `at` inside this extent.
    pub fn clamp(self, at: Self) -> Self {
        Axis::ALL
            .map(|axis| at[axis].min(self[axis].saturating_sub(1)))
            .into()
    }

    /// The first `rank` axes: `3` or `(3,1)`.
    pub fn label(self, rank: usize) -> String {
        match rank {
            1 => self.x.to_string(),
            2 => format!("({},{})", self.x, self.y),
            _ => self.to_string(),
        }
    }
}

impl From<[u32; 3]> for Dim3 {
    fn from([x, y, z]: [u32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Dim3> for [u32; 3] {
    fn from(dim: Dim3) -> Self {
        [dim.x, dim.y, dim.z]
    }
}

impl Index<Axis> for Dim3 {
    type Output = u32;

    fn index(&self, axis: Axis) -> &u32 {
        [&self.x, &self.y, &self.z][axis as usize]
    }
}

impl IndexMut<Axis> for Dim3 {
    fn index_mut(&mut self, axis: Axis) -> &mut u32 {
        match axis {
            Axis::X => &mut self.x,
            Axis::Y => &mut self.y,
            Axis::Z => &mut self.z,
        }
    }
}

impl fmt::Display for Dim3 {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({},{},{})", self.x, self.y, self.z)
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("give one to three whole numbers up to 4294967295, such as 256 or 16,16")]
pub struct NotAnExtent;

impl Dim3 {
    /// Reads `X[,Y[,Z]]`, with `missing` for each axis that is left out.
    pub fn parse(text: &str, missing: u32) -> Result<Self, NotAnExtent> {
        let mut axes = [missing; 3];
        let parts = text.trim().trim_matches(['(', ')']).split([',', 'x', '×']);
        for (index, part) in parts.enumerate() {
            let axis = axes.get_mut(index).ok_or(NotAnExtent)?;
            *axis = part.trim().parse().map_err(|_| NotAnExtent)?;
        }
        Ok(axes.into())
    }
}

impl FromStr for Dim3 {
    type Err = NotAnExtent;

    fn from_str(text: &str) -> Result<Self, NotAnExtent> {
        Self::parse(text, 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    pub grid: Dim3,
    pub block: Dim3,
}

impl Shape {
    pub fn threads(self) -> u128 {
        u128::from(self.grid.count()) * u128::from(self.block.count())
    }

    /// How many axes, from x up, the grid and its blocks use between them.
    pub fn rank(self) -> usize {
        self.grid.rank().max(self.block.rank())
    }

    pub fn threads_along(self, axis: Axis) -> u64 {
        u64::from(self.grid[axis]) * u64::from(self.block[axis])
    }

    /// `blockIdx * blockDim + threadIdx`, along each axis.
    pub fn place(self, ThreadId { block, thread }: ThreadId) -> [u64; 3] {
        Axis::ALL.map(|it| u64::from(block[it]) * u64::from(self.block[it]) + u64::from(thread[it]))
    }

    /// The inverse of [`Self::place`], if the grid reaches so far.
    pub fn thread_at(self, place: [u64; 3]) -> Option<ThreadId> {
        let mut id = ThreadId::default();
        for (axis, at) in Axis::ALL.into_iter().zip(place) {
            let each = u64::from(self.block[axis]);
            (at < self.threads_along(axis)).then_some(())?;
            (id.block[axis], id.thread[axis]) = ((at / each) as u32, (at % each) as u32);
        }
        Some(id)
    }

    /// The thread so many places along an axis of the whole grid, or the last on the way.
    pub fn neighbour(self, from: ThreadId, axis: Axis, by: i64) -> ThreadId {
        let mut place = self.place(from);
        let (at, last) = (&mut place[axis as usize], self.threads_along(axis) - 1);
        *at = at.saturating_add_signed(by).min(last);
        self.thread_at(place).unwrap_or(from)
    }

    pub fn last_thread(self) -> ThreadId {
        let [block, thread] = [self.grid, self.block].map(|it| it.clamp([u32::MAX; 3].into()));
        ThreadId { block, thread }
    }

    pub fn warps_per_block(self) -> u64 {
        self.block.count().div_ceil(WARP_SIZE.into())
    }

    /// The warp of a thread within its block.
    pub fn warp(self, thread: Dim3) -> u32 {
        (self.block.linear(thread) / u64::from(WARP_SIZE)) as u32
    }

    pub fn lane(self, thread: Dim3) -> u32 {
        (self.block.linear(thread) % u64::from(WARP_SIZE)) as u32
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [grid, block] = [self.grid, self.block].map(|dim| dim.label(dim.rank()));
        write!(f, "<<<{grid}, {block}>>>")
    }
}

/// A thread's `blockIdx` and `threadIdx`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ThreadId {
    pub block: Dim3,
    pub thread: Dim3,
}
