//! Pairs of brackets, leaving out those in comments and literals.

use ropey::Rope;

use super::{Document, lines};
use crate::cxx::{Lexeme, lexemes};

/// How far apart two brackets may be, in characters.
const REACH: usize = 50_000;
/// Most partners are this near, and finding those must not slow a key.
const NEAR: usize = 1000;

pub(super) fn closer(opener: char) -> Option<char> {
    match opener {
        '(' => Some(')'),
        '[' => Some(']'),
        '{' => Some('}'),
        _ => None,
    }
}

/// Each bracket of the code near `offset`, with its byte in the rope.
fn brackets_near(text: &Rope, offset: usize, reach: usize) -> impl Iterator<Item = (usize, char)> {
    // From the start of a line, so that the window does not open inside a string.
    let edge = offset.saturating_sub(reach);
    let margin = edge - text.line_to_char(text.char_to_line(edge));
    let (window, start) = lines::around(text, offset, reach + margin.min(reach));
    let start = text.char_to_byte(start);
    let bracket = |lexeme: Lexeme| {
        let first = char::from(window.as_bytes()[lexeme.span.start]);
        is_bracket(first).then_some((start + lexeme.span.start, first))
    };
    let brackets: Vec<_> = lexemes(window.as_bytes()).filter_map(bracket).collect();
    brackets.into_iter()
}

fn is_bracket(c: char) -> bool {
    matches!(c, '(' | ')' | '[' | ']' | '{' | '}')
}

/// The brackets that are open. Each kind nests by itself, so a stray one spoils no other.
#[derive(Default)]
struct Open(Vec<(usize, char)>);

impl Open {
    /// Takes the next bracket, and returns the byte of the one that it closes.
    fn feed(&mut self, byte: usize, bracket: char) -> Option<usize> {
        if let Some(closer) = closer(bracket) {
            self.0.push((byte, closer));
            return None;
        }
        let index = self.0.iter().rposition(|&(_, closer)| closer == bracket)?;
        Some(self.0.remove(index).0)
    }
}

fn partner(text: &Rope, offset: usize) -> Option<usize> {
    text.get_char(offset).filter(|&c| is_bracket(c))?;
    partner_within(text, offset, NEAR).or_else(|| partner_within(text, offset, REACH))
}

fn partner_within(text: &Rope, offset: usize, reach: usize) -> Option<usize> {
    let wanted = text.char_to_byte(offset);
    let mut open = Open::default();
    let found = brackets_near(text, offset, reach).find_map(|(byte, bracket)| {
        match open.feed(byte, bracket)? {
            opener if opener == wanted => Some(byte),
            opener => (byte == wanted).then_some(opener),
        }
    });
    found.map(|byte| text.byte_to_char(byte))
}

/// An offset on the first line of the heading of the block that is open at `offset`.
pub(super) fn block_heading(text: &Rope, offset: usize) -> Option<usize> {
    let end = text.char_to_byte(offset);
    let mut open = Open::default();
    for (byte, bracket) in brackets_near(text, offset, REACH).take_while(|&(byte, _)| byte < end) {
        open.feed(byte, bracket);
    }
    let brace = text.byte_to_char(open.feed(end, '}')?);
    // In `if (a &&\n    b) {` the heading starts where the parenthesis does.
    let gap = text.chars_at(brace).reversed().take_while(|&c| c == ' ');
    let before = brace.saturating_sub(gap.count() + 1);
    let parenthesis = (text.char(before) == ')').then(|| partner(text, before));
    Some(parenthesis.flatten().unwrap_or(brace))
}

impl Document {
    /// The offsets of the bracket at `head`, or else just before it, and of its partner.
    pub fn matching_brackets(&self, head: usize) -> Option<[usize; 2]> {
        let mut sides = [Some(head), head.checked_sub(1)].into_iter().flatten();
        sides.find_map(|offset| Some([offset, partner(self.text(), offset)?]))
    }
}
