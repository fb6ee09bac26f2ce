//! Percentages as columns and bars.

use ratatui::layout::{Position, Rect};

use crate::theme::Role;
use crate::ui::Canvas;

const EIGHTHS: [&str; 8] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

/// A column a value, the newest at the right. Zero is a faint floor, and a missing value a gap.
pub fn columns(
    newest_first: impl Iterator<Item = Option<u32>>,
    role: Role,
    area: Rect,
    canvas: &mut Canvas,
) {
    for (x, percent) in (area.left()..area.right()).rev().zip(newest_first) {
        let Some(percent) = percent else { continue };
        let style = canvas.style(if percent == 0 { Role::Muted } else { role });
        let height = (percent.min(100) as usize * 8 * usize::from(area.height))
            .div_ceil(100)
            .max(1);
        for (y, floor) in (area.top()..area.bottom())
            .rev()
            .zip((0..height).step_by(8))
        {
            canvas.glyph(
                Position::new(x, y),
                EIGHTHS[(height - floor).min(8) - 1],
                1,
                style,
            );
        }
    }
}

/// Any use at all fills a cell.
pub fn bar(percent: u32, role: Role, area: Rect, canvas: &mut Canvas) {
    let filled = (percent * u32::from(area.width)).div_ceil(100);
    for (at, cell) in area.positions().zip(0..) {
        let (symbol, role) = if cell < filled {
            ("█", role)
        } else {
            ("░", Role::Muted)
        };
        canvas.glyph(at, symbol, 1, canvas.style(role));
    }
}
