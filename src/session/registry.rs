//! Finding a user's sessions. Each leaves a record in the home folder, which login nodes share,
//! and listens in a private folder under `/tmp`, which outlives a logout and is this host's own.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::protocol::{self, Description, Opening, ToClient, ToSession};
use crate::folders::Folders;
use crate::text::storage::write_transient;

const RECORD_VERSION: u32 = 1;
const ANSWER_TIME: Duration = Duration::from_secs(3);
/// Another host's session cannot be asked whether it lives, so its record expires.
const FOREIGN_RECORD_LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    protocol: u32,
    pub host: String,
    pub pid: u32,
    pub socket: PathBuf,
    /// What the session was started on, for people and for other hosts.
    pub folder: String,
    pub files: Vec<String>,
    pub started: SystemTime,
}

pub enum Reach {
    Here(Description),
    /// Alive on this host, but from a release that speaks differently.
    OtherVersion,
    /// Alive on this host, but not answering.
    Silent,
    OtherHost,
}

pub struct Session {
    pub record: Record,
    pub reach: Reach,
}

/// A session's record and socket. Dropping it removes both.
pub struct Registration {
    record: PathBuf,
    _socket_folder: TempDir,
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.record);
    }
}

fn records(folders: &Folders) -> PathBuf {
    folders.state.join("sessions")
}

fn this_host() -> String {
    nix::unistd::gethostname()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

pub fn register(folders: &Folders, opening: &Opening) -> io::Result<(Registration, UnixListener)> {
    let private = fs::Permissions::from_mode(0o700);
    let socket_folder = tempfile::Builder::new()
        .prefix("warpdeck-")
        .permissions(private)
        .tempdir_in("/tmp")?;
    let record = Record {
        version: RECORD_VERSION,
        protocol: protocol::VERSION,
        host: this_host(),
        pid: std::process::id(),
        socket: socket_folder.path().join("session"),
        folder: opening.folder.to_string_lossy().into_owned(),
        files: opening
            .files
            .iter()
            .map(|file| file.to_string_lossy().into_owned())
            .collect(),
        started: SystemTime::now(),
    };
    let listener = UnixListener::bind(&record.socket)?;
    let path = records(folders).join(format!("{}-{}.json", record.host, record.pid));
    write_transient(&path, &serde_json::to_vec(&record)?)?;
    Ok((
        Registration {
            record: path,
            _socket_folder: socket_folder,
        },
        listener,
    ))
}

/// The user's sessions, newest first. What dead ones left behind is removed on the way.
pub fn sessions(folders: &Folders) -> Vec<Session> {
    let files = fs::read_dir(records(folders))
        .into_iter()
        .flatten()
        .flatten();
    let mut sessions: Vec<Session> = files
        .filter_map(|file| Session::read(&file.path()))
        .collect();
    sessions.sort_by_key(|session| std::cmp::Reverse(session.record.started));
    sessions
}

impl Session {
    fn read(path: &Path) -> Option<Self> {
        let record: Record = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        let reach = record.reach();
        if reach.is_none() {
            let _ = fs::remove_file(path);
        }
        Some(Self {
            reach: reach?,
            record,
        })
    }

    /// Whether this is the session that the same command line started, or has its files open.
    pub fn matches(&self, wanted: &Opening) -> bool {
        if wanted.files.is_empty() {
            return self.record.folder == wanted.folder.to_string_lossy();
        }
        wanted.files.iter().all(|file| match &self.reach {
            Reach::Here(description) => description.open.files.contains(file),
            _ => self
                .record
                .files
                .iter()
                .any(|own| *own == file.to_string_lossy()),
        })
    }

    /// Orders sessions by how readily one is rejoined. An attached one may only look so, since a
    /// frozen link never hangs up.
    pub fn distance(&self) -> u8 {
        match &self.reach {
            Reach::Here(description) => description.attached.into(),
            Reach::OtherVersion | Reach::Silent => 2,
            Reach::OtherHost => 3,
        }
    }

    /// Ends a session on this host and waits until it has written its drafts and gone.
    pub fn end(&self) -> io::Result<()> {
        let mut stream = self.record.connect()?;
        // A signal needs no protocol, and the kernel vouches for the socket's process.
        let peer =
            nix::sys::socket::getsockopt(&stream, nix::sys::socket::sockopt::PeerCredentials)?;
        nix::sys::signal::kill(
            nix::unistd::Pid::from_raw(peer.pid()),
            nix::sys::signal::SIGTERM,
        )?;
        stream.set_read_timeout(Some(10 * ANSWER_TIME))?;
        match io::copy(&mut stream, &mut io::sink()) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                Err(io::Error::other("it does not answer"))
            }
            _ => Ok(()),
        }
    }
}

impl Record {
    pub fn connect(&self) -> io::Result<UnixStream> {
        let stream = UnixStream::connect(&self.socket)?;
        protocol::require_own_user(&stream)?;
        Ok(stream)
    }

    /// Nothing if the session is gone.
    fn reach(&self) -> Option<Reach> {
        if self.host != this_host() {
            let expired = self
                .started
                .elapsed()
                .is_ok_and(|age| age > FOREIGN_RECORD_LIFE);
            return (!expired).then_some(Reach::OtherHost);
        }
        let stream = self
            .connect()
            .inspect_err(|error| self.remove_dead_socket(error))
            .ok()?;
        if self.protocol != protocol::VERSION {
            return Some(Reach::OtherVersion);
        }
        let answer = stream
            .set_read_timeout(Some(ANSWER_TIME))
            .and_then(|()| protocol::send(&stream, &ToSession::Describe))
            .and_then(|()| protocol::receive(&stream));
        match answer {
            Ok(ToClient::Description(description)) => Some(Reach::Here(description)),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Some(Reach::Silent),
            // It is on its way out.
            _ => None,
        }
    }

    fn remove_dead_socket(&self, error: &io::Error) {
        if error.kind() == io::ErrorKind::ConnectionRefused && fs::remove_file(&self.socket).is_ok()
        {
            let _ = self.socket.parent().map(fs::remove_dir);
        }
    }
}
