//! The parent's side of a traced run. Its functions block, and suit a worker thread.

use std::collections::HashMap;
use std::io::{self, Read};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use nix::fcntl::{FcntlArg, FdFlag, fcntl};

use super::trace::wire::{
    self, Answer, Detail, Edit, Numbering, Paused, ReplayRequest, Retraced, TraceConfig,
    TraceMessage, TraceOptions, is_readable,
};
use super::trace::{BlockTrace, Buffer, Kept, Launch, Pieces, Provenance, When};
use crate::emulator::{EmulatedRun, EmulatorSettings};
use crate::locks::lock;

/// The most launches of one run that can be replayed. Each holds a sleeping process.
const SLOTS: usize = 16;
/// Two for each launch whose memory is too large to copy. Each holds a sleeping process too.
const READERS: usize = 24;
/// How soon a cancelled replay is noticed.
const CANCEL_MS: u8 = 25;

/// One traced run. Dropping it ends the processes that were kept for replays.
pub struct Tracing {
    channel: UnixStream,
    slots: Vec<Mutex<UnixStream>>,
    readers: Vec<Mutex<UnixStream>>,
    /// Each listed launch, with its slot if it has one.
    listed: Mutex<HashMap<u64, (Summary, Option<usize>)>>,
    launches_in_all: OnceLock<u64>,
}

/// What the debugger needs of a launch's trace.
#[derive(Clone)]
pub(super) struct Summary {
    pub kernel: String,
    pub signature: String,
    pub blocks_interact: bool,
    /// The addresses of the buffers that it may have written. None if that could be any.
    written: Option<Vec<Range<u64>>>,
    /// All of it, if it is a call of a library, which no copy of the program can be asked about.
    pub call: Option<Arc<Launch>>,
}

impl Summary {
    fn of(launch: &Launch) -> Self {
        let is_written = |it: &&Buffer| {
            it.totals.written + it.totals.multiply_written > 0 || it.totals.covered < it.elements()
        };
        let written = launch.buffers.iter().filter(is_written);
        let written = written.map(|it| it.address..it.address + it.bytes);
        Self {
            kernel: launch.kernel.clone(),
            signature: launch.signature.clone(),
            blocks_interact: launch.blocks_interact,
            call: launch.is_library_call().then(|| Arc::new(launch.clone())),
            written: (!launch.more_buffers).then(|| written.collect()),
        }
    }

    pub fn may_write(&self, address: u64) -> bool {
        (self.written.as_ref()).is_none_or(|all| all.iter().any(|it| it.contains(&address)))
    }
}

/// The child's ends of the sockets.
pub struct ChildSockets(Vec<UnixStream>);

impl ChildSockets {
    /// The trace ends only once `command` is dropped too.
    pub fn give_to(self, command: &mut Command) {
        let inherit = move || {
            for socket in &self.0 {
                fcntl(socket, FcntlArg::F_SETFD(FdFlag::empty()))?;
            }
            Ok(())
        };
        // SAFETY: the closure makes system calls and nothing else.
        unsafe { command.pre_exec(inherit) };
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// All that it made, listed or not.
    pub launches: u64,
    /// Whether `stop_after` ended it.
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
    #[error("the edited code has no kernel with this launch's name and parameters")]
    Unfit,
    #[error("the replay was cancelled")]
    Cancelled,
}

impl Tracing {
    /// The name of the processes that are kept for replays, and so outlast the program.
    pub const REPLAYER: &str = wire::REPLAYER;

    pub fn new(
        settings: &EmulatorSettings,
        options: TraceOptions,
    ) -> io::Result<(Self, EmulatedRun, ChildSockets)> {
        let pairs = |count| -> io::Result<(Vec<_>, Vec<_>)> {
            (0..count).map(|_| UnixStream::pair()).collect()
        };
        let (slots, readers) = match options.detail {
            Detail::Counters => (0, 0),
            Detail::Blocks => (SLOTS, READERS),
            Detail::Paused => (1, 0),
        };
        let ((slots, mut theirs), (readers, their_readers)) = (pairs(slots)?, pairs(readers)?);
        let (channel, their_channel) = UnixStream::pair()?;
        let config = TraceConfig {
            options,
            channel: their_channel.as_raw_fd(),
            slots: theirs.iter().map(AsRawFd::as_raw_fd).collect(),
            readers: their_readers.iter().map(AsRawFd::as_raw_fd).collect(),
        };
        theirs.push(their_channel);
        theirs.extend(their_readers);
        let run = EmulatedRun::traced(settings, options.check_level, Some(config))?;
        let tracing = Self {
            channel,
            slots: slots.into_iter().map(Mutex::new).collect(),
            readers: readers.into_iter().map(Mutex::new).collect(),
            listed: Mutex::default(),
            launches_in_all: OnceLock::new(),
        };
        Ok((tracing, run, ChildSockets(theirs)))
    }

    /// Hands over each listed launch as it ends, until the program has ended.
    pub fn listen(&self, listed: &mut dyn FnMut(Launch)) -> Outcome {
        let mut outcome = Outcome::default();
        while let Some(message) = wire::receive(&self.channel) {
            match message {
                TraceMessage::Listed { launch, slot } => {
                    lock(&self.listed).insert(launch.number, (Summary::of(&launch), slot));
                    outcome.launches += 1;
                    listed(*launch);
                }
                TraceMessage::Unlisted => outcome.launches += 1,
                TraceMessage::Stopping => outcome.stopped = true,
            }
        }
        if !outcome.stopped {
            self.launches_in_all.set(outcome.launches).ok();
        }
        outcome
    }

