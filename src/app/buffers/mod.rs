//! The open buffers, which every feature may read.

use std::path::{Path, PathBuf};

use crate::text::{Document, Position, Selection};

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
}

impl Buffer {
    pub fn cursor(&self) -> Position {
        self.document.cursor()
    }

    pub fn selection(&self) -> Selection {
        self.document.selection()
    }

    pub fn set_cursor(&mut self, position: Position) {
        self.document.set_cursor(position);
    }

    pub fn name(&self) -> String {
        match self.path.as_deref().and_then(Path::file_name) {
            Some(name) => name.to_string_lossy().into_owned(),
            None => "untitled.cu".to_owned(),
        }
    }
}

/// The active buffer comes first, then the others by when they were last active.
#[derive(Debug, Default)]
pub struct Buffers {
    open: Vec<Buffer>,
    opened: u32,
}

impl Buffers {
    /// Adds a buffer and makes it the active one.
    pub fn open(&mut self, path: Option<PathBuf>, document: Document) -> &mut Buffer {
        self.opened += 1;
        let id = BufferId(self.opened);
        self.open.insert(
            0,
            Buffer {
                id,
                path,
                document,
                access: Access::Writable,
            },
        );
        &mut self.open[0]
    }

    pub fn close(&mut self, id: BufferId) {
        self.open.retain(|buffer| buffer.id != id);
    }

    pub fn activate(&mut self, id: BufferId) {
        if let Some(index) = self.open.iter().position(|buffer| buffer.id == id) {
            self.open[..=index].rotate_right(1);
        }
    }

    /// Goes to a place as a jump, from which the user can go back.
    pub fn jump_to(&mut self, id: BufferId, position: Position) {
        self.activate(id);
        if let Some(buffer) = self.get_mut(id) {
            buffer.set_cursor(position);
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
