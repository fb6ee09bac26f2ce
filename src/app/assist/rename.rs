//! Renames everywhere or nowhere, and only in buffers, where it can be seen and undone.

use std::path::{Path, PathBuf};

use crate::app::{Access, Buffer, Context, Signal, Workspace};
use crate::clangd::{Renaming, Replacement};
use crate::text::{Edit, Position};
use crate::words::counted;

pub(super) struct PendingRename {
    renaming: Renaming,
    /// How many files were closed, and how many of those are still on their way.
    closed: usize,
    awaited: usize,
}

impl PendingRename {
    /// Returns itself if it has to wait for files to open.
    pub(super) fn start(renaming: Renaming, cx: &mut Context) -> Option<Self> {
        let is_closed = |path: &PathBuf| buffer_at(path, cx).is_none();
        if let Some(place) = renaming.unresolved.iter().find(|(path, _)| is_closed(path)) {
            let message = format!(
                "Nothing was renamed: clangd cannot tell what the name means at {}. Open that file to rename the rest, and change it by hand.",
                describe(place, cx)
            );
            cx.warn(message);
            return None;
        }
        let closed: Vec<PathBuf> = renaming
            .files
            .keys()
            .filter(|it| is_closed(it))
            .cloned()
            .collect();
        let rename = Self {
            renaming,
            closed: closed.len(),
            awaited: closed.len(),
        };
        closed
            .into_iter()
            .for_each(|path| cx.signal(Signal::OpenBehind(path)));
        rename.apply_if_ready(cx)
    }

    pub(super) fn file_opened(mut self, cx: &mut Context) -> Option<Self> {
        self.awaited -= 1;
        self.apply_if_ready(cx)
    }

    fn apply_if_ready(self, cx: &mut Context) -> Option<Self> {
        if self.awaited > 0 {
            return Some(self);
        }
        if let Err(why) = self.apply(cx) {
            cx.warn(format!("Nothing was renamed: {why}."));
        }
        None
    }

    fn apply(self, cx: &mut Context) -> Result<(), String> {
        let mut planned = Vec::new();
        for (path, (text, replacements)) in self.renaming.files {
            let name = cx.shorten(&path).display();
            let Buffer { id, document, .. } = buffer_at(&path, cx)
                .filter(|buffer| buffer.access == Access::Writable)
                .ok_or_else(|| format!("the name is also in {name}, which cannot be edited"))?;
            if *document.text() != text {
                return Err(format!("{name} has changed meanwhile. Try again"));
            }
            let edit = |(range, text): Replacement| {
                Edit::new(
                    document.offset(range.start)..document.offset(range.end),
                    text,
                )
            };
            let mut edits: Vec<Edit> = replacements.into_iter().map(edit).collect();
            edits.sort_by_key(|edit| edit.range.start);
            edits.dedup_by(|later, earlier| later.range.start < earlier.range.end);
            planned.push((*id, edits));
        }
        let uses: usize = planned.iter().map(|(_, edits)| edits.len()).sum();
        let mut message = format!(
            "Renamed {} in {}.",
            counted(uses, "use"),
            counted(planned.len(), "file")
        );
        for (id, edits) in planned {
            if let Some(buffer) = cx.buffers.get_mut(id) {
                buffer.document.apply(edits);
            }
        }
        if self.closed > 0 {
            message += &format!(
                " This opened {}. Run or \"Save all files\" saves them.",
                counted(self.closed, "file")
            );
        }
        cx.inform(message);
        if let [first, rest @ ..] = &self.renaming.unresolved[..] {
            let more = (!rest.is_empty()).then(|| format!(" and {} more", rest.len()));
            let message = format!(
                "The old name stays at {}{}, where clangd cannot tell what it means.",
                describe(first, cx),
                more.unwrap_or_default()
            );
            cx.warn(message);
        }
        Ok(())
    }
}

fn describe((path, at): &(PathBuf, Position), workspace: &Workspace) -> String {
    format!("{}:{}", workspace.shorten(path).display(), at.line + 1)
}

fn buffer_at<'a>(path: &Path, workspace: &'a Workspace) -> Option<&'a Buffer> {
    workspace
        .buffers
        .iter()
        .find(|buffer| workspace.path_of(buffer) == path)
}
