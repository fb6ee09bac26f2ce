//! What a terminal would send the program for a key. Arrows and the like scroll the pane instead.

use crossterm::event::{KeyCode, KeyModifiers};

use crate::app::PaneInput;

pub(super) fn typed(input: &PaneInput) -> Option<String> {
    let key = match input {
        PaneInput::Key(key) => key,
        PaneInput::Paste(text) => return Some(text.replace("\r\n", "\n")),
        PaneInput::Mouse(_) => return None,
    };
    let character = match key.code {
        KeyCode::Enter => '\r',
        KeyCode::Tab => '\t',
        KeyCode::Backspace => '\x7f',
        // End of input, and erase the line. Ctrl+S and Ctrl+Z would only freeze the program.
        KeyCode::Char(letter @ ('d' | 'u')) if key.modifiers == KeyModifiers::CONTROL => {
            (letter as u8 & 0x1f).into()
        }
        _ => key.typed()?,
    };
    Some(character.into())
}
