//! Which panes are on screen, and which has the focus.

mod slots;
mod split;

use std::collections::BTreeSet;

use ratatui::layout::Size;
use unicode_width::UnicodeWidthStr;

pub use slots::{Resize, Slot};
pub use split::{split_columns, split_rows};

use self::slots::Shares;
use super::pane::{Dock, Pane, Presence};

/// A line of 80 columns, with the gutter and the cursor.
const CODE_COLUMNS: u16 = 87;
/// Where a picture matters as much as the code, they stand side by side from this width.
const WIDE: u16 = 100;
/// The least that a side pane needs, with its rule. With less it is a tab of the bottom dock.
const GLANCE_COLUMNS: u16 = 32;
const PICTURE_COLUMNS: u16 = 47;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    /// The code comes first.
    Desk,
    /// What a class sees of its instructor's screen.
    Mirror,
    /// The code and one other pane.
    Projector,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    size: Size,
    /// The panes that have a tab, the one shown last at the front.
    recent: Vec<Pane>,
    hidden: BTreeSet<Pane>,
    empty: BTreeSet<Pane>,
    focus: Pane,
    zoomed: bool,
    shares: Shares,
    arrangement: Arrangement,
    /// The width of each word of the caption.
    caption_words: Vec<usize>,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            size: Size::new(80, 24),
            recent: Pane::all()
                .filter(|pane| pane.presence() == Presence::Always)
                .collect(),
            hidden: BTreeSet::new(),
            empty: BTreeSet::new(),
            focus: Pane::Editor,
            zoomed: false,
            arrangement: Arrangement::Desk,
            caption_words: Vec::new(),
            shares: Shares::default(),
        }
    }
}

impl Layout {
    /// A class's view, of these panes alone.
    pub fn mirror(panes: &[Pane]) -> Self {
        Self {
            recent: panes.to_vec(),
            arrangement: Arrangement::Mirror,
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

    /// An empty pane takes room only while it has the focus. The bottom dock keeps its tabs.
    pub fn set_empty(&mut self, pane: Pane, is_empty: bool) {
        match is_empty {
            true => self.empty.insert(pane),
            false => self.empty.remove(&pane),
        };
    }

    /// Whether a pane is on screen, or would be if it had anything to show.
    pub fn is_wanted(&self, pane: Pane) -> bool {
        let mut filled = self.clone();
        filled.set_empty(pane, false);
        filled.area(pane).is_some()
    }

    /// Makes room above the footer for a caption, or with an empty one gives it back.
    pub fn set_caption(&mut self, caption: &str) {
        let words = caption.split(' ').filter(|_| !caption.is_empty());
        self.caption_words = words.map(str::width).collect();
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
            .filter(|open| !self.hidden.contains(open) && before.has_tab(**open));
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
        let open: Vec<Pane> = Pane::all().filter(|pane| self.has_tab(*pane)).collect();
        let at = open
            .iter()
            .position(|pane| *pane == self.focus)
            .unwrap_or(0);
        self.focus = open[(at as isize + steps).rem_euclid(open.len() as isize) as usize];
        self.raise(self.focus);
    }

    fn dock_of(&self, pane: Pane) -> Dock {
        match (pane.home(), self.arrangement) {
            (home @ (Dock::Main | Dock::Whole), _) => home,
            (_, Arrangement::Projector) if self.size.width >= WIDE => Dock::Side,
            (_, Arrangement::Projector) => Dock::Bottom,
            (Dock::Side | Dock::Corner, _) if !self.fits_beside(pane) => Dock::Bottom,
            (home, _) => home,
        }
    }

    fn puts_code_first(&self) -> bool {
        self.arrangement == Arrangement::Desk && self.has_editor()
    }

    fn fits_beside(&self, pane: Pane) -> bool {
        match pane {
            _ if !self.puts_code_first() => self.size.width >= WIDE,
            Pane::Grid | Pane::Gpus => self.spare_columns() >= GLANCE_COLUMNS,
            _ => self.spare_columns() >= PICTURE_COLUMNS,
        }
    }

    /// What the file tree and the code leave of the width.
    fn spare_columns(&self) -> u16 {
        let has_tree = self.recent.iter().any(|pane| pane.home() == Dock::Left);
        let tree = if has_tree { self.left_columns() } else { 0 };
        self.size.width.saturating_sub(tree + CODE_COLUMNS)
    }

    fn is_put_away(&self, pane: Pane) -> bool {
        self.empty.contains(&pane) && pane != self.focus && self.arrangement == Arrangement::Desk
    }

    /// With no GPU, not even a tab says so.
    fn has_tab(&self, pane: Pane) -> bool {
        self.recent.contains(&pane) && !(pane.home() == Dock::Corner && self.is_put_away(pane))
    }

    fn tabs(&self, dock: Dock) -> Vec<Pane> {
        Pane::all()
            .filter(|pane| self.has_tab(*pane) && self.dock_of(*pane) == dock)
            .collect()
    }

    fn shown(&self, dock: Dock) -> Option<Pane> {
        let mut panes = std::iter::once(&self.focus).chain(&self.recent).copied();
        panes.find(|pane| {
            let takes_room = dock == Dock::Bottom || !self.is_put_away(*pane);
            self.dock_of(*pane) == dock
                && self.has_tab(*pane)
                && !self.hidden.contains(pane)
                && takes_room
        })
    }

    fn raise(&mut self, pane: Pane) {
        self.recent.retain(|open| *open != pane);
        self.recent.insert(0, pane);
        self.hidden.remove(&pane);
        for tab in self.tabs(self.dock_of(pane)) {
            self.hidden.remove(&tab);
        }
    }
}
