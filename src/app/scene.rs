//! What an instructor shows, as it travels to those who watch. It holds only text and numbers:
//! nothing in it is ever used as a path or a command.

use ratatui::layout::Size;
use serde::{Deserialize, Serialize};

use super::Pane;
use super::layout::Layout;
use super::scrollback::Excerpt;
use crate::compile::Severity;
use crate::text::{AnnotationKind, Position};
use crate::theme::{Look, Role};

/// A larger file is not shared.
pub const LARGEST_CODE: usize = 256 << 10;

/// One part of the scene. Each replaces the last part of its kind, so a late or slow viewer needs
/// only the newest of each. They are listed in the order in which they are sent.
#[derive(
    Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumCount, strum::EnumDiscriminants,
)]
#[strum_discriminants(name(PartKind), derive(PartialOrd, Ord))]
pub enum Part {
    /// The only part that a viewer who is not let in gets.
    Refused(String),
    Code {
        name: String,
        text: String,
    },
    Stage(Stage),
    Problems(Vec<Problem>),
    /// Empty while the output is not on the instructor's screen.
    Output(Excerpt),
    Picture(Option<Picture>),
    /// Stands alone, in place of all the others, while the instructor is away.
    Paused,
}

/// A viewer's panes before any picture comes. The Grid's place then holds it, whatever its pane.
pub fn viewers_layout() -> Layout {
    Layout::mirror(&[Pane::Editor, Pane::Problems, Pane::Output])
}

/// Where the instructor is pointing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    pub anchor: Position,
    pub cursor: Position,
    /// The first and last line in the spotlight.
    pub spotlight: Option<(usize, usize)>,
    pub caption: String,
    /// The pane that was last brought forward, beside the code.
    pub pane: Option<Pane>,
    /// That pane has the whole screen.
    pub is_zoomed: bool,
    /// What the picture's pane has put on the code, each with its line.
    pub marks: Vec<(usize, AnnotationKind, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub severity: Severity,
    /// Its file and line, as words.
    pub place: String,
    /// From 0, if it is in the shared code.
    pub line: Option<usize>,
    pub message: String,
    /// In plain words.
    pub explanation: Option<String>,
}

/// A pane drawn at several sizes, since viewers cannot say what size they have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    pub title: String,
    /// What its row of tabs says after the title, and at the right.
    pub badge: Option<(String, Role)>,
    pub detail: Vec<(String, Role)>,
    pub drawings: Vec<Drawing>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drawing {
    pub width: u16,
    pub rows: Vec<Vec<(String, Look)>>,
}

impl Picture {
    /// The largest drawing that fits, or else the smallest.
    pub fn fitting(&self, room: Size) -> Option<&Drawing> {
        let cells = |drawing: &&Drawing| usize::from(drawing.width) * drawing.rows.len();
        let fits = |drawing: &&Drawing| {
            drawing.width <= room.width && drawing.rows.len() <= usize::from(room.height)
        };
        self.drawings
            .iter()
            .filter(fits)
            .max_by_key(cells)
            .or(self.drawings.iter().min_by_key(cells))
    }
}
