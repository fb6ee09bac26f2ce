//! Runs the profiler, and the emulator in its place.

use super::{Host, Worker};
use crate::app::profile::{Effect, Event};
use crate::compile::Builder;
use crate::run::profile;
use crate::runtime::stoppable::Stoppable;

#[derive(Default)]
pub struct Profiler(Stoppable);

impl Worker for Profiler {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        match effect {
            Effect::Measure {
                id,
                request,
                settings,
                choice,
                source,
            } => self.0.start(host, move |host, cancel| {
                let (environment, folders) = (request.environment.clone(), (*host.folders).clone());
                let builder = Builder {
                    settings,
                    environment,
                    folders,
                };
                let measured = profile::run(&request, &builder, &choice, cancel).map(|profiled| {
                    let profiles = profiled.counters.clone().ok();
                    let compared = profiles.map(|it| profile::compare(it, &source, &host.folders));
                    (profiled.into(), compared.unwrap_or_default())
                });
                Event::Measured(id, measured.map_err(|error| error.to_string()))
            }),
            Effect::Count(id, request, settings) => self.0.start(host, move |_, cancel| {
                let counts = profile::count(&request, &settings, cancel);
                Event::Counted(id, counts.map(Box::new).map_err(|error| error.to_string()))
            }),
            Effect::Stop => self.0.stop(),
        }
    }

    fn finish(&mut self) {
        self.0.finish();
    }
}
