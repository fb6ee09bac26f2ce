//! Puts a demo's edits in its buffers, as far as some step, and finds a step's lines among them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::app::{Buffer, BufferId, Context, Workspace};
use crate::demo::{Demo, Replacement};
use crate::text::{Document, Position, Revision};

#[derive(Default)]
pub(super) struct Sources {
    /// What each buffer was last given.
    applied: BTreeMap<BufferId, Vec<Replacement>>,
    /// Steps have been added for these, and the next one may have an edit.
    pub recorded: BTreeSet<PathBuf>,
}

impl Sources {
    /// Gives each open source the edits of the first `steps` steps. Returns whether a text changed.
    pub fn stage(&mut self, demo: &Demo, steps: usize, cx: &mut Context) -> bool {
        let (mut is_changed, mut warnings) = (false, Vec::new());
        for buffer in cx.buffers.iter_mut() {
            let Some(path) = buffer.path.clone() else {
                continue;
            };
            let is_ours = demo.edits(&path, usize::MAX).next().is_some()
                || self.recorded.contains(&path)
                || buffer.is_staged();
            let edits = Vec::from_iter(demo.edits(&path, steps).cloned());
            if is_ours && !(buffer.is_staged() && self.applied.get(&buffer.id) == Some(&edits)) {
                let before = buffer.document.revision();
                warnings.extend(apply(&edits, buffer));
                is_changed |= buffer.document.revision() != before;
                self.applied.insert(buffer.id, edits);
            }
        }
        warnings.into_iter().for_each(|it| cx.warn(it));
        is_changed
    }

    /// The buffer's next edits are applied afresh.
    pub fn forget(&mut self, id: BufferId) {
        self.applied.remove(&id);
    }
}

/// Gives what the presenter should know.
fn apply(edits: &[Replacement], buffer: &mut Buffer) -> Option<String> {
    let (merged, name) = (buffer.own_text(), buffer.name());
    let mut warning = (!merged.is_whole).then(|| {
        format!("What you typed in a step's edit of {name} went with it. Undo brings it back.")
    });
    let mut own = merged.text.to_string();
    // An edit that the presenter has typed ahead of its step becomes that step's.
    for edit in edits.iter().rev() {
        own = edit.taken_from(&own).unwrap_or(own);
    }
    let mut shown = own.clone();
    for edit in edits {
        match edit.applied_to(&shown) {
            Ok(edited) => shown = edited,
            Err(_) => {
                warning = Some(format!(
                    "The demo's edit is left out, since you have changed its lines in {name}."
                ))
            }
        }
    }
    buffer.stage(&own, &shown);
    warning
}

pub(super) fn unstage_all(workspace: &mut Workspace) {
    workspace.buffers.iter_mut().for_each(Buffer::unstage);
}

/// The sources that the first `steps` steps edit, and that are not open.
pub(super) fn closed<'a>(demo: &'a Demo, steps: usize, cx: &Workspace) -> BTreeSet<&'a Path> {
    let edited = (demo.steps.iter().take(steps)).filter(|it| !it.edits.is_empty());
    let paths = edited.map(|it| it.source.as_path());
    paths.filter(|it| cx.buffers.at(it).is_none()).collect()
}

/// Some lines of a buffer, which follow its edits.
pub(super) struct Lines {
    buffer: BufferId,
    since: Revision,
    lines: RangeInclusive<usize>,
}

impl Lines {
    /// Where those of a step are now, whatever has been typed since its file was read.
    pub fn of(demo: &Demo, at: usize, buffer: &Buffer) -> Option<Self> {
        let step = &demo.steps[at];
        let mut lines = step.lines.clone()?;
        if let Some(text) = demo.text(&step.source, at + 1) {
            let mut document = Document::new(&text);
            document.replace_text(&buffer.document.text().to_string());
            lines = followed(&lines, &document, Revision::default());
        }
        Some(Self {
            buffer: buffer.id,
            since: buffer.document.revision(),
            lines,
        })
    }

    pub fn in_buffer(&self, buffer: &Buffer) -> Option<RangeInclusive<usize>> {
        (buffer.id == self.buffer).then(|| followed(&self.lines, &buffer.document, self.since))
    }
}

fn followed(
    lines: &RangeInclusive<usize>,
    document: &Document,
    since: Revision,
) -> RangeInclusive<usize> {
    let now = |line: &usize| document.map_position(Position::new(*line, 0), since).line;
    now(lines.start())..=now(lines.end())
}
