//! Vim's keys, as Neovim has them by default. Keys go in; edits to a document and requests to the
//! editor come out. Nothing here does I/O.
//!
//! [`Vim`] is what lasts between keys. An [`Engine`] joins it to one document for the length of a
//! key, and each file here gives the engine one group of commands.

mod address;
mod block;
mod brackets;
mod buffer;
mod command;
mod completion;
mod ex;
mod ex_lines;
mod feed;
mod finder;
mod indenting;
mod insert;
mod insert_keys;
pub mod key;
mod line;
mod marks;
mod motions;
mod normal;
mod numbers;
mod objects;
mod operators;
mod options;
mod parse;
mod pattern;
mod prompt;
mod prose;
mod put;
mod registers;
mod reshape;
mod scroll;
mod search;
mod state;
mod substitute;
mod undo;
mod visual;
mod words;

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::rc::Rc;

use ropey::Rope;

pub use options::{Habits, Options};

use self::key::Key;
use self::state::{Input, Local, Memory, Selected, Visits};
use super::{Document, Edit};

/// Names a document, so that its marks and history stay with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

/// A line, and a byte in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    line: usize,
    byte: usize,
}

impl Place {
    const fn new(line: usize, byte: usize) -> Self {
        Self { line, byte }
    }
}

/// How a selection, a motion or a register takes text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    Characters,
    Lines,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Normal,
    Insert,
    Replace,
    Visual(Extent),
    /// A `:`, `/` or `?` line is being typed, or `:s` is asking about a match.
    Prompt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Forward,
    Backward,
}

impl Way {
    fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }
}

/// The lines on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    pub top: usize,
    pub height: usize,
    /// The cells in a row, where long lines wrap.
    pub wrap: Option<usize>,
}

/// What only the editor can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Inform(String),
    Complain(String),
    /// Shows a list, such as the registers.
    List(&'static str, Vec<String>),
    /// Puts text on the user's clipboard.
    Copy(String),
    /// Shows another file, where the engine then goes to the mark or jump that led there.
    Show(FileId),
    /// Ctrl+W and a key.
    Window(Key),
    Definition,
    Explain,
    /// Goes to the next or previous change against git.
    Change(Way),
    Problem(Way),
    NextFile(Way),
    AlternateFile,
    Leader,
    Suspend,
    /// A `:` command that is not about the text.
    Ex(ExRequest),
    /// Runs a command of the shell, and shows what it prints.
    Shell(String),
    /// Runs one whose output goes into the text. Keys wait until [`Engine::filter_ended`].
    Filter {
        command: String,
        input: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExRequest {
    pub verb: Verb,
    pub force: bool,
    pub argument: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Write,
    Update,
    WriteAll,
    SaveAs,
    WriteQuit,
    /// Writes only if there are changes, and quits.
    Exit,
    WriteQuitAll,
    Quit,
    QuitAll,
    Edit,
    NewFile,
    Split,
    SplitBeside,
    Close,
    Only,
    Buffer,
    Buffers,
    DeleteBuffer,
    Make,
    Terminal,
    Help,
    /// `:set`, with an option that is the editor's.
    Set,
}

/// The command could not be done. As in Vim, that ends the macro that it was part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Failed;

type Outcome<T = ()> = Result<T, Failed>;

fn ensure(condition: bool) -> Outcome {
    condition.then_some(()).ok_or(Failed)
}

/// The display column that vertical moves aim for after `$`.
const LINE_END: usize = usize::MAX;

#[derive(Debug, Default)]
pub struct Vim {
    pub options: Options,
    input: Input,
    /// The keys of a command that is not yet whole.
    pending: Vec<Key>,
    /// The keys of a macro, which come before any that are typed.
    queued: VecDeque<Key>,
    /// Typed while the editor was carrying out a request.
    held: VecDeque<Key>,
    /// How many keys the last typed key has led to.
    steps: usize,
    selected: Option<Selected>,
    memory: Memory,
    files: HashMap<FileId, Local>,
    /// The file of the last key.
    file: Option<FileId>,
}

pub struct Engine<'a> {
    vim: &'a mut Vim,
    document: &'a mut Document,
    /// The document's text, with the edits that it has not yet been sent.
    text: Rope,
    unsent: Vec<Edit>,
    /// Where the last of those ends in `text`.
    unsent_end: usize,
    file: FileId,
    /// The file's name, for `%`.
    name: &'a str,
    /// Taken out of `vim` while the engine lives.
    local: Local,
    cursor: Place,
    window: Window,
    requests: Vec<Request>,
    /// The line that was read last.
    cache: RefCell<Option<(usize, Rc<str>)>>,
    /// While `:g` runs.
    visiting: Option<Visits>,
    /// The lines that the command under way changes together, if they are several.
    batch: Range<usize>,
    /// What `:p` has printed.
    printed: Vec<String>,
    /// How deep in `:normal` the keys are.
    depth: usize,
}

/// What a key leaves for the editor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// A character offset, as are the selected ranges.
    pub cursor: usize,
    pub selected: Vec<Range<usize>>,
    pub top: usize,
    pub requests: Vec<Request>,
    /// Keys are left, to resume with once the requests have been carried out.
    pub has_more: bool,
}
