//! Reads and writes settings and themes.

use std::path::Path;

use super::{Host, Worker};
use crate::app::workbench::{Effect, Event};
use crate::runtime::lane::Lane;
use crate::settings::{self, Trust};
use crate::text::storage::write_transient;
use crate::theme;

#[derive(Default)]
pub struct Workbench {
    lane: Lane,
}

impl Worker for Workbench {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        let host = host.clone();
        self.lane.queue(move || {
            if let Some(event) = answer(effect, &host).unwrap_or_else(|error| Some(failed(error))) {
                host.send(event);
            }
        });
    }

    fn finish(&mut self) {
        self.lane.finish();
    }
}

fn failed(error: anyhow::Error) -> Event {
    Event::Failed(format!("{error:#}"))
}

fn answer(effect: Effect, host: &Host) -> anyhow::Result<Option<Event>> {
    let folders = &host.folders;
    let load = |project: &Path| {
        Event::SettingsLoaded(settings::load(folders, project, Trust::IfAccepted).into())
    };
    Ok(Some(match effect {
        Effect::NoteStart => return Ok(note_start(&folders.state).then_some(Event::FirstStart)),
        Effect::LoadSettings(project) => load(&project),
        Effect::ChangeSettings(project, change) => {
            change.write(folders, &project)?;
            load(&project)
        }
        Effect::PrepareSettingsFile => {
            Event::SettingsFileReady(settings::prepare_user_file(folders)?)
        }
        Effect::Trust(project, withheld) => {
            withheld.accept(folders)?;
            load(&project)
        }
        Effect::ListThemes => Event::ThemesListed(theme::names(folders)),
        Effect::LoadTheme(name, depth) => {
            let theme = theme::load(&name, depth, folders).or_else(|error| {
                host.send(failed(error));
                theme::load(theme::DEFAULT, depth, folders)
            });
            Event::ThemeLoaded(theme?.into())
        }
    }))
}

fn note_start(state: &Path) -> bool {
    let mark = state.join("started-v1");
    !mark.exists() && write_transient(&mark, b"").is_ok()
}
