//! What a build of a project may have to wait for: a choice of program, or a save.

use std::path::PathBuf;
use std::time::Duration;

use super::builds::PendingBuild;
use super::{Event, Problems};
use crate::app::dialog::{Item, Picker};
use crate::app::{Context, Signal, Timer};
use crate::settings::{Change, Layer};

const SAVE_TIMER: Timer = Timer("save before a build");
const SAVE_PATIENCE: Duration = Duration::from_secs(10);

impl Problems {
    pub(super) fn ask_which(
        &mut self,
        names: Vec<String>,
        pending: PendingBuild,
        cx: &mut Context,
    ) {
        self.waiting = Some(pending);
        let item = |name: String| Item::new(name.clone(), "", Event::Chosen(name));
        let items = names.into_iter().map(item).collect();
        cx.ask(Picker::new(super::WHICH_PROGRAM, items).on_cancel(Event::Declined));
    }

    pub(super) fn choose(&mut self, name: String, cx: &mut Context) {
        let change = Change::new(Layer::Project, "build").set("target", name.as_str());
        cx.settings.build.target = Some(name);
        cx.signal(Signal::ChangeSettings(change));
        self.resume_waiting(cx);
    }

    pub(super) fn choose_again(&mut self, cx: &mut Context) {
        cx.settings.build.target = None;
        self.build_on_request(cx);
    }

    pub(super) fn save_first(&mut self, file: PathBuf, pending: PendingBuild, cx: &mut Context) {
        self.waiting = Some(pending);
        if let Some(name) = (cx.buffers.at(&file)).and_then(|it| it.is_staged().then(|| it.name()))
        {
            cx.error(format!(
                "Not built: the project's build reads {name} from the disk, and a demo's edits are never saved."
            ));
            return self.abandon_waiting(cx);
        }
        self.awaited_save = Some(file);
        cx.signal(Signal::SaveAll);
        cx.after(SAVE_TIMER, SAVE_PATIENCE, Event::NotSaved);
        self.resume_if_saved(cx);
    }

    pub(super) fn resume_if_saved(&mut self, cx: &mut Context) {
        let is_saved = |file: &mut PathBuf| {
            cx.buffers
                .at(file)
                .is_none_or(|it| !it.document.is_modified())
        };
        if self.awaited_save.take_if(is_saved).is_some() {
            cx.stop_timer(SAVE_TIMER);
            self.resume_waiting(cx);
        }
    }

    pub(super) fn give_up_saving(&mut self, cx: &mut Context) {
        if let Some(file) = self.awaited_save.take() {
            let message = format!(
                "Not built, because {} is not saved.",
                cx.shorten(&file).display()
            );
            cx.error(message);
            self.abandon_waiting(cx);
        }
    }

    pub(super) fn resume_waiting(&mut self, cx: &mut Context) {
        if let Some(pending) = self.waiting.take() {
            self.start(pending.purpose, pending.target, pending.file, cx);
        }
    }
}
