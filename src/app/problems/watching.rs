//! With the editor hidden: checking or building again whenever another editor saves.

use std::path::PathBuf;
use std::time::Duration;

use super::builds::{self, Purpose};
use super::{Effect, Event, Problems};
use crate::app::{Context, Location, Signal, Timer};
use crate::compile::{BuildSettings, Target};
use crate::text::Language;

const TIMER: Timer = Timer("change outside");
/// Lets an open file be read again first, so that the rows are placed in its new text.
const SETTLE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct Watching {
    /// The file that warpdeck was opened on.
    pub named: Option<PathBuf>,
    /// That of the last build which the user asked for.
    pub last_target: Option<Target>,
    is_watching: bool,
}

impl Problems {
    /// Watches while the editor is hidden and somebody is there to see the result.
    pub(super) fn watch_if_wanted(&mut self, cx: &mut Context) {
        let wanted = cx.attached && !cx.layout.has_editor();
        if std::mem::replace(&mut self.watching.is_watching, wanted) == wanted {
            return;
        }
        let path = self.watching.named.as_ref().unwrap_or(&cx.folder);
        let watch = wanted.then(|| Watch {
            path: path.clone(),
            project: cx.folder.clone(),
            settings: cx.settings.build.clone(),
        });
        cx.effect(Effect::Watch(watch.map(Box::new)));
    }

    /// The file that was saved becomes the one that is built and run.
    pub(super) fn changed_outside(&mut self, files: Vec<PathBuf>, cx: &mut Context) {
        let is_code = |path: &PathBuf| Language::of(Some(path)) == Language::Cuda;
        if let Some(path) = files.into_iter().find(is_code) {
            cx.signal(Signal::Open(Location {
                path,
                position: None,
            }));
        }
        settle(cx);
    }

    pub(super) fn settled(&mut self, cx: &mut Context) {
        let is_wanted_by_another =
            |pending: &builds::PendingBuild| matches!(pending.purpose, Purpose::For(_));
        if self.waiting.is_some() || self.running.as_ref().is_some_and(is_wanted_by_another) {
            return;
        }
        match self.watching.last_target {
            Some(target) => self.start(Purpose::Build, target, cx.path_to_run(), cx),
            None => self.check(cx),
        }
    }
}

pub(super) fn settle(cx: &mut Context) {
    cx.after(TIMER, SETTLE, Event::Settled);
}

/// What to watch: the program or programs at `path`.
#[derive(Debug)]
pub struct Watch {
    pub path: PathBuf,
    pub project: PathBuf,
    pub settings: BuildSettings,
}
