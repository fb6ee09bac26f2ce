//! Lines of text that give way, the least important first, when the room is short.

use std::cmp::Reverse;

use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::app::layout::split_rows;
use crate::theme::Role;
use crate::ui::{Canvas, text};

const INDENT: &str = "  ";

pub(super) type Piece = (String, Role);

#[derive(Clone)]
pub(super) enum Content {
    /// Pieces are kept whole where a line has to be broken.
    Text(Vec<Piece>),
    /// The whole array on one row.
    Strip,
}

#[derive(Clone)]
pub(super) struct Note {
    /// Higher ranks are kept longer.
    pub rank: u8,
    pub content: Content,
}

impl Note {
    pub fn new<T: Into<String>>(rank: u8, pieces: impl IntoIterator<Item = (T, Role)>) -> Self {
        let pieces = pieces.into_iter().map(|(text, role)| (text.into(), role));
        Self {
            rank,
            content: Content::Text(pieces.collect()),
        }
    }

    pub fn blank() -> Self {
        Self::new(0, [("", Role::Text)])
    }

    fn rows(&self, width: u16) -> Vec<Content> {
        let Content::Text(pieces) = &self.content else {
            return vec![Content::Strip];
        };
        let (mut rows, mut row, mut used) = (Vec::new(), Vec::new(), 0);
        for (index, (piece, role)) in pieces.iter().enumerate() {
            // A key stays with what it does.
            let label = pieces.get(index + 1).filter(|_| *role == Role::Key);
            let label = label.map_or(0, |it| 1 + text::width(it.0.trim_end()));
            let parts = match text::width(piece) <= usize::from(width) {
                true => vec![piece.as_str()],
                false => piece.split_inclusive(' ').collect(),
            };
            for mut part in parts {
                if used > INDENT.len()
                    && used + label + text::width(part.trim_end()) > usize::from(width)
                {
                    rows.push(trimmed(std::mem::take(&mut row)));
                    row.push((INDENT.to_owned(), Role::Text));
                    (used, part) = (INDENT.len(), part.trim_start());
                }
                used += text::width(part);
                row.push((part.to_owned(), *role));
            }
        }
        rows.push(trimmed(row));
        rows
    }
}

fn trimmed(mut row: Vec<Piece>) -> Content {
    if let Some((last, _)) = row.last_mut() {
        last.truncate(last.trim_end().len());
    }
    Content::Text(row)
}

/// The rows of those notes that fit, in their own order.
pub(super) fn fit(notes: &[Note], width: u16, height: u16) -> Vec<Content> {
    let mut laid_out: Vec<_> = notes.iter().map(|note| note.rows(width)).collect();
    let mut by_rank: Vec<_> = (0..notes.len()).collect();
    by_rank.sort_by_key(|&note| Reverse(notes[note].rank));
    let mut free = usize::from(height);
    for note in by_rank {
        match free.checked_sub(laid_out[note].len()) {
            Some(left) => free = left,
            None => laid_out[note].clear(),
        }
    }
    laid_out.concat()
}

pub(super) fn spans(pieces: &[Piece], canvas: &Canvas) -> Vec<Span<'static>> {
    pieces
        .iter()
        .map(|(text, role)| canvas.span(text, *role))
        .collect()
}

/// Draws pieces on the first row of `area`, and gives the rows under it.
pub(super) fn put(pieces: &[Piece], area: Rect, canvas: &mut Canvas) -> Rect {
    let (row, rest) = split_rows(area, 1);
    canvas.line(row, &spans(pieces, canvas));
    rest
}

pub(super) fn draw_notes(notes: &[Note], area: Rect, canvas: &mut Canvas) -> u16 {
    let rows = fit(notes, area.width, area.height);
    for (content, row) in rows.iter().zip(area.rows()) {
        if let Content::Text(pieces) = content {
            put(pieces, row, canvas);
        }
    }
    rows.len() as u16
}

pub(super) fn note(rank: u8, text: impl Into<String>, role: Role) -> Note {
    Note::new(rank, [(text.into(), role)])
}
