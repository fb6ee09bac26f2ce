//! Where each dock stands on screen, and how large it is.

use ratatui::layout::{Position, Rect};

use super::{Arrangement, Layout, split_columns, split_rows};
use crate::app::{Dock, Pane};

const STEP_PERCENT: i16 = 5;
const MOST_CAPTION_ROWS: usize = 3;
const USUAL_SIDE: u16 = 40;

/// One dock as it stands on screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    pub dock: Dock,
    pub pane: Pane,
    pub tabs: Vec<Pane>,
    /// The row of tabs. It is empty for the editor, whose code starts on the top row.
    pub header: Rect,
    pub body: Rect,
    /// The vertical line between this dock and the editor's column, or empty.
    pub rule: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resize {
    Grow,
    Shrink,
}

/// Each dock's share of the screen, in percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shares {
    left: u16,
    side: Option<u16>,
    corner: u16,
    bottom: u16,
    /// The bottom dock while it shows the shell, or a picture folded in from the side: these need more rows.
    bottom_picture: u16,
}

impl Default for Shares {
    fn default() -> Self {
        Self {
            left: 22,
            side: None,
            corner: 34,
            bottom: 30,
            bottom_picture: 57,
        }
    }
}

impl Layout {
    pub fn resize_focused(&mut self, resize: Resize) {
        let step = match resize {
            Resize::Grow => STEP_PERCENT,
            Resize::Shrink => -STEP_PERCENT,
        };
        let changes: &[(Dock, i16)] = match self.dock_of(self.focus) {
            Dock::Main => &[(Dock::Bottom, -step), (Dock::Side, -step)],
            dock => &[(dock, step)],
        };
        for &(dock, step) in changes {
            self.set_share(dock, |share| share.saturating_add_signed(step));
        }
    }

    /// Moves the edge of `dock` to where the mouse is.
    pub fn drag_edge(&mut self, dock: Dock, to: Position) {
        let Rect { width, height, .. } = self.above_footer();
        let (cells, of) = match dock {
            Dock::Left | Dock::Main | Dock::Whole => (to.x.saturating_add(1), width),
            Dock::Side => (width.saturating_sub(to.x), width),
            Dock::Bottom | Dock::Corner => (height.saturating_sub(to.y), height),
        };
        let percent = (u32::from(cells) * 100).div_ceil(u32::from(of.max(1)));
        self.set_share(dock, |_| percent.min(100) as u16);
    }

    /// Where a pane's content is drawn, if it is on screen.
    pub fn area(&self, pane: Pane) -> Option<Rect> {
        self.slots()
            .into_iter()
            .find(|slot| slot.pane == pane)
            .map(|slot| slot.body)
    }

    pub fn footer(&self) -> Rect {
        self.bands()[2]
    }

    pub fn caption(&self) -> Rect {
        self.bands()[1]
    }

    /// Where the panes are.
    pub fn above_footer(&self) -> Rect {
        self.bands()[0]
    }

    /// Notices leave a folded dock's one row in view, since it tells how the build went.
    pub fn notices(&self) -> Rect {
        let panes = self.above_footer();
        let is_folded = |slot: &Slot| slot.dock == Dock::Bottom && slot.body.is_empty();
        let kept = u16::from(self.slots().iter().any(is_folded));
        split_rows(panes, panes.height.saturating_sub(kept)).0
    }

    /// Wrapped at words, with a margin on each side.
    fn caption_rows(&self) -> usize {
        let columns = usize::from(self.size.width).saturating_sub(2).max(1);
        let (mut rows, mut used) = (0, columns);
        for &word in &self.caption_words {
            used += 1 + word;
            if used > columns {
                rows += word.div_ceil(columns).max(1);
                used = word.saturating_sub(1) % columns + 1;
            }
        }
        rows
    }

    fn bands(&self) -> [Rect; 3] {
        let screen = Rect::from((Position::ORIGIN, self.size));
        let (upper, footer) = split_rows(screen, screen.height.saturating_sub(1));
        let rows = self.caption_rows().min(MOST_CAPTION_ROWS) as u16;
        let (panes, caption) = split_rows(upper, upper.height.saturating_sub(rows));
        [panes, caption, footer]
    }

