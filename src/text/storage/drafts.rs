//! Private copies of unsaved text.
//!
//! Each buffer of each running warpdeck writes a file of its own, so no two ever overwrite each
//! other, even from two hosts that share a home folder. A draft is one line of JSON, then the text.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ropey::Rope;
use serde::{Deserialize, Serialize};

use super::private::write_private_pieces;
use super::{Digest, Encoding, Format, SpareFolder};

const VERSION: u32 = 1;
const EXTENSION: &str = "draft";
/// Ends the name of the draft that covers a write in place.
const JOURNAL: &str = "-save.draft";

/// The name of a draft's file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DraftId(OsString);

impl DraftId {
    /// The draft that holds this one's text while that is written in place.
    fn journal(&self) -> Self {
        let mut name = Path::new(&self.0).with_extension("").into_os_string();
        name.push(JOURNAL);
        Self(name)
    }

    pub(super) fn is_journal_of(&self, draft: &Self) -> bool {
        *self == draft.journal()
    }

    /// The file beside a journal that holds the bytes being written over.
    fn old_bytes(&self) -> PathBuf {
        Path::new(&self.0).with_extension("old")
    }
}

/// A file, under any of its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub fn of(metadata: &fs::Metadata) -> Self {
        Self {
            device: metadata.dev(),
            inode: metadata.ino(),
        }
    }
}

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
pub struct DraftInfo {
    pub id: DraftId,
    pub path: Option<PathBuf>,
    pub name: String,
    /// Where it was written, if that is not this host. Its warpdeck may still be running there.
    pub other_host: Option<String>,
    /// The process on this host that is still writing it.
    pub running: Option<u32>,
    /// For a journal: the file that its text was being written into.
    pub overwrites: Option<FileId>,
}

/// A leftover with its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadedDraft {
    pub leftover: DraftInfo,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    overwrites: Option<FileId>,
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

fn contents<'a>(header: &'a [u8], draft: &'a Draft) -> impl Iterator<Item = &'a [u8]> {
    std::iter::once(header).chain(draft.text.chunks().map(str::as_bytes))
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
    spare: SpareFolder,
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
            spare: SpareFolder::of(state),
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

    /// After a failure the draft is in the spare folder, if that has room. `/tmp` does not last, so
    /// it is still a failure.
    pub fn write(&self, id: &DraftId, draft: Draft) -> io::Result<()> {
        let (name, header) = (Path::new(&id.0), self.header(&draft, None)?);
        let pieces = || contents(&header, &draft);
        self.write_home(name, pieces()).inspect_err(|_| {
            drop(
                self.spare
                    .write(name, &pieces().collect::<Vec<_>>().concat()),
            )
        })
    }

    /// Keeps both texts of a write in place. For so short a time, either folder will do.
    pub(super) fn write_journal(
        &self,
        id: &DraftId,
        draft: Draft,
        file: FileId,
        old: &[u8],
    ) -> io::Result<()> {
        let write = |name: &Path, bytes: &[u8]| {
            self.write_home(name, [bytes])
                .or_else(|error| self.spare.write(name, bytes).map_err(|_| error))
        };
        let journal = id.journal();
        write(&journal.old_bytes(), old)?;
        let header = self.header(&draft, Some(file))?;
        write(
            journal.0.as_ref(),
            &contents(&header, &draft).collect::<Vec<_>>().concat(),
        )
    }

    pub(super) fn remove_journal(&self, id: &DraftId) {
        self.remove(&id.journal());
    }

    pub(super) fn overwritten_bytes(&self, journal: &DraftId) -> Option<Vec<u8>> {
        self.folders()
            .find_map(|folder| fs::read(folder.join(journal.old_bytes())).ok())
    }

    fn write_home<'a>(
        &self,
        name: &Path,
        pieces: impl IntoIterator<Item = &'a [u8]>,
    ) -> io::Result<()> {
        write_private_pieces(&self.folder.join(name), pieces)?;
        self.spare.remove(name);
        Ok(())
    }

    /// Of two drafts with one name, the one in the first folder is the newer.
    fn folders(&self) -> impl Iterator<Item = &Path> {
        self.spare.existing().into_iter().chain([&*self.folder])
    }

    fn header(&self, draft: &Draft, overwrites: Option<FileId>) -> io::Result<Vec<u8>> {
        let mut bytes = serde_json::to_vec(&Header {
            version: VERSION,
            writer: self.writer.clone(),
            written: SystemTime::now(),
            path: draft.path.clone().map(StoredPath::new),
            name: draft.name.clone(),
            base: draft.base,
            encoding: draft.format.encoding.name().into(),
            has_bom: draft.format.has_bom,
            overwrites,
        })?;
        bytes.push(b'\n');
        Ok(bytes)
    }

    /// A draft that cannot be removed is harmless: it is offered again.
    pub fn remove(&self, id: &DraftId) {
        for name in [id.0.as_ref(), &*id.old_bytes()] {
            fs::remove_file(self.folder.join(name)).ok();
            self.spare.remove(name);
        }
    }

    /// Newest first. Drafts in a format that we do not know are left alone.
    pub fn leftovers(&self) -> Vec<DraftInfo> {
        let entries = self.folders().flat_map(fs::read_dir).flatten().flatten();
        let ids: HashSet<_> = entries
            .filter(|entry| entry.path().extension().is_some_and(|it| it == EXTENSION))
            .map(|entry| DraftId(entry.file_name()))
            .filter(|id| !id.0.to_string_lossy().starts_with(&self.prefix))
            .collect();
        let mut headers: Vec<_> = ids
            .into_iter()
            .filter_map(|id| Some((self.open(&id)?.0, id)))
            .collect();
        headers.sort_by_key(|(header, _)| Reverse(header.written));
        let describe = |(header, id)| self.describe(id, &header);
        headers.into_iter().map(describe).collect()
    }

    pub fn read(&self, id: &DraftId) -> Option<LoadedDraft> {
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
        Some(LoadedDraft { leftover, draft })
    }

    fn open(&self, id: &DraftId) -> Option<(Header, impl Read + use<>)> {
        let mut copies = self.folders().flat_map(|it| File::open(it.join(&id.0)));
        let mut file = BufReader::new(copies.next()?);
        let mut line = String::new();
        file.read_line(&mut line).ok()?;
        let header: Header = serde_json::from_str(&line).ok()?;
        (header.version == VERSION).then_some((header, file))
    }

    fn describe(&self, id: DraftId, header: &Header) -> DraftInfo {
        let Writer { host, pid, started } = &header.writer;
        let is_here = *host == self.writer.host;
        let is_running = is_here && started.is_some() && start_time(*pid) == *started;
        DraftInfo {
            id,
            path: header.path.as_ref().map(StoredPath::path),
            name: header.name.clone(),
            other_host: (!is_here).then(|| host.clone()),
            running: is_running.then_some(*pid),
            overwrites: header.overwrites,
        }
    }
}
