//! What the files feature asks of its worker, and what it hears back.

use std::path::PathBuf;

use ropey::Rope;
use similar::ChangeTag;

use crate::app::BufferId;
use crate::samples::Sample;
use crate::text::storage::{
    Digest, Draft, DraftId, Encoding, Expect, Format, Found, Leftover, Listing, LoadError, Loaded,
    SaveError,
};
use crate::text::{Position, Snapshot};

#[derive(Debug)]
pub enum Effect {
    Open(PathBuf, Option<Position>),
    /// Finds the sample a name in this folder that no other file has.
    OpenSample(PathBuf, &'static Sample),
    Recover(DraftId),
    /// Adds to the recent files.
    Remember(PathBuf),
    List(PathBuf),
    Survey(PathBuf),
    ListDrafts,
    Save(Box<Save>),
    Drafts(Vec<Contents>),
    /// Replaces the set of files whose changes are reported.
    Watch(Vec<PathBuf>),
    Read(BufferId, Reread, PathBuf, Option<&'static Encoding>),
    /// Compares the text on disk with the buffer's.
    Compare(BufferId, Box<Loaded>, Rope, Then),
}

#[derive(Debug)]
pub enum Event {
    Show(BufferId),
    Open(PathBuf),
    OpenSample(&'static Sample),
    Recover(Box<Leftover>),
    Opened(Box<Opened>),
    Recovered(Option<Box<Found>>),
    /// Enter in the file picker, with nothing matching.
    Typed(String),
    Listed(PathBuf, Listing),
    Surveyed(Box<Survey>),
    DraftsListed(Vec<Leftover>),

    Save(BufferId, Then),
    SaveTo(BufferId, PathBuf, Expect, Then),
    Saved(Box<Save>, Result<Digest, SaveError>),
    Quit,
    SaveAllAndQuit,
    Close(BufferId),
    Discard(BufferId),
    DiscardAllAndQuit,

    DraftsDue,
    Drafted(Result<(), SaveError>),

    Touched(PathBuf),
    Recheck,
    Reread(BufferId, Reread),
    Read(BufferId, Reread, Box<Result<Loaded, LoadError>>),
    Compared(BufferId, Digest, Then, Vec<DiffLine>),
    /// The question about an outside change was closed, with this to do.
    Answered(BufferId, Option<Box<Event>>),
}

#[derive(Debug)]
pub struct Opened {
    /// Through every symbolic link.
    pub path: PathBuf,
    pub position: Option<Position>,
    pub loaded: Result<Loaded, LoadError>,
    /// The text to start with if there is no such file.
    pub template: &'static str,
    /// Drafts of this file that nobody on this host is writing, newest first.
    pub drafts: Vec<Found>,
    /// Another warpdeck on this host that has unsaved edits to it.
    pub rival: Option<u32>,
    /// How many drafts of untitled buffers could be recovered.
    pub untitled_drafts: usize,
}

/// What to do once a save has succeeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Then {
    Stay,
    Close,
    Quit,
}

#[derive(Debug)]
pub struct Save {
    pub id: BufferId,
    /// The worker answers with the real path.
    pub path: PathBuf,
    pub snapshot: Snapshot,
    pub format: Format,
    pub expect: Expect,
    pub then: Then,
}

/// What a buffer's draft should now hold.
#[derive(Debug)]
pub struct Contents {
    pub id: BufferId,
    /// `None` removes the draft.
    pub draft: Option<Draft>,
    pub replaces: Option<DraftId>,
}

/// Why an open file is read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reread {
    Touched,
    Compare,
    SaveRefused(Then),
    Reload,
    As(&'static Encoding),
}

#[derive(Debug, PartialEq, Eq)]
pub enum DiffLine {
    /// A run of changes starts at this line of the buffer, counted from 1.
    At(usize),
    Line(ChangeTag, String),
    /// So many more lines were left out.
    More(usize),
}

/// What the start page offers.
#[derive(Debug, Default)]
pub struct Survey {
    pub drafts: Vec<Leftover>,
    pub nearby: Vec<PathBuf>,
    pub recent: Vec<PathBuf>,
}
