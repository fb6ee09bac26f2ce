//! Which panes are on screen, where, and which has the focus.

use std::collections::BTreeSet;

use ratatui::layout::{Position, Rect, Size};
use unicode_width::UnicodeWidthStr;

use super::pane::{Dock, Pane, Presence};

/// Below this width the side docks fold into the bottom one, as tabs.
const WIDE: u16 = 100;
const STEP_PERCENT: i16 = 5;
const MOST_CAPTION_ROWS: usize = 3;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    Desk,
    /// The code and one other pane.
    Projector,
}

/// Each dock's share of the screen, in percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Shares {
    left: u16,
    side: u16,
    corner: u16,
    bottom: u16,
    /// The bottom dock while it shows a picture folded in from the side, which needs more rows.
    bottom_picture: u16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    size: Size,
    /// The panes that have a tab, the one shown last at the front.
    recent: Vec<Pane>,
    hidden: BTreeSet<Pane>,
    focus: Pane,
    zoomed: bool,
    shares: Shares,
    arrangement: Arrangement,
    caption_columns: usize,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            size: Size::new(80, 24),
            recent: Pane::all()
                .filter(|pane| pane.presence() == Presence::Always)
                .collect(),
            hidden: BTreeSet::new(),
            focus: Pane::Editor,
            zoomed: false,
            arrangement: Arrangement::Desk,
            caption_columns: 0,
            shares: Shares {
                left: 22,
                side: 40,
                corner: 34,
                bottom: 30,
                bottom_picture: 57,
            },
        }
    }
}

impl Layout {
    /// A layout of these panes alone.
    pub fn of(panes: &[Pane]) -> Self {
        Self {
            recent: panes.to_vec(),
            ..Self::default()
        }
    }

    /// Gives a pane a tab, behind the others.
    pub fn offer(&mut self, pane: Pane) {
        if !self.recent.contains(&pane) {
            self.recent.push(pane);
        }
    }

    pub fn arrange(&mut self, arrangement: Arrangement) {
        let picture = self
            .shown(Dock::Side)
            .filter(|_| self.focus == Pane::Editor);
        (self.arrangement, self.zoomed) = (arrangement, false);
        self.hidden.clear();
        picture.into_iter().for_each(|pane| self.raise(pane));
    }

    /// Makes room above the footer for a caption, or with an empty one gives it back.
    pub fn set_caption(&mut self, caption: &str) {
        self.caption_columns = caption.width();
    }

    /// The pane beside the code that was last brought forward.
    pub fn companion(&self) -> Option<Pane> {
        self.recent
            .iter()
            .copied()
            .find(|pane| *pane != Pane::Editor && self.area(*pane).is_some())
    }

    /// Leaves only the editor on screen.
    pub fn hide_companions(&mut self) {
        self.focus(Pane::Editor);
        self.hidden
            .extend(Pane::all().filter(|pane| *pane != Pane::Editor));
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn set_size(&mut self, size: Size) {
        self.size = size;
    }

    pub fn focused(&self) -> Pane {
        self.focus
    }

    pub fn is_zoomed(&self) -> bool {
        self.zoomed
    }

    /// Brings a pane on screen. The focus moves only if the pane covers the one that had it.
    pub fn show(&mut self, pane: Pane) {
        if pane == Pane::Editor && !self.has_editor() {
            return;
        }
        self.zoomed &= pane == self.focus;
        self.raise(pane);
        if self.dock_of(pane) == self.dock_of(self.focus) {
            self.focus = pane;
        }
    }

    pub fn focus(&mut self, pane: Pane) {
        self.show(pane);
        if self.recent.contains(&pane) {
            self.focus = pane;
        }
    }

    pub fn has_editor(&self) -> bool {
        self.recent.contains(&Pane::Editor)
    }

    /// Until it is offered again, even opening a file does not bring the editor back.
    pub fn remove_editor(&mut self) {
        self.focus(Pane::Problems);
        self.recent.retain(|pane| *pane != Pane::Editor);
    }

    pub fn toggle_zoom(&mut self) {
        self.zoomed = !self.zoomed;
    }

    /// Closes an on-demand pane's tab, or folds away the whole dock of any other pane.
    /// The last dock on screen stays.
    pub fn hide(&mut self, pane: Pane) {
        let before = self.clone();
        match pane.presence() {
            Presence::OnDemand => self.recent.retain(|open| *open != pane),
            Presence::Always => self.hidden.extend(self.tabs(self.dock_of(pane))),
        }
        self.zoomed &= pane != self.focus;
        let mut left = self
            .recent
            .iter()
            .filter(|open| !self.hidden.contains(open));
        match left
            .clone()
            .find(|open| **open == Pane::Editor)
            .or(left.next())
        {
            None => *self = before,
            Some(&next) if self.area(self.focus).is_none() => self.focus = next,
            Some(_) => {}
        }
    }

    /// Moves the focus `steps` panes along, hidden ones included. A zoomed view stays zoomed.
    pub fn cycle(&mut self, steps: isize) {
        let open: Vec<Pane> = Pane::all()
            .filter(|pane| self.recent.contains(pane))
            .collect();
        let at = open
            .iter()
            .position(|pane| *pane == self.focus)
            .unwrap_or(0);
        self.focus = open[(at as isize + steps).rem_euclid(open.len() as isize) as usize];
        self.raise(self.focus);
    }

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

    fn bands(&self) -> [Rect; 3] {
        let screen = Rect::from((Position::ORIGIN, self.size));
        let (upper, footer) = split_rows(screen, screen.height.saturating_sub(1));
        // Wrapping at words leaves some of each row unused.
        let columns = usize::from(screen.width).saturating_sub(12).max(1);
        let rows = self
            .caption_columns
            .div_ceil(columns)
            .min(MOST_CAPTION_ROWS) as u16;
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
            let width = part(rest.width, share(self.shares.side, middle));
            let (left, right) = split_columns(rest, rest.width - width);
            let (rule, area) = split_columns(right, middle.into());
            slots.extend(self.stack([Dock::Side, Dock::Corner], self.shares.corner, area, rule));
            rest = left;
        }
        let bottom = if self.bottom_shows_picture() {
            self.shares.bottom_picture
        } else {
            self.shares.bottom
        };
        slots.extend(self.stack([Dock::Main, Dock::Bottom], bottom, rest, none));
        slots
    }

