//! A copy of this process, forked just before a launch, that replays any block of it on request.
//!
//! The copy never returns to the program, so no host code runs twice, and it sees the very memory
//! that the launch saw. It shares that memory with the program until the program changes it. Each
//! replay runs in a further copy, which leaves the first as it was.

use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

use super::budget::{Allowance, Budget};
use super::contents::Keeper;
use super::detail::{DetailRecorder, Wanted};
use super::forks::{detach, in_a_fork, reap};
use super::recording::{LaunchContext, Recording};
use crate::emulator::exec::{Launch, coordinates};
use crate::emulator::findings::{SourceLine, source};
use crate::emulator::relink::relink;
use crate::emulator::trace::wire::{self, Answer, Numbering, Paused, ReplayRequest, Retraced};
use crate::emulator::trace::{self, Description, Provenance, TraceOptions};

/// Both are set only in the short-lived process of one replay.
static STOP: AtomicBool = AtomicBool::new(false);
static ABANDONED: AtomicBool = AtomicBool::new(false);

/// What a copy needs of the runtime.
#[derive(Clone, Copy)]
pub struct Services {
    /// Answers the debugger about a launch that has yet to run, until the socket is closed.
    pub debug: fn(&Launch, &UnixStream),
    /// Runs a launch under a recording and the checks, and reports nothing.
    pub trace: fn(&Launch, &Recording, Option<SourceLine>) -> Option<trace::Launch>,
}

pub struct Replayer<'a> {
    pub launch: &'a Launch<'a>,
    pub number: u64,
    pub description: Arc<Description>,
    pub context: &'a LaunchContext,
    pub options: TraceOptions,
    pub socket: &'a UnixStream,
}

/// The further copies that serve the debugger.
pub struct Debuggers {
    services: Services,
    running: Vec<Pid>,
}

impl Debuggers {
    pub fn new(services: Services) -> Self {
        let running = Vec::new();
        Self { services, running }
    }

    /// Starts one on the socket that comes next.
    fn start(&mut self, launch: &Launch, from: &UnixStream) {
        let is_alive =
            |it: &Pid| waitpid(*it, Some(WaitPidFlag::WNOHANG)) == Ok(WaitStatus::StillAlive);
        self.running.retain(is_alive);
        if let Some(socket) = wire::receive_socket(from) {
            let serve = || {
                detach(socket.as_raw_fd());
                (self.services.debug)(launch, &socket);
            };
            let started = in_a_fork(serve);
            self.running.extend(started);
        }
    }

    /// Holds the program itself before a launch. Returns whether it may go on.
    pub fn pause(&mut self, number: u64, launch: &Launch, socket: &UnixStream) -> bool {
        let paused = Paused {
            number,
            symbol: launch.kernel.name().to_owned(),
            bytes: launch.memory.used(),
        };
        wire::send(socket, &paused).ok();
        while let Some(request) = wire::receive(socket) {
            match request {
                ReplayRequest::Debug => self.start(launch, socket),
                ReplayRequest::Proceed => return true,
                _ => {}
            }
        }
        false
    }
}

