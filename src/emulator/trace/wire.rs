//! What passes between a traced program and its parent, over sockets that the child inherits.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, RawFd};
use std::os::unix::net::UnixStream;

use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::socket::{ControlMessage, ControlMessageOwned, MsgFlags, recvmsg, sendmsg};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{BlockTrace, Launch, Provenance};
use crate::emulator::CheckLevel;
use crate::emulator::estimate::Card;
use crate::emulator::findings::SourceLine;
use crate::emulator::findings::source::Texts;

/// The name of the processes that are kept for replays, and so outlast the program.
pub const REPLAYER: &str = "warpdeck-replay";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TraceSettings {
    /// The cap on what is kept of all launches' elements and blocks. Counters are apart from it.
    pub detail_mb: u64,
    /// How many launches are listed. After them only a kernel's first few are.
    pub launches: u64,
    /// The GPU whose times are estimated. The pictures have an H100's unless this names another.
    pub estimate_for: Option<Card>,
}

impl Default for TraceSettings {
    fn default() -> Self {
        Self {
            detail_mb: 256,
            launches: 1000,
            estimate_for: None,
        }
    }
}

impl TraceSettings {
    pub(in crate::emulator) fn detail_bytes(self) -> u64 {
        self.detail_mb.min(1 << 20) << 20
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Detail {
    /// Counts by line, and each buffer's totals.
    Counters,
    /// Also who touched each element, and what any block did.
    Blocks,
    /// Nothing is recorded. The program waits before each launch, for the debugger.
    Paused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TraceOptions {
    pub settings: TraceSettings,
    pub check_level: CheckLevel,
    /// Ends the program after the launch with this number, which is then always replayable.
    pub stop_after: Option<u64>,
    pub detail: Detail,
    pub listed: Listed,
}

/// What counts as a launch, and so takes a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Listed {
    Kernels,
    KernelsAndLibraryCalls,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TraceConfig {
    pub options: TraceOptions,
    /// Carries [`TraceMessage`].
    pub channel: RawFd,
    /// One for each frozen copy of the process. Each carries [`ReplayRequest`] and [`Answer`].
    pub slots: Vec<RawFd>,
    /// One for each copy that is kept for the contents of its memory.
    pub readers: Vec<RawFd>,
}

#[derive(Serialize, Deserialize)]
pub enum TraceMessage {
    Listed {
        launch: Box<Launch>,
        slot: Option<usize>,
    },
    Unlisted,
    /// The chosen launch is done.
    Stopping,
}

/// How a launch numbers its lines and buffers.
#[derive(Serialize, Deserialize)]
pub struct Numbering {
    /// In order.
    pub lines: Vec<Option<SourceLine>>,
    /// The address of each.
    pub buffers: Vec<u64>,
}

impl Numbering {
    pub fn of(launch: &Launch) -> Self {
        Self {
            lines: launch.lines.iter().map(|line| line.at.clone()).collect(),
            buffers: launch.buffers.iter().map(|buffer| buffer.address).collect(),
        }
    }
}

/// Asks for a replay, and abandons any that is under way.
#[derive(Serialize, Deserialize)]
pub enum ReplayRequest {
    Replay {
        block: u64,
        provenance: Provenance,
        numbering: Numbering,
    },
    /// Has a further copy serve the debugger, on the socket that follows.
    Debug,
    /// Runs the whole launch in other code, which later requests then use too. Its answer is a
    /// [`Retraced`], on the socket that follows.
    Retrace(Edit),
    /// Lets a paused program run its launch.
    Proceed,
    Nothing,
}

/// A kernel's new code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Edit {
    /// That of each file which was compiled again. One of them has the kernel.
    pub ptx: Vec<String>,
    /// The unsaved texts that it was compiled from.
    pub texts: Texts,
}

/// None if the new code cannot stand in for the old.
pub type Retraced = Option<Launch>;

/// What a paused program says before each launch.
#[derive(Clone, Serialize, Deserialize)]
pub struct Paused {
    pub number: u64,
    pub symbol: String,
    /// The device memory that is in use.
    pub bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub block: u64,
    /// None if the block never ran.
    pub trace: Option<BlockTrace>,
}

pub fn send(mut socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    socket.write_all(&(bytes.len() as u64).to_le_bytes())?;
    socket.write_all(&bytes)
}

/// None once the other end has gone, even if it went in mid-sentence.
pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> Option<T> {
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    socket.read_exact(&mut length).ok()?;
    socket
        .take(u64::from_le_bytes(length))
        .read_to_end(&mut bytes)
        .ok()?;
    postcard::from_bytes(&bytes).ok()
}

/// Sends one end of a new pair of sockets, and returns the other.
pub fn send_socket(socket: &UnixStream) -> io::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    let descriptors = [theirs.as_raw_fd()];
    let (byte, rights) = (
        [IoSlice::new(&[0])],
        [ControlMessage::ScmRights(&descriptors)],
    );
    sendmsg::<()>(
        socket.as_raw_fd(),
        &byte,
        &rights,
        MsgFlags::MSG_NOSIGNAL,
        None,
    )?;
    Ok(ours)
}

pub fn receive_socket(socket: &UnixStream) -> Option<UnixStream> {
    let (mut byte, mut space) = ([0], nix::cmsg_space!(RawFd));
    let (parts, flags) = (
        &mut [IoSliceMut::new(&mut byte)],
        MsgFlags::MSG_CMSG_CLOEXEC,
    );
    let message = recvmsg::<()>(socket.as_raw_fd(), parts, Some(&mut space), flags).ok()?;
    let ControlMessageOwned::ScmRights(all) = message.cmsgs().ok()?.next()? else {
        return None;
    };
    // SAFETY: the kernel has just made this descriptor for us.
    Some(unsafe { UnixStream::from_raw_fd(*all.first()?) })
}

/// Whether it has something to read, or has been closed, within so long.
pub fn is_readable(socket: &UnixStream, wait_ms: u8) -> bool {
    poll(
        &mut [PollFd::new(socket.as_fd(), PollFlags::POLLIN)],
        wait_ms,
    ) == Ok(1)
}
