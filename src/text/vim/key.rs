//! A key is a character, as in Vim, so that a register holds a macro as text that can be edited.

pub type Key = char;

pub const ESC: Key = '\x1b';
pub const ENTER: Key = '\r';
pub const TAB: Key = '\t';

// Keys that type nothing stand in a private-use plane.
pub const BACKSPACE: Key = '\u{10ff00}';
pub const DELETE: Key = '\u{10ff01}';
pub const LEFT: Key = '\u{10ff02}';
pub const RIGHT: Key = '\u{10ff03}';
pub const UP: Key = '\u{10ff04}';
pub const DOWN: Key = '\u{10ff05}';
pub const HOME: Key = '\u{10ff06}';
pub const END: Key = '\u{10ff07}';
pub const PAGE_UP: Key = '\u{10ff08}';
pub const PAGE_DOWN: Key = '\u{10ff09}';
pub const WORD_LEFT: Key = '\u{10ff0a}';
pub const WORD_RIGHT: Key = '\u{10ff0b}';
pub const INSERT: Key = '\u{10ff0c}';
/// A line break that brings no indentation.
pub(super) const PASTED_BREAK: Key = '\u{10ff0d}';

pub const fn control(letter: char) -> Key {
    (letter as u8 & 0x1f) as char
}

macro_rules! controls {
    ($($name:ident $letter:literal)*) => { $(pub(super) const $name: Key = control($letter);)* };
}

controls! {
    CTRL_A 'a' CTRL_B 'b' CTRL_C 'c' CTRL_D 'd' CTRL_E 'e' CTRL_F 'f' CTRL_G 'g' CTRL_H 'h'
    CTRL_J 'j' CTRL_N 'n' CTRL_O 'o' CTRL_P 'p' CTRL_R 'r' CTRL_T 't' CTRL_U 'u' CTRL_V 'v'
    CTRL_W 'w' CTRL_X 'x' CTRL_Y 'y' CTRL_Z 'z' CTRL_BRACKET ']' CTRL_CARET '^'
}

pub(super) fn is_special(key: Key) -> bool {
    (BACKSPACE..=PASTED_BREAK).contains(&key)
}

/// Keys as the footer and the list of registers show them.
pub(super) fn spell(keys: impl IntoIterator<Item = Key>) -> String {
    let one = |key: Key| match key {
        '\0'..' ' => format!("^{}", (key as u8 + b'@') as char),
        _ if is_special(key) => "<key>".into(),
        _ => key.into(),
    };
    keys.into_iter().map(one).collect()
}
