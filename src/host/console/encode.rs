//! What an xterm sends to a program for a key, a click or a paste.

use alacritty_terminal::term::TermMode;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEventKind};

/// The number in the sequence of F1, F2 and so on.
pub const FUNCTION_KEYS: [u8; 20] = [
    11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24, 25, 26, 28, 29, 31, 32, 33, 34,
];

fn bits(modifiers: KeyModifiers) -> u8 {
    let has = |modifier| u8::from(modifiers.contains(modifier));
    has(KeyModifiers::SHIFT) + 2 * has(KeyModifiers::ALT) + 4 * has(KeyModifiers::CONTROL)
}

pub(super) fn key(key: KeyEvent, mode: TermMode) -> Option<String> {
    let has = |modifier| key.modifiers.contains(modifier);
    let (control, modifiers) = (has(KeyModifiers::CONTROL), bits(key.modifiers) + 1);
    let single = |character: char| match has(KeyModifiers::ALT) {
        true => format!("\x1b{character}"),
        false => character.into(),
    };
    let lettered = |letter: char, is_shifted_in: bool| match modifiers {
        1 if is_shifted_in => format!("\x1bO{letter}"),
        1 => format!("\x1b[{letter}"),
        _ => format!("\x1b[1;{modifiers}{letter}"),
    };
    let cursor = |letter| lettered(letter, mode.contains(TermMode::APP_CURSOR));
    let numbered = |number: u8| match modifiers {
        1 => format!("\x1b[{number}~"),
        _ => format!("\x1b[{number};{modifiers}~"),
    };
    Some(match key.code {
        KeyCode::Char('/') if control => single('\x1f'),
        KeyCode::Char(letter @ (' ' | '@'..='z')) if control => {
            single((letter as u8 & 0x1f).into())
        }
        KeyCode::Char(character) => single(character),
        KeyCode::Enter => single('\r'),
        KeyCode::Tab if has(KeyModifiers::SHIFT) => "\x1b[Z".to_owned(),
        KeyCode::Tab => single('\t'),
        KeyCode::Backspace => single('\x7f'),
        KeyCode::Esc => single('\x1b'),
        KeyCode::Up => cursor('A'),
        KeyCode::Down => cursor('B'),
        KeyCode::Right => cursor('C'),
        KeyCode::Left => cursor('D'),
        KeyCode::End => cursor('F'),
        KeyCode::Home => cursor('H'),
        KeyCode::Insert => numbered(2),
        KeyCode::Delete => numbered(3),
        KeyCode::PageUp => numbered(5),
        KeyCode::PageDown => numbered(6),
        KeyCode::F(number @ 1..=4) => lettered((b'O' + number).into(), true),
        KeyCode::F(number) => numbered(*FUNCTION_KEYS.get(usize::from(number).checked_sub(1)?)?),
        _ => return None,
    })
}

/// Pasted text stays text: it cannot end its own brackets, or send a signal.
pub(super) fn paste(text: &str, mode: TermMode) -> String {
    let text = text.replace("\r\n", "\r").replace('\n', "\r");
    let text = text.replace(|it: char| it.is_control() && !matches!(it, '\r' | '\t'), "");
    match mode.contains(TermMode::BRACKETED_PASTE) {
        true => format!("\x1b[200~{text}\x1b[201~"),
        false => text,
    }
}

/// `column` and `row` count from 0.
pub(super) fn mouse(
    kind: MouseEventKind,
    modifiers: KeyModifiers,
    [column, row]: [usize; 2],
    mode: TermMode,
) -> Option<Vec<u8>> {
    let number = |button| match button {
        MouseButton::Left => 0,
        MouseButton::Middle => 1,
        MouseButton::Right => 2,
    };
    let is_sgr = mode.contains(TermMode::SGR_MOUSE);
    let wants_drags = mode.intersects(TermMode::MOUSE_DRAG | TermMode::MOUSE_MOTION);
    let (code, last) = match kind {
        MouseEventKind::Down(button) => (number(button), 'M'),
        MouseEventKind::Up(button) if is_sgr => (number(button), 'm'),
        MouseEventKind::Up(_) => (3, 'm'),
        MouseEventKind::Drag(button) if wants_drags => (number(button) + 32, 'M'),
        MouseEventKind::ScrollUp => (64, 'M'),
        MouseEventKind::ScrollDown => (65, 'M'),
        _ => return None,
    };
    let (code, x, y) = (code + 4 * bits(modifiers), column + 1, row + 1);
    if is_sgr {
        return Some(format!("\x1b[<{code};{x};{y}{last}").into());
    }
    let byte = |number: usize| u8::try_from(number + 32).ok();
    Some(vec![0x1b, b'[', b'M', code + 32, byte(x)?, byte(y)?])
}
