//! A region's accesses through one address register, which are checked as one.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use super::form::{Form, Forms};
use crate::emulator::exec::pattern::{Pattern, PatternId};
use crate::emulator::exec::window::Route;
use crate::emulator::ir::{AccessKind, Space};
use crate::emulator::simd::CACHE_LINE;

#[derive(Clone)]
pub struct Member {
    pub pc: usize,
    pub kind: AccessKind,
    pub size: u32,
    /// Whether it moves one register.
    pub is_single: bool,
    pub forms: Forms,
    /// If a branch in the region may take threads past it, the op from which on the same ones have run.
    pub guard: Option<usize>,
    /// How far its bytes are from the first member's, on the host.
    pub displacement: i32,
    /// Whether it was planned to pass the caches by.
    pub streams: bool,
}

/// Members that are moved at once.
#[derive(Clone)]
pub struct Bundle {
    /// Among its group's. Loads are all made at the first, and stores at the last.
    pub members: Range<usize>,
    /// The least of their displacements.
    pub start: i32,
    pub form: Arc<Form>,
    /// Whether it serves warps with idle lanes too. If not, those move each member by itself.
    pub can_mask: bool,
}

#[derive(Clone)]
pub struct Group {
    pub address: u32,
    /// That which the address register must have.
    pub pattern: PatternId,
    pub members: Vec<Member>,
    pub bundles: Vec<Bundle>,
    /// The first member's, narrowed to the bases and warps that are good for all.
    pub route: Route,
    /// The first member's bytes for thread 0, at the latest check.
    pub host: *mut u8,
    /// That of its largest member.
    pub size: u32,
    /// Its pattern's least and greatest offsets.
    range: [i64; 2],
    /// The least distance between two threads' offsets. It is 0 until a store joins.
    gap: i64,
}

impl Group {
    pub fn new((address, base): (u32, u64), route: Route, pattern: &Pattern) -> Self {
        Self {
            address,
            pattern: route.pattern,
            members: Vec::new(),
            bundles: Vec::new(),
            // It is not yet narrowed, so it must be stale.
            route: Route { epoch: 0, ..route },
            host: route.host(base),
            size: 1,
            range: [pattern.least, pattern.greatest].map(i64::from),
            gap: 0,
        }
    }

    /// `offsets` has one for each thread. Returns whether it is sure that no thread stores to bytes
    /// that another uses, which the interpreter would do for all threads before the next access.
    pub fn add(&mut self, member: Member, offsets: &[i32]) -> bool {
        let had_store = self.stores();
        self.size = self.size.max(member.size);
        self.members.push(member);
        if !self.stores() || self.route.window.space == Space::Local {
            return true;
        }
        let sorted = LazyCell::new(|| {
            let mut sorted = Vec::from_iter(offsets.iter().map(|&it| i64::from(it)));
            sorted.sort_unstable();
            sorted
        });
        if !had_store {
            let gaps = sorted.array_windows().map(|[a, b]| b - a);
            self.gap = gaps.min().unwrap_or(i64::MAX);
        }
        let new = &self.members[self.members.len() - 1];
        // As in a step of a sort, threads' bytes may lie among each other's and never meet.
        let never_meets = |old: &Member| {
            let distance = i64::from(new.displacement) - i64::from(old.displacement);
            sorted.iter().enumerate().all(|(thread, own)| {
                let place = |from| sorted.partition_point(|&it| it < own + distance + from);
                let met = place(1 - i64::from(old.size))..place(new.size.into());
                met.is_empty() || met == (thread..thread + 1)
            })
        };
        (self.members.iter()).all(|old| self.parts(old, self, new) || never_meets(old))
    }

    pub fn stores(&self) -> bool {
        self.members.iter().any(|it| it.kind == AccessKind::Store)
    }

    /// Takes in a member's route for this base, starting with the first. False if that is not as planned.
    pub fn narrow(&mut self, index: usize, route: &Route, base: u64) -> bool {
        if (route.placed, route.window.space) != (self.route.placed, self.route.window.space) {
            return false;
        }
        if index == 0 {
            self.route = *route;
        }
        let (own, host) = (&mut self.route, route.host(base));
        let room = |it: &Route| {
            let down = base.wrapping_sub(it.low);
            (down, it.span - down)
        };
        let ((down, up), (other_down, other_up)) = (room(own), room(route));
        let (down, up) = (
            down.min(other_down) & !u64::from(self.size - 1),
            up.min(other_up),
        );
        let first = own.host(base);
        own.spread.host = own.host(base.wrapping_sub(down));
        (own.low, own.span) = (base.wrapping_sub(down), down + up);
        (own.warps, own.epoch) = (own.warps & route.warps, own.epoch.min(route.epoch));
        let member = &self.members[index];
        own.may_stream &= route.may_stream;
        host == first.wrapping_offset(member.displacement as isize)
            && route.window.host == own.window.host
    }

    /// Whether each member that was planned to pass the caches by can.
    #[inline(always)]
    pub fn can_stream(&self) -> bool {
        let is_aligned = |it: &Member| {
            let lowest = i64::from(it.displacement) + self.range[0];
            (self.host.addr().wrapping_add(lowest as usize)).is_multiple_of(CACHE_LINE)
        };
        self.route.may_stream && self.members.iter().all(|it| !it.streams || is_aligned(it))
    }

    /// The same as `add` returns, for the members of two groups.
    #[inline(always)]
    pub fn is_apart_from(&self, other: &Self) -> bool {
        // A bundle changes the order of a thread's own accesses too.
        let keeps_order = self.bundles.is_empty() && other.bundles.is_empty();
        self.route.window.host != other.route.window.host
            || keeps_order
                && (self.members.iter())
                    .all(|a| other.members.iter().all(|b| self.parts(a, other, b)))
    }

    fn parts(&self, own: &Member, other: &Self, its: &Member) -> bool {
        let distance = other.host.addr().wrapping_sub(self.host.addr()) as i64
            + i64::from(its.displacement)
            - i64::from(own.displacement);
        let (own_end, its_end) = (i64::from(own.size), distance + i64::from(its.size));
        own.kind == AccessKind::Load && its.kind == AccessKind::Load
            || distance + other.range[0] >= own_end + self.range[1]
            || its_end + other.range[1] <= self.range[0]
            || self.route.placed == other.route.placed
                && own_end.max(its_end) - distance.min(0) <= self.gap.max(other.gap)
    }
}