impl Replayer<'_> {
    /// The copy lives until the parent closes its socket. False if no more processes can be had.
    pub fn fork(&self, debuggers: &mut Debuggers) -> bool {
        in_a_fork(|| self.serve(debuggers)).is_some()
    }

    fn serve(&self, debuggers: &mut Debuggers) {
        detach(self.socket.as_raw_fd());
        let (mut kernel, mut description) = (self.launch.kernel.clone(), self.description.clone());
        while let Some(request) = wire::receive(self.socket) {
            let mut asker = None;
            if let ReplayRequest::Retrace(edit) = &request {
                let Some(socket) = wire::receive_socket(self.socket) else {
                    return;
                };
                let texts = Vec::from_iter(edit.ptx.iter().map(String::as_str));
                match relink(&kernel, &texts, self.launch.memory) {
                    Ok(linked) => {
                        source::use_texts(edit.texts.clone());
                        (kernel, asker) = (linked.kernel, Some(socket));
                    }
                    Err(_) => drop(wire::send(&socket, &Retraced::None)),
                }
            }
            let launch = &Launch {
                kernel: &kernel,
                cancel: &STOP,
                may_be_woken: &|| false,
                meter: None,
                print: &|_, _| {},
                ..*self.launch
            };
            if asker.is_some() {
                description = Arc::new(Description::of(launch));
            }
            let description = Arc::clone(&description);
            let current = Replayer {
                launch,
                description,
                ..*self
            };
            match request {
                ReplayRequest::Replay {
                    block,
                    provenance,
                    numbering,
                } => {
                    if !in_a_fork(|| current.replay(block, provenance, &numbering))
                        .is_some_and(reap)
                    {
                        return;
                    }
                }
                ReplayRequest::Debug => debuggers.start(launch, self.socket),
                ReplayRequest::Retrace(_) => {
                    let retrace =
                        |socket| in_a_fork(|| current.retrace(&socket, debuggers.services));
                    asker.and_then(retrace).map(reap);
                }
                ReplayRequest::Proceed | ReplayRequest::Nothing => {}
            }
        }
    }

    fn retrace(&self, socket: &UnixStream, services: Services) {
        stop_at_word_from(socket);
        let allowance = Allowance::out_of(self.options.settings.detail_bytes() / 2);
        let mut keeper = Keeper::new(Vec::new(), 0, false);
        let found = (self.launch.kernel.name(), self.launch.memory);
        let before = keeper.begin(found, allowance.contents, false);
        let (description, context) = (Arc::clone(&self.description), self.context.clone());
        let recording = Recording::new(
            self.number,
            self.launch,
            description,
            context,
            allowance,
            self.options,
        );
        let mut trace = (services.trace)(self.launch, &recording, self.context.launched_at.clone());
        if let Some(trace) = &mut trace {
            keeper.end(before, self.launch.memory, &mut trace.buffers);
            trace.replayable = true;
        }
        wire::send(socket, &trace).ok();
    }

    fn replay(&self, block: u64, provenance: Provenance, numbering: &Numbering) {
        stop_at_word_from(self.socket);
        let exists = block < self.launch.grid.iter().map(|&it| u64::from(it)).product();
        let is_alone = provenance == Provenance::Replayed;
        let launch = Launch {
            only_block: is_alone.then(|| coordinates(block, self.launch.grid)),
            ..*self.launch
        };
        let wanted = Wanted {
            focus: (
                block,
                &Budget::new(self.options.settings.detail_bytes() / 8),
            ),
            others: &Budget::new(0),
            done: &STOP,
        };
        // One worker runs on this thread, as it must: a fork has none of the program's others.
        // It also gives the blocks the same order in every replay.
        let mut recorders = [DetailRecorder::new(
            &launch,
            &self.description,
            self.context.launched_at.as_ref(),
            wanted,
        )];
        if exists {
            launch.run_observed(&mut recorders);
        }

        let [recorder] = recorders;
        let trace = recorder.finish(numbering, provenance).pop();
        if !ABANDONED.load(Relaxed) {
            wire::send(self.socket, &Answer { block, trace }).ok();
        }
    }
}

/// Abandons this process's one run once the socket has something to read, or is closed.
fn stop_at_word_from(socket: &UnixStream) {
    if let Ok(socket) = socket.try_clone() {
        let watch = move || {
            let waiting = &mut [PollFd::new(socket.as_fd(), PollFlags::POLLIN)];
            while poll(waiting, PollTimeout::NONE) == Err(Errno::EINTR) {}
            ABANDONED.store(true, Relaxed);
            STOP.store(true, Relaxed);
        };
        std::thread::Builder::new().spawn(watch).ok();
    }
}
