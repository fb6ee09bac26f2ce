//! What is remembered between keys.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::rc::Rc;

use super::command::{Command, Find};
use super::key::Key;
use super::pattern::Pattern;
use super::{Extent, FileId, Place, Way};
use crate::text::Revision;

/// What the next key is part of.
#[derive(Debug, Default)]
pub(super) enum Input {
    #[default]
    Command,
    Insert,
    Prompt(Prompt),
    Confirm(Substitution),
    /// The editor is running a command of the shell, whose output goes here.
    Shell(Destination),
}

#[derive(Clone, Debug)]
pub(super) enum Destination {
    Replace(Range<usize>),
    Below(usize),
}

#[derive(Debug)]
pub(super) struct Prompt {
    /// `:`, `/` or `?`.
    pub sign: char,
    pub text: String,
    pub cursor: usize,
    /// The command whose motion this search is.
    pub command: Option<Command>,
    /// Which line of the history is shown, and what had been typed before.
    pub recalled: Option<(usize, String)>,
    /// Ctrl+R or Ctrl+V, waiting for its key.
    pub prefix: Option<Key>,
    /// The search so far, whose matches are shown.
    pub preview: Option<Rc<Pattern>>,
    /// The first line on screen before the preview scrolled it.
    pub top: usize,
}

/// The lines that `:g` has yet to visit.
#[derive(Debug)]
pub(super) struct Visits {
    /// Last first. Each is short of its line by `shift`, so that an edit above them all moves one number.
    lines: Vec<isize>,
    shift: isize,
}

impl Visits {
    pub fn of(last_first: Vec<usize>) -> Self {
        let lines = last_first.into_iter().map(usize::cast_signed).collect();
        Self { lines, shift: 0 }
    }

    pub fn take_next(&mut self) -> Option<usize> {
        Some((self.lines.pop()? + self.shift).cast_unsigned())
    }

    /// Follows the replacement of some lines by `new` others.
    pub fn follow(&mut self, old: &Range<usize>, new: usize) {
        let [start, end] = [old.start, old.end].map(|line| line.cast_signed() - self.shift);
        let growth = new.cast_signed() - old.len().cast_signed();
        let near = self
            .lines
            .split_off(self.lines.partition_point(|&line| line >= end));
        self.lines.extend(
            near.into_iter()
                .filter(|&line| line < start)
                .map(|line| line - growth),
        );
        self.shift += growth;
    }
}

/// A `:s` under way.
#[derive(Debug, Default)]
pub(super) struct Substitution {
    /// Each match that is left and its replacement, at their places before any was replaced.
    pub matches: VecDeque<(Range<Place>, String)>,
    /// The end of the last replacement, before and after it was made.
    pub shift: Option<(Place, Place)>,
    pub made: usize,
}

#[derive(Debug, Default)]
pub(super) struct Insertion {
    pub replaces: bool,
    /// What Replace mode typed over. Nothing, where it made the line longer.
    pub replaced: Vec<Option<String>>,
    /// How many more times the keys are to be typed, and whether each begins a line.
    pub repeats: usize,
    pub opens_lines: bool,
    pub keys: Vec<Key>,
    pub start: Place,
    /// Where Ctrl+W and Ctrl+U stop once. It follows `start` until it is fixed.
    pub stop: Place,
    pub stop_is_fixed: bool,
    /// The line holds only the indentation that came with it, which goes if nothing is typed.
    pub auto_indented: bool,
    /// The cursor has moved since the last typing, so that any more is a change of its own.
    pub moved: bool,
    pub prefix: Option<Key>,
    /// The digits after a Ctrl+V.
    pub code: String,
    pub block: Option<BlockInsertion>,
    pub completion: Option<Completion>,
}

/// Typing on a block's first line, to be copied to its others.
#[derive(Clone, Debug)]
pub(super) struct BlockInsertion {
    pub lines: Range<usize>,
    pub cell: usize,
    /// Lines that end before the cell are filled up to it, rather than left out.
    pub pads: bool,
    pub start: Place,
    pub length_before: usize,
    /// Where the cursor goes at the end.
    pub home: Option<Place>,
}

/// The words that Ctrl+N goes through. The last is what was typed.
#[derive(Debug)]
pub(super) struct Completion {
    pub words: Vec<String>,
    pub shown: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Selected {
    pub extent: Extent,
    pub anchor: Place,
}

/// A selection that has ended, for `gv`, `'<` and `'>`.
#[derive(Clone, Copy, Debug)]
pub(super) struct PastSelection {
    pub extent: Extent,
    pub anchor: Place,
    pub cursor: Place,
    pub goal: usize,
}

/// How much a selection took, so that as much can be taken elsewhere.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub extent: Extent,
    pub lines: usize,
    /// The width; of several lines of characters, the last one's column.
    pub cells: usize,
}

