//! The child's side of a trace: decides what each launch may keep, and sends it to the parent.

mod accessed;
mod bits;
mod budget;
mod buffers;
mod calls;
mod contents;
mod counting;
mod detail;
mod elements;
mod extents;
mod footprint;
mod forks;
mod frozen;
mod lines;
mod marks;
mod printing;
mod recording;
mod shapes;
mod sites;
mod threads;
mod touches;
mod unwritten;
mod warps;

use std::collections::HashMap;
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use nix::fcntl::{FcntlArg, FdFlag, fcntl};

use budget::Allowance;
pub use calls::{LibraryCall, LibraryOperand};
use contents::{Before, Keeper};
pub use extents::declare_extents;
pub use forks::{in_a_fork, reap};
pub use frozen::Services;
use frozen::{Debuggers, Replayer};
pub use recording::{LaunchContext, Recording};
pub use unwritten::host_writes;

use super::wire::{self, Detail, Listed, TraceConfig, TraceMessage, TraceOptions};
use super::{Description, Launch};
use crate::emulator::exec;
use crate::emulator::memory::Memory;

/// How many launches of a kernel are listed past the limit, and how many can be replayed.
const LAUNCHES_PER_KERNEL: u64 = 4;
/// Frozen copies may pin this many times the cap on detail, should the program overwrite it all.
const PINNED_FACTOR: u64 = 4;

#[derive(Default)]
struct KernelState {
    listed: u64,
    frozen: u64,
    /// By dynamic shared memory.
    descriptions: HashMap<u32, Arc<Description>>,
}

pub struct Session {
    options: TraceOptions,
    channel: UnixStream,
    /// Those that no frozen copy has taken, with their numbers.
    slots: Vec<(usize, UnixStream)>,
    kernels: HashMap<String, KernelState>,
    /// The number of the launch under way, or of the next.
    number: u64,
    /// Half of the cap is for launches at large, and half for the chosen one and for replays.
    bytes_left: u64,
    pinned: u64,
    /// That of the launch under way, if it has a frozen copy.
    slot: Option<usize>,
    debuggers: Debuggers,
    keeper: Keeper,
    before: Option<Before>,
}

/// Whether the program goes on after a launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Continue,
    Stop,
}

