//! Which ops make a region, what it takes and gives, and what must be true for it to run.

use std::ops::Range;

use super::group::Group;
use crate::emulator::exec::movers::CLOSE_BYTES;
use crate::emulator::exec::observer::Values;
use crate::emulator::exec::pattern::PatternId;
use crate::emulator::exec::window::{Surveyed, Window};
use crate::emulator::ir::{AccessKind, Space};
use crate::emulator::ptx::Width;

/// A scattered access's offsets are signed words, and a gang's copy of shared memory is added to them.
const REACH: u64 = 1 << 30;

pub struct Input {
    pub register: u32,
    pub width: Width,
    /// What the region needs it to have: uniform, which saves loads, or a row of its own.
    pub wants: Option<PatternId>,
    /// If not, its base must be 0, which saves adding it.
    pub has_base: bool,
}

pub struct Output {
    pub register: u32,
    /// The last op that writes it.
    pub pc: usize,
    /// Whether parked threads may need its old value. If not, none may when the region runs.
    pub is_protected: bool,
}

/// An access whose addresses have no pattern, and are checked in each lane as it runs.
pub struct Scattered {
    /// Loads of neighbouring bytes through the same address are all made at the first.
    pub pcs: Vec<usize>,
    /// Its address register, unless the region writes that first.
    pub given_address: Option<u32>,
    pub kind: AccessKind,
    /// That of each op, which is also its alignment.
    pub size: u32,
    /// Those of all of its ops, from the address register.
    pub bytes: Range<i64>,
    /// That which its first op had when it was last interpreted.
    pub window: Window,
    /// Whether it is a load that counts on each half being close, which takes one permutation.
    pub is_close: bool,
}

impl Scattered {
    /// No other thread can use its bytes.
    #[inline(always)]
    pub fn is_local(&self) -> bool {
        self.window.space == Space::Local
    }

    pub fn bytes_per_lane(&self) -> u32 {
        ((self.bytes.end - self.bytes.start) as u32).next_power_of_two()
    }

    /// How many bytes it may touch from an address on.
    fn room(&self) -> u64 {
        u64::from(if self.is_close {
            CLOSE_BYTES
        } else {
            self.bytes_per_lane()
        })
    }

    /// Takes the window that its first op last had. False if that is not as planned.
    #[inline(always)]
    pub fn follow(
        &mut self,
        Surveyed {
            window, is_close, ..
        }: &Surveyed,
    ) -> bool {
        let fits = window.copies == self.window.copies
            && window.pitch == self.window.pitch
            && window.base & u64::from(self.size - 1) == 0
            && window.len >= self.room()
            && (*is_close || !self.is_close);
        if fits {
            self.window = *window;
        }
        fits
    }

    /// The address register's value for the window's first byte.
    pub fn origin(&self) -> u64 {
        self.window.base.wrapping_sub(self.bytes.start as u64)
    }

    /// The number of the window's last element that it may start at.
    pub fn last(&self) -> u64 {
        (self.window.len.min(REACH) - self.room()) >> self.size.ilog2()
    }
}

/// Whether a plan counts on scattered accesses staying close, and on their indexes being small and not
/// negative. Where that fails, it stops short.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Speculation {
    Allowed,
    #[default]
    Barred,
}

#[derive(Default)]
pub struct Plan {
    pub ops: Range<usize>,
    /// How many of those only tell an observer of steps.
    pub steps: usize,
    /// What an observer needs, if there is one. It is told of the other accesses before the region runs.
    pub observed: Option<Values>,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    pub groups: Vec<Group>,
    /// The indexes of those that store.
    pub storing: Vec<usize>,
    /// They come before any group's store, so that a warp can still be left to the interpreter. That
    /// may repeat one of these stores, which does no harm, since nothing else here uses its window. A
    /// store to local memory, which others may use, is the last.
    pub scattered: Vec<Scattered>,
    pub speculation: Speculation,
    /// Whether it has a branch.
    pub branches: bool,
    /// Whether any store may pass the caches by.
    pub streams: bool,
}

/// What a routine is told each time that it runs. Each index is into the plan's list of its kind.
#[derive(Clone, Copy)]
pub enum Argument {
    Lanes,
    InputWords(usize),
    InputBase(usize),
    OutputWords(usize),
    GroupHost(usize),
    /// Where the group's host is likely to be soon.
    GroupAhead(usize),
    WindowOrigin(usize),
    WindowLast(usize),
    WindowHost(usize),
    End,
}

/// Where each kind of a routine's arguments starts.
#[derive(Clone, Copy)]
pub struct Layout {
    outputs: usize,
    groups: usize,
    windows: usize,
    end: usize,
}

impl Layout {
    #[inline(always)]
    pub fn index(self, argument: Argument) -> usize {
        let Self {
            outputs,
            groups,
            windows,
            end,
        } = self;
        match argument {
            Argument::Lanes => 0,
            Argument::InputWords(it) => 1 + 2 * it,
            Argument::InputBase(it) => 2 + 2 * it,
            Argument::OutputWords(it) => outputs + it,
            Argument::GroupHost(it) => groups + 2 * it,
            Argument::GroupAhead(it) => groups + 2 * it + 1,
            Argument::WindowOrigin(it) => windows + 3 * it,
            Argument::WindowLast(it) => windows + 3 * it + 1,
            Argument::WindowHost(it) => windows + 3 * it + 2,
            Argument::End => end,
        }
    }
}

impl Plan {
    #[inline(always)]
    pub fn layout(&self) -> Layout {
        let outputs = 1 + 2 * self.inputs.len();
        let groups = outputs + self.outputs.len();
        let windows = groups + 2 * self.groups.len();
        let end = windows + 3 * self.scattered.len();
        Layout {
            outputs,
            groups,
            windows,
            end,
        }
    }

    pub fn input(&mut self, register: u32) -> Option<&mut Input> {
        self.inputs.iter_mut().find(|it| it.register == register)
    }

    #[inline(always)]
    pub fn has_accesses(&self) -> bool {
        !self.groups.is_empty() || !self.scattered.is_empty()
    }

    /// Whether two warps might store to the same bytes, so that the higher must be later.
    #[inline(always)]
    pub fn orders_warps(&self) -> bool {
        (self.scattered.iter()).any(|it| it.kind == AccessKind::Store && !it.is_local())
    }

    /// Whether each store may be made warp by warp with all the other accesses.
    #[inline(always)]
    pub fn are_stores_apart(&self) -> bool {
        for &storing in &self.storing {
            let window = &self.groups[storing].route.window;
            if !self.is_alone_in(window) && !self.is_apart_in_window(storing) {
                return false;
            }
        }
        (self.scattered.iter())
            .all(|it| it.kind == AccessKind::Load || self.is_alone_in(&it.window))
    }

    /// Whether a thread that stores there can meet no other thread by another address register.
    #[inline(always)]
    fn is_alone_in(&self, window: &Window) -> bool {
        let groups = self
            .groups
            .iter()
            .filter(|it| it.route.window.host == window.host);
        let scattered = self
            .scattered
            .iter()
            .filter(|it| it.window.host == window.host);
        window.space == Space::Local || groups.count() + scattered.count() == 1
    }

    #[inline(never)]
    fn is_apart_in_window(&self, storing: usize) -> bool {
        let (own, mut others) = (&self.groups[storing], self.groups.iter().enumerate());
        others.all(|(index, it)| index == storing || own.is_apart_from(it))
            && (self.scattered.iter()).all(|it| it.window.host != own.route.window.host)
    }
}
