//! Calls, exits, barriers and the meetings of a warp's lanes.

use super::paths::{Path, State};
use super::{Arrival, Pause, Progress, Warp};
use crate::emulator::exec::FaultKind;
use crate::emulator::exec::code::{Action, Call, Callee, Control, Effect, run_in_registers};
use crate::emulator::exec::context::Context;
use crate::emulator::exec::fault::Trap;
use crate::emulator::exec::frames::ROOT;
use crate::emulator::exec::registers::{Mask, Reg, blend, first_lane, lanes_of, mask_where, union};

const BARRIERS: u32 = 16;

fn control_at<'a>(pc: usize, context: &Context<'a>) -> Option<&'a Control> {
    match &context.grid.code.ops[pc].effect {
        Effect::Control(control) => Some(control),
        _ => None,
    }
}

impl Warp {
    /// Runs the control op that the running path is at, for its `active` lanes.
    #[inline(always)]
    pub(super) fn control<const OBSERVED: bool>(
        &mut self,
        control: &Control,
        active: Mask,
        context: &mut Context,
    ) -> Option<Pause> {
        let Path { pc, frame, .. } = self.path;
        match control {
            &Control::Barrier { id, threads, waits } => {
                let value = |register| self.lanes.registers.row(register)[first_lane(active)];
                let arrival = Arrival {
                    barrier: value(id) % BARRIERS,
                    threads: threads.map(value),
                    waits,
                };
                return self.arrive::<OBSERVED>(arrival, active, context);
            }
            Control::Exit => {
                if OBSERVED {
                    let at = self.at(frame, pc, context);
                    context.tell(|observer| observer.exit(at, active));
                }
                if active == self.live && frame == ROOT {
                    (self.live, self.path.lanes) = (0, 0);
                    return Some(Pause::Finished);
                }
                self.retire(active, context);
            }
            Control::WarpSync { members, exchange } => {
                if self.meet(*members, exchange.as_ref(), active, context) {
                    self.path.pc += 1;
                    return None;
                }
            }
            Control::Switch { selector, targets } => {
                self.switch(*selector, targets, active, context)
            }
            Control::Call(call) => self.call(call, active, context),
            Control::Return => self.return_to_caller(active, context),
        }
        self.step_the_rest();
        None
    }

    #[inline(always)]
    pub(super) fn arrive<const OBSERVED: bool>(
        &mut self,
        arrival: Arrival,
        active: Mask,
        context: &mut Context,
    ) -> Option<Pause> {
        let Path { pc, frame, .. } = self.path;
        if OBSERVED {
            let at = self.at(frame, pc, context);
            context.tell(|observer| observer.barrier_arrive(at, active, arrival.barrier));
        }
        if active == self.live {
            self.path.pc += 1;
            self.arrival = arrival;
            return Some(Pause::Barrier);
        }
        self.send(active, frame, pc, State::Arrived(arrival));
        self.step_the_rest();
        None
    }

    /// Ends lanes of the running path. Others may have been waiting only for them.
    pub(super) fn retire(&mut self, lanes: Mask, context: &mut Context) {
        self.live &= !lanes;
        self.path.lanes &= !lanes;
        self.frames.switch_to(self.path.frame, &mut self.lanes);
        self.frames.unwind(lanes);
        self.release_meetings(context);
    }

    fn switch(
        &mut self,
        selector: Reg<u32>,
        targets: &[usize],
        active: Mask,
        context: &mut Context,
    ) {
        let Path { pc, frame, .. } = self.path;
        let choices = *self.lanes.registers.row(selector);
        for lane in lanes_of(active) {
            if let Some(&target) = targets.get(choices[lane] as usize) {
                let state = self.state_after_jump(pc, target, context);
                self.send(1 << lane, frame, target, state);
            } else {
                let (lanes, kind) = (1 << lane, FaultKind::Trap);
                self.trap(Trap { lanes, kind }, context);
            }
        }
    }

    fn call(&mut self, call: &Call, active: Mask, context: &mut Context) {
        let pointers = match call.callee {
            Callee::Routine(routine) => return self.enter(call, routine, active, context),
            Callee::Pointer(register) => *self.lanes.registers.row(register),
        };
        let mut rest = active;
        while rest != 0 {
            let address = pointers[first_lane(rest)];
            let lanes = rest & mask_where(|lane| pointers[lane] == address);
            match context.grid.code.routines_by_address.get(&address) {
                Some(&routine) => self.enter(call, routine, lanes, context),
                None => {
                    let kind = FaultKind::BadCall { address };
                    self.trap(Trap { lanes, kind }, context);
                }
            }
            rest &= !lanes;
        }
    }

