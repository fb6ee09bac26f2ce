//! Finding a user's sessions. Each leaves a record in the home folder, which login nodes share,
//! and listens in a private folder under `/tmp`, which outlives a logout and is this host's own.
//! With no room in the home, the record goes to the spare folder.

use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, Uid, getsid};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use serde::{Deserialize, Serialize};

use super::protocol::{self, Description, Opening, ToClient, ToSession};
use crate::folders::Folders;
use crate::text::storage::{SpareFolder, claim_private_folder, write_transient};

/// Asks a session to make its socket again. Any other process ignores it.
pub const RELISTEN_SIGNAL: Signal = Signal::SIGURG;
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
    record: Record,
    records: PathBuf,
    spare: SpareFolder,
    watcher: Option<RecommendedWatcher>,
}

impl Registration {
    /// Nothing is on disk until [`Self::listen`].
    pub fn new(folders: &Folders, opening: &Opening) -> Self {
        let files = opening.files.iter();
        Self {
            record: Record {
                version: RECORD_VERSION,
                protocol: protocol::VERSION,
                host: this_host(),
                pid: std::process::id(),
                socket: fresh_socket_path(),
                folder: opening.folder.to_string_lossy().into_owned(),
                files: files
                    .map(|file| file.to_string_lossy().into_owned())
                    .collect(),
                started: SystemTime::now(),
            },
            records: records(folders),
            spare: SpareFolder::of(&folders.state),
            watcher: None,
        }
    }

    /// Makes the socket and the record, or makes them again. `on_removal` hears when the socket may
    /// have gone, unless the user's inotify limit is used up.
    pub fn listen(&mut self, on_removal: impl Fn() + Send + 'static) -> io::Result<UnixListener> {
        self.watcher = None;
        if claim_private_folder(self.folder()).is_err() {
            // Someone took the name once it was free.
            self.record.socket = fresh_socket_path();
            claim_private_folder(self.folder())?;
        }
        let _ = fs::remove_file(&self.record.socket);
        let listener = UnixListener::bind(&self.record.socket)?;
        let (name, bytes) = (self.record_name(), serde_json::to_vec(&self.record)?);
        match write_transient(&self.records.join(&name), &bytes) {
            Ok(()) => self.spare.remove(&name),
            Err(_) => {
                let _ = fs::remove_file(self.records.join(&name));
                self.spare.write(&name, &bytes)?;
            }
        }
        let report = move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| !event.kind.is_access()) {
                on_removal();
            }
        };
        self.watcher = notify::recommended_watcher(report).ok();
        let (folder, spare) = (self.folder().to_owned(), self.spare.existing());
        if let Some(watcher) = &mut self.watcher {
            for folder in spare.into_iter().chain([&*folder]) {
                let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        }
        Ok(listener)
    }

    /// Whether the socket and the record are both still there.
    pub fn is_intact(&self) -> bool {
        let mut folders = self.spare.existing().into_iter().chain([&*self.records]);
        self.record.socket.exists() && folders.any(|it| it.join(self.record_name()).exists())
    }

    fn folder(&self) -> &Path {
        self.record.socket.parent().unwrap_or(&self.record.socket)
    }

    fn record_name(&self) -> String {
        format!("{}-{}.json", self.record.host, self.record.pid)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.records.join(self.record_name()));
        self.spare.remove(self.record_name());
        if is_ours(self.folder()) {
            let _ = fs::remove_file(&self.record.socket);
            let _ = fs::remove_dir(self.folder());
        }
    }
}

fn is_ours(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|it| it.uid() == Uid::effective().as_raw())
}

fn fresh_socket_path() -> PathBuf {
    format!("/tmp/warpdeck-{:016x}/session", fastrand::u64(..)).into()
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

/// The user's sessions, newest first. What dead ones left behind is removed on the way.
pub fn sessions(folders: &Folders) -> Vec<Session> {
    let (home, spare) = (records(folders), SpareFolder::of(&folders.state));
    let places = spare.existing().into_iter().chain([&*home]);
    let files = places.flat_map(fs::read_dir).flatten().flatten();
    let mut sessions: Vec<Session> = files
        .map(|file| file.path())
        .filter(|path| path.extension().is_some_and(|it| it == "json"))
        .filter_map(|path| Session::read(&path))
        .collect();
    spare.remove_if_empty();
    sessions.sort_by_key(|session| std::cmp::Reverse(session.record.started));
    sessions
}

impl Session {
    fn read(path: &Path) -> Option<Self> {
        let read = || serde_json::from_slice::<Record>(&fs::read(path).ok()?).ok();
        let (mut record, deadline) = (read()?, Instant::now() + ANSWER_TIME);
        while record.has_lost_socket() {
            if Instant::now() > deadline {
                let reach = Reach::Silent;
                return Some(Self { record, reach });
            }
            let _ = kill(Pid::from_raw(record.pid as i32), RELISTEN_SIGNAL);
            std::thread::sleep(Duration::from_millis(50));
            record = read()?;
        }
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
        kill(protocol::peer_process(&stream)?, Signal::SIGTERM)?;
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

    /// Whether the session still runs, though its socket has been cleaned away.
    fn has_lost_socket(&self) -> bool {
        let process = PathBuf::from(format!("/proc/{}", self.pid));
        let pid = Pid::from_raw(self.pid as i32);
        let name = |process: &Path| fs::read(process.join("comm")).ok();
        self.host == this_host()
            && !is_ours(&self.socket)
            && is_ours(&process)
            && getsid(Some(pid)) == Ok(pid)
            && name(&process) == name(Path::new("/proc/self"))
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
