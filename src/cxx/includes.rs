//! The `#include` lines of a text.

use std::ops::Range;

use super::lexer::{Kind, Lexeme, lexemes};

/// Where each included name stands, with its quotes or angle brackets.
pub fn included_names(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_code = |it: &Lexeme| !matches!(it.kind, Kind::Space | Kind::Comment);
    let mut before: [&[u8]; 2] = [b"", b""];
    lexemes(text).filter(is_code).filter_map(move |it| {
        let follows_include = it.in_directive && before == [&b"#"[..], b"include"];
        before = [before[1], &text[it.span.clone()]];
        let start = follows_include.then_some(it.span.start)?;
        let closer = match text[start] {
            b'"' => b'"',
            b'<' => b'>',
            _ => return None,
        };
        let mut line = text[start + 1..]
            .iter()
            .take_while(|it| !b"\r\n".contains(it));
        let length = line
            .position(|byte| *byte == closer)
            .filter(|length| *length > 0)?;
        Some(start..start + length + 2)
    })
}
