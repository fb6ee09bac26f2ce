//! Talks to the module system and the scheduler.

use std::sync::Arc;

use anyhow::Context;

use super::{Host, Worker};
use crate::app::cluster::{Effect, Event, HoldId, Offer, Row};
use crate::host::Environment;
use crate::host::modules::{self, Family, Modules};
use crate::host::scheduler::{Hold, JobRequest, JobUpdate, Partition, batch};
use crate::locks::lock;
use crate::runtime::Lane;

#[derive(Default)]
pub struct Cluster {
    /// Requests and releases keep their order.
    holds: Lane,
    held: Arc<std::sync::Mutex<Option<Arc<Hold>>>>,
}

fn words(error: anyhow::Error) -> String {
    format!("{error:#}")
}

impl Worker for Cluster {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        match effect {
            Effect::LoadModules(loading) => host.spawn(move |_| {
                let loaded = modules::loaded(&loading.1, &loading.0);
                Event::ModulesLoaded(loading, loaded.map_err(words))
            }),
            Effect::ListModules(family, environment) => {
                host.spawn(move |_| {
                    Event::Offered(
                        Row::Module(family),
                        modules_of(family, &environment).map_err(words),
                    )
                });
            }
            Effect::ListPartitions(scheduler, environment) => {
                host.spawn(move |_| {
                    let offer = |it: Partition| Offer {
                        name: it.name,
                        facts: it.facts,
                    };
                    let partitions = scheduler.partitions(&environment).map_err(words);
                    let offers = partitions.map(|all| all.into_iter().map(offer).collect());
                    Event::Offered(Row::Partition, offers)
                });
            }
            Effect::Hold(id, job_request, environment) => {
                let host = host.clone();
                self.hold_instead(move || hold(id, &job_request, &environment, &host));
            }
            Effect::Release => self.hold_instead(|| None),
            Effect::ListJobs(environment) => {
                host.spawn(move |host| Event::JobsListed(batch::list(&host.folders, &environment)))
            }
            Effect::CancelJob(job, environment) => host.spawn(move |_| {
                Event::Done(
                    job.cancel(&environment)
                        .map(|()| format!("{} is cancelled.", job.name))
                        .map_err(words),
                )
            }),
            Effect::RemoveJob(job) => host.spawn(move |_| {
                Event::Done(
                    job.remove()
                        .map(|()| format!("{} is deleted.", job.name))
                        .map_err(words),
                )
            }),
        }
    }

    fn finish(&mut self) {
        self.hold_instead(|| None);
        self.holds.finish();
    }
}

impl Cluster {
    fn hold_instead(&mut self, next: impl FnOnce() -> Option<Arc<Hold>> + Send + 'static) {
        let held = Arc::clone(&self.held);
        self.holds.queue(move || {
            let mut held = lock(&held);
            held.take().inspect(|hold| hold.release());
            *held = next();
        });
    }
}

fn modules_of(family: Family, environment: &Environment) -> anyhow::Result<Vec<Offer>> {
    let mut names = Modules::find(environment)
        .context("This machine has no module system.")?
        .available()?;
    names.retain(|name| Family::of(name) == Some(family));
    anyhow::ensure!(
        !names.is_empty(),
        "No {family} module is listed. Type a module's name to use it anyway."
    );
    Ok(names.into_iter().map(Offer::plain).collect())
}

fn hold(
    id: HoldId,
    job_request: &JobRequest,
    environment: &Environment,
    host: &Host,
) -> Option<Arc<Hold>> {
    let requested = Hold::request(job_request, environment, &host.folders);
    let hold = Arc::new(
        requested
            .map_err(|why| host.send(Event::HoldEnded(id, Some(why.to_string()))))
            .ok()?,
    );
    let followed = Arc::clone(&hold);
    host.spawn(move |host| {
        let teller = host.clone();
        let tell = move |news| {
            if let JobUpdate::QueueState(standing) = news {
                teller.send(Event::HoldWaits(id, standing));
            }
        };
        let refusal = followed.granted(tell).map(|allocation| {
            host.send(Event::HoldGranted(id, allocation));
            followed.ended();
        });
        Event::HoldEnded(id, refusal.err().map(words))
    });
    Some(hold)
}
