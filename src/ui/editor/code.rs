//! One row of code: its tokens, with matches, brackets, problems and the selections over them.

use std::borrow::Cow;
use std::ops::Range;

use ratatui::layout::{Position, Rect};
use ratatui::style::Style;

use crate::app::viewport::{Frame, Piece, Row, View};
use crate::text::{self, Annotation, Document, Glyph, Glyphs, Matches, Selections, Shape};
use crate::theme::Role;
use crate::ui::Canvas;

pub(super) struct Code<'a> {
    document: &'a Document,
    view: &'a View,
    frame: Frame,
    selections: Cow<'a, Selections>,
    cursor: usize,
    matches: Option<&'a Matches>,
    brackets: Option<[usize; 2]>,
}

/// A style for a range of the document's characters.
type Overlay = (Range<usize>, Style);

impl<'a> Code<'a> {
    pub fn new(
        document: &'a Document,
        view: &'a View,
        frame: Frame,
        matches: Option<&'a Matches>,
        is_focused: bool,
    ) -> Self {
        let (selections, cursor) = (
            view.cursors.selections(document),
            view.cursors.offset(document),
        );
        let shows_brackets = is_focused && selections.primary().is_empty();
        let brackets = shows_brackets
            .then(|| document.matching_brackets(cursor))
            .flatten();
        Self {
            document,
            view,
            frame,
            selections,
            cursor,
            matches,
            brackets,
        }
    }

    /// Returns the screen column of the cursor, if it shows in this row.
    pub fn draw(
        &self,
        row: &Row,
        annotations: &[&Annotation],
        area: Rect,
        canvas: &mut Canvas,
    ) -> Option<u16> {
        let &Piece {
            ref span,
            margin,
            origin,
            ends_line,
        } = row.code.as_ref()?;
        let (rope, last) = (self.document.text(), span.end);
        let start = rope.line_to_char(row.line);
        let shown = start + span.start.character..start + last.character;
        let text = Cow::from(rope.slice(shown.clone()));
        let overlays = self.overlays(shown.clone(), annotations, canvas);
        let right = origin + usize::from(area.width).saturating_sub(margin);
        let column = |cell: usize| {
            (origin..right)
                .contains(&cell)
                .then(|| area.x + (margin + cell - origin) as u16)
        };
        let style_at = |offset: usize, base: Style| {
            let over = overlays.iter().filter(|(range, _)| range.contains(&offset));
            over.fold(base, |style, (_, over)| style.patch(*over))
        };
        let mut tokens = self.view.viewport.highlighter.spans(row.line);
        let mut cursor = None;
        for glyph in Glyphs::from_stop(&text, span.start, self.frame.wrap.tab_width) {
            while tokens
                .first()
                .is_some_and(|it| it.bytes.end <= glyph.start.byte)
            {
                tokens = &tokens[1..];
            }
            let token = tokens
                .first()
                .filter(|it| it.bytes.start <= glyph.start.byte);
            let base = match glyph.shape {
                Shape::Placeholder(_) => canvas.style(Role::Warning).reversed(),
                _ => canvas
                    .theme
                    .token(token.map(|it| it.kind).unwrap_or_default()),
            };
            let offset = start + glyph.start.character;
            if offset == self.cursor {
                cursor = column(glyph.start.cell);
            }
            draw_glyph(&glyph, column, area.y, style_at(offset, base), canvas);
        }
        if self.frame.wrap.columns.is_none() && (!ends_line || last.cell > right) {
            let edge = area.right().saturating_sub(1);
            canvas.clear(Rect::new(edge, area.y, 1, 1), Role::Muted);
            canvas.text(edge, area.y, "›", Style::new());
        } else if let Some(x) = column(last.cell).filter(|_| ends_line) {
            // The line's ending can be selected too, and have a cursor.
            let at = Rect::new(x, area.y, 1, 1);
            for (_, style) in self
                .selected(shown.end..shown.end, canvas)
                .iter()
                .filter(|it| it.0.contains(&shown.end))
            {
                canvas.restyle(at, Style { fg: None, ..*style });
            }
            cursor = cursor.or((shown.end == self.cursor).then_some(x));
        }
        cursor
    }

    /// The selections that reach into `shown`, and the cursors that are not the terminal's own.
    fn selected(&self, shown: Range<usize>, canvas: &Canvas) -> Vec<Overlay> {
        let near = self.selections.touching(shown.start, shown.end).iter();
        // Not every token's colour can be read on the selection's.
        let style = || {
            canvas
                .style(Role::Text)
                .patch(canvas.style(Role::Selection))
        };
        let ranges = near
            .clone()
            .filter(|it| !it.is_empty())
            .map(|it| (it.range(), style()));
        let carets =
            near.filter(|it| it.is_empty() && self.selections.are_many() && it.head != self.cursor);
        ranges
            .chain(carets.map(|it| (it.head..it.head + 1, Style::new().reversed())))
            .collect()
    }

    /// What lies over the characters that are `shown`, lowest first.
    fn overlays(
        &self,
        shown: Range<usize>,
        annotations: &[&Annotation],
        canvas: &Canvas,
    ) -> Vec<Overlay> {
        let (document, rope) = (self.document, self.document.text());
        let problems = annotations.iter().rev().filter(|it| it.kind.is_problem());
        let underlines = problems.filter_map(|it| {
            let word = document.word_at(document.offset(text::Position::new(it.line, it.column?)));
            Some((
                word,
                canvas
                    .style(super::annotations::look(it.kind).1)
                    .underlined(),
            ))
        });
        let bytes = || rope.char_to_byte(shown.start)..rope.char_to_byte(shown.end);
        let matches = self
            .matches
            .map_or(&[][..], |matches| matches.touching(bytes()));
        let matches = (matches.iter())
            .map(|found| rope.byte_to_char(found.start)..rope.byte_to_char(found.end))
            .filter(|found| *found != self.selections.primary().range())
            .map(|found| (found, canvas.style(Role::Match)));
        let brackets = self
            .brackets
            .into_iter()
            .flatten()
            .filter(|at| shown.contains(at));
        let brackets = brackets.map(|at| (at..at + 1, canvas.style(Role::MatchingBracket)));
        let selected = self.selected(shown.clone(), canvas);
        underlines
            .chain(matches)
            .chain(brackets)
            .chain(selected)
            .collect()
    }
}

/// `column` gives the screen column of a display column that is in view.
fn draw_glyph(
    glyph: &Glyph,
    column: impl Fn(usize) -> Option<u16>,
    y: u16,
    style: Style,
    canvas: &mut Canvas,
) {
    let cells = glyph.start.cell..glyph.end.cell;
    if let (Shape::Text(symbol), Some(x)) = (&glyph.shape, column(cells.start)) {
        return canvas.glyph(Position::new(x, y), symbol, cells.len() as u16, style);
    }
    for (index, x) in cells
        .enumerate()
        .filter_map(|(index, cell)| Some((index, column(cell)?)))
    {
        let symbol = match &glyph.shape {
            Shape::Placeholder(text) => &text[index..=index],
            _ => " ",
        };
        canvas.glyph(Position::new(x, y), symbol, 1, style);
    }
}
