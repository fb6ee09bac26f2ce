//! Runs blocks of a kept launch again, always in a further copy of the process.

use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::kernel::DebugKernel;
use super::model::DebugError;
use super::wire::Company;
use crate::emulator::exec::{
    Access, At, Fault, FaultKind, Glance, Kernel, Lanes, Launch, Observer, coordinates,
};
use crate::emulator::findings::Scene;
use crate::emulator::trace::record::{in_a_fork, reap};
use crate::emulator::trace::wire;
use crate::geometry::Shape;

/// It belongs to the short-lived copy alone.
static STOP: AtomicBool = AtomicBool::new(false);

/// Ends the run that this copy makes, soon. Its observer may hear a little more.
pub fn stop() {
    STOP.store(true, Relaxed);
}

pub fn is_stopped() -> bool {
    STOP.load(Relaxed)
}

/// A launch, and what it takes to run its blocks again.
pub struct Replay<'a> {
    pub number: u64,
    /// With the program's own kernel, and memory as it was before that ran.
    pub launch: &'a Launch<'a>,
    pub kernel: DebugKernel,
    pub company: Company,
    /// Anything to read on it abandons the question that is being answered.
    pub parent: &'a UnixStream,
}

/// A copy of this process, which is killed when this is dropped.
pub struct Forked {
    process: Pid,
    pub socket: UnixStream,
}

impl Drop for Forked {
    fn drop(&mut self) {
        kill(self.process, Signal::SIGKILL).ok();
        reap(self.process);
    }
}

impl Replay<'_> {
    pub fn shape(&self) -> Shape {
        Shape {
            grid: self.launch.grid.into(),
            block: self.launch.block.into(),
        }
    }

    pub fn threads(&self) -> usize {
        self.launch.threads_per_block() as usize
    }

    pub fn fork(&self, work: impl FnOnce(&UnixStream)) -> Result<Forked, DebugError> {
        let none = || DebugError::Refused("no more processes can be started for the replay".into());
        let (socket, theirs) = UnixStream::pair().map_err(|_| none())?;
        let process = in_a_fork(|| {
            nix::sys::prctl::set_pdeathsig(Signal::SIGKILL).ok();
            work(&theirs);
        });
        let process = process.ok_or_else(none)?;
        Ok(Forked { process, socket })
    }

    /// Waits until a copy has something to say.
    pub fn wait(&self, forked: &Forked) -> Result<(), DebugError> {
        let mut both =
            [self.parent, &forked.socket].map(|it| PollFd::new(it.as_fd(), PollFlags::POLLIN));
        while poll(&mut both, PollTimeout::NONE).is_err() {}
        self.go_on()
    }

    /// Fails once the question has been abandoned.
    pub fn go_on(&self) -> Result<(), DebugError> {
        match wire::is_readable(self.parent, 0) {
            true => Err(DebugError::Cancelled),
            false => Ok(()),
        }
    }

    /// Does `work` in a copy, so that this process's memory stays as it is.
    pub fn apart<T: Serialize + DeserializeOwned>(
        &self,
        work: impl FnOnce() -> T,
    ) -> Result<T, DebugError> {
        let forked = self.fork(|socket| drop(wire::send(socket, &work())))?;
        self.wait(&forked)?;
        wire::receive(&forked.socket).ok_or(DebugError::Lost)
    }

    /// Whether blocks may wait for each other, and so cannot be run one at a time.
    fn runs_together(&self) -> bool {
        self.launch.cooperative || self.company == Company::Earlier && self.launch.kernel.polls()
    }

    /// Runs these blocks in the debugger's code, and any that they may need. `observer` may hear
    /// the accesses of those, and must call [`stop`] once it has heard all that it wants.
    pub fn run(&self, blocks: Range<u64>, observer: &mut impl Observer) {
        let debugged = &self.kernel.kernel;
        if self.runs_together() {
            return self.run_code(debugged, None, observer);
        }
        let first = match self.company {
            Company::None => blocks.start,
            Company::Earlier => 0,
        };
        for block in (first..blocks.end).take_while(|_| !is_stopped()) {
            match block < blocks.start {
                true => self.run_code(self.launch.kernel, Some(block), &mut Unprobed(observer)),
                false => self.run_code(debugged, Some(block), observer),
            }
        }
    }

    /// Runs the whole launch in the program's own code, and tells only of its accesses.
    pub fn run_whole(&self, observer: &mut impl Observer) {
        self.run_code(self.launch.kernel, None, &mut Unprobed(observer));
    }

    fn run_code(&self, kernel: &Kernel, block: Option<u64>, observer: &mut impl Observer) {
        let launch = Launch {
            kernel,
            only_block: block.map(|it| coordinates(it, self.launch.grid)),
            cancel: &STOP,
            may_be_woken: &|| false,
            meter: None,
            print: &|_, _| {},
            ..*self.launch
        };
        // One worker gives the blocks the same order in every replay.
        launch.run_observed(std::slice::from_mut(observer));
    }

    /// What the lowest of these threads did.
    pub fn explain(&self, at: At, lanes: &Lanes, kind: &FaultKind) -> String {
        let launch = self.launch;
        let fault = Fault {
            kind: kind.clone(),
            kernel: launch.kernel.name().into(),
            location: at.location.cloned(),
            block: coordinates(at.block, launch.grid),
            thread: coordinates(lanes.lowest() as u64, launch.block),
            threads: 1,
            counted_all: true,
        };
        let scene = Scene::new(launch.kernel, launch.params, None, |_| None);
        scene.explain(&fault).message
    }
}

/// Passes on only the accesses of code whose sites are not the debugger's.
struct Unprobed<'a, O>(&'a mut O);

impl<O: Observer> Observer for Unprobed<'_, O> {
    fn skim(&mut self, _: &Glance) -> bool {
        true
    }

    fn access(&mut self, at: At, access: &Access) {
        self.0.access(at, access);
    }
}