    /// Two docks, one over the other. Either takes the whole area when the other is empty.
    fn stack(
        &self,
        [upper, lower]: [Dock; 2],
        lower_share: u16,
        area: Rect,
        rule: Rect,
    ) -> Vec<Slot> {
        let upper_rows = match (self.shown(upper), self.shown(lower)) {
            (_, None) => area.height,
            (None, _) => 0,
            _ => area.height - part(area.height, lower_share),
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
                Arrangement::Desk => self.tabs(dock),
                Arrangement::Projector => vec![pane],
            },
            header,
            body,
            rule,
        })
    }

    fn dock_of(&self, pane: Pane) -> Dock {
        match (pane.home(), self.arrangement, self.size.width >= WIDE) {
            (home @ (Dock::Main | Dock::Whole), ..) => home,
            (_, Arrangement::Projector, true) => Dock::Side,
            (_, Arrangement::Projector, false) | (Dock::Side | Dock::Corner, _, false) => {
                Dock::Bottom
            }
            (home, ..) => home,
        }
    }

    fn tabs(&self, dock: Dock) -> Vec<Pane> {
        Pane::all()
            .filter(|pane| self.recent.contains(pane) && self.dock_of(*pane) == dock)
            .collect()
    }

    fn shown(&self, dock: Dock) -> Option<Pane> {
        let mut panes = std::iter::once(&self.focus).chain(&self.recent).copied();
        panes.find(|pane| {
            self.dock_of(*pane) == dock && self.recent.contains(pane) && !self.hidden.contains(pane)
        })
    }

    fn raise(&mut self, pane: Pane) {
        self.recent.retain(|open| *open != pane);
        self.recent.insert(0, pane);
        for tab in self.tabs(self.dock_of(pane)) {
            self.hidden.remove(&tab);
        }
    }

    fn bottom_shows_picture(&self) -> bool {
        self.shown(Dock::Bottom)
            .is_some_and(|pane| pane.home() == Dock::Side)
    }

    fn set_share(&mut self, dock: Dock, change: impl FnOnce(u16) -> u16) {
        let share = match dock {
            Dock::Main | Dock::Whole => return,
            Dock::Left => &mut self.shares.left,
            Dock::Side => &mut self.shares.side,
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

/// The first `rows` rows of `area`, and the rest.
pub fn split_rows(area: Rect, rows: u16) -> (Rect, Rect) {
    let rows = rows.min(area.height);
    (
        Rect {
            height: rows,
            ..area
        },
        Rect {
            y: area.y + rows,
            height: area.height - rows,
            ..area
        },
    )
}

/// The first `columns` columns of `area`, and the rest.
pub fn split_columns(area: Rect, columns: u16) -> (Rect, Rect) {
    let columns = columns.min(area.width);
    (
        Rect {
            width: columns,
            ..area
        },
        Rect {
            x: area.x + columns,
            width: area.width - columns,
            ..area
        },
    )
}
