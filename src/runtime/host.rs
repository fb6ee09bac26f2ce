//! A worker's way back to the event loop.

use std::sync::Arc;

use tokio::sync::mpsc::UnboundedSender;

use crate::app::Event;
use crate::folders::Folders;

#[derive(Clone)]
pub struct Host {
    pub folders: Arc<Folders>,
    events: UnboundedSender<Event>,
}

impl Host {
    pub fn new(folders: Folders, events: UnboundedSender<Event>) -> Self {
        Self {
            folders: Arc::new(folders),
            events,
        }
    }

    pub fn send(&self, event: impl Into<Event>) {
        // The loop is gone only while the process exits.
        let _ = self.events.send(event.into());
    }

    /// Runs a job on a thread of its own, and sends what it returns.
    pub fn spawn<E: Into<Event>>(&self, job: impl FnOnce(&Host) -> E + Send + 'static) {
        let host = self.clone();
        std::thread::spawn(move || host.send(job(&host)));
    }
}
