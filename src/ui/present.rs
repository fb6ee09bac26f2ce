//! What presenting draws over the panes: the spotlight, the caption and the keys pressed.

use std::ops::RangeInclusive;

use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Modifier, Style};

use super::{Canvas, text};
use crate::app::layout::{split_columns, split_rows};
use crate::app::present::Pressed;
use crate::theme::Role;

/// Marks `lines` with a bar, and dims the rest of the code in `area`, whose rows have the lines `shown`.
pub(super) fn draw_spotlight(
    lines: &RangeInclusive<usize>,
    shown: impl Iterator<Item = usize>,
    area: Rect,
    canvas: &mut Canvas,
) {
    for (row, line) in area.rows().zip(shown) {
        if !lines.contains(&line) {
            canvas.restyle(
                row,
                canvas.style(Role::Dimmed).remove_modifier(Modifier::BOLD),
            );
        } else if canvas.is_blank(row.as_position()) {
            canvas.glyph(row.as_position(), "▌", 1, canvas.style(Role::Key));
        }
    }
}

pub(super) fn draw_caption(caption: &str, area: Rect, canvas: &mut Canvas) {
    canvas.clear(area, Role::Selection);
    canvas.paragraph(
        area.inner(Margin::new(1, 0)),
        caption,
        canvas.style(Role::Strong),
    );
}

/// In the top right corner, where code seldom reaches.
pub(super) fn draw_pressed(
    Pressed {
        key,
        meaning,
        times,
    }: &Pressed,
    screen: Rect,
    canvas: &mut Canvas,
) {
    let times = if *times > 1 {
        format!(" ×{times}")
    } else {
        String::new()
    };
    let label = format!(" {} ", format!("{key}{times}  {meaning}").trim_end());
    let corner = split_columns(
        screen,
        screen.width.saturating_sub(text::width(&label) as u16),
    )
    .1;
    let corner = split_rows(corner, 1).0;
    canvas.clear(corner, Role::FocusedTab);
    canvas.text(corner.x, corner.y, &label, Style::new());
    canvas.cursor = canvas
        .cursor
        .filter(|cursor: &Position| !corner.contains(*cursor));
}
