//! Pairs of brackets, leaving out those in comments and literals.

use ropey::Rope;

use super::{Document, lines};

/// How far apart two brackets may be, in characters.
const REACH: usize = 50_000;

pub(super) fn closer(opener: char) -> Option<char> {
    match opener {
        '(' => Some(')'),
        '[' => Some(']'),
        '{' => Some('}'),
        _ => None,
    }
}

/// The length of the comment or literal that begins `text`, or 1.
fn token_length(text: &[u8]) -> usize {
    let until = |from: usize, end: &[u8]| {
        let found = text[from..].windows(end.len()).position(|w| w == end);
        found.map_or(text.len(), |at| from + at + end.len())
    };
    match text {
        [b'/', b'/', ..] => until(2, b"\n"),
        [b'/', b'*', ..] => until(2, b"*/"),
        [b'R', b'"', b'(', ..] => until(3, b")\""),
        // A digit separator, as in 1'000.
        [b'0'..=b'9', b'\'', ..] => 2,
        [quote @ (b'"' | b'\''), rest @ ..] => {
            let mut escaped = false;
            let closes = |&byte: &u8| {
                let closes = !escaped && (byte == *quote || byte == b'\n');
                escaped = !escaped && byte == b'\\';
                closes
            };
            rest.iter().position(closes).map_or(text.len(), |at| at + 2)
        }
        _ => 1,
    }
}

/// Each bracket of the code near `offset`, with its byte in the rope.
fn brackets_near(text: &Rope, offset: usize) -> impl Iterator<Item = (usize, char)> {
    let (window, start) = lines::around(text, offset, REACH);
    let start = text.char_to_byte(start);
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let (at, rest) = (next, &window.as_bytes()[next..]);
            let first = *rest.first()?;
            next += token_length(rest);
            if is_bracket(first.into()) {
                return Some((start + at, first.into()));
            }
        }
    })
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
    let wanted = text.char_to_byte(offset);
    let mut open = Open::default();
    let found =
        brackets_near(text, offset).find_map(|(byte, bracket)| match open.feed(byte, bracket)? {
            opener if opener == wanted => Some(byte),
            opener => (byte == wanted).then_some(opener),
        });
    found.map(|byte| text.byte_to_char(byte))
}

/// An offset on the first line of the heading of the block that is open at `offset`.
pub(super) fn block_heading(text: &Rope, offset: usize) -> Option<usize> {
    let end = text.char_to_byte(offset);
    let mut open = Open::default();
    for (byte, bracket) in brackets_near(text, offset).take_while(|&(byte, _)| byte < end) {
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
    /// The offsets of the bracket under the cursor, or else just before it, and of its partner.
    pub fn matching_brackets(&self) -> Option<[usize; 2]> {
        let head = self.selection().head;
        let mut sides = [Some(head), head.checked_sub(1)].into_iter().flatten();
        sides.find_map(|offset| Some([offset, partner(self.text(), offset)?]))
    }
}
