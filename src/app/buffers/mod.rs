//! The open buffers, which every feature may read, and the splits that show them.

mod jumps;
mod splits;
mod staging;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use jumps::Place;
pub use splits::{Axis, Edge, SplitId, Splits};

use self::jumps::Jumps;
use self::staging::Staged;
use super::viewport::View;
use crate::text::{Direction, Document, Editing, Position, Selection};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BufferId(u32);

impl BufferId {
    pub fn number(self) -> u32 {
        self.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Access {
    Writable,
    /// With the reason, to show when the user tries to type.
    ReadOnly(String),
}

#[derive(Debug)]
pub struct Buffer {
    pub id: BufferId,
    /// Absolute. A buffer has none until it is first saved.
    pub path: Option<PathBuf>,
    pub document: Document,
    pub access: Access,
    /// Its view in the split where it was last active.
    pub view: View,
    split: SplitId,
    /// Its views in the other splits that show it, or once did.
    other_views: BTreeMap<SplitId, View>,
    staged: Option<Staged>,
}

impl Buffer {
    pub fn cursor(&self) -> Position {
        self.view.cursors.position(&self.document)
    }

    /// The primary one, if there are several.
    pub fn selection(&self) -> Selection {
        self.view.cursors.primary(&self.document)
    }

    pub fn set_cursor(&mut self, position: Position) {
        self.edit().set_cursor(position);
    }

    /// The document together with the cursors of `view`. It does not look at `access`.
    pub fn edit(&mut self) -> Editing<'_> {
        Editing::new(&mut self.document, &mut self.view.cursors)
    }

    pub fn view_in(&self, split: SplitId) -> &View {
        self.other_views.get(&split).unwrap_or(&self.view)
    }

    pub fn view_in_mut(&mut self, split: SplitId) -> (&Document, &mut View) {
        let view = self.other_views.get_mut(&split);
        (&self.document, view.unwrap_or(&mut self.view))
    }

    /// A split that has not shown this buffer yet starts where the last one was.
    fn enter(&mut self, split: SplitId) {
        if split != self.split {
            let view = self
                .other_views
                .remove(&split)
                .unwrap_or_else(|| self.view.clone());
            let left = std::mem::replace(&mut self.view, view);
            self.other_views
                .insert(std::mem::replace(&mut self.split, split), left);
        }
    }

    pub fn place(&self) -> Place {
        Place {
            buffer: self.id,
            position: self.cursor(),
            revision: self.document.revision(),
        }
    }

    pub fn name(&self) -> String {
        match self.path.as_deref().and_then(Path::file_name) {
            Some(name) => name.to_string_lossy().into_owned(),
            None => "untitled.cu".to_owned(),
        }
    }
}

/// The active buffer, which is the focused split's, comes first, and then the others by when they
/// were last active.
#[derive(Debug, Default)]
pub struct Buffers {
    open: Vec<Buffer>,
    opened: u32,
    splits: Splits,
    splits_made: u32,
    focused: SplitId,
    shown: BTreeMap<SplitId, BufferId>,
    jumps: Jumps,
}

impl Buffers {
    /// Adds a buffer and makes it the active one.
    pub fn open(&mut self, path: Option<PathBuf>, document: Document) -> &mut Buffer {
        self.opened += 1;
        let id = BufferId(self.opened);
        self.mark_jump();
        self.open.push(Buffer {
            id,
            path,
            document,
            access: Access::Writable,
            view: View::default(),
            split: self.focused,
            other_views: BTreeMap::new(),
            staged: None,
        });
        self.show(id);
        &mut self.open[0]
    }

    /// Its splits close with it, but for the last of all.
    pub fn close(&mut self, id: BufferId) {
        for split in self.splits.ids() {
            if self.shown.get(&split) == Some(&id) {
                self.close_split(split);
            }
        }
        self.open.retain(|buffer| buffer.id != id);
        self.shown.retain(|_, shown| *shown != id);
        if let Some(next) = self.active().map(|buffer| buffer.id) {
            self.show(next);
        }
    }

    /// Shows a buffer in the focused split.
    pub fn activate(&mut self, id: BufferId) {
        if self.active().is_some_and(|active| active.id != id) {
            self.mark_jump();
        }
        self.show(id);
    }

    fn show(&mut self, id: BufferId) {
        if let Some(index) = self.open.iter().position(|buffer| buffer.id == id) {
            self.open[..=index].rotate_right(1);
            self.open[0].enter(self.focused);
            self.shown.insert(self.focused, id);
        }
    }

