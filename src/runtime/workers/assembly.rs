//! Reads a build's PTX, or disassembles it.

use super::{Host, Worker};
use crate::app::assembly::{Effect, Event, Task};
use crate::compile::assembly::{Change, Language, Module, Row, difference};
use crate::compile::{Builder, Component, Error};
use crate::host::Cancel;
use crate::runtime::Lane;

#[derive(Default)]
pub struct Assembly {
    lane: Lane,
    cancel: Cancel,
}

impl Worker for Assembly {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        std::mem::take(&mut self.cancel).cancel();
        let (cancel, host) = (self.cancel.clone(), host.clone());
        self.lane.replace(move || {
            let builder = Builder {
                settings: effect.settings,
                environment: effect.environment,
                folders: (*host.folders).clone(),
            };
            host.send(match effect.task {
                Task::Prepare(build, source, instance) => {
                    let module =
                        Module::of(&build, &source, instance.as_deref(), &builder, &cancel);
                    Event::Prepared(effect.ticket, module.map_err(words))
                }
                Task::Read(language, module, older) => {
                    let rows = read(language, &module, older.as_ref(), &builder, &cancel);
                    Event::Read(effect.ticket, rows.map_err(words))
                }
            });
        });
    }

    fn finish(&mut self) {
        self.cancel.cancel();
    }
}

fn read(
    language: Language,
    module: &Module,
    older: Option<&Module>,
    builder: &Builder,
    cancel: &Cancel,
) -> Result<Vec<(Row, Change)>, Error> {
    let rows = module.rows(language, builder, cancel)?;
    Ok(match older {
        Some(older) => difference(&older.rows(language, builder, cancel)?, &rows),
        None => rows.into_iter().map(|row| (row, Change::Same)).collect(),
    })
}

fn words(error: Error) -> String {
    match error {
        Error::Missing(Component::BinaryTools) => "SASS needs NVIDIA's nvdisasm. `warpdeck setup \
            binary-tools` installs it, with no root. PTX works without it."
            .to_owned(),
        other => other.to_string(),
    }
}
