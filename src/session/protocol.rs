//! The messages between a client and its session: a 32-bit length, then postcard.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;

use nix::sys::socket::{getsockopt, sockopt::PeerCredentials};
use nix::unistd::{Pid, Uid};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::app::Intent;
use crate::host::Environment;

/// Raise this with any change to the types below that an older peer would be sent.
pub const VERSION: u32 = 3;
/// Room for a paste of the largest file that the editor opens.
pub const LONGEST_MESSAGE: usize = 256 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub enum ToSession {
    Attach(Hello),
    Input(crossterm::event::Event),
    /// The last frame is written. Until this comes the session sends no other.
    Drawn,
    /// The terminal is ours again, and blank.
    Resumed,
    Describe,
    /// The terminal's answer to a question in a frame, so a session that never asks never gets it.
    HasSideMargins,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub size: (u16, u16),
    pub environment: Environment,
    pub opening: Opening,
    pub intent: Option<Intent>,
}

/// What the user asked for on the command line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    /// Absolute, as are the files.
    #[serde(with = "path_bytes")]
    pub folder: PathBuf,
    pub files: Vec<std::ffi::OsString>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToClient {
    /// Text and escape sequences, to be written as they are.
    Frame(Vec<u8>),
    Suspend,
    Description(Description),
    Bye(DetachReason),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DetachReason {
    Quit,
    Detached,
    /// Another terminal attached.
    Replaced,
    /// By `warpdeck sessions --end`, or by a signal.
    Ended,
    Crashed(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Description {
    /// The session's folder, and the files that are open now.
    pub open: Opening,
    pub attached: bool,
    pub unsaved: usize,
    pub busy: bool,
}

/// serde refuses a path that is not UTF-8, but takes any `OsString`.
mod path_bytes {
    use super::{Deserialize, PathBuf, Serialize};

    pub fn serialize<S: serde::Serializer>(
        path: &std::path::Path,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(out)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(input: D) -> Result<PathBuf, D::Error> {
        std::ffi::OsString::deserialize(input).map(PathBuf::from)
    }
}

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let length = u32::try_from(bytes.len() - 4).map_err(io::Error::other)?;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    Ok(bytes)
}

/// The length that a header announces, if it is one that we accept.
pub fn body_length(header: [u8; 4], longest: usize) -> io::Result<usize> {
    match u32::from_le_bytes(header) as usize {
        length if length <= longest => Ok(length),
        _ => Err(io::Error::new(
            io::ErrorKind::InvalidData,
            "a message is too long",
        )),
    }
}

pub fn decode<T: DeserializeOwned>(body: &[u8]) -> io::Result<T> {
    postcard::from_bytes(body).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

pub fn send(mut stream: impl Write, message: &impl Serialize) -> io::Result<()> {
    stream.write_all(&encode(message)?)
}

pub fn receive<T: DeserializeOwned>(stream: impl Read) -> io::Result<T> {
    receive_at_most(stream, LONGEST_MESSAGE)
}

pub fn receive_at_most<T: DeserializeOwned>(
    mut stream: impl Read,
    longest: usize,
) -> io::Result<T> {
    let mut header = [0; 4];
    stream.read_exact(&mut header)?;
    let mut body = Vec::new();
    stream
        .take(body_length(header, longest)? as u64)
        .read_to_end(&mut body)?;
    decode(&body)
}

/// The user at the other end of a Unix socket, on the kernel's word.
pub fn peer(socket: &impl AsFd) -> io::Result<Uid> {
    Ok(Uid::from_raw(getsockopt(socket, PeerCredentials)?.uid()))
}

/// The process there, on the same word.
pub fn peer_process(socket: &impl AsFd) -> io::Result<Pid> {
    Ok(Pid::from_raw(getsockopt(socket, PeerCredentials)?.pid()))
}

pub fn require_own_user(socket: &impl AsFd) -> io::Result<()> {
    match peer(socket)? == Uid::effective() {
        true => Ok(()),
        false => Err(io::Error::new(
            io::ErrorKind::PermissionDenied,
            "the other end is another user",
        )),
    }
}
