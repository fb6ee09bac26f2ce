//! A lane whose newest job stops the one before.

use super::{Host, Lane};
use crate::app::Event;
use crate::host::Cancel;

#[derive(Default)]
pub struct Stoppable {
    lane: Lane,
    cancel: Cancel,
}

impl Stoppable {
    /// Sends what the job returns.
    pub fn start<E: Into<Event>>(
        &mut self,
        host: &Host,
        job: impl FnOnce(&Host, &Cancel) -> E + Send + 'static,
    ) {
        std::mem::take(&mut self.cancel).cancel();
        let (host, cancel) = (host.clone(), self.cancel.clone());
        self.lane.replace(move || host.send(job(&host, &cancel)));
    }

    pub fn stop(&self) {
        self.cancel.cancel();
    }

    pub fn finish(&mut self) {
        self.stop();
        self.lane.finish();
    }
}