    pub fn slots(&self) -> Vec<Slot> {
        let (mut rest, none) = (self.above_footer(), Rect::default());
        if self.zoomed || self.focus.home() == Dock::Whole {
            return self
                .slot(self.dock_of(self.focus), rest, none)
                .into_iter()
                .collect();
        }
        let open = |dock| self.shown(dock).is_some();
        let middle = open(Dock::Main) || open(Dock::Bottom);
        let side = open(Dock::Side) || open(Dock::Corner);
        let share = |percent, others: bool| if others { percent } else { 100 };
        let mut slots = Vec::new();
        if open(Dock::Left) {
            let (left, right) = split_columns(
                rest,
                part(rest.width, share(self.shares.left, middle || side)),
            );
            let (area, rule) = split_columns(left, left.width.saturating_sub(1));
            slots.extend(self.slot(Dock::Left, area, rule));
            rest = right;
        }
        if side {
            let width = match middle {
                true => self.side_columns(rest.width),
                false => rest.width,
            };
            let (left, right) = split_columns(rest, rest.width - width);
            let (rule, area) = split_columns(right, middle.into());
            slots.extend(self.stack(
                [Dock::Side, Dock::Corner],
                part(area.height, self.shares.corner),
                area,
                rule,
            ));
            rest = left;
        }
        let bottom_rows = match self.shown(Dock::Bottom) {
            Some(pane) if self.is_put_away(pane) => rest.height.min(1),
            _ if self.bottom_shows_picture() => part(rest.height, self.shares.bottom_picture),
            _ => part(rest.height, self.shares.bottom),
        };
        slots.extend(self.stack([Dock::Main, Dock::Bottom], bottom_rows, rest, none));
        slots
    }

    pub(super) fn left_columns(&self) -> u16 {
        part(self.size.width, self.shares.left)
    }

    /// A size that the user has chosen stands, even where it cuts into the code.
    fn side_columns(&self, beside_tree: u16) -> u16 {
        let usual = part(beside_tree, USUAL_SIDE);
        match self.shares.side {
            Some(chosen) => part(beside_tree, chosen),
            None if self.puts_code_first() => usual.min(self.spare_columns()),
            None => usual,
        }
    }

    /// Two docks, one over the other. Either takes the whole area when the other is empty.
    fn stack(
        &self,
        [upper, lower]: [Dock; 2],
        lower_rows: u16,
        area: Rect,
        rule: Rect,
    ) -> Vec<Slot> {
        let upper_rows = match (self.shown(upper), self.shown(lower)) {
            (_, None) => area.height,
            (None, _) => 0,
            _ => area.height - lower_rows,
        };
        let (upper_area, lower_area) = split_rows(area, upper_rows);
        let (upper_rule, lower_rule) = split_rows(rule, upper_rows);
        let slots = [
            self.slot(upper, upper_area, upper_rule),
            self.slot(lower, lower_area, lower_rule),
        ];
        slots.into_iter().flatten().collect()
    }

    fn slot(&self, dock: Dock, area: Rect, rule: Rect) -> Option<Slot> {
        let pane = self.shown(dock)?;
        let (header, body) = split_rows(area, u16::from(!matches!(dock, Dock::Main | Dock::Whole)));
        Some(Slot {
            dock,
            pane,
            tabs: match self.arrangement {
                Arrangement::Desk | Arrangement::Mirror => self.tabs(dock),
                Arrangement::Projector => vec![pane],
            },
            header,
            body,
            rule,
        })
    }

    fn bottom_shows_picture(&self) -> bool {
        self.shown(Dock::Bottom).is_some_and(|pane| match pane {
            Pane::Shell => true,
            Pane::Launches => self.arrangement == Arrangement::Projector,
            _ => pane.home() == Dock::Side,
        })
    }

    fn set_share(&mut self, dock: Dock, change: impl FnOnce(u16) -> u16) {
        let width = u32::from(self.size.width.max(1));
        let side = (u32::from(self.side_columns(self.size.width)) * 100).div_ceil(width);
        let share = match dock {
            Dock::Main | Dock::Whole => return,
            Dock::Left => &mut self.shares.left,
            Dock::Side => self.shares.side.get_or_insert(side as u16),
            Dock::Corner => &mut self.shares.corner,
            Dock::Bottom if self.bottom_shows_picture() => &mut self.shares.bottom_picture,
            Dock::Bottom => &mut self.shares.bottom,
        };
        *share = change(*share).clamp(10, 90);
    }
}

fn part(whole: u16, percent: u16) -> u16 {
    (u32::from(whole) * u32::from(percent) / 100) as u16
}
