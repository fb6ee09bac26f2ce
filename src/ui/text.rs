//! Measuring and wrapping text as the canvas will draw it.

use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::words;

/// Each grapheme with its width. What a terminal would obey or not show becomes a placeholder.
pub fn glyphs(text: &str) -> impl Iterator<Item = (&str, u16)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        // Nothing joins a printable ASCII character that another follows, and most text is that.
        let length = match rest.as_bytes() {
            [b' '..=b'~'] | [b' '..=b'~', ..0x80, ..] => 1,
            _ => rest.graphemes(true).next()?.len(),
        };
        let grapheme;
        (grapheme, rest) = rest.split_at(length);
        Some(glyph(grapheme))
    })
}

fn glyph(grapheme: &str) -> (&str, u16) {
    match grapheme {
        _ if matches!(grapheme.as_bytes(), [b' '..=b'~']) => (grapheme, 1),
        "\t" | "\n" | "\r\n" => (" ", 1),
        _ if grapheme.contains(char::is_control) || grapheme.width() == 0 => ("\u{fffd}", 1),
        _ => (grapheme, grapheme.width().min(2) as u16),
    }
}

pub fn width(text: &str) -> usize {
    glyphs(text).map(|(_, width)| usize::from(width)).sum()
}

pub fn spans_width(spans: &[Span]) -> usize {
    spans.iter().map(|span| width(&span.content)).sum()
}

/// Breaks text at newlines, and at spaces where a line would pass `columns`.
pub fn wrap(text: &str, columns: u16) -> Vec<&str> {
    let mut lines = Vec::new();
    for mut rest in text.split('\n') {
        while let Some(overflow) = first_overflow(rest, columns) {
            let space = match rest[overflow..].starts_with(' ') {
                true => Some(overflow),
                false => rest[..overflow].rfind(' ').filter(|space| *space > 0),
            };
            let (line, tail) = rest.split_at(space.unwrap_or(overflow));
            lines.push(line);
            rest = tail.trim_start_matches(' ');
        }
        lines.push(rest);
    }
    lines
}

/// The offset of the first glyph that does not fit. The first always fits, so that wrapping ends.
fn first_overflow(text: &str, columns: u16) -> Option<usize> {
    let mut used = 0;
    text.grapheme_indices(true).find_map(|(offset, grapheme)| {
        used += usize::from(glyph(grapheme).1);
        (used > usize::from(columns) && offset > 0).then_some(offset)
    })
}

/// The first row to show of a list, so that `selected` is in view.
pub fn first_visible(selected: usize, rows: u16) -> usize {
    (selected + 1).saturating_sub(usize::from(rows.max(1)))
}

/// `1,048,576`. Four digits need no comma.
pub fn grouped(number: u128) -> String {
    let mut digits = number.to_string();
    if digits.len() > 4 {
        for at in (1..digits.len()).rev().skip(2).step_by(3) {
            digits.insert(at, ',');
        }
    }
    digits
}

/// `1,048,576 threads`.
pub fn counted(count: u128, noun: &str) -> String {
    words::counted(grouped(count), noun)
}
