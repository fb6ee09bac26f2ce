//! What the terminal sends, and the part of it that a pane sees.

use crossterm::event::{self, KeyCode, KeyEventKind, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::layout::Size;

use super::Key;

const WHEEL_ROWS: isize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Key(Key),
    Paste(String),
    Mouse(MouseEvent),
    Resize(Size),
}

impl Input {
    pub fn from_terminal(event: event::Event) -> Option<Self> {
        match event {
            event::Event::Key(key) if key.kind != KeyEventKind::Release => {
                Some(Self::Key(key.into()))
            }
            event::Event::Paste(text) => Some(Self::Paste(text)),
            event::Event::Mouse(mouse) => Some(Self::Mouse(mouse)),
            event::Event::Resize(width, height) => Some(Self::Resize(Size::new(width, height))),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PaneInput {
    Key(Key),
    Paste(String),
    Mouse(Mouse),
}

/// A mouse event, counted from the pane's corner. A drag may leave the pane on any side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mouse {
    pub kind: MouseEventKind,
    pub column: i32,
    pub row: i32,
    pub modifiers: KeyModifiers,
}

impl PaneInput {
    /// How far down a list this input moves: the arrows, the page keys and the wheel.
    pub fn rows_moved(&self, page: isize) -> isize {
        match self {
            Self::Key(Key {
                code: KeyCode::Up, ..
            }) => -1,
            Self::Key(Key {
                code: KeyCode::Down,
                ..
            }) => 1,
            Self::Key(Key {
                code: KeyCode::PageUp,
                ..
            }) => -page,
            Self::Key(Key {
                code: KeyCode::PageDown,
                ..
            }) => page,
            Self::Mouse(Mouse {
                kind: MouseEventKind::ScrollUp,
                ..
            }) => -WHEEL_ROWS,
            Self::Mouse(Mouse {
                kind: MouseEventKind::ScrollDown,
                ..
            }) => WHEEL_ROWS,
            _ => 0,
        }
    }
}
