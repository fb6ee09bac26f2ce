//! Opens and closes the class's socket, and hands it the scene.

use std::sync::{Arc, Mutex};

use anyhow::Context;
use nix::unistd::{Uid, User};

use super::{Host, Worker};
use crate::app::share::{Audience, Effect, Event};
use crate::locks::lock;
use crate::runtime::Lane;
use crate::session::classroom::Broadcast;

#[derive(Default)]
pub struct Share {
    /// Only the lane touches it, so that starts, scenes and stops keep their order.
    broadcast: Arc<Mutex<Option<Broadcast>>>,
    lane: Lane,
}

impl Share {
    fn queue(&mut self, job: impl FnOnce(&mut Option<Broadcast>) + Send + 'static) {
        let broadcast = Arc::clone(&self.broadcast);
        self.lane.queue(move || job(&mut lock(&broadcast)));
    }
}

impl Worker for Share {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        let host = host.clone();
        self.queue(move |broadcast| match effect {
            Effect::Start(audience) => match start(&audience, host.clone()) {
                Ok((started, user)) => {
                    *broadcast = Some(started);
                    host.send(Event::Started(user));
                }
                Err(error) => host.send(Event::Failed(format!("{error:#}"))),
            },
            Effect::Stop => *broadcast = None,
            Effect::Publish(parts) => {
                if let Some(broadcast) = broadcast {
                    broadcast.publish(parts);
                }
            }
        });
    }

    fn finish(&mut self) {
        self.lane.finish();
        *lock(&self.broadcast) = None;
    }
}

fn start(audience: &Audience, host: Host) -> anyhow::Result<(Broadcast, String)> {
    let user =
        User::from_uid(Uid::effective())?.context("your user id has no name to be watched by")?;
    Ok((
        Broadcast::start(audience, move |count| host.send(Event::Watching(count)))?,
        user.name,
    ))
}
