//! The cells that views draw on. Drawing is clipped, and text is made safe on the way in.

use crossterm::event::{MouseButton, MouseEventKind};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Margin, Position, Rect, Size};
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::text;
use crate::app::{Event, Input};
use crate::theme::{Role, Theme};

type Click = (Rect, Box<dyn Fn() -> Event>);

/// One finished screen.
pub struct Frame {
    pub cells: Buffer,
    pub cursor: Option<Position>,
    clicks: Vec<Click>,
    cut: Vec<String>,
}

impl Frame {
    /// The events for an input made while this frame was on screen: the input itself, then
    /// whatever it clicked on.
    pub fn events(&self, input: Input) -> Vec<Event> {
        let clicked = match &input {
            Input::Mouse(mouse) if mouse.kind == MouseEventKind::Down(MouseButton::Left) => {
                let at = Position::new(mouse.column, mouse.row);
                self.clicks.iter().rev().find(|(area, _)| area.contains(at))
            }
            _ => None,
        };
        std::iter::once(Event::Input(input))
            .chain(clicked.map(|(_, event)| event()))
            .collect()
    }
}

pub struct Canvas<'a> {
    pub theme: &'a Theme,
    /// Where the terminal's cursor shows. Only the focused pane's is kept.
    pub cursor: Option<Position>,
    cells: Buffer,
    clip: Rect,
    clicks: Vec<Click>,
    /// Each text that did not fit, whole.
    pub(super) cut: Vec<String>,
}

impl<'a> Canvas<'a> {
    pub fn new(size: Size, theme: &'a Theme) -> Self {
        let clip = Rect::from((Position::ORIGIN, size));
        Self {
            theme,
            cursor: None,
            cells: Buffer::filled(clip, blank_cell(theme)),
            clip,
            clicks: Vec::new(),
            cut: Vec::new(),
        }
    }

    /// Goes on drawing on a frame that was finished.
    pub(super) fn over(frame: Frame, theme: &'a Theme) -> Self {
        Self {
            theme,
            cursor: None,
            clip: frame.cells.area,
            cells: frame.cells,
            clicks: frame.clicks,
            cut: frame.cut,
        }
    }

    pub fn finish(self) -> Frame {
        let cursor = self
            .cursor
            .filter(|cursor| self.cells.area.contains(*cursor));
        Frame {
            cells: self.cells,
            cursor,
            clicks: self.clicks,
            cut: self.cut,
        }
    }

    /// Runs `draw` with nothing outside `area` writable.
    pub fn clipped<T>(&mut self, area: Rect, draw: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.clip;
        self.clip = outer.intersection(area);
        let result = draw(self);
        self.clip = outer;
        result
    }

    /// Whether any of `area` can be drawn on.
    pub fn reaches(&self, area: Rect) -> bool {
        self.clip.intersects(area)
    }

    /// Makes every cell that can be drawn on as it is on a new canvas.
    pub(super) fn blank(&mut self) {
        let blank = blank_cell(self.theme);
        for at in self.clip.positions() {
            self.cells[at].clone_from(&blank);
        }
    }

    /// Plain text keeps whatever background it is drawn on.
    pub fn style(&self, role: Role) -> Style {
        match role {
            Role::Text => Style {
                fg: self.theme.style(role).fg,
                ..Style::new()
            },
            _ => self.theme.style(role),
        }
    }

