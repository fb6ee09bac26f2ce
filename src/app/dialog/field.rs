//! A one-line text field, for prompts, search bars and formulas.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui_textarea::{CursorMove, TextArea};

use crate::app::Key;

#[derive(Clone, Debug, Default)]
pub struct Field {
    area: Box<TextArea<'static>>,
}

impl Field {
    pub fn new(text: &str) -> Self {
        let mut field = Self::default();
        field.paste(text);
        field
    }

    /// A field whose text is selected, so that typing replaces it.
    pub fn suggesting(text: &str) -> Self {
        let mut field = Self::new(text);
        field.area.select_all();
        field
    }

    pub fn text(&self) -> &str {
        self.area.lines().first().map_or("", String::as_str)
    }

    /// The cursor, in characters from the start.
    pub fn cursor(&self) -> usize {
        self.area.cursor().1
    }

    /// The selected characters.
    pub fn selection(&self) -> std::ops::Range<usize> {
        self.area
            .selection_range()
            .map_or(0..0, |(start, end)| start.1..end.1)
    }

    /// Edits the text or moves the cursor, and says whether the text changed.
    pub fn key(&mut self, key: Key) -> bool {
        let control = key.modifiers == KeyModifiers::CONTROL;
        match key.code {
            KeyCode::Enter | KeyCode::Tab | KeyCode::Up | KeyCode::Down => false,
            KeyCode::Char('m' | 'j') if control => false,
            KeyCode::Char('z') if control => self.area.undo(),
            KeyCode::Char('u') if control => {
                self.area.cancel_selection();
                self.area.move_cursor(CursorMove::End);
                self.area.delete_line_by_head()
            }
            KeyCode::Char('a') if control => {
                self.area.select_all();
                false
            }
            _ => self.area.input(KeyEvent::from(key)),
        }
    }

    /// Inserts the first line of `text`.
    pub fn paste(&mut self, text: &str) {
        self.area
            .insert_str(text.split(['\r', '\n']).next().unwrap_or_default());
    }
}
