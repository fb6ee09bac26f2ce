//! The parent's side of a traced run. Its functions block, and suit a worker thread.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::prctl::set_pdeathsig;
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{Id, WaitPidFlag, waitid};
use nix::unistd::Pid;

use super::wire::{
    self, Answer, Detail, Numbering, ReplayRequest, TraceConfig, TraceMessage, TraceOptions,
};
use super::{BlockTrace, Launch, Provenance};
use crate::emulator::findings::source::Texts;
use crate::emulator::{EmulatedRun, EmulatorSettings, Report};
use crate::locks::lock;

/// The most launches of one run that can be replayed. Each holds a sleeping process.
const SLOTS: usize = 16;
/// How soon a cancelled replay is noticed.
const CANCEL_MS: u8 = 25;

/// One traced run. Dropping it ends the processes that were kept for replays.
pub struct Tracing {
    run: EmulatedRun,
    channel: UnixStream,
    slots: Vec<Mutex<UnixStream>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The child's ends of the sockets, until it has them.
    theirs: Vec<UnixStream>,
    child: Option<Pid>,
    stop_wanted: bool,
    slot_by_launch: HashMap<u64, usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub status: ExitStatus,
    pub report: Report,
    /// All that it made, listed or not.
    pub launches: u64,
    /// Whether `stop_after` or [`Tracing::stop`] ended it.
    pub stopped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    #[error("this launch's memory was not kept: trace again, and stop after this launch")]
    NotKept,
    #[error("the copy of the program that replays this launch has ended: trace again")]
    Lost,
    #[error("this block could not be replayed: the launch ends before it runs")]
    NeverRan,
    #[error("the replay was cancelled")]
    Cancelled,
}

impl Tracing {
    pub fn new(settings: &EmulatorSettings, options: TraceOptions) -> io::Result<Self> {
        let count = if options.detail == Detail::Blocks {
            SLOTS
        } else {
            0
        };
        let pairs = (0..count).map(|_| UnixStream::pair());
        let (slots, mut theirs): (Vec<_>, Vec<_>) = pairs.collect::<io::Result<_>>()?;
        let (channel, their_channel) = UnixStream::pair()?;
        let config = TraceConfig {
            options,
            channel: their_channel.as_raw_fd(),
            slots: theirs.iter().map(AsRawFd::as_raw_fd).collect(),
        };
        theirs.push(their_channel);
        Ok(Self {
            run: EmulatedRun::traced(settings, options.check_level, Some(config))?,
            channel,
            slots: slots.into_iter().map(Mutex::new).collect(),
            state: Mutex::new(State {
                theirs,
                ..State::default()
            }),
        })
    }

    /// As [`EmulatedRun::use_texts`].
    pub fn use_texts(&self, texts: &Texts) -> io::Result<()> {
        self.run.use_texts(texts)
    }

    /// What runs `library`, a build for the emulator. Its folder, variables and streams are yours.
    pub fn command(&self, library: &Path, args: &[impl Clone + Into<OsString>]) -> Command {
        let (program, args) = self.run.command(library, args);
        let mut command = Command::new(program);
        command.args(args);
        command
    }

    /// Runs the program, once, and hands over each listed launch as it ends.
    pub fn run(&self, command: Command, listed: &mut dyn FnMut(Launch)) -> io::Result<Outcome> {
        let mut child = self.spawn(command)?;
        let (mut launches, mut stopped) = (0, false);
        while let Some(news) = wire::receive(&self.channel) {
            match news {
                TraceMessage::Listed { launch, slot } => {
                    let entry = slot.map(|slot| (launch.number, slot));
                    lock(&self.state).slot_by_launch.extend(entry);
                    launches += 1;
                    listed(*launch);
                }
                TraceMessage::Unlisted => launches += 1,
                TraceMessage::Stopping => stopped = true,
            }
        }
        // Its id must not pass to another process while `stop` may still use it.
        let ended = WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT;
        while matches!(waitid(Id::Pid(pid(&child)), ended), Err(Errno::EINTR)) {}
        lock(&self.state).child = None;
        let status = child.wait()?;
        Ok(Outcome {
            status,
            report: self.run.report(status.code())?,
            launches,
            stopped: stopped || lock(&self.state).stop_wanted,
        })
    }

    fn spawn(&self, mut command: Command) -> io::Result<Child> {
        let mut state = lock(&self.state);
        let theirs = std::mem::take(&mut state.theirs);
        if theirs.is_empty() {
            return Err(io::Error::other("this trace has been run already"));
        }
        let inherit = move || {
            for socket in &theirs {
                fcntl(socket, FcntlArg::F_SETFD(FdFlag::empty()))?;
            }
            Ok(set_pdeathsig(Signal::SIGKILL)?)
        };
        // SAFETY: the closure makes system calls and nothing else.
        let child = unsafe { command.pre_exec(inherit) }.spawn()?;
        state.child = Some(pid(&child));
        if state.stop_wanted {
            kill(pid(&child), Signal::SIGKILL)?;
        }
        Ok(child)
    }

    /// Asks the program to end, and a running kernel is still listed. A second call kills it.
    pub fn stop(&self) {
        let mut state = lock(&self.state);
        let again = std::mem::replace(&mut state.stop_wanted, true);
        if let Some(child) = state.child {
            kill(
                child,
                if again {
                    Signal::SIGKILL
                } else {
                    Signal::SIGTERM
                },
            )
            .ok();
        }
    }

    /// A block's detail: what was kept of it, or else a replay. It works while the program runs.
    pub fn block(
        &self,
        launch: &Launch,
        block: u64,
        cancel: &AtomicBool,
    ) -> Result<Arc<BlockTrace>, ReplayError> {
        let slot = lock(&self.state)
            .slot_by_launch
            .get(&launch.number)
            .copied();
        // A replay has more room than the first recording had.
        if let Some(kept) = launch
            .block(block)
            .filter(|it| !it.cut_short || slot.is_none())
        {
            return Ok(Arc::clone(kept));
        }
        let socket = lock(&self.slots[slot.ok_or(ReplayError::NotKept)?]);
        let request = ReplayRequest::Replay {
            block,
            provenance: match launch.blocks_interact {
                true => Provenance::ReplayedWithOthers,
                false => Provenance::Replayed,
            },
            numbering: Numbering::of(launch),
        };
        // An abandoned replay may still be answering, and would not read until it had.
        while is_readable(socket.as_fd(), 0) {
            wire::receive::<Answer>(&socket).ok_or(ReplayError::Lost)?;
        }
        wire::send(&socket, &request).map_err(|_| ReplayError::Lost)?;
        while !cancel.load(Relaxed) {
            if is_readable(socket.as_fd(), CANCEL_MS) {
                let answer: Answer = wire::receive(&socket).ok_or(ReplayError::Lost)?;
                if answer.block == block {
                    return answer.trace.map(Arc::new).ok_or(ReplayError::NeverRan);
                }
            }
        }
        wire::send(&socket, &ReplayRequest::Nothing).ok();
        Err(ReplayError::Cancelled)
    }
}

fn is_readable(socket: BorrowedFd, wait_ms: u8) -> bool {
    poll(&mut [PollFd::new(socket, PollFlags::POLLIN)], wait_ms) == Ok(1)
}

fn pid(child: &Child) -> Pid {
    Pid::from_raw(child.id().cast_signed())
}
