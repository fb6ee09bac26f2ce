//! The map from a document's lines to screen rows: wrapped code, and the notes that go with it.

use std::ops::Range;

use super::Frame;
use crate::text::{
    Annotation, AnnotationKind, Breaks, Document, Glyphs, Position, Stop, Wrap, printable,
};

/// A message starts at a multiple of this, so that it does not move at each typed character.
const ALIGNMENT: usize = 8;
/// The most rows that notes take under their line.
const MOST_NOTE_ROWS: usize = 4;
/// A message's sign, and a space.
pub const SIGN_COLUMNS: usize = 2;

/// One of a line's rows, counting those of its notes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RowId {
    pub line: usize,
    pub row: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub line: usize,
    /// Which of the line's rows it is.
    pub index: usize,
    /// None in a row that holds only a note.
    pub code: Option<Piece>,
    pub message: Option<Message>,
}

/// The part of a line that a row shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub span: Range<Stop>,
    /// The blank cells before it.
    pub margin: usize,
    /// The line's display column that comes after the margin.
    pub origin: usize,
    pub ends_line: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub kind: AnnotationKind,
    /// Where its sign goes.
    pub column: usize,
    /// False in the later rows of a note.
    pub has_sign: bool,
    pub text: String,
    /// Whether there is more to read than shows.
    pub is_cut: bool,
}

impl Row {
    /// Whether a cursor at `position` is in this row.
    pub fn holds(&self, position: Position) -> bool {
        let piece = self.code.as_ref().filter(|_| self.line == position.line);
        piece.is_some_and(
            |Piece {
                 span, ends_line, ..
             }| {
                (span.start.character..span.end.character + usize::from(*ends_line))
                    .contains(&position.column)
            },
        )
    }
}

/// One line's rows.
struct Laid {
    breaks: Breaks,
    beside: Option<Message>,
    under: Vec<Message>,
}

pub(super) struct RowMap<'a> {
    document: &'a Document,
    frame: Frame,
    left: usize,
    /// Those with a message, by line.
    annotations: Vec<&'a Annotation>,
}

impl<'a> RowMap<'a> {
    pub fn new(document: &'a Document, frame: Frame, left: usize) -> Self {
        let mut annotations = document.annotations(0..usize::MAX);
        annotations.retain(|it| !it.message.is_empty());
        Self {
            document,
            frame,
            left,
            annotations,
        }
    }

    fn width(&self) -> usize {
        self.frame.text.width.into()
    }

    /// A problem stays beside its line, so that the code does not jump while it is typed. Notes
    /// that do not fit there go under it.
    fn lay(&self, line: usize, text: &str) -> Laid {
        let breaks = self.frame.wrap.breaks(text);
        let rest = &self.annotations[self.annotations.partition_point(|it| it.line < line)..];
        let here = &rest[..rest.partition_point(|it| it.line == line)];
        let (last, span) = (breaks.rows() - 1, breaks.span(breaks.rows() - 1));
        let end = (breaks.margin(last) + span.end.cell - span.start.cell).saturating_sub(self.left);
        let (mut beside, mut under) = (self.beside(here, end), Vec::new());
        if self.frame.wrap.columns.is_some() && beside.as_ref().is_some_and(|it| it.is_cut) {
            let (others, notes) =
                here.split_at(here.partition_point(|it| it.kind < AnnotationKind::Note));
            let indent = text.len() - text.trim_start().len();
            let indent = Glyphs::new(text, self.frame.wrap.tab_width)
                .seek_byte(indent)
                .cell;
            (beside, under) = (self.beside(others, end), self.under(notes, indent));
        }
        Laid {
            breaks,
            beside,
            under,
        }
    }

    fn beside(&self, annotations: &[&Annotation], code_columns: usize) -> Option<Message> {
        let (first, others) = annotations.split_first()?;
        let mut text = printable(&first.message.replace('\n', " "));
        if !others.is_empty() {
            text += &format!(" (+{})", others.len());
        }
        let width = SIGN_COLUMNS
            + Glyphs::new(&text, self.frame.wrap.tab_width)
                .seek_byte(text.len())
                .cell;
        let (near, aligned) = (
            code_columns + 2,
            (code_columns + 2).next_multiple_of(ALIGNMENT),
        );
        // It stands nearer the code, if only then does it fit.
        let latest = self
            .width()
            .checked_sub(width)
            .filter(|&latest| latest >= near);
        Some(Message {
            kind: first.kind,
            column: latest.map_or(aligned, |latest| latest.min(aligned)),
            has_sign: true,
            text,
            is_cut: latest.is_none() || !others.is_empty(),
        })
    }

