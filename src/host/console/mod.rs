//! A whole terminal, for a shell or a debugger. One thread owns it: orders go in, pictures come out.

mod emulator;
mod encode;
mod jobs;
mod pump;

use std::ops::Range;

use crossterm::event::{KeyEvent, KeyModifiers, MouseEventKind};
use ratatui::layout::{Position, Size};
use ratatui::style::Style;

use super::links::Link;

pub use encode::FUNCTION_KEYS;
pub use pump::{Console, Orders, Remote, channel, follow};

/// Set in a shell of ours, where a second IDE would take the terminal from the first.
pub const INSIDE: &str = "WARPDECK_SHELL";

#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    Key(KeyEvent),
    Paste(String),
    Mouse(Mouse),
    /// With no size nobody is looking, and no pictures are made.
    Show(Option<Size>),
    ScrollPages(isize),
    /// Keys move a cursor of our own through the scrollback, or go to the program again.
    Browse(bool),
    /// Starts a selection at that cursor, or drops it.
    Select,
    /// Copies the selection, or else the line at that cursor.
    Copy,
    ListLinks,
}

/// Counted from the terminal's corner. A drag may leave it on any side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mouse {
    pub kind: MouseEventKind,
    pub column: i32,
    pub row: i32,
    pub modifiers: KeyModifiers,
}

#[derive(Debug)]
pub enum Report {
    Picture(Picture),
    /// The names of the programs that the user has started, and that still run.
    Jobs(Vec<String>),
    Copied(String),
    Links(Vec<Link>),
    Clicked(Link),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub runs: Vec<Run>,
    pub cursor: Option<Position>,
    /// The selected columns of each row that has some.
    pub selected: Vec<(u16, Range<u16>)>,
    /// How many lines are below the view.
    pub scrolled_back: usize,
}

/// Cells in a row that have one style.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub at: Position,
    pub text: String,
    pub style: Style,
}
