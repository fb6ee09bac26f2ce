//! Private copies of unsaved text.
//!
//! Each buffer of each running warpdeck writes a file of its own, so no two ever overwrite each
//! other, even from two hosts that share a home folder. A draft is one line of JSON, then the text.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ropey::Rope;
use serde::{Deserialize, Serialize};

use super::{Digest, Encoding, Format, write_private};

const VERSION: u32 = 1;
const EXTENSION: &str = "draft";

/// The name of a draft's file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DraftId(OsString);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    /// `None` for a buffer that has never been saved.
    pub path: Option<PathBuf>,
    pub name: String,
    /// The content that the edits started from, to tell whether the file has changed since.
    pub base: Option<Digest>,
    pub format: Format,
    pub text: Rope,
}

/// A draft that this process did not write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leftover {
    pub id: DraftId,
    pub path: Option<PathBuf>,
    pub name: String,
    /// Where it was written, if that is not this host. Its warpdeck may still be running there.
    pub other_host: Option<String>,
    /// The process on this host that is still writing it.
    pub running: Option<u32>,
}

/// A leftover with its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub leftover: Leftover,
    pub draft: Draft,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    writer: Writer,
    written: SystemTime,
    path: Option<StoredPath>,
    name: String,
    base: Option<Digest>,
    encoding: String,
    has_bom: bool,
}

/// Readable where it can be, and exact where the name is not UTF-8.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredPath {
    Text(String),
    Bytes(OsString),
}

impl StoredPath {
    fn new(path: PathBuf) -> Self {
        let text = path.into_os_string().into_string();
        text.map_or_else(Self::Bytes, Self::Text)
    }

    fn path(&self) -> PathBuf {
        match self {
            Self::Text(text) => text.into(),
            Self::Bytes(bytes) => bytes.into(),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Writer {
    host: String,
    pid: u32,
    /// Tells the process from a later one with the same PID.
    started: Option<u64>,
}

/// When a live process started, in clock ticks since boot.
fn start_time(pid: u32) -> Option<u64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|&state| state != "Z")?;
    fields.nth(18)?.parse().ok()
}

pub struct Drafts {
    folder: PathBuf,
    writer: Writer,
    /// Begins the name of each draft that we write.
    prefix: String,
}

impl Drafts {
    pub fn in_folder(state: &Path) -> Self {
        let host = nix::unistd::gethostname().unwrap_or_default();
        let pid = std::process::id();
        Self {
            folder: state.join("drafts"),
            writer: Writer {
                host: host.to_string_lossy().into_owned(),
                pid,
                started: start_time(pid),
            },
            prefix: format!("{:016x}-", fastrand::u64(..)),
        }
    }

    /// The draft of one of our own buffers.
    pub fn id(&self, buffer: u32) -> DraftId {
        DraftId(format!("{}{buffer}.{EXTENSION}", self.prefix).into())
    }

    pub fn write(&self, id: &DraftId, draft: Draft) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(&Header {
            version: VERSION,
            writer: self.writer.clone(),
            written: SystemTime::now(),
            path: draft.path.map(StoredPath::new),
            name: draft.name,
            base: draft.base,
            encoding: draft.format.encoding.name().into(),
            has_bom: draft.format.has_bom,
        })?;
        bytes.push(b'\n');
        draft.text.write_to(&mut bytes)?;
        write_private(&self.folder.join(&id.0), &bytes)
    }

    /// A draft that cannot be removed is harmless: it is offered again.
    pub fn remove(&self, id: &DraftId) {
        fs::remove_file(self.folder.join(&id.0)).ok();
    }

    /// Newest first. Drafts in a format that we do not know are left alone.
    pub fn leftovers(&self) -> Vec<Leftover> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut headers: Vec<_> = entries
            .filter(|entry| entry.path().extension().is_some_and(|it| it == EXTENSION))
            .map(|entry| DraftId(entry.file_name()))
            .filter(|id| !id.0.to_string_lossy().starts_with(&self.prefix))
            .filter_map(|id| Some((self.open(&id)?.0, id)))
            .collect();
        headers.sort_by_key(|(header, _)| Reverse(header.written));
        let describe = |(header, id)| self.describe(id, &header);
        headers.into_iter().map(describe).collect()
    }

    pub fn read(&self, id: &DraftId) -> Option<Found> {
        let (header, rest) = self.open(id)?;
        let text = Rope::from_reader(rest).ok()?;
        let leftover = self.describe(id.clone(), &header);
        let draft = Draft {
            path: leftover.path.clone(),
            name: header.name,
            base: header.base,
            format: Format {
                encoding: Encoding::for_label(header.encoding.as_bytes())?,
                has_bom: header.has_bom,
            },
            text,
        };
        Some(Found { leftover, draft })
    }

    fn open(&self, id: &DraftId) -> Option<(Header, impl Read + use<>)> {
        let mut file = BufReader::new(File::open(self.folder.join(&id.0)).ok()?);
        let mut line = String::new();
        file.read_line(&mut line).ok()?;
        let header: Header = serde_json::from_str(&line).ok()?;
        (header.version == VERSION).then_some((header, file))
    }

    fn describe(&self, id: DraftId, header: &Header) -> Leftover {
        let Writer { host, pid, started } = &header.writer;
        let is_here = *host == self.writer.host;
        let is_running = is_here && started.is_some() && start_time(*pid) == *started;
        Leftover {
            id,
            path: header.path.as_ref().map(StoredPath::path),
            name: header.name.clone(),
            other_host: (!is_here).then(|| host.clone()),
            running: is_running.then_some(*pid),
        }
    }
}
