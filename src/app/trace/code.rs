//! The source as a trace saw it, and where its lines are now.

use std::path::{Path, PathBuf};

use ropey::Rope;

use crate::app::{Buffer, BufferId, Workspace};
use crate::emulator::findings::SourceLine;
use crate::text::{Position, Revision, Snapshot};

#[derive(Debug, Default)]
pub struct Code {
    /// The most recently used comes first.
    files: Vec<(BufferId, PathBuf, Snapshot)>,
}

impl Code {
    pub fn now(workspace: &Workspace) -> Self {
        let file = |buffer: &Buffer| {
            let path = workspace.path_of(buffer);
            (buffer.id, path, buffer.document.snapshot())
        };
        let files = workspace.code().map(file).collect();
        Self { files }
    }

    /// The file that was on screen.
    pub fn main(&self) -> Option<&Path> {
        self.files.first().map(|(_, path, _)| path.as_path())
    }

    /// Whether threads may leave the kernel at a line. A `return` often stands under its `if`.
    pub fn may_return(&self, at: &SourceLine) -> bool {
        let next = SourceLine {
            line: at.line + 1,
            ..at.clone()
        };
        let leaves = |at| self.text(at).is_none_or(|it| it.contains("return"));
        leaves(at) || leaves(&next)
    }

    /// A line without its indent and comment, if its file was open.
    pub fn text(&self, at: &SourceLine) -> Option<String> {
        let (.., snapshot) = self.files.iter().find(|(_, path, _)| *path == at.file)?;
        bare_line(&snapshot.text, at.line.checked_sub(1)? as usize)
    }

    /// Whether a line's code has been changed since.
    pub fn is_rewritten(&self, at: &SourceLine, workspace: &Workspace) -> bool {
        let now = self.locate(at, workspace).and_then(|(id, position)| {
            bare_line(workspace.buffers.get(id)?.document.text(), position.line)
        });
        self.text(at).is_some_and(|then| Some(then) != now)
    }

    /// The open buffer that holds a line, and its start after the edits since.
    pub fn locate(&self, at: &SourceLine, workspace: &Workspace) -> Option<(BufferId, Position)> {
        let seen = self.files.iter().find(|(_, path, _)| *path == at.file);
        let seen =
            seen.and_then(|(id, _, then)| Some((workspace.buffers.get(*id)?, then.revision)));
        let opened_since = || Some((workspace.buffers.at(&at.file)?, Revision::default()));
        let (buffer, since) = seen.or_else(opened_since)?;
        let then = Position::new(at.line.saturating_sub(1) as usize, 0);
        Some((buffer.id, buffer.document.map_position(then, since)))
    }

    pub fn is_edited(&self, workspace: &Workspace) -> bool {
        self.files.iter().any(|(id, _, then)| {
            let buffer = workspace.buffers.get(*id);
            buffer.is_some_and(|it| it.document.revision() != then.revision)
        })
    }
}

fn bare_line(text: &Rope, index: usize) -> Option<String> {
    let line: String = text.get_line(index)?.chars().take(300).collect();
    Some(line.split(" //").next()?.trim().to_owned())
}
