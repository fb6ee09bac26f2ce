//! Acts on what clangd said, unless the text has moved on since it was asked.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Asker, Event, Pending};
use crate::app::dialog::{Item, Picker};
use crate::app::{Access, Buffer, Context, Location, Signal, Workspace};
use crate::clangd::{Answer, Failure, Question, Replacement};
use crate::text::{Edit, Position};

const MOST_HOVER_LINES: usize = 6;

impl Pending {
    pub(super) fn answered(self, answer: Result<Answer, Failure>, cx: &mut Context) {
        let unchanged = self.revisions.iter().all(|(id, revision)| {
            cx.buffers
                .get(*id)
                .is_some_and(|buffer| buffer.document.revision() == *revision)
        });
        let in_place = cx.buffers.active().is_some_and(|buffer| {
            (buffer.id, buffer.document.cursor()) == (self.revisions[0].0, self.cursor)
        });
        match answer {
            Ok(Answer::Edits(edits)) if unchanged => rename(edits, cx),
            Ok(Answer::Edits(_)) => cx.warn("Nothing was renamed: the text changed meanwhile."),
            Ok(_) if !(unchanged && in_place) => {}
            Ok(Answer::Completions(found)) => cx.signal(Signal::CompletionsFound(found)),
            Ok(Answer::Text(Some(text))) => {
                let lines: Vec<&str> = text
                    .lines()
                    .filter(|line| !line.trim().is_empty())
                    .take(MOST_HOVER_LINES)
                    .collect();
                cx.inform(lines.join("\n"));
            }
            Ok(Answer::Places(places)) if !places.is_empty() => self.offer(places, cx),
            _ if self.asker == Asker::Us => {}
            Ok(_) => cx.inform("clangd knows nothing about this."),
            Err(Failure::Missing) if self.question == Question::Hover => cx.inform(format!(
                "CUDA's own names are explained here. For others, {}.",
                Failure::Missing
            )),
            Err(failure) => cx.warn(format!("No answer: {failure}.")),
        }
    }

    fn offer(&self, places: Vec<(PathBuf, Position)>, cx: &mut Context) {
        let location = |(path, position)| Location {
            path,
            position: Some(position),
        };
        if let (Question::Definition, [place]) = (&self.question, &places[..]) {
            return cx.signal(Signal::Open(location(place.clone())));
        }
        let item = |(path, at): (PathBuf, Position)| {
            let code =
                buffer_at(&path, cx).map(|buffer| buffer.document.line(at.line).trim().to_owned());
            let label = format!(
                "{}:{}  {}",
                cx.shorten(&path).display(),
                at.line + 1,
                code.unwrap_or_default()
            );
            Item::new(label, "", Event::Picked(location((path, at))))
        };
        let picker = Picker::new("In the open files", places.into_iter().map(item).collect());
        cx.ask(picker);
    }
}

fn buffer_at<'a>(path: &PathBuf, workspace: &'a Workspace) -> Option<&'a Buffer> {
    workspace
        .buffers
        .iter()
        .find(|buffer| workspace.path_of(buffer) == *path)
}

/// All or nothing, and only in buffers, where it can be seen and undone.
fn rename(edits: BTreeMap<PathBuf, Vec<Replacement>>, cx: &mut Context) {
    let mut planned = Vec::new();
    for (path, replacements) in edits {
        let Some(Buffer { id, document, .. }) =
            buffer_at(&path, cx).filter(|buffer| buffer.access == Access::Writable)
        else {
            let name = cx.shorten(&path).display().to_string();
            return cx.warn(format!(
                "Nothing was renamed: the name is also in {name}. Open that file first."
            ));
        };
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
    for (id, edits) in planned {
        if let Some(buffer) = cx.buffers.get_mut(id) {
            buffer.document.apply(edits);
        }
    }
    cx.inform(format!(
        "Renamed {uses} uses in the open files. Files that are not open were not searched."
    ));
}
