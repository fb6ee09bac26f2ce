//! Acts on what clangd said, unless the text has moved on since it was asked.

use super::rename::PendingRename;
use super::{AskedBy, Event, Pending};
use crate::app::dialog::{Item, Picker};
use crate::app::{Context, Location, Signal};
use crate::clangd::{Answer, Failure, Question, Use};

const MOST_HOVER_LINES: usize = 6;

impl Pending {
    /// Returns a rename that waits for its files to open.
    pub(super) fn answered(
        self,
        answer: Result<Answer, Failure>,
        cx: &mut Context,
    ) -> Option<PendingRename> {
        let unchanged = self.revisions.iter().all(|(id, revision)| {
            cx.buffers
                .get(*id)
                .is_some_and(|buffer| buffer.document.revision() == *revision)
        });
        let in_place = cx.buffers.active().is_some_and(|buffer| {
            (buffer.id, buffer.cursor()) == (self.revisions[0].0, self.cursor)
        });
        match answer {
            Ok(Answer::Renaming(renaming)) if unchanged => {
                return PendingRename::start(renaming, cx);
            }
            Err(failure) if matches!(self.question, Question::Rename(_)) => {
                cx.warn(format!("Nothing was renamed: {failure}."))
            }
            Ok(Answer::Renaming(_)) => cx.warn("Nothing was renamed: the text changed meanwhile."),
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
            _ if self.asked_by == AskedBy::Ide => {}
            Ok(_) => cx.inform("clangd knows nothing about this."),
            Err(Failure::Missing) if self.question == Question::Hover => cx.inform(format!(
                "CUDA's own names are explained here. For others, {}.",
                Failure::Missing
            )),
            Err(failure) => cx.warn(format!("No answer: {failure}.")),
        }
        None
    }

    fn offer(&self, places: Vec<Use>, cx: &mut Context) {
        let location = |place: &Use| Location {
            path: place.path.clone(),
            position: Some(place.at),
        };
        let title = match (&self.question, &places[..]) {
            (Question::Definition, [place]) => return cx.signal(Signal::Open(location(place))),
            (Question::Definition, _) => "Definitions",
            _ => "Uses",
        };
        let item = |place: &Use| {
            let file = cx.shorten(&place.path).display();
            let label = format!("{file}:{}  {}", place.at.line + 1, place.line);
            Item::new(label, "", Event::Picked(location(place)))
        };
        let picker = Picker::new(title, places.iter().map(item).collect());
        // This can take seconds, by when the user may be about to type.
        cx.ask(picker);
    }
}