    /// Known once the program has ended, unless `stop_after` ended it.
    pub(super) fn launches_in_all(&self) -> Option<u64> {
        self.launches_in_all.get().copied()
    }

    pub(super) fn summary(&self, launch: u64) -> Option<Summary> {
        lock(&self.listed).get(&launch).map(|it| it.0.clone())
    }

    /// The socket of a launch's frozen copy, which is then ready to read a request.
    fn copy_of(&self, launch: u64) -> Result<MutexGuard<'_, UnixStream>, ReplayError> {
        let slot = lock(&self.listed).get(&launch).and_then(|it| it.1);
        let socket = lock(&self.slots[slot.ok_or(ReplayError::NotKept)?]);
        // An abandoned replay may still be answering, and would not read until it had.
        while is_readable(&socket, 0) {
            wire::receive::<Answer>(&socket).ok_or(ReplayError::Lost)?;
        }
        Ok(socket)
    }

    /// Runs a kept launch again in an edited kernel. Its replays and its debugger then use that
    /// too, even if this is cancelled. No later launch is changed.
    pub fn retrace(
        &self,
        launch: u64,
        edit: &Edit,
        cancel: &AtomicBool,
    ) -> Result<Launch, ReplayError> {
        let (copy, request) = (self.copy_of(launch)?, ReplayRequest::Retrace(edit.clone()));
        let socket = wire::send(&copy, &request).and_then(|()| wire::send_socket(&copy));
        let socket = socket.map_err(|_| ReplayError::Lost)?;
        wait_for(&socket, cancel)?;
        let traced: Retraced = wire::receive(&socket).ok_or(ReplayError::Lost)?;
        let traced = traced.ok_or(ReplayError::Unfit)?;
        lock(&self.listed)
            .entry(launch)
            .and_modify(|it| it.0 = Summary::of(&traced));
        Ok(traced)
    }

    /// The socket of a new copy that serves the debugger at this launch, until that is closed.
    pub(super) fn debug(&self, launch: u64) -> Result<UnixStream, ReplayError> {
        debug(&*self.copy_of(launch)?)
    }

    /// As [`Self::debug`], at the launch before which the program has paused.
    pub(super) fn debug_paused(&self) -> Result<UnixStream, ReplayError> {
        debug(&*self.gate()?)
    }

    fn gate(&self) -> Result<MutexGuard<'_, UnixStream>, ReplayError> {
        self.slots.first().map(lock).ok_or(ReplayError::Lost)
    }

    /// Waits until the program pauses. None if it has ended instead.
    pub(super) fn paused(&self, cancel: &AtomicBool) -> Result<Option<Paused>, ReplayError> {
        let gate = self.gate()?;
        wait_for(&gate, cancel).map(|()| wire::receive(&gate))
    }

    pub(super) fn proceed(&self) {
        self.gate()
            .map(|it| wire::send(&it, &ReplayRequest::Proceed))
            .ok();
    }

    /// Some of what a buffer held.
    pub fn read(
        &self,
        buffer: &Buffer,
        when: When,
        pieces: Pieces,
    ) -> Result<Vec<u8>, ReplayError> {
        let Kept::Frozen(readers) = buffer.contents.kept else {
            let copy = buffer.contents.copy(when).ok_or(ReplayError::NotKept)?;
            return Ok(pieces.gather(copy));
        };
        let mut socket = lock(&self.readers[readers[when as usize]]);
        let mut bytes = vec![0; (pieces.length * pieces.count) as usize];
        let sent = wire::send(&socket, &(buffer.address, pieces));
        let read = sent.and_then(|()| socket.read_exact(&mut bytes));
        read.map(|()| bytes).map_err(|_| ReplayError::Lost)
    }

    /// A block's detail: what was kept of it, or else a replay. It works while the program runs.
    pub fn block(
        &self,
        launch: &Launch,
        block: u64,
        cancel: &AtomicBool,
    ) -> Result<Arc<BlockTrace>, ReplayError> {
        // A replay has more room than the first recording had.
        if let Some(kept) = launch
            .block(block)
            .filter(|it| !it.cut_short || !launch.replayable)
        {
            return Ok(Arc::clone(kept));
        }
        let socket = self.copy_of(launch.number)?;
        let request = ReplayRequest::Replay {
            block,
            provenance: match launch.blocks_interact {
                true => Provenance::ReplayedWithOthers,
                false => Provenance::Replayed,
            },
            numbering: Numbering::of(launch),
        };
        wire::send(&socket, &request).map_err(|_| ReplayError::Lost)?;
        while wait_for(&socket, cancel).is_ok() {
            let answer: Answer = wire::receive(&socket).ok_or(ReplayError::Lost)?;
            if answer.block == block {
                return answer.trace.map(Arc::new).ok_or(ReplayError::NeverRan);
            }
        }
        wire::send(&socket, &ReplayRequest::Nothing).ok();
        Err(ReplayError::Cancelled)
    }
}

fn debug(socket: &UnixStream) -> Result<UnixStream, ReplayError> {
    let sent = wire::send(socket, &ReplayRequest::Debug);
    (sent.and_then(|()| wire::send_socket(socket))).map_err(|_| ReplayError::Lost)
}

/// Until it has something to read, or is closed.
pub(super) fn wait_for(socket: &UnixStream, cancel: &AtomicBool) -> Result<(), ReplayError> {
    while !cancel.load(Relaxed) {
        if is_readable(socket, CANCEL_MS) {
            return Ok(());
        }
    }
    Err(ReplayError::Cancelled)
}
