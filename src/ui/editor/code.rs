//! One line of code: its tokens, with matches, brackets, problems and the selection over them.

use std::ops::Range;

use ratatui::layout::{Position, Rect};
use ratatui::style::Style;

use crate::app::viewport::Viewport;
use crate::text::{self, Annotation, Document, EditorSettings, Glyph, Glyphs, Matches, Shape};
use crate::theme::Role;
use crate::ui::Canvas;

pub(super) struct Code<'a> {
    document: &'a Document,
    viewport: &'a Viewport,
    settings: &'a EditorSettings,
    matches: Option<&'a Matches>,
    brackets: Option<[usize; 2]>,
}

pub(super) struct Drawn {
    /// How many columns of the row the code takes.
    pub columns: u16,
    /// The screen column of the cursor, if it shows on this line.
    pub cursor: Option<u16>,
}

/// A style for a range of the document's characters.
type Overlay = (Range<usize>, Style);

impl<'a> Code<'a> {
    pub fn new(
        document: &'a Document,
        viewport: &'a Viewport,
        settings: &'a EditorSettings,
        matches: Option<&'a Matches>,
    ) -> Self {
        let brackets = document
            .selection()
            .is_empty()
            .then(|| document.matching_brackets())
            .flatten();
        Self {
            document,
            viewport,
            settings,
            matches,
            brackets,
        }
    }

    pub fn draw(
        &self,
        line: usize,
        annotations: &[&Annotation],
        row: Rect,
        canvas: &mut Canvas,
    ) -> Drawn {
        let (left, text) = (self.viewport.left, self.document.line(line));
        let right = left + usize::from(row.width);
        let mut glyphs = Glyphs::new(&text, self.settings.tab_width);
        let first = glyphs.seek_cell(left);
        let shown: Vec<Glyph> = glyphs
            .take_while(|glyph| glyph.start.cell < right)
            .collect();
        let last = shown.last().map_or(first, |glyph| glyph.end);
        let start = self.document.text().line_to_char(line);
        let overlays = self.overlays(
            start + first.character..start + last.character,
            annotations,
            canvas,
        );
        let column = |cell: usize| {
            (left..right)
                .contains(&cell)
                .then(|| row.x + (cell - left) as u16)
        };
        for glyph in &shown {
            let base = match glyph.shape {
                Shape::Placeholder(_) => canvas.style(Role::Warning).reversed(),
                _ => canvas
                    .theme
                    .token(self.viewport.highlighter.kind_at(line, glyph.start.byte)),
            };
            let over = overlays
                .iter()
                .filter(|(range, _)| range.contains(&(start + glyph.start.character)));
            draw_glyph(
                glyph,
                column,
                row.y,
                over.fold(base, |style, (_, over)| style.patch(*over)),
                canvas,
            );
        }
        let selection = self.document.selection();
        if last.byte < text.len() || last.cell > right {
            canvas.clear(Rect::new(row.right() - 1, row.y, 1, 1), Role::Muted);
            canvas.text(row.right() - 1, row.y, "›", Style::new());
        } else if let Some(x) = column(last.cell)
            && selection.range().contains(&(start + last.character))
        {
            // The line's ending is selected too.
            canvas.restyle(Rect::new(x, row.y, 1, 1), canvas.style(Role::Selection));
        }
        let mut stops = shown.iter().map(|glyph| glyph.start).chain([last]);
        let cursor = stops.find(|stop| start + stop.character == selection.head);
        Drawn {
            columns: (last.cell.clamp(left, right) - left) as u16,
            cursor: cursor.and_then(|stop| column(stop.cell)),
        }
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
        let bytes = rope.char_to_byte(shown.start)..rope.char_to_byte(shown.end);
        let matches = self
            .matches
            .map_or(&[][..], |matches| matches.touching(bytes))
            .iter();
        let matches =
            matches.map(|found| rope.byte_to_char(found.start)..rope.byte_to_char(found.end));
        let selection = document.selection().range();
        let matches = matches
            .filter(|found| *found != selection)
            .map(|found| (found, canvas.style(Role::Match)));
        let brackets = self.brackets.into_iter().flatten();
        let brackets = brackets.map(|at| (at..at + 1, canvas.style(Role::MatchingBracket)));
        // Not every token's colour can be read on the selection's.
        let plain = Style {
            fg: canvas.style(Role::Text).fg,
            ..Style::new()
        };
        let selected = (
            selection.clone(),
            plain.patch(canvas.style(Role::Selection)),
        );
        underlines
            .chain(matches)
            .chain(brackets)
            .chain([selected])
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