    /// Goes to a place as a jump, from which the user can go back.
    pub fn jump_to(&mut self, id: BufferId, position: Position) {
        self.mark_jump();
        self.go_to(id, position);
    }

    /// A split that shows the buffer already is taken, so that the others keep theirs.
    fn go_to(&mut self, id: BufferId, position: Position) {
        let mut splits = std::iter::once(self.focused).chain(self.splits.ids());
        let showing = splits.find(|split| self.shown.get(split) == Some(&id));
        self.focused = showing.unwrap_or(self.focused);
        self.show(id);
        if let Some(buffer) = self.get_mut(id) {
            buffer.set_cursor(position);
        }
    }

    /// Notes that the cursor is about to jump. A buffer that has not been seen is no place to go
    /// back to.
    pub fn mark_jump(&mut self) {
        let seen = self.active().filter(|it| it.view.viewport.has_been_shown());
        if let Some(place) = seen.map(Buffer::place) {
            self.note_jump_from(place);
        }
    }

    pub fn note_jump_from(&mut self, place: Place) {
        self.jumps.leave(place);
    }

    /// Goes back or forward through the jumps. Returns whether there was anywhere to go.
    pub fn retrace(&mut self, direction: Direction) -> bool {
        let Some(here) = self.active().map(Buffer::place) else {
            return false;
        };
        let now = |place: &Place| {
            let buffer = self.open.iter().find(|it| it.id == place.buffer)?;
            Some(buffer.document.map_position(place.position, place.revision))
        };
        let is_elsewhere = |place: &Place| {
            now(place)
                .is_some_and(|at| (place.buffer, at.line) != (here.buffer, here.position.line))
        };
        let place = self.jumps.step(direction, here, is_elsewhere);
        let found = place.and_then(|place| Some((place.buffer, now(&place)?)));
        found
            .map(|(id, position)| self.go_to(id, position))
            .is_some()
    }

    pub fn splits(&self) -> &Splits {
        &self.splits
    }

    /// For changing their sizes.
    pub(super) fn splits_mut(&mut self) -> &mut Splits {
        &mut self.splits
    }

    pub fn focused_split(&self) -> SplitId {
        self.focused
    }

    pub fn in_split(&self, split: SplitId) -> Option<&Buffer> {
        self.get(*self.shown.get(&split)?)
    }

    pub fn in_split_mut(&mut self, split: SplitId) -> Option<&mut Buffer> {
        self.get_mut(*self.shown.get(&split)?)
    }

    pub fn focus_split(&mut self, split: SplitId) {
        if let Some(&id) = self.shown.get(&split) {
            self.focused = split;
            self.show(id);
        }
    }

    /// Shows the active buffer in a new split too, which takes the focus.
    pub fn split(&mut self, axis: Axis) {
        if let Some(id) = self.active().map(|buffer| buffer.id) {
            self.splits_made += 1;
            let new = SplitId(self.splits_made);
            self.splits.divide(self.focused, axis, new);
            self.focused = new;
            self.show(id);
        }
    }

    /// Its buffer stays open. The last split does not close.
    pub fn close_split(&mut self, split: SplitId) {
        let Some(neighbour) = self.splits.remove(split) else {
            return;
        };
        self.shown.remove(&split);
        self.focus_split(if split == self.focused {
            neighbour
        } else {
            self.focused
        });
        for buffer in &mut self.open {
            // Whatever features do to its cursor must show in a split that is left.
            let showing = self.shown.iter().find(|(_, id)| **id == buffer.id);
            if let Some((&other, _)) = showing.filter(|_| buffer.split == split) {
                buffer.enter(other);
            }
            buffer.other_views.remove(&split);
        }
    }

    pub fn active(&self) -> Option<&Buffer> {
        self.open.first()
    }

    pub fn active_mut(&mut self) -> Option<&mut Buffer> {
        self.open.first_mut()
    }

    pub fn get(&self, id: BufferId) -> Option<&Buffer> {
        self.iter().find(|buffer| buffer.id == id)
    }

    pub fn get_mut(&mut self, id: BufferId) -> Option<&mut Buffer> {
        self.iter_mut().find(|buffer| buffer.id == id)
    }

    pub fn at(&self, path: &Path) -> Option<&Buffer> {
        self.iter()
            .find(|buffer| buffer.path.as_deref() == Some(path))
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Buffer> {
        self.open.iter()
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, Buffer> {
        self.open.iter_mut()
    }
}
