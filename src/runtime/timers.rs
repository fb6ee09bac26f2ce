//! The features' timers. With none pending, the loop sleeps until something happens.

use tokio::time::Instant;

use crate::app::{Event, Timer};

#[derive(Default)]
pub(super) struct Timers {
    pending: Vec<(Timer, Instant, Event)>,
}

impl Timers {
    pub(super) fn start(&mut self, timer: Timer, due: Instant, event: Event) {
        self.stop(timer);
        self.pending.push((timer, due, event));
    }

    pub(super) fn stop(&mut self, timer: Timer) {
        self.pending.retain(|(pending, ..)| *pending != timer);
    }

    pub(super) fn next_due(&self) -> Option<Instant> {
        self.pending.iter().map(|(_, due, _)| *due).min()
    }

    pub(super) fn take_due(&mut self, now: Instant) -> Vec<Event> {
        self.pending
            .extract_if(.., |(_, due, _)| *due <= now)
            .map(|(.., event)| event)
            .collect()
    }
}

pub(super) async fn wait_until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => tokio::time::sleep_until(deadline).await,
        None => std::future::pending().await,
    }
}
