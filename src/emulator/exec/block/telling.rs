//! Tells an observer of an access.

use std::ops::Range;

use super::Block;
use crate::emulator::exec::code::{Op, Transfer};
use crate::emulator::exec::context::{Context, Workspace};
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::observer::{Access, Glance, LocalAccess};
use crate::emulator::exec::pattern::PatternId;
use crate::emulator::exec::window::{Recent, Route, Window};
use crate::emulator::ir::{AccessKind, Addressing, LOCAL_BASE, Ordering, Space};

/// The addresses of an access, as an observer hears them.
#[derive(Clone, Copy)]
pub enum Offsets {
    Pattern(PatternId),
    /// In one of the workspace's rows of offsets.
    Row(usize),
}

impl Block {
    /// For an access whose route holds for this base. Returns whether it is still wanted.
    #[inline(always)]
    pub(super) fn tell_before_route(&self, op: &Transfer, base: u64, cx: &mut Context) -> bool {
        let route = &cx.space.routes[op.route];
        if op.access.kind != AccessKind::Store || route.window.space != Space::Global {
            return true;
        }
        let (window, addresses) = (
            route.window,
            (op.address(base), Offsets::Pattern(route.pattern)),
        );
        self.tell_before_store(op, &window, addresses, &self.path.lanes, cx)
    }

    /// For an access whose route holds for this base.
    #[inline(always)]
    pub(super) fn tell_by_route(&self, op: &Transfer, base: u64, cx: &mut Context) {
        if !self.tell_gist(op, base, cx) {
            let Route { window, placed, .. } = cx.space.routes[op.route];
            let start = window.as_heard(op.address(base), &self.memory);
            let addresses = (start, Offsets::Pattern(placed));
            self.tell_access(op, &window, addresses, (&self.path.lanes, None), cx);
        }
    }

    /// Tells of a region's steps and accesses, while the registers are still as they are before it.
    /// Returns whether its stores are still wanted.
    #[inline(never)]
    pub(super) fn tell_region(&mut self, ops: Range<usize>, cx: &mut Context) -> bool {
        for pc in ops {
            match &cx.grid.code.ops[pc] {
                Op::Steps(sites) => self.tell_steps(sites, cx),
                Op::Transfer(op) => {
                    self.path.pc = pc;
                    if !self.memory.local.is_empty() {
                        self.tell_local(op, cx);
                    }
                    if self.has_route(op, cx) {
                        let base = self.registers.at(op.address).row.base;
                        if !self.tell_before_route(op, base, cx) {
                            return false;
                        }
                        self.tell_by_route(op, base, cx);
                    }
                }
                _ => {}
            }
        }
        true
    }

    #[inline(always)]
    pub(super) fn tell_steps(&self, sites: &Range<usize>, cx: &mut Context) {
        let steps = self.steps(self.path.frame, sites.clone(), cx);
        cx.tell(|observer| observer.steps(&steps, &self.path.lanes));
    }

    /// Returns whether the observer needs no more.
    #[inline(always)]
    fn tell_gist(&self, op: &Transfer, base: u64, cx: &mut Context) -> bool {
        let Route { window, placed, .. } = &cx.space.routes[op.route];
        if matches!(window.space, Space::Local | Space::Param) {
            return true;
        }
        let is_plain = op.access.kind == AccessKind::Load && op.access.ordering == Ordering::Weak;
        is_plain && self.flights.is_empty() && {
            let load = Glance {
                block: self.numbers.start,
                site: cx.grid.code.site(self.path.pc),
                space: window.space,
                lanes: &self.path.lanes,
                base: window.as_heard(op.address(base), &self.memory),
                origin: window.base,
                pattern: placed.0 as usize,
            };
            cx.observer.as_mut().is_some_and(|it| it.skim(&load))
        }
    }

