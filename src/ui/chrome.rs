//! The rules and tabs around the panes.

use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::{Canvas, text};
use crate::app::layout::{Layout, Slot, split_columns};
use crate::app::{Dock, Event, Pane};
use crate::theme::Role;

/// What a pane adds to its dock's row of tabs.
#[derive(Default)]
pub struct Header {
    /// After its title, shown or not: a count, or a sign of life.
    pub badge: Option<(String, Role)>,
    /// At the right, while the pane is the one shown.
    pub detail: Vec<(String, Role)>,
}

/// A layout, with what its tabs say and do.
pub(super) struct Chrome<'a> {
    pub layout: &'a Layout,
    pub title: &'a dyn Fn(Pane) -> String,
    pub header: &'a dyn Fn(Pane) -> Header,
    pub on_click: fn(Pane) -> Event,
}

impl Chrome<'_> {
    pub(super) fn draw(&self, slot: &Slot, canvas: &mut Canvas) {
        let border = canvas.style(Role::Border);
        for at in slot.rule.positions() {
            let joint = match slot.dock {
                _ if at.y != slot.header.y => "│",
                Dock::Left => "┐",
                _ if at.y == 0 => "┌",
                _ => "├",
            };
            canvas.glyph(at, joint, 1, border);
        }
        if slot.header.is_empty() {
            return;
        }
        for at in slot.header.positions() {
            canvas.glyph(at, "─", 1, border);
        }
        join_rules(slot, &self.layout.slots(), canvas);
        let tabs_end = canvas.clipped(slot.header, |canvas| draw_tabs(slot, self, canvas));
        let free = split_columns(slot.header, tabs_end.saturating_sub(slot.header.x) + 1).1;
        draw_detail(&(self.header)(slot.pane).detail, free, canvas);
    }
}

/// Joins the bottom dock's row of tabs to the vertical rules at its ends.
fn join_rules(slot: &Slot, all: &[Slot], canvas: &mut Canvas) {
    for other in all.iter().filter(|_| slot.dock == Dock::Bottom) {
        let at = Position::new(other.rule.x, slot.header.y);
        let joint = match (other.dock, other.header.y == at.y) {
            (_, true) if at.y == 0 => "┬",
            (_, true) => "┼",
            (Dock::Left, false) => "├",
            (_, false) => "┤",
        };
        if other.rule.contains(at) {
            canvas.glyph(at, joint, 1, canvas.style(Role::Border));
        }
    }
}

fn draw_tabs(slot: &Slot, chrome: &Chrome, canvas: &mut Canvas) -> u16 {
    let label = |pane: Pane| {
        // Brackets mark the shown tab where there is no colour to do it.
        let (role, [open, close]) = match pane {
            _ if pane == chrome.layout.focused() => (Role::FocusedTab, [" ", " "]),
            _ if pane != slot.pane => (Role::Muted, [" ", " "]),
            _ if slot.tabs.len() > 1 => (Role::Strong, ["[", "]"]),
            _ => (Role::Strong, [" ", " "]),
        };
        let mut spans = vec![canvas.span(format!("{open}{}", (chrome.title)(pane)), role)];
        if let Some((badge, own)) = (chrome.header)(pane).badge {
            spans.push(canvas.span(
                format!(" {badge}"),
                if role == Role::FocusedTab { role } else { own },
            ));
        }
        spans.push(canvas.span(close, role));
        (pane, spans)
    };
    let mut tabs: Vec<(Pane, Vec<Span>)> = slot.tabs.iter().copied().map(label).collect();
    let width_to_shown = |tabs: &[(Pane, Vec<Span>)]| {
        let shown = tabs
            .iter()
            .position(|(pane, _)| *pane == slot.pane)
            .unwrap_or(0);
        tabs[..=shown]
            .iter()
            .map(|(_, spans)| text::spans_width(spans))
            .sum::<usize>()
    };
    while tabs[0].0 != slot.pane && width_to_shown(&tabs) >= usize::from(slot.header.width) {
        tabs.remove(0);
    }
    let on_click = chrome.on_click;
    tabs.into_iter()
        .fold(slot.header.x + 1, |x, (pane, spans)| {
            let end = canvas.spans(x, slot.header.y, &spans);
            canvas.on_click(Rect::new(x, slot.header.y, end - x, 1), move || {
                on_click(pane)
            });
            end
        })
}

fn draw_detail(detail: &[(String, Role)], free: Rect, canvas: &mut Canvas) {
    const LEAST_COLUMNS: u16 = 8;
    if detail.is_empty() || free.width < LEAST_COLUMNS {
        return;
    }
    let padded = detail
        .iter()
        .map(|(text, role)| canvas.span(format!(" {text}"), *role));
    let spans: Vec<Span> = padded.chain([Span::raw(" ")]).collect();
    let width = text::spans_width(&spans).min(usize::from(free.width - 1)) as u16;
    let area = Rect {
        x: free.right() - 1 - width,
        width,
        ..free
    };
    canvas.clear(area, Role::Text);
    canvas.line(area, &spans);
}