    pub fn span(&self, text: impl Into<String>, role: Role) -> Span<'static> {
        Span::styled(text.into(), self.style(role))
    }

    /// Draws one printable grapheme that is `width` cells wide, if all of it fits.
    pub fn glyph(&mut self, at: Position, symbol: &str, width: u16, style: Style) {
        let last = Position::new(at.x.saturating_add(width.max(1) - 1), at.y);
        if !self.clip.contains(at) || !self.clip.contains(last) {
            return;
        }
        self.break_wide_glyph_before(at);
        self.cells[at].set_symbol(symbol).set_style(style);
        for x in at.x + 1..=last.x {
            self.cells[(x, at.y)].set_symbol(" ").set_style(style);
        }
    }

    /// Draws any text on one row, and returns the column after it.
    pub fn text(&mut self, x: u16, y: u16, text: &str, style: Style) -> u16 {
        let mut x = x;
        for (symbol, width) in text::glyphs(text) {
            if x >= self.clip.right() {
                break;
            }
            self.glyph(Position::new(x, y), symbol, width, style);
            x = x.saturating_add(width);
        }
        x
    }

    pub fn spans(&mut self, x: u16, y: u16, spans: &[Span]) -> u16 {
        spans
            .iter()
            .fold(x, |x, span| self.text(x, y, &span.content, span.style))
    }

    /// Draws spans on the first row of `area`, and ends them with an ellipsis if they overflow.
    pub fn line(&mut self, area: Rect, spans: &[Span]) {
        self.clipped(area, |canvas| canvas.spans(area.x, area.y, spans));
        if !area.is_empty() && text::spans_width(spans) > usize::from(area.width) {
            self.glyph(
                Position::new(area.right() - 1, area.y),
                "…",
                1,
                Style::new(),
            );
            self.note_cut(area, spans.iter().map(|span| &*span.content).collect());
        }
    }

    /// Keeps a text that `area` shows only a part of, for the command that shows the rest.
    pub fn note_cut(&mut self, area: Rect, text: String) {
        if self.reaches(area) && !self.cut.contains(&text) {
            self.cut.push(text);
        }
    }

    /// Wraps text into `area`, and returns the rows left under it.
    pub fn paragraph(&mut self, area: Rect, text: &str, style: Style) -> Rect {
        let lines = text::wrap(text, area.width);
        for (row, line) in area.rows().zip(&lines) {
            self.line(row, &[Span::styled(*line, style)]);
        }
        if lines.len() > usize::from(area.height) && !area.is_empty() {
            let corner = Position::new(area.right() - 1, area.bottom() - 1);
            self.glyph(corner, "…", 1, style);
            self.note_cut(area, text.to_owned());
        }
        crate::app::layout::split_rows(area, lines.len().try_into().unwrap_or(u16::MAX)).1
    }

    /// What an empty pane shows: a sentence that says what to press.
    pub fn hint(&mut self, area: Rect, text: &str) {
        self.paragraph(area.inner(Margin::new(1, 0)), text, self.style(Role::Muted));
    }

    pub fn is_blank(&self, at: Position) -> bool {
        self.cells.cell(at).is_some_and(|cell| cell.symbol() == " ")
    }

    /// Layers a style over what is already drawn.
    pub fn restyle(&mut self, area: Rect, style: Style) {
        self.cells.set_style(area.intersection(self.clip), style);
    }

    /// Blanks `area`, to draw something over it.
    pub fn clear(&mut self, area: Rect, role: Role) {
        let style = Style::reset()
            .patch(self.theme.style(Role::Text))
            .patch(self.style(role));
        for at in area.intersection(self.clip).positions() {
            self.glyph(at, " ", 1, style);
        }
    }

    /// Makes a left click in `area` send an event. Later areas lie over earlier ones.
    pub fn on_click<E: Into<Event>>(&mut self, area: Rect, event: impl Fn() -> E + 'static) {
        self.clicks.push((
            area.intersection(self.clip),
            Box::new(move || event().into()),
        ));
    }

    /// Of those that start where it can draw.
    pub(super) fn forget_clicks(&mut self) {
        self.clicks
            .retain(|(area, _)| !self.clip.contains(area.as_position()));
    }

    /// A terminal cannot show half of a wide glyph.
    fn break_wide_glyph_before(&mut self, at: Position) {
        if let Some(x) = at.x.checked_sub(1)
            && let before = &mut self.cells[(x, at.y)]
            && before.symbol().len() > 1
            && before.symbol().width() > 1
        {
            before.set_symbol(" ");
        }
    }
}

fn blank_cell(theme: &Theme) -> Cell {
    let mut blank = Cell::EMPTY;
    blank.set_style(theme.style(Role::Text));
    blank
}