    /// A call fills its callee's frame with no instruction, so then there is nothing true to tell.
    #[inline(never)]
    pub(super) fn tell_local(&self, op: &Transfer, cx: &mut Context) {
        let [kernel] = &cx.grid.launch.kernel.form().routines[..] else {
            return;
        };
        if cx.grid.code.calls_runtime {
            return;
        }
        let base = match op.access.addressing {
            Addressing::Local => 0,
            Addressing::Generic => LOCAL_BASE,
            _ => return,
        };
        let (slot, at) = (self.registers.at(op.address), self.here(cx));
        let offset = |thread| {
            let offset = op.address(slot.get(thread)).wrapping_sub(base);
            (offset < kernel.frame_bytes.into()).then_some(offset as u32)
        };
        let access = LocalAccess {
            kind: op.access.kind,
            size: op.size,
            lanes: &self.path.lanes,
            frame_bytes: kernel.frame_bytes,
            is_uniform: slot.is_uniform(),
            offset: &offset,
        };
        if let Some(observer) = &mut cx.observer {
            observer.local_access(at, &access);
        }
    }

    /// Returns whether the store is still wanted.
    #[inline(never)]
    pub(super) fn tell_before_store(
        &self,
        op: &Transfer,
        window: &Window,
        addresses: (u64, Offsets),
        lanes: &Lanes,
        cx: &mut Context,
    ) -> bool {
        if window.space == Space::Global {
            let (at, access) = (
                self.here(cx),
                self.access(
                    op,
                    window,
                    addresses,
                    (lanes, None),
                    (&cx.space, &cx.recent),
                ),
            );
            if let Some(observer) = &mut cx.observer {
                observer.before_store(at, &access);
            }
        }
        !cx.halt_if_heard_enough()
    }

    #[inline(never)]
    pub(super) fn tell_access(
        &self,
        op: &Transfer,
        window: &Window,
        addresses: (u64, Offsets),
        lanes: (&Lanes, Option<&Lanes>),
        cx: &mut Context,
    ) {
        if op.access.is_argument || matches!(window.space, Space::Local | Space::Param) {
            return;
        }
        let (at, access) = (
            self.here(cx),
            self.access(op, window, addresses, lanes, (&cx.space, &cx.recent)),
        );
        let may_be_early = !self.flights.is_empty()
            && access.space == Space::Shared
            && access.kind != AccessKind::Store;
        let early = may_be_early
            .then(|| self.flights.early_read(&access, cx))
            .flatten();
        if let Some(observer) = &mut cx.observer {
            observer.access(at, &access);
            if let Some(early) = early {
                observer.early_read(at, early);
            }
        }
    }

    #[inline(always)]
    fn access<'a>(
        &'a self,
        op: &Transfer,
        window: &Window,
        (base, offsets): (u64, Offsets),
        (lanes, earlier): (&'a Lanes, Option<&'a Lanes>),
        (workspace, recent): (&'a Workspace, &'a Recent),
    ) -> Access<'a> {
        let count = workspace.offsets[0].bytes() / size_of::<i32>();
        let (offsets, pattern) = match offsets {
            Offsets::Pattern(id) => {
                let pattern = workspace.patterns.get(id);
                (pattern.offsets(), Some(pattern))
            }
            // SAFETY: the row has this many, and nothing writes it while the observer listens.
            Offsets::Row(row) => unsafe {
                (
                    std::slice::from_raw_parts(workspace.offsets[row].start(), count),
                    None,
                )
            },
        };
        let ([a, b, c, d], registers) = (op.values, &self.registers);
        Access {
            kind: op.access.kind,
            space: window.space,
            allocation: recent.allocation(window),
            lanes,
            base,
            offsets,
            pattern,
            size: op.size,
            elements: op.access.elements,
            is_float: !op.access.element.is_integer(),
            ordering: op.access.ordering,
            scope: op.access.scope,
            earlier,
            values: [
                registers.at(a),
                registers.at(b),
                registers.at(c),
                registers.at(d),
            ],
            // SAFETY: as above.
            updated: unsafe { std::slice::from_raw_parts(workspace.results[1].start(), count) },
        }
    }
}
