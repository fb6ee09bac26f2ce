//! Where the characters of a line fall on the screen.

use std::borrow::Cow;
use std::num::NonZeroU8;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// A place in a line, counted three ways.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stop {
    pub byte: usize,
    pub character: usize,
    pub cell: usize,
}

/// What is drawn for a grapheme.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape<'a> {
    Text(&'a str),
    Tab,
    /// Stands for a character that is invisible or would command the terminal: `^[`, `<200b>`.
    Placeholder(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glyph<'a> {
    pub shape: Shape<'a>,
    pub start: Stop,
    pub end: Stop,
}

/// The graphemes of one line, laid out from its start.
#[derive(Clone, Debug)]
pub struct Glyphs<'a> {
    /// The line from byte `skipped` on.
    text: &'a str,
    skipped: usize,
    tab_width: usize,
    at: Stop,
}

impl<'a> Glyphs<'a> {
    pub fn new(line: &'a str, tab_width: NonZeroU8) -> Self {
        Self::from_stop(line, Stop::default(), tab_width)
    }

    /// For the part of a line that begins at `start`.
    pub fn from_stop(text: &'a str, start: Stop, tab_width: NonZeroU8) -> Self {
        Self {
            text,
            skipped: start.byte,
            tab_width: tab_width.get().into(),
            at: start,
        }
    }

    /// Where the next glyph starts.
    pub fn stop(&self) -> Stop {
        self.at
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at.byte - self.skipped..]
    }

    /// Moves to the glyph that holds a byte, or to the end of the line.
    pub fn seek_byte(&mut self, byte: usize) -> Stop {
        self.seek(byte, |stop| stop.byte)
    }

    /// Moves to the glyph that covers a cell, or to the end of the line.
    pub fn seek_cell(&mut self, cell: usize) -> Stop {
        self.seek(cell, |stop| stop.cell)
    }

    /// Moves to the glyph that holds a character, or to the end of the line.
    pub fn seek_character(&mut self, character: usize) -> Stop {
        self.seek(character, |stop| stop.character)
    }

    fn seek(&mut self, target: usize, measure: impl Fn(Stop) -> usize) -> Stop {
        self.skip_ascii(target.saturating_sub(measure(self.at)));
        loop {
            self.skip_plain(|stop| measure(stop) <= target);
            let before = self.at;
            if self.next().is_none_or(|glyph| measure(glyph.end) > target) {
                self.at = before;
                return before;
            }
        }
    }

    /// Passes up to `most` characters at once, as far as each is one byte and one cell.
    fn skip_ascii(&mut self, most: usize) {
        const CHUNK: usize = 16;
        let rest = self.rest().as_bytes();
        let is_plain = |chunk: &&[u8]| {
            chunk
                .iter()
                .fold(true, |all, it| all & matches!(it, b' '..=b'~'))
        };
        let plain = rest[..most.min(rest.len())]
            .chunks(CHUNK)
            .take_while(is_plain);
        // The last may carry a combining mark.
        let count = plain.map(<[u8]>::len).sum::<usize>().saturating_sub(1);
        self.at.byte += count;
        self.at.character += count;
        self.at.cell += count;
    }

    /// Passes common characters without segmenting them, which keeps a line of a megabyte quick.
    fn skip_plain(&mut self, within: impl Fn(Stop) -> bool) {
        let mut next = self.at;
        for character in self.rest().chars() {
            let Some(width) = plain_width(character).filter(|_| within(next)) else {
                return;
            };
            // Only now is the one before known to carry no combining mark.
            self.at = next;
            next.byte += character.len_utf8();
            next.character += 1;
            next.cell += width;
        }
    }
}

impl<'a> Iterator for Glyphs<'a> {
    type Item = Glyph<'a>;

    fn next(&mut self) -> Option<Glyph<'a>> {
        let start = self.at;
        let rest = self.rest();
        let grapheme = match rest.as_bytes() {
            [..0x80, ..0x80, ..] => &rest[..1],
            _ => rest.graphemes(true).next()?,
        };
        let shape = shape(grapheme);
        let width = match &shape {
            Shape::Text(text) => text.width(),
            Shape::Tab => self.tab_width - start.cell % self.tab_width,
            Shape::Placeholder(text) => text.len(),
        };
        self.at = Stop {
            byte: start.byte + grapheme.len(),
            character: start.character + grapheme.chars().count(),
            cell: start.cell + width,
        };
        let end = self.at;
        Some(Glyph { shape, start, end })
    }
}

/// The width of a Latin, Greek, Cyrillic or Han character that joins no other.
fn plain_width(character: char) -> Option<usize> {
    match character {
        ' '..='~' | '\u{ae}'..='\u{2ff}' | '\u{370}'..='\u{482}' => Some(1),
        '\u{4e00}'..='\u{9fff}' => Some(2),
        _ => None,
    }
}

fn shape(grapheme: &str) -> Shape<'_> {
    let commands = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    match *grapheme.as_bytes() {
        [b' '..=b'~'] => Shape::Text(grapheme),
        [b'\t'] => Shape::Tab,
        [control] => Shape::Placeholder(format!("^{}", char::from(control ^ 0x40))),
        _ if grapheme.width() == 0 || grapheme.contains(commands) => {
            let codes = grapheme.chars().map(|c| format!("<{:x}>", u32::from(c)));
            Shape::Placeholder(codes.collect())
        }
        _ => Shape::Text(grapheme),
    }
}

/// One line of text with nothing in it that a terminal would obey or hide.
pub fn printable(text: &str) -> String {
    let shown = |glyph| match glyph {
        Shape::Text(text) => Cow::Borrowed(text),
        Shape::Tab => Cow::Borrowed(" "),
        Shape::Placeholder(text) => Cow::Owned(text),
    };
    let glyphs = Glyphs::new(text, NonZeroU8::MIN);
    glyphs.map(|glyph| shown(glyph.shape)).collect()
}
