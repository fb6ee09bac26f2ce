//! What the files feature asks of its worker, and what it hears back.

use std::path::PathBuf;

use ropey::Rope;
use similar::ChangeTag;

use crate::app::BufferId;
use crate::samples::Sample;
use crate::text::storage::{
    Digest, Draft, DraftId, DraftInfo, Encoding, Expect, Format, Listing, LoadError, Loaded,
    LoadedDraft, SaveError,
};
use crate::text::{Position, Snapshot};

#[derive(Debug)]
pub enum Effect {
    Open(PathBuf, Option<Position>, Placement),
    /// Finds the sample a name in this folder that no other file has.
    OpenSample(PathBuf, &'static Sample),
    Recover(DraftId),
    /// Adds to the recent files.
    Remember(PathBuf),
    List(PathBuf),
    ListStartFiles(PathBuf),
    ListDrafts,
    Save(Box<Save>),
    Drafts(Vec<DraftChange>),
    /// Replaces the set of files whose changes are reported.
    Watch(Vec<PathBuf>),
    Read(BufferId, ReadReason, PathBuf, Option<&'static Encoding>),
    /// Compares the text on disk with the buffer's.
    Compare(BufferId, Box<Loaded>, Rope, ReadReason),
}

#[derive(Debug)]
pub enum Event {
    Show(BufferId),
    Open(PathBuf),
    OpenSample(&'static Sample),
    Recover(Box<DraftInfo>),
    Opened(Box<Opened>),
    Recovered(Option<Box<LoadedDraft>>),
    /// Enter in the file picker, with nothing matching.
    Typed(String),
    Listed(PathBuf, Listing),
    StartFilesListed(Box<StartFiles>),
    DraftsListed(Vec<DraftInfo>),

    Save(BufferId, AfterSave),
    SaveTo(BufferId, PathBuf, Expect, AfterSave),
    Saved(Box<Save>, Result<Digest, SaveError>),
    Quit,
    SaveAllAndQuit,
    Close(BufferId),
    Discard(BufferId),
    DiscardAllAndQuit,

    DraftsDue,
    RetryDrafts,
    /// Writes every draft again, in case one has been removed from outside.
    RenewDrafts,
    Drafted(Result<(), SaveError>),

    Touched(PathBuf),
    Reread(BufferId, ReadReason),
    Read(BufferId, ReadReason, Box<Result<Loaded, LoadError>>),
    Compared(BufferId, Digest, ReadReason, Vec<DiffLine>),
}

/// Where a file goes among the open buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    OnScreen,
    Behind,
}

#[derive(Debug)]
pub struct Opened {
    pub placement: Placement,
    /// The file holds part of an old text and part of a new. The first draft has all of the new.
    pub is_torn: bool,
    /// Through every symbolic link.
    pub path: PathBuf,
    pub position: Option<Position>,
    pub loaded: Result<Loaded, LoadError>,
    /// The text to start with if there is no such file.
    pub template: &'static str,
    /// Drafts of this file that nobody on this host is writing, newest first.
    pub drafts: Vec<LoadedDraft>,
    /// Another warpdeck on this host that has unsaved edits to it.
    pub other_editor: Option<u32>,
    /// How many drafts of untitled buffers could be recovered.
    pub untitled_drafts: usize,
}

/// What to do once a save has succeeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterSave {
    Stay,
    Close,
    Quit,
    /// What was written is a copy, and the buffer stays with its own file.
    KeepName,
}

#[derive(Debug)]
pub struct Save {
    pub id: BufferId,
    /// The worker answers with the real path.
    pub path: PathBuf,
    pub snapshot: Snapshot,
    pub format: Format,
    pub expect: Expect,
    pub then: AfterSave,
}

/// What a buffer's draft should now hold.
#[derive(Debug)]
pub struct DraftChange {
    pub id: BufferId,
    /// `None` removes the draft.
    pub draft: Option<Draft>,
    pub replaces: Option<DraftId>,
}

/// Why an open file is read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadReason {
    Touched,
    Compare,
    SaveRefused(AfterSave),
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
pub struct StartFiles {
    pub drafts: Vec<DraftInfo>,
    pub nearby: Vec<PathBuf>,
    pub recent: Vec<PathBuf>,
}
