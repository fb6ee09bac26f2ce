//! Runs the profiler, and the emulator in its place.

use super::{Host, Worker};
use crate::app::Signal;
use crate::app::profile::{Effect, Event};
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
                choice,
                source,
            } => self.0.start(host, move |host, cancel| {
                let measured =
                    profile::run(&request, &choice, &host.folders, cancel).map(|profiled| {
                        let profiles = profiled.counters.clone().ok();
                        let compared =
                            profiles.map(|it| profile::compare(it, &source, &host.folders));
                        (profiled.into(), compared.unwrap_or_default())
                    });
                Event::Measured(id, measured.map_err(|error| error.to_string()))
            }),
            Effect::Count(id, request, extent) => self.0.start(host, move |host, cancel| {
                let show = &mut |progress| host.send(Signal::Emulating(progress));
                let counts = profile::count(*request, extent, &host.folders, cancel, show);
                Event::Counted(id, counts.map(Box::new).map_err(|error| error.to_string()))
            }),
            Effect::Stop => self.0.stop(),
        }
    }

    fn finish(&mut self) {
        self.0.finish();
    }
}
