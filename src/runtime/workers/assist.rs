//! Talks to clangd and clang-format.

use std::sync::{Arc, Mutex};

use super::{Host, Worker};
use crate::app::assist::{Effect, Event};
use crate::clangd::{self, Clangd};
use crate::compile::Builder;
use crate::locks::lock;
use crate::runtime::Lane;

/// clangd dies with the lane's thread, so exiting need not wait for one that hangs.
#[derive(Default)]
pub struct Assist {
    clangd: Arc<Mutex<Clangd>>,
    lane: Lane,
}

impl Worker for Assist {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        let (shared, host) = (Arc::clone(&self.clangd), host.clone());
        match effect {
            Effect::Ask(number, query, settings, environment) => self.lane.replace(move || {
                let builder = Builder {
                    settings,
                    environment,
                    folders: (*host.folders).clone(),
                };
                let answer = lock(&shared).ask(&query, &builder);
                host.send(Event::Answered(number, answer));
            }),
            Effect::Shutdown => self.lane.queue(move || *lock(&shared) = Clangd::default()),
            Effect::Format(id, path, source, environment) => host.spawn(move |_| {
                let formatted = clangd::format(&path, &source.to_string(), &environment);
                Event::Formatted(
                    id,
                    source.revision,
                    formatted.map_err(|error| format!("{error:#}")),
                )
            }),
        }
    }
}
