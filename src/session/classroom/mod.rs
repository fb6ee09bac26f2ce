//! A class on one server: a Unix socket that only ever speaks, from the instructor to the viewers.

mod broadcast;
mod listener;

use std::fs;
use std::io::{self, BufReader, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;

use anyhow::{Context, bail};
pub use broadcast::Broadcast;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::unistd::User;
use strum::EnumCount;

use super::protocol;
use crate::app::scene::Part;

/// Each class listens in `/tmp/warpdeck-class-RANDOM/`. Anyone may make such a folder, so its name
/// proves nothing, and nobody can take it first.
const FOLDERS: &str = "/tmp";
const PREFIX: &str = "warpdeck-class-";
const SOCKET: &str = "socket";
/// The first bytes of the stream. Raise the number with any change to [`Part`].
const GREETING: &[u8; 16] = b"warpdeck class 4";
const LONGEST_PART: usize = 4 << 20;

/// The viewer's end.
pub struct ClassConnection(BufReader<UnixStream>);

impl ClassConnection {
    /// Joins the newest class that really is `instructor`'s.
    pub fn join(instructor: &str) -> anyhow::Result<Self> {
        let user = User::from_name(instructor)?
            .with_context(|| format!("there is no user {instructor:?} on this server"))?;
        let entries = fs::read_dir(FOLDERS)?.flatten();
        let named = entries.filter(|entry| {
            entry
                .file_name()
                .as_encoded_bytes()
                .starts_with(PREFIX.as_bytes())
        });
        let mut folders: Vec<_> = named
            .filter_map(|entry| Some((entry.metadata().ok()?, entry.path())))
            .collect();
        folders.retain(|(folder, _)| folder.is_dir() && folder.uid() == user.uid.as_raw());
        folders.sort_by_key(|(folder, _)| std::cmp::Reverse((folder.mtime(), folder.mtime_nsec())));
        let mut streams = folders
            .iter()
            .filter_map(|(_, folder)| UnixStream::connect(folder.join(SOCKET)).ok());
        let stream =
            streams.find(|stream| protocol::peer(stream).is_ok_and(|peer| peer == user.uid));
        let mut stream =
            stream.with_context(|| format!("{instructor} is not sharing on this server"))?;
        let mut greeting = [0; GREETING.len()];
        stream.set_read_timeout(Some(std::time::Duration::from_secs(10)))?;
        stream
            .read_exact(&mut greeting)
            .with_context(|| format!("{instructor}'s warpdeck does not answer"))?;
        stream.set_read_timeout(None)?;
        if &greeting != GREETING {
            bail!("{instructor} shares with another version of warpdeck; use the same one");
        }
        Ok(Self(BufReader::new(stream)))
    }

    /// Shutting this down ends a wait for the next part.
    pub fn socket(&self) -> io::Result<UnixStream> {
        self.0.get_ref().try_clone()
    }

    /// The next part, and those that came with it, so that one change is drawn once.
    pub fn next_parts(&mut self) -> anyhow::Result<Vec<Part>> {
        let mut parts = vec![self.next_part()?];
        while parts.len() < Part::COUNT && self.has_more() {
            parts.push(self.next_part()?);
        }
        Ok(parts)
    }

    fn has_more(&self) -> bool {
        let mut socket = [PollFd::new(self.0.get_ref().as_fd(), PollFlags::POLLIN)];
        !self.0.buffer().is_empty()
            || poll(&mut socket, PollTimeout::ZERO).is_ok()
                && socket[0].revents() == Some(PollFlags::POLLIN)
    }

    pub fn next_part(&mut self) -> anyhow::Result<Part> {
        match protocol::receive_at_most(&mut self.0, LONGEST_PART) {
            Ok(Part::Refused(why)) => bail!("{}", why.replace(char::is_control, " ")),
            Ok(part) => Ok(part),
            Err(_) => bail!("sharing has ended"),
        }
    }
}
