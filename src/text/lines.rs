//! Lines and graphemes of a rope. Only LF and CRLF end a line: a lone CR is a control character.

use std::ops::Range;

use ropey::{Rope, RopeSlice};
use unicode_segmentation::{GraphemeCursor, GraphemeIncomplete};

/// How many lines decide which ending prevails.
const SAMPLED_LINES: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineEnding {
    #[default]
    Lf,
    CrLf,
}

impl LineEnding {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Lf => "\n",
            Self::CrLf => "\r\n",
        }
    }

    pub(super) fn prevailing(text: &Rope) -> Self {
        let ended = (text.len_lines() - 1).min(SAMPLED_LINES);
        let crlf = (text.lines().take(ended))
            .filter(|it| it.byte(it.len_bytes().saturating_sub(2)) == b'\r');
        if crlf.count() * 2 > ended {
            Self::CrLf
        } else {
            Self::Lf
        }
    }
}

/// The characters that end `line`: none, for the last line.
pub(super) fn ending(text: &Rope, line: usize) -> Range<usize> {
    if line >= text.len_lines() - 1 {
        return text.len_chars()..text.len_chars();
    }
    let end = text.line_to_char(line + 1);
    let crlf = end >= 2 && text.char(end - 2) == '\r';
    end - 1 - usize::from(crlf)..end
}

/// The characters of `line` without its ending; empty past the last line.
pub(super) fn content(text: &Rope, line: usize) -> Range<usize> {
    text.line_to_char(line.min(text.len_lines()))..ending(text, line).start
}

pub(super) fn without_ending(line: RopeSlice<'_>) -> RopeSlice<'_> {
    let mut backward = line.bytes_at(line.len_bytes()).reversed();
    let ending = match (backward.next(), backward.next()) {
        (Some(b'\n'), Some(b'\r')) => 2,
        (Some(b'\n'), _) => 1,
        _ => 0,
    };
    line.byte_slice(..line.len_bytes() - ending)
}

fn is_boundary(text: &Rope, offset: usize) -> bool {
    let byte = text.char_to_byte(offset);
    let (chunk, chunk_start, ..) = text.chunk_at_byte(byte);
    let mut cursor = GraphemeCursor::new(byte, text.len_bytes(), true);
    loop {
        match cursor.is_boundary(chunk, chunk_start) {
            Err(GraphemeIncomplete::PreContext(end)) => {
                let (context, start, ..) = text.chunk_at_byte(end - 1);
                cursor.provide_context(&context[..end - start], start);
            }
            answer => return answer.unwrap_or(true),
        }
    }
}

/// The nearest place at or before `offset` where the cursor may stand.
pub(super) fn floor_boundary(text: &Rope, offset: usize) -> usize {
    (0..=offset.min(text.len_chars()))
        .rfind(|&offset| is_boundary(text, offset))
        .unwrap_or(0)
}

pub(super) fn previous_boundary(text: &Rope, offset: usize) -> usize {
    floor_boundary(text, offset.saturating_sub(1))
}

pub(super) fn next_boundary(text: &Rope, offset: usize) -> usize {
    (offset + 1..text.len_chars())
        .find(|&offset| is_boundary(text, offset))
        .unwrap_or(text.len_chars())
}

/// The spaces and tabs that begin `line`.
pub(super) fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The text within `reach` characters of `offset`, and the offset at which it starts.
/// It bounds the work done for a key, whatever the size of the file.
pub(super) fn around(text: &Rope, offset: usize, reach: usize) -> (String, usize) {
    let start = offset.saturating_sub(reach);
    let end = (offset + reach).min(text.len_chars());
    (text.slice(start..end).into(), start)
}