impl Session {
    /// # Safety
    /// The configuration's descriptors must be open sockets that nothing else owns.
    pub unsafe fn new(config: &TraceConfig, services: Services) -> Self {
        let adopt = |&descriptor: &RawFd| {
            // SAFETY: the caller's promise.
            let socket = unsafe { UnixStream::from_raw_fd(descriptor) };
            fcntl(&socket, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC)).ok();
            socket
        };
        Self {
            options: config.options,
            channel: adopt(&config.channel),
            slots: config.slots.iter().map(adopt).enumerate().collect(),
            kernels: HashMap::new(),
            number: 0,
            bytes_left: config.options.settings.detail_bytes() / 2,
            pinned: 0,
            slot: None,
            debuggers: Debuggers::new(services),
            keeper: Keeper::new(
                config.readers.iter().map(adopt).collect(),
                PINNED_FACTOR * config.options.settings.detail_bytes(),
                config.options.stop_after.is_some(),
            ),
            before: None,
        }
    }

    fn is_chosen(&self) -> bool {
        self.options.stop_after == Some(self.number)
    }

    /// None if this launch is not to be listed. Call [`Self::end`] in either case.
    pub fn begin<'a>(
        &mut self,
        launch: &'a exec::Launch<'a>,
        context: impl FnOnce() -> LaunchContext,
    ) -> Option<Recording<'a>> {
        if let (Detail::Paused, [(_, socket)]) = (self.options.detail, &self.slots[..]) {
            if !self.debuggers.pause(self.number, launch, socket) {
                // SAFETY: it takes no pointers.
                unsafe { libc::_exit(0) }
            }
            return None;
        }
        let (is_chosen, cap) = (self.is_chosen(), self.options.settings.detail_bytes());
        self.take_place_in_list(launch.kernel.name())
            .then_some(())?;
        let kernel = self.kernels.get_mut(launch.kernel.name())?;
        let description = kernel.descriptions.entry(launch.dynamic_shared);
        let description = description
            .or_insert_with(|| Arc::new(Description::of(launch)))
            .clone();
        let context = context();
        let deserves_copy = kernel.frozen < LAUNCHES_PER_KERNEL
            && (self.pinned == 0 || self.pinned + launch.memory.used() <= PINNED_FACTOR * cap)
            // The last slot waits for the chosen launch.
            && self.slots.len() > usize::from(self.options.stop_after.is_some());
        if let Some((_, socket)) = self.slots.last().filter(|_| deserves_copy || is_chosen) {
            let replayer = Replayer {
                launch,
                number: self.number,
                description: Arc::clone(&description),
                context: &context,
                options: self.options,
                socket,
            };
            if replayer.fork(&mut self.debuggers) {
                self.slot = self.slots.pop().map(|(slot, _)| slot);
                self.pinned += launch.memory.used();
                kernel.frozen += 1;
            }
        }
        let allowance = self.keep_memory(launch.kernel.name(), launch.memory);
        Some(Recording::new(
            self.number,
            launch,
            description,
            context,
            allowance,
            self.options,
        ))
    }

    /// Whether a launch of this name is listed.
    fn take_place_in_list(&mut self, name: &str) -> bool {
        let has_room = self.number < self.options.settings.launches || self.is_chosen();
        let kernel = self.kernels.entry(name.to_owned()).or_default();
        let is_listed = has_room || kernel.listed < LAUNCHES_PER_KERNEL;
        kernel.listed += u64::from(is_listed);
        is_listed
    }

    /// Keeps memory as a launch finds it. Gives what the rest of its detail may take.
    fn keep_memory(&mut self, name: &str, memory: &Memory) -> Allowance {
        let is_chosen = self.is_chosen();
        let allowance = Allowance::out_of(match self.options.detail {
            Detail::Counters | Detail::Paused => 0,
            Detail::Blocks if is_chosen => self.options.settings.detail_bytes() / 2,
            Detail::Blocks => self.bytes_left,
        });
        self.before = (self.options.detail == Detail::Blocks).then(|| {
            self.keeper
                .begin((name, memory), allowance.contents, is_chosen)
        });
        allowance
    }

    /// `run` carries the call out. A paused program does not wait before it: there is nothing to replay.
    pub fn library_call(
        &mut self,
        call: &LibraryCall,
        memory: &Memory,
        run: impl FnOnce(),
    ) -> Verdict {
        if self.options.listed == Listed::Kernels {
            run();
            return Verdict::Continue;
        }
        let is_listed = self.options.detail != Detail::Paused && self.take_place_in_list(call.name);
        let allowance = is_listed.then(|| self.keep_memory(call.name, memory));
        run();
        self.send(
            memory,
            allowance.map(|it| call.to_launch(self.number, it.elements)),
        )
    }

    pub fn end(&mut self, launch: &exec::Launch, trace: Option<Launch>) -> Verdict {
        self.send(launch.memory, trace)
    }

    fn send(&mut self, memory: &Memory, trace: Option<Launch>) -> Verdict {
        let message = trace.map_or(TraceMessage::Unlisted, |mut trace| {
            if let Some(before) = self.before.take() {
                self.keeper.end(before, memory, &mut trace.buffers);
            }
            self.bytes_left = self.bytes_left.saturating_sub(budget::spent_on(&trace));
            let slot = self.slot.take();
            trace.replayable = slot.is_some();
            let launch = Box::new(trace);
            TraceMessage::Listed { launch, slot }
        });
        // Nobody need listen to a paused program.
        let is_sent =
            self.options.detail == Detail::Paused || wire::send(&self.channel, &message).is_ok();
        if self.is_chosen() || !is_sent {
            wire::send(&self.channel, &TraceMessage::Stopping).ok();
            return Verdict::Stop;
        }
        self.number += 1;
        Verdict::Continue
    }
}