/// The text that an operator takes.
#[derive(Clone, Debug)]
pub(super) struct Region {
    pub extent: Extent,
    pub start: Place,
    pub end: Place,
    pub inclusive: bool,
    /// A block's display columns.
    pub cells: Range<usize>,
    pub to_line_ends: bool,
    pub was_selected: bool,
    /// Even a small deletion goes to register 1.
    pub is_jump: bool,
    pub is_exact: bool,
}

impl Region {
    pub fn of_lines(lines: Range<usize>) -> Self {
        Self {
            extent: Extent::Lines,
            start: Place::new(lines.start, 0),
            end: Place::new(lines.end - 1, 0),
            inclusive: false,
            cells: 0..0,
            to_line_ends: false,
            was_selected: false,
            is_jump: false,
            is_exact: false,
        }
    }

    pub fn lines(&self) -> Range<usize> {
        self.start.line..self.end.line + 1
    }
}

/// How a motion takes the text that it passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    Exclusive,
    /// Exclusive, and takes the line break even when it ends at the start of a line.
    Exact,
    Inclusive,
    Lines,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Register {
    pub extent: Extent,
    pub lines: Vec<String>,
    /// A block's cells.
    pub width: usize,
}

/// The last change, for `.`.
#[derive(Clone, Debug)]
pub(super) struct Repeat {
    pub command: Command,
    pub size: Option<Size>,
    pub typed: Vec<Key>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Offset {
    #[default]
    None,
    Lines(isize),
    Start(isize),
    End(isize),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flags {
    pub every: bool,
    pub confirm: bool,
    pub count_only: bool,
    pub quiet: bool,
    pub ignore_case: Option<bool>,
}

/// What is the same in every file.
#[derive(Debug, Default)]
pub(super) struct Memory {
    pub registers: BTreeMap<char, Register>,
    /// The register that `""` stands for.
    pub unnamed: Option<char>,
    pub recording: Option<(char, String)>,
    pub recorded: Option<char>,
    pub played: Option<char>,
    pub repeat: Option<Repeat>,
    pub insertion: Insertion,
    pub inserted: Vec<Key>,
    /// Ctrl+O has left Insert mode for one command. With the line at whose end it did, if it did.
    pub suspended: Option<Option<usize>>,
    pub size: Option<Size>,
    pub find: Option<Find>,
    pub pattern: Option<Rc<Pattern>>,
    pub search: Option<(Way, Offset)>,
    pub went_round: bool,
    pub highlighting: bool,
    pub substituted: Option<Rc<Pattern>>,
    pub replacement: Option<String>,
    pub flags: Flags,
    pub substituted_in_global: bool,
    pub commands: Vec<String>,
    pub searches: Vec<String>,
    pub shell_command: Option<String>,
    pub jumps: Vec<(FileId, Place)>,
    pub jump: usize,
    /// The places from which definitions were looked up.
    pub tags: Vec<(FileId, Place)>,
    /// Where to go once the editor shows this file.
    pub arrival: Option<(FileId, Place)>,
    pub half_page: Option<usize>,
}

/// What belongs to one file.
#[derive(Debug, Default)]
pub(super) struct Local {
    pub marks: BTreeMap<char, Place>,
    /// What the `'` mark was before this command set it.
    pub previous_context: Option<Place>,
    pub selection: Option<PastSelection>,
    pub changes: Vec<Place>,
    pub change: usize,
    /// The display column that vertical moves aim for.
    pub goal: usize,
    /// The goal is to become the cursor's own column, but only once the command is over.
    pub goal_is_stale: bool,
    pub done: Vec<Step>,
    pub undone: Vec<Step>,
    /// Changes still join the last step.
    pub step_is_open: bool,
    /// For `U`: a place, and its line before the changes to it.
    pub line_before: Option<(Place, String)>,
    /// The text and the cursor as the last key left them.
    pub revision: Revision,
    pub cursor: Place,
}

/// What Vim knows of a step of the document's history, or of a command that changed nothing.
#[derive(Debug)]
pub(super) struct Step {
    pub before: Revision,
    pub after: Revision,
    pub cursor: Place,
    pub spans: Vec<Span>,
    pub marks: Vec<(char, Place)>,
    pub selection: Option<PastSelection>,
}

/// Lines from `first` on that a step replaced, and how many there were before and after.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub first: usize,
    pub old: usize,
    pub new: usize,
}
