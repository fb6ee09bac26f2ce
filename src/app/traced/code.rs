//! The source as a trace saw it, and where its lines are now.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ropey::Rope;

use super::kernels::Kernels;
use crate::app::{Buffer, BufferId, Workspace};
use crate::compile::Overlays;
use crate::emulator::findings::SourceLine;
use crate::emulator::trace::Launch;
use crate::geometry::launch::Body;
use crate::text::{Position, Revision, Snapshot};

/// A buffer, and a line in it.
pub type Spot = (BufferId, usize);

pub fn cursor(workspace: &Workspace) -> Option<Spot> {
    let buffer = workspace.buffers.active()?;
    Some((buffer.id, buffer.cursor().line))
}

#[derive(Debug, Default)]
pub struct Code {
    /// The most recently used comes first.
    files: Vec<(BufferId, PathBuf, Snapshot)>,
    kernels: Kernels,
}

impl Code {
    pub fn now(workspace: &Workspace) -> Self {
        let file = |buffer: &Buffer| {
            let path = workspace.path_of(buffer);
            (buffer.id, path, buffer.document.snapshot())
        };
        let files = workspace.code().map(file).collect();
        let kernels = Kernels::default();
        Self { files, kernels }
    }

    /// A launch's kernel as it was written. This may read files, so it is for a worker.
    pub fn body(&self, launch: &Launch) -> Option<Arc<Body>> {
        self.kernels.body(launch, |path| {
            let (.., snapshot) = self.files.iter().find(|it| it.1 == path)?;
            Some(snapshot.text.clone())
        })
    }

    /// The texts, for a compiler to take in place of their files.
    pub fn overlays(&self) -> Overlays {
        let files = self.files.iter().rev();
        files
            .map(|(_, path, text)| (path.clone(), text.to_string().into()))
            .collect()
    }

    /// Whether the files that both have are alike.
    pub fn is_same(&self, other: &Self) -> bool {
        let agree = |(id, _, text): &(BufferId, PathBuf, Snapshot)| {
            (other.files.iter()).all(|it| it.0 != *id || it.2.revision == text.revision)
        };
        self.files.iter().all(agree)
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

    /// The line that has become this one. A line that was typed since has none.
    pub fn line_at(&self, (id, line): Spot, workspace: &Workspace) -> Option<SourceLine> {
        let file = workspace.path_of(workspace.buffers.get(id)?);
        let at = |index: usize| SourceLine {
            file: file.clone(),
            line: index as u32 + 1,
        };
        let seen = self.files.iter().find(|it| it.0 == id);
        let others = 0..seen.map_or(0, |it| it.2.text.len_lines());
        let mut candidates = std::iter::once(line).chain(others).map(at);
        candidates.find(|at| {
            self.locate(at, workspace)
                .is_some_and(|(_, now)| now.line == line)
        })
    }

    /// Takes the editor's cursor to a line, and returns whether its file is open.
    pub fn move_cursor(&self, at: &SourceLine, workspace: &mut Workspace) -> bool {
        let Some((id, Position { line, .. })) = self.locate(at, workspace) else {
            return false;
        };
        if cursor(workspace) != Some((id, line)) {
            workspace.buffers.activate(id);
            if let Some(buffer) = workspace.buffers.active_mut() {
                let line = line.min(buffer.document.line_count() - 1);
                let indent = buffer
                    .document
                    .line(line)
                    .chars()
                    .take_while(|it| it.is_whitespace())
                    .count();
                buffer.set_cursor(Position::new(line, indent));
            }
        }
        true
    }

    /// The files that have been opened since, and then changed.
    pub(super) fn edited_others<'a>(
        &'a self,
        workspace: &'a Workspace,
    ) -> impl Iterator<Item = PathBuf> + 'a {
        let is_other = |it: &&Buffer| self.files.iter().all(|own| own.0 != it.id);
        let others = workspace.code().filter(is_other);
        others
            .filter(|it| it.document.revision() != Revision::default())
            .map(|it| workspace.path_of(it))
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
