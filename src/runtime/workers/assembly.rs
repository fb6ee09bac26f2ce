//! Reads a build's PTX, or disassembles it.

use super::{Host, Worker};
use crate::app::assembly::{Effect, Event};
use crate::compile::{Builder, Component, Error, assembly};
use crate::host::Cancel;
use crate::runtime::Lane;

#[derive(Default)]
pub struct Assembly {
    lane: Lane,
    cancel: Cancel,
}

impl Worker for Assembly {
    type Effect = Effect;

    fn perform(
        &mut self,
        Effect::Read {
            language,
            cubin,
            source,
            settings,
            environment,
        }: Effect,
        host: &Host,
    ) {
        std::mem::take(&mut self.cancel).cancel();
        let (cancel, host) = (self.cancel.clone(), host.clone());
        self.lane.replace(move || {
            let builder = Builder { settings, environment, folders: (*host.folders).clone() };
            let rows = match assembly::read(language, &cubin, &source, &builder, &cancel) {
                Err(Error::Cancelled) => return,
                Err(Error::Missing(Component::BinaryTools)) => {
                    Err("SASS needs NVIDIA's nvdisasm. `warpdeck setup binary-tools` installs it, with no root. PTX works without it.".to_owned())
                }
                rows => rows.map_err(|error| error.to_string()),
            };
            host.send(Event::Read(cubin, language, rows));
        });
    }

    fn finish(&mut self) {
        self.cancel.cancel();
    }
}
