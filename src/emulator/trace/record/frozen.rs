//! A copy of this process, forked just before a launch, that replays any block of it on request.
//!
//! The copy never returns to the program, so no host code runs twice, and it sees the very memory
//! that the launch saw. It shares that memory with the program until the program changes it. Each
//! replay runs in a further copy, which leaves the first as it was.

use std::ffi::CString;
use std::fs;
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{SigHandler, Signal, signal};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{self, ForkResult, Pid};

use super::budget::Budget;
use super::detail::{DetailRecorder, Wanted};
use crate::emulator::exec::{Launch, coordinates};
use crate::emulator::findings::SourceLine;
use crate::emulator::trace::wire::{self, Answer, Numbering, Paused, ReplayRequest};
use crate::emulator::trace::{Description, Provenance};

/// Answers the debugger about a launch that has yet to run, until the socket is closed.
pub type ServeDebugger = fn(&Launch, &UnixStream);

pub struct Replayer<'a> {
    pub launch: &'a Launch<'a>,
    pub description: &'a Description,
    pub launched_at: Option<&'a SourceLine>,
    pub socket: &'a UnixStream,
    pub block_bytes: u64,
}

/// The further copies that serve the debugger.
pub struct Debuggers {
    serve: ServeDebugger,
    running: Vec<Pid>,
}

impl Debuggers {
    pub fn new(serve: ServeDebugger) -> Self {
        let running = Vec::new();
        Self { serve, running }
    }

    /// Starts one on the socket that comes next.
    fn start(&mut self, launch: &Launch, from: &UnixStream) {
        let is_alive =
            |it: &Pid| waitpid(*it, Some(WaitPidFlag::WNOHANG)) == Ok(WaitStatus::StillAlive);
        self.running.retain(is_alive);
        if let Some(socket) = wire::receive_socket(from) {
            let serve = || {
                detach(socket.as_raw_fd());
                (self.serve)(launch, &socket);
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

pub fn in_a_fork(work: impl FnOnce()) -> Option<Pid> {
    // SAFETY: no worker runs between launches. The copy uses only the engine and the allocator,
    // which the C library makes safe to use after a fork, and it ends without running destructors.
    unsafe {
        match unistd::fork().ok()? {
            ForkResult::Parent { child } => Some(child),
            ForkResult::Child => {
                let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
                libc::_exit(outcome.is_err().into())
            }
        }
    }
}

/// Whether it ended well.
pub fn reap(child: Pid) -> bool {
    loop {
        match waitpid(child, None) {
            Err(Errno::EINTR) => {}
            status => return matches!(status, Ok(WaitStatus::Exited(_, 0))),
        }
    }
}

impl Replayer<'_> {
    /// The copy lives until the parent closes its socket. False if no more processes can be had.
    pub fn fork(&self, debuggers: &mut Debuggers) -> bool {
        in_a_fork(|| self.serve(debuggers)).is_some()
    }

    fn serve(&self, debuggers: &mut Debuggers) {
        detach(self.socket.as_raw_fd());
        while let Some(request) = wire::receive(self.socket) {
            match request {
                ReplayRequest::Replay {
                    block,
                    provenance,
                    numbering,
                } => {
                    if !in_a_fork(|| self.replay(block, provenance, &numbering)).is_some_and(reap) {
                        return;
                    }
                }
                ReplayRequest::Debug => debuggers.start(self.launch, self.socket),
                ReplayRequest::Proceed | ReplayRequest::Nothing => {}
            }
        }
    }

    fn replay(&self, block: u64, provenance: Provenance, numbering: &Numbering) {
        // Both belong to this short-lived process alone.
        static STOP: AtomicBool = AtomicBool::new(false);
        static ABANDONED: AtomicBool = AtomicBool::new(false);
        if let Ok(socket) = self.socket.try_clone() {
            let watch = move || {
                let waiting = &mut [PollFd::new(socket.as_fd(), PollFlags::POLLIN)];
                while poll(waiting, PollTimeout::NONE) == Err(Errno::EINTR) {}
                ABANDONED.store(true, Relaxed);
                STOP.store(true, Relaxed);
            };
            std::thread::Builder::new().spawn(watch).ok();
        }
        let exists = block < self.launch.grid.iter().map(|&it| u64::from(it)).product();
        let is_alone = provenance == Provenance::Replayed;
        let launch = Launch {
            only_block: is_alone.then(|| coordinates(block, self.launch.grid)),
            cancel: &STOP,
            meter: None,
            print: &|_, _| {},
            ..*self.launch
        };
        let wanted = Wanted {
            focus: (block, &Budget::new(self.block_bytes)),
            others: &Budget::new(0),
            done: &STOP,
        };
        // One worker runs on this thread, as it must: a fork has none of the program's others.
        // It also gives the blocks the same order in every replay.
        let mut recorders = [DetailRecorder::new(
            &launch,
            self.description,
            self.launched_at,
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

/// Lets go of the program's terminal, files and signal handlers, so that nobody waits for the copy.
pub(super) fn detach(keep: RawFd) {
    unistd::setsid().ok();
    if let Ok(name) = CString::new(wire::REPLAYER) {
        nix::sys::prctl::set_name(&name).ok();
    }
    std::env::set_current_dir("/").ok();
    for kind in Signal::iterator() {
        // SAFETY: the default action runs no code of ours.
        unsafe { signal(kind, SigHandler::SigDfl) }.ok();
    }
    let open = fs::read_dir("/proc/self/fd")
        .into_iter()
        .flatten()
        .flatten();
    let open: Vec<RawFd> = open
        .filter_map(|it| it.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open.into_iter().filter(|&it| it != keep) {
        // SAFETY: their owners belong to the program, to which this process never returns.
        unsafe { libc::close(descriptor) };
    }
}
