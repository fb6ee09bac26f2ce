//! What a cell of the picture can stand for, and how each is drawn.

use ratatui::layout::{Rect, Size};
use ratatui::style::{Modifier, Style};

use crate::geometry::Dim3;
use crate::theme::Role;
use crate::ui::Canvas;

pub const SELECTED: &str = "▣";
pub const MARKED: &str = "◆";

/// Where a cell stands for several places, the latest of these shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Blank,
    Busy,
    /// Another element of the selected thread.
    Own,
    Padding,
    Idle,
    Unknown,
    Unread,
    Missed,
    Several,
    Outside,
}

#[derive(Clone, Copy)]
pub struct Look {
    pub mark: Mark,
    /// Of its thread, unless blocks are too many to tell apart.
    pub block: Option<Dim3>,
}

impl From<Mark> for Look {
    fn from(mark: Mark) -> Self {
        Self { mark, block: None }
    }
}

impl Mark {
    pub fn glyph(self) -> &'static str {
        match self {
            Self::Blank => " ",
            Self::Busy => "█",
            Self::Own => "□",
            Self::Padding => "╌",
            Self::Idle => "░",
            Self::Unknown => "?",
            Self::Unread | Self::Missed => "·",
            Self::Several => "▲",
            Self::Outside => "✗",
        }
    }

    pub fn role(self) -> Role {
        match self {
            Self::Blank | Self::Busy | Self::Idle => Role::Text,
            Self::Padding | Self::Unknown | Self::Unread => Role::Muted,
            Self::Own => Role::Strong,
            Self::Missed | Self::Several => Role::Warning,
            Self::Outside => Role::Error,
        }
    }
}

impl Look {
    pub fn busy(block: Dim3) -> Self {
        let (mark, block) = (Mark::Busy, Some(block));
        Self { mark, block }
    }

    pub fn idle(block: Dim3) -> Self {
        let (mark, block) = (Mark::Idle, Some(block));
        Self { mark, block }
    }

    fn style(self, canvas: &Canvas) -> Style {
        let Dim3 { x, y, z } = self.block.unwrap_or_default();
        match self.mark {
            // These steps give no two neighbouring blocks one colour.
            Mark::Busy | Mark::Idle => {
                (canvas.theme).series(u64::from(x) + 3 * u64::from(y) + 4 * u64::from(z))
            }
            mark => canvas.style(mark.role()),
        }
    }

    /// Blocks take turns at two glyphs, as on a chessboard, so that they differ without colour.
    fn is_dark(self) -> bool {
        self.block.is_some_and(|it| (it.x ^ it.y ^ it.z) % 2 == 1)
    }

    /// Without gaps, for a cell that stands for several places and so is not to be counted.
    pub fn draw_joined(self, cell: Rect, canvas: &mut Canvas) {
        let single = |at| Rect::from((at, Size::new(1, 1)));
        (cell.positions()).for_each(|at| self.draw(None, single(at), canvas));
    }

    pub fn draw(self, label: Option<&str>, cell: Rect, canvas: &mut Canvas) {
        let style = self.style(canvas);
        let inked = inked(cell);
        match (self.mark, label) {
            (Mark::Busy, Some(label)) => {
                let style = style.add_modifier(Modifier::REVERSED);
                let style = match self.is_dark() {
                    true => style,
                    false => style.add_modifier(Modifier::BOLD),
                };
                fill(" ", cell, style, canvas);
                centre(label, cell, style, canvas);
            }
            (Mark::Busy, None) => {
                let glyphs = match (cell.width, cell.height) {
                    (1, _) => ["█", "▓"],
                    (2, 1) => ["■", "●"],
                    (_, 1) => ["▇", "▓"],
                    _ => ["█", "▓"],
                };
                fill(glyphs[usize::from(self.is_dark())], inked, style, canvas);
            }
            (Mark::Own, Some(label)) => centre(&format!("□{label}"), cell, style, canvas),
            (Mark::Idle, _) if cell.width == 2 => fill(self.mark.glyph(), cell, style, canvas),
            (Mark::Idle | Mark::Padding, _) => fill(self.mark.glyph(), inked, style, canvas),
            (mark, _) => centre(mark.glyph(), inked, style, canvas),
        }
    }

    /// A line through a solid cell, which leads the eye from a ruler to the selection.
    pub fn draw_rule(self, glyph: &str, cell: Rect, canvas: &mut Canvas) {
        if self.mark == Mark::Busy {
            let style = self.style(canvas).add_modifier(Modifier::REVERSED);
            fill(glyph, cell, style, canvas);
        }
    }
}

pub fn draw_selected(glyph: &str, label: Option<&str>, cell: Rect, canvas: &mut Canvas) {
    let style = canvas.style(Role::Strong).add_modifier(Modifier::REVERSED);
    let cell = if label.is_some() { cell } else { inked(cell) };
    canvas.clear(cell, Role::Text);
    fill(" ", cell, style, canvas);
    let text = label.map_or(glyph.to_owned(), |label| format!("{glyph}{label}"));
    centre(&text, cell, style, canvas);
}

/// A large cell leaves a gap to its neighbours, so that they can be counted.
fn inked(cell: Rect) -> Rect {
    Rect {
        width: cell.width - u16::from(cell.width > 1),
        height: cell.height - u16::from(cell.height > 2),
        ..cell
    }
}

fn fill(glyph: &str, cell: Rect, style: Style, canvas: &mut Canvas) {
    (cell.positions()).for_each(|at| canvas.glyph(at, glyph, 1, style));
}

fn centre(text: &str, cell: Rect, style: Style, canvas: &mut Canvas) {
    let spare = cell.width.saturating_sub(text.chars().count() as u16);
    let y = cell.y + cell.height.saturating_sub(1) / 2;
    canvas.text(cell.x + spare.div_ceil(2), y, text, style);
}
