//! A whole command of Normal or Visual mode.

use super::key::Key;
use super::{Extent, Request, Way};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Command {
    pub register: Option<char>,
    pub count: Option<usize>,
    pub action: Action,
}

impl Command {
    pub fn times(&self) -> usize {
        self.count.unwrap_or(1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Move(Motion),
    /// With the extent that `v`, `V` or Ctrl+V forced on the motion.
    Operate(Operator, Target, Option<Extent>),
    /// An operator on whole lines of the selection, as `D` and `S` are.
    OperateOnLines(Operator),
    /// `D` and `C`: in a block, to the ends of its lines.
    OperateToEnds(Operator),
    Select(Object),
    SelectMatch(Way),
    SearchSelection(Way),
    Visual(Extent),
    Reselect,
    OtherEnd,
    OtherCorner,
    Insert(Entry),
    ReplaceCharacters(Key),
    ToggleCase,
    Join(Spacing),
    Put(Put),
    Add(Way),
    BlankLines(Way),
    Undo,
    Redo,
    UndoLine,
    Repeat,
    Record(char),
    StopRecording,
    Play(char),
    PlayRecorded,
    Mark(char),
    Jump(Way),
    Change(Way),
    Scroll(Scroll),
    CommandLine,
    Ex(&'static str),
    Definition,
    /// Ctrl+T: back from a definition.
    Return,
    Request(Request),
    Escape,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Motion(Motion),
    Object(Object),
    Lines,
    Selection,
    /// `gn` and `gN`.
    Match(Way),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Delete,
    Change,
    Yank,
    Shift(Way),
    Reindent,
    Case(Case),
    Format { keeps_cursor: bool },
    Comment,
    Filter,
    // These take only a selection.
    Join(Spacing),
    Replace(Key),
    Insert,
    Append,
    Add { way: Way, progressive: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Case {
    Lower,
    Upper,
    Toggle,
    Rot13,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spacing {
    OneSpace,
    AsItIs,
}

/// A word of letters or of punctuation, or a WORD of anything but blanks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Small,
    Big,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Find {
    pub character: char,
    pub way: Way,
    pub stops_short: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Motion {
    Left,
    Right,
    /// Backspace and Space, which cross the ends of lines.
    WrappingLeft,
    WrappingRight,
    Line(Way),
    Row(Way),
    RowStart,
    RowEnd,
    /// `+` and `-`.
    LineText(Way),
    /// `_`.
    OwnLine,
    LineStart,
    TextStart,
    LineEnd,
    TextEnd,
    Column,
    FirstLine,
    LastLine,
    WordStart(Way, Word),
    WordEnd(Way, Word),
    Find(Find),
    FindAgain {
        reversed: bool,
    },
    Partner,
    Unmatched(char),
    Sentence(Way),
    Paragraph(Way),
    /// To a line that starts with this brace.
    Section(Way, char),
    Mark {
        name: char,
        extent: Extent,
    },
    /// With what was typed at the prompt, once it has been.
    Search(Way, Option<String>),
    SearchAgain {
        reversed: bool,
    },
    SearchWord {
        way: Way,
        whole: bool,
    },
    Screen(Height),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Height {
    Top,
    Middle,
    Bottom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Object {
    pub kind: ObjectKind,
    /// `a` rather than `i`.
    pub around: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ObjectKind {
    Word(Word),
    Sentence,
    Paragraph,
    Brackets(char, char),
    Quotes(u8),
}

/// The ways into Insert mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    Before,
    After,
    TextStart,
    LineStart,
    LineEnd,
    Open(Way),
    LastPlace,
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Put {
    pub way: Way,
    pub style: PutStyle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PutStyle {
    Plain,
    CursorAfter,
    Reindented,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scroll {
    Line(Way),
    Half(Way),
    Page(Way),
    Cursor { to: Height, to_text: bool },
}
