//! The parent's side of a traced run. Its functions block, and suit a worker thread.

use std::collections::HashMap;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::poll::{PollFd, PollFlags, poll};

use super::trace::wire::{
    self, Answer, Detail, Numbering, ReplayRequest, TraceConfig, TraceMessage, TraceOptions,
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
    slot_by_launch: Mutex<HashMap<u64, usize>>,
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
            let wanted = (0..count).filter(|_| options.detail == Detail::Blocks);
            wanted.map(|_| UnixStream::pair()).collect()
        };
        let ((slots, mut theirs), (readers, their_readers)) = (pairs(SLOTS)?, pairs(READERS)?);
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
            slot_by_launch: Mutex::default(),
        };
        Ok((tracing, run, ChildSockets(theirs)))
    }

    /// Hands over each listed launch as it ends, until the program has ended.
    pub fn listen(&self, listed: &mut dyn FnMut(Launch)) -> Outcome {
        let mut outcome = Outcome::default();
        while let Some(message) = wire::receive(&self.channel) {
            match message {
                TraceMessage::Listed { launch, slot } => {
                    lock(&self.slot_by_launch).extend(slot.map(|slot| (launch.number, slot)));
                    outcome.launches += 1;
                    listed(*launch);
                }
                TraceMessage::Unlisted => outcome.launches += 1,
                TraceMessage::Stopping => outcome.stopped = true,
            }
        }
        outcome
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
        let slot = lock(&self.slot_by_launch).get(&launch.number).copied();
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
