//! A key press, in the one spelling that bindings, the footer and the settings share.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub code: KeyCode,
    pub modifiers: KeyModifiers,
}

const MODIFIERS: [(&str, KeyModifiers); 3] = [
    ("Ctrl", KeyModifiers::CONTROL),
    ("Alt", KeyModifiers::ALT),
    ("Shift", KeyModifiers::SHIFT),
];

const NAMED: [(&str, KeyCode); 15] = [
    ("Enter", KeyCode::Enter),
    ("Esc", KeyCode::Esc),
    ("Tab", KeyCode::Tab),
    ("Space", KeyCode::Char(' ')),
    ("Backspace", KeyCode::Backspace),
    ("Delete", KeyCode::Delete),
    ("Insert", KeyCode::Insert),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("PageUp", KeyCode::PageUp),
    ("PageDown", KeyCode::PageDown),
    ("Up", KeyCode::Up),
    ("Down", KeyCode::Down),
    ("Left", KeyCode::Left),
    ("Right", KeyCode::Right),
];

impl Key {
    /// Folds the several ways in which terminals report one key into one.
    pub fn new(code: KeyCode, modifiers: KeyModifiers) -> Self {
        let (control, shift) = (KeyModifiers::CONTROL, KeyModifiers::SHIFT);
        let (code, modifiers) = match code {
            KeyCode::BackTab => (KeyCode::Tab, modifiers | shift),
            // PuTTY's Backspace.
            KeyCode::Char('h') if modifiers == control => (KeyCode::Backspace, KeyModifiers::NONE),
            // Each of these digits is the same byte as a sign.
            KeyCode::Char(digit @ '4'..='7') if modifiers == control => {
                let sign = ['\\', ']', '^', '/'][digit as usize - '4' as usize];
                (KeyCode::Char(sign), control)
            }
            KeyCode::Char(letter) if modifiers.contains(shift) => (
                KeyCode::Char(letter.to_ascii_uppercase()),
                modifiers - shift,
            ),
            _ => (code, modifiers),
        };
        Self { code, modifiers }
    }

    /// The character that this key types, if it types one.
    pub fn typed(self) -> Option<char> {
        match self.code {
            KeyCode::Char(character) if self.modifiers.is_empty() => Some(character),
            _ => None,
        }
    }

    /// The footer's spelling: `^S` for Ctrl+S.
    pub fn short(self) -> String {
        match self.code {
            KeyCode::Char(letter) if self.modifiers == KeyModifiers::CONTROL && letter != ' ' => {
                format!("^{}", letter.to_ascii_uppercase())
            }
            _ => self.to_string(),
        }
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        Self::new(event.code, event.modifiers)
    }
}

impl From<Key> for KeyEvent {
    fn from(key: Key) -> Self {
        Self::new(key.code, key.modifiers)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("\"{0}\" is not a key; write it like \"ctrl+s\", \"f5\" or \"leader f o\"")]
pub struct UnknownKey(String);

impl FromStr for Key {
    type Err = UnknownKey;

    fn from_str(text: &str) -> Result<Self, UnknownKey> {
        let mut modifiers = KeyModifiers::NONE;
        let mut rest = text.trim();
        while let Some((first, tail)) = rest.split_once('+')
            && let Some(modifier) = look_up(&MODIFIERS, first)
        {
            modifiers |= modifier;
            rest = tail.trim();
        }
        let function = || rest.strip_prefix(['f', 'F'])?.parse().ok();
        let code = match rest.parse::<char>() {
            Ok(letter) if modifiers.is_empty() => Some(KeyCode::Char(letter)),
            Ok(letter) => Some(KeyCode::Char(letter.to_ascii_lowercase())),
            Err(_) => look_up(&NAMED, rest)
                .or_else(|| function().filter(|n| (1..=24).contains(n)).map(KeyCode::F)),
        };
        let code = code.ok_or_else(|| UnknownKey(text.to_owned()))?;
        Ok(Self::new(code, modifiers))
    }
}

fn look_up<T: Copy>(names: &[(&str, T)], wanted: &str) -> Option<T> {
    let found = names
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(wanted.trim()));
    found.map(|(_, value)| *value)
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, modifier) in MODIFIERS {
            if self.modifiers.contains(modifier) {
                write!(out, "{name}+")?;
            }
        }
        if let Some((name, _)) = NAMED.iter().find(|(_, code)| *code == self.code) {
            return out.write_str(name);
        }
        match self.code {
            KeyCode::Char(letter) if self.modifiers.is_empty() => write!(out, "{letter}"),
            KeyCode::Char(letter) if letter.is_ascii_uppercase() => write!(out, "Shift+{letter}"),
            KeyCode::Char(letter) => write!(out, "{}", letter.to_ascii_uppercase()),
            other => write!(out, "{other}"),
        }
    }
}
