//! Key scripts: plain text is typed, and `<ctrl+s>` is a key. `<lt>` types a `<`.

use crossterm::event::{KeyCode, KeyModifiers};
use warpdeck::app::Key;

pub fn parse(script: &str) -> Vec<Key> {
    let plain = |code| Key::new(code, KeyModifiers::NONE);
    let mut keys = Vec::new();
    let mut rest = script;
    while let Some(first) = rest.chars().next() {
        let name = rest
            .strip_prefix('<')
            .and_then(|inside| inside.split_once('>'));
        let named = name.and_then(|(name, tail)| match name {
            "lt" => Some((plain(KeyCode::Char('<')), tail)),
            _ if name.len() == 1 => None,
            _ => Some((name.parse().ok()?, tail)),
        });
        let typed = if first == '\n' {
            KeyCode::Enter
        } else {
            KeyCode::Char(first)
        };
        let (key, tail) = named.unwrap_or((plain(typed), &rest[first.len_utf8()..]));
        keys.push(key);
        rest = tail;
    }
    keys
}

/// What an xterm sends for a key.
pub fn bytes(key: Key) -> String {
    let has = |modifier| key.modifiers.contains(modifier);
    let (shift, alt, control) = (
        has(KeyModifiers::SHIFT),
        has(KeyModifiers::ALT),
        has(KeyModifiers::CONTROL),
    );
    let modifiers = 1 + u8::from(shift) + 2 * u8::from(alt) + 4 * u8::from(control);
    let lettered = |letter| format!("\x1b[1;{modifiers}{letter}");
    let numbered = |number: u8| format!("\x1b[{number};{modifiers}~");
    let single = |character: char| format!("{}{character}", if alt { "\x1b" } else { "" });
    match key.code {
        KeyCode::Char('/') if control => single('\x1f'),
        KeyCode::Char(letter) if control => single((letter as u8 & 0x1f).into()),
        KeyCode::Char(character) => single(character),
        KeyCode::Enter => single('\r'),
        KeyCode::Tab if shift => "\x1b[Z".to_owned(),
        KeyCode::Tab => single('\t'),
        KeyCode::Backspace => single('\x7f'),
        // The unambiguous form, since a lone escape byte would join with the next key.
        KeyCode::Esc => "\x1b[27u".to_owned(),
        KeyCode::Up => lettered('A'),
        KeyCode::Down => lettered('B'),
        KeyCode::Right => lettered('C'),
        KeyCode::Left => lettered('D'),
        KeyCode::End => lettered('F'),
        KeyCode::Home => lettered('H'),
        KeyCode::Delete => numbered(3),
        KeyCode::PageUp => numbered(5),
        KeyCode::PageDown => numbered(6),
        KeyCode::F(n) => {
            numbered([11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24][usize::from(n) - 1])
        }
        other => panic!("no bytes are known for {other}"),
    }
}