    fn enter(&mut self, call: &Call, routine: usize, lanes: Mask, context: &mut Context) {
        self.frames.switch_to(self.path.frame, &mut self.lanes);
        let site = (self.path.pc, call);
        let Some(frame) = (self.frames).push(site, routine, lanes, &mut self.lanes, context) else {
            let kind = FaultKind::StackOverflow;
            return self.trap(Trap { lanes, kind }, context);
        };
        // Recursion can go on for ever with no jump back.
        let state = match context.grid.must_stop() {
            true => State::Yielded(Progress::Working),
            false => State::Ready,
        };
        self.send(
            lanes,
            frame,
            context.grid.code.routines[routine].entry,
            state,
        );
    }

    fn return_to_caller(&mut self, active: Mask, context: &Context) {
        if let Some((frame, pc)) = self.frames.caller()
            && let Some(Control::Call(call)) = control_at(pc, context)
        {
            self.frames.pop(call, active, &mut self.lanes, context);
            self.send(active, frame, pc + 1, State::Ready);
        }
    }

    /// Brings lanes to a `_sync` op. Returns true if all whom they name came with them.
    fn meet(
        &mut self,
        members: Reg<u32>,
        exchange: Option<&Action>,
        active: Mask,
        context: &mut Context,
    ) -> bool {
        let Path { pc, frame, .. } = self.path;
        let members = self.lanes.registers.row(members);
        let named = union(|lane| members[lane] & (active >> lane & 1).wrapping_neg());
        self.lanes.members = blend(active, members, &self.lanes.members);
        if named & self.live & !active != 0 {
            self.send(active, frame, pc, State::Syncing);
            self.release_meetings(context);
            return false;
        }
        self.lanes.present = active;
        self.announce_meetings(frame, pc, context);
        self.exchange(exchange, active, context);
        true
    }

    fn exchange(&mut self, exchange: Option<&Action>, lanes: Mask, context: &mut Context) {
        if let Some(exchange) = exchange {
            run_in_registers(exchange, &mut self.lanes, context, lanes);
        }
    }

    /// Tells the observer of each group among the lanes that are present.
    fn announce_meetings(&self, frame: usize, pc: usize, context: &mut Context) {
        let mut rest = self.lanes.present;
        while rest != 0 && context.observer.is_some() {
            let first = first_lane(rest);
            let group = rest & (self.lanes.members[first] | 1 << first);
            let at = self.at(frame, pc, context);
            context.tell(|observer| observer.warp_sync(at, group));
            rest &= !group;
        }
    }

    /// Lets go each group whose lanes are all at `_sync` ops, which need not be the same one.
    fn release_meetings(&mut self, context: &mut Context) {
        let syncing = self
            .parked
            .iter()
            .filter(|path| path.state == State::Syncing);
        let waiting = syncing.fold(0, |lanes, path| lanes | path.lanes);
        let group = |lane: usize| self.lanes.members[lane] & self.live;
        let is_complete = |&lane: &usize| {
            group(lane) & !waiting == 0
                && lanes_of(group(lane)).all(|other| group(other) == group(lane))
        };
        let complete = lanes_of(waiting).filter(is_complete);
        let released = complete.fold(0, |lanes, lane| lanes | 1 << lane);
        self.lanes.present = released;
        let mut announced = false;
        let is_released = |path: &Path| path.state == State::Syncing && path.lanes & released != 0;
        while let Some(index) = self.parked.iter().position(is_released) {
            let path = self.parked.swap_remove(index);
            if !std::mem::replace(&mut announced, true) {
                self.announce_meetings(path.frame, path.pc, context);
            }
            if let Some(Control::WarpSync { exchange, .. }) = control_at(path.pc, context) {
                self.frames.switch_to(path.frame, &mut self.lanes);
                self.exchange(exchange.as_ref(), path.lanes & released, context);
            }
            self.park(Path {
                lanes: path.lanes & !released,
                ..path
            });
            self.park(Path {
                lanes: path.lanes & released,
                pc: path.pc + 1,
                state: State::Ready,
                ..path
            });
        }
    }
}