    fn under(&self, notes: &[&Annotation], indent: usize) -> Vec<Message> {
        let column = (indent + 2).min(self.width() / 4);
        let wrap = Wrap {
            columns: Some(
                self.width()
                    .saturating_sub(column + SIGN_COLUMNS + 1)
                    .max(1),
            ),
            ..self.frame.wrap
        };
        let rows_of = |note: &&Annotation| {
            let (kind, text) = (note.kind, printable(&note.message.replace('\n', " ")));
            let breaks = wrap.breaks(&text);
            (0..breaks.rows()).map(move |row| Message {
                kind,
                column,
                has_sign: row == 0,
                text: text[breaks.span(row).start.byte..breaks.span(row).end.byte]
                    .trim_end()
                    .to_owned(),
                is_cut: false,
            })
        };
        let mut rows: Vec<_> = notes
            .iter()
            .flat_map(rows_of)
            .take(MOST_NOTE_ROWS + 1)
            .collect();
        if rows.len() > MOST_NOTE_ROWS {
            rows.pop();
            rows[MOST_NOTE_ROWS - 1].text.push('…');
            rows[MOST_NOTE_ROWS - 1].is_cut = true;
        }
        rows
    }

    pub fn height(&self, line: usize) -> usize {
        let laid = self.lay(line, &self.document.line(line));
        laid.breaks.rows() + laid.under.len()
    }

    pub fn last_note_row(&self, line: usize) -> Option<RowId> {
        self.annotations
            .binary_search_by_key(&line, |it| it.line)
            .ok()?;
        let Laid { breaks, under, .. } = self.lay(line, &self.document.line(line));
        let row = breaks.rows() + under.len().checked_sub(1)?;
        Some(RowId { line, row })
    }

    pub fn row_of(&self, Position { line, column }: Position) -> RowId {
        let row = self
            .frame
            .wrap
            .breaks(&self.document.line(line))
            .row_of(column);
        RowId { line, row }
    }

    /// So many rows down, or up if negative, as far as the text goes.
    pub fn step(&self, RowId { line, row }: RowId, rows: isize) -> RowId {
        let mut line = line.min(self.document.line_count() - 1);
        let mut height = self.height(line) as isize;
        let mut row = (row as isize).min(height - 1).saturating_add(rows);
        while row < 0 && line > 0 {
            line -= 1;
            height = self.height(line) as isize;
            row += height;
        }
        while row >= height && line + 1 < self.document.line_count() {
            row -= height;
            line += 1;
            height = self.height(line) as isize;
        }
        let row = row.clamp(0, height - 1) as usize;
        RowId { line, row }
    }

    /// A screenful, or fewer where the text ends.
    pub fn rows_from(&self, top: RowId) -> Vec<Row> {
        self.some_rows(top, self.frame.text.height.into())
    }

    pub fn some_rows(&self, top: RowId, most: usize) -> Vec<Row> {
        let mut rows = Vec::with_capacity(most);
        for (line, text) in (top.line..).zip(self.document.lines_from(top.line)) {
            let Laid {
                breaks,
                mut beside,
                under,
            } = self.lay(line, &text);
            let (pieces, height) = (breaks.rows(), breaks.rows() + under.len());
            let first = if line == top.line {
                top.row.min(height - 1)
            } else {
                0
            };
            for index in (first..height).take(most - rows.len()) {
                let (code, message) = match index.checked_sub(pieces) {
                    None => (
                        Some(self.piece(&text, &breaks, index)),
                        beside.take_if(|_| index + 1 == pieces),
                    ),
                    Some(note) => (None, Some(under[note].clone())),
                };
                rows.push(Row {
                    line,
                    index,
                    code,
                    message,
                });
            }
            if rows.len() == most {
                break;
            }
        }
        rows
    }

    fn piece(&self, text: &str, breaks: &Breaks, row: usize) -> Piece {
        let mut span = breaks.span(row);
        let origin = span.start.cell + self.left;
        if self.frame.wrap.columns.is_none() {
            let mut glyphs = Glyphs::new(text, self.frame.wrap.tab_width);
            span.start = glyphs.seek_cell(origin);
            glyphs.seek_cell((origin + self.width()).saturating_sub(1));
            glyphs.next();
            span.end = glyphs.stop();
        }
        Piece {
            ends_line: row + 1 == breaks.rows() && span.end.byte == text.len(),
            span,
            margin: breaks.margin(row),
            origin,
        }
    }
}
