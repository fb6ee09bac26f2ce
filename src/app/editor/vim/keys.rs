//! Which of the terminal's keys are Vim's, and what they are to the engine.

use crossterm::event::{KeyCode, KeyModifiers};

use crate::app::Key;
use crate::text::vim::{Mode, key};

/// The Ctrl keys that are Vim's in every mode. The others keep their meaning in the IDE.
const CONTROLS: &str = "abcdefhijmortuvwxyz[]^";
/// These are Vim's only where text is typed.
const TYPING_CONTROLS: &str = "gn";

/// A terminal sends Esc and a key that follows it closely as that key with Alt. This is the key.
pub(super) fn after_escape(key: Key) -> Option<Key> {
    let modifiers = key.modifiers - KeyModifiers::ALT;
    (modifiers != key.modifiers).then(|| Key::new(key.code, modifiers))
}

/// Whether a key with Ctrl or Alt is Vim's in Normal mode.
pub(super) fn is_taken(key: Key) -> bool {
    after_escape(key).is_some()
        || !key.modifiers.is_empty() && translate(key, Mode::Normal).is_some()
}

pub(super) fn translate(key: Key, mode: Mode) -> Option<key::Key> {
    let is_typing = matches!(mode, Mode::Insert | Mode::Replace | Mode::Prompt);
    Some(match (key.modifiers, key.code) {
        (KeyModifiers::CONTROL, KeyCode::Char(letter))
            if CONTROLS.contains(letter) || is_typing && TYPING_CONTROLS.contains(letter) =>
        {
            key::control(letter)
        }
        (KeyModifiers::CONTROL, KeyCode::Left) => key::WORD_LEFT,
        (KeyModifiers::CONTROL, KeyCode::Right) => key::WORD_RIGHT,
        (KeyModifiers::NONE, code) => match code {
            KeyCode::Char(character) => character,
            KeyCode::Esc => key::ESC,
            KeyCode::Enter => key::ENTER,
            KeyCode::Tab => key::TAB,
            KeyCode::Backspace => key::BACKSPACE,
            KeyCode::Delete => key::DELETE,
            KeyCode::Insert => key::INSERT,
            KeyCode::Left => key::LEFT,
            KeyCode::Right => key::RIGHT,
            KeyCode::Up => key::UP,
            KeyCode::Down => key::DOWN,
            KeyCode::Home => key::HOME,
            KeyCode::End => key::END,
            KeyCode::PageUp => key::PAGE_UP,
            KeyCode::PageDown => key::PAGE_DOWN,
            _ => return None,
        },
        _ => return None,
    })
}
