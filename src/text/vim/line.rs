//! Characters, cells and indentation within one line. A character is a grapheme.

use std::ops::Range;

use unicode_segmentation::{GraphemeCursor, UnicodeSegmentation};
use unicode_width::UnicodeWidthStr;

/// What `w` and its kin tell apart. A run of one class is a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Blank,
    Punctuation,
    Word,
    Emoji,
    Han,
    Hiragana,
    Katakana,
    Hangul,
}

impl Class {
    pub fn of(character: char) -> Self {
        match character {
            ' ' | '\t' | '\u{a0}' | '\u{3000}' => Self::Blank,
            '\u{3040}'..='\u{309f}' => Self::Hiragana,
            '\u{30a0}'..='\u{30ff}' => Self::Katakana,
            '\u{3400}'..='\u{9fff}' => Self::Han,
            '\u{ac00}'..='\u{d7a3}' => Self::Hangul,
            '\u{1f300}'..='\u{1faff}' => Self::Emoji,
            '_' | '×' | '÷' => Self::Word,
            _ if character.is_alphanumeric() => Self::Word,
            _ => Self::Punctuation,
        }
    }

    pub fn is_word(self) -> bool {
        !matches!(self, Self::Blank | Self::Punctuation)
    }
}

pub(super) const BLANKS: [char; 2] = [' ', '\t'];

pub(super) fn is_blank(character: char) -> bool {
    BLANKS.contains(&character)
}

pub(super) fn is_word(character: char) -> bool {
    Class::of(character).is_word()
}

pub(super) fn at(line: &str, byte: usize) -> Option<char> {
    line.get(byte..)?.chars().next()
}

/// The start of the character that holds `byte`, or the line's end.
pub(super) fn floor(line: &str, byte: usize) -> usize {
    let byte = line.floor_char_boundary(byte);
    let whole = line.as_bytes().get(byte).is_none_or(u8::is_ascii)
        || GraphemeCursor::new(byte, line.len(), true).is_boundary(line, 0) != Ok(false);
    if whole { byte } else { previous(line, byte) }
}

pub(super) fn next(line: &str, byte: usize) -> usize {
    let byte = line.floor_char_boundary(byte);
    match line.as_bytes()[byte..] {
        [..0x80] | [..0x80, ..0x80, ..] => byte + 1,
        _ => byte + line[byte..].graphemes(true).next().map_or(0, str::len),
    }
}

pub(super) fn previous(line: &str, byte: usize) -> usize {
    let before = &line[..line.floor_char_boundary(byte)];
    match before.as_bytes() {
        [.., ..0x80] => before.len() - 1,
        _ => before.len() - before.graphemes(true).next_back().map_or(0, str::len),
    }
}

/// The start of the last character.
pub(super) fn last(line: &str) -> usize {
    previous(line, line.len())
}

/// The bytes and the cells of each character.
pub(super) fn layout(line: &str, tab: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let (mut byte, mut cell) = (0, 0);
    std::iter::from_fn(move || {
        let bytes = byte..next(line, byte);
        let width = match line.as_bytes()[bytes.clone()] {
            [] => return None,
            [b'\t'] => tab - cell % tab,
            [b' '..=b'~'] => 1,
            [_] => 2,
            _ => line[bytes.clone()].width().max(1),
        };
        (byte, cell) = (bytes.end, cell + width);
        Some((bytes, cell - width..cell))
    })
}

/// The cells of the character at `byte`. The line's end takes one.
pub(super) fn cells(line: &str, byte: usize, tab: usize) -> Range<usize> {
    let mut end = 0;
    for (bytes, cells) in layout(line, tab) {
        if byte < bytes.end {
            return cells;
        }
        end = cells.end;
    }
    end..end + 1
}

pub(super) fn width(line: &str, tab: usize) -> usize {
    cells(line, line.len(), tab).start
}

/// The character that covers a cell, or the line's end.
pub(super) fn byte_at_cell(line: &str, cell: usize, tab: usize) -> usize {
    let found = layout(line, tab).find(|(_, cells)| cell < cells.end);
    found.map_or(line.len(), |(bytes, _)| bytes.start)
}

/// How many bytes of indentation there are.
pub(super) fn margin(line: &str) -> usize {
    line.len() - line.trim_start_matches(BLANKS).len()
}

pub(super) fn is_white(line: &str) -> bool {
    margin(line) == line.len()
}

pub(super) fn spaces(count: usize) -> String {
    " ".repeat(count)
}

/// Whether an odd number of backslashes stands before `byte`.
pub(super) fn is_escaped(line: &str, byte: usize) -> bool {
    let before = line.as_bytes().iter().take(byte).rev();
    before.take_while(|&&it| it == b'\\').count() % 2 == 1
}
