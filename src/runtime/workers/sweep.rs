//! Runs sweeps, and saves them.

use super::{Host, Worker};
use crate::app::Signal;
use crate::app::sweep::{Effect, Event, Order};
use crate::compile::Error;
use crate::folders::write_new;
use crate::host::Cancel;
use crate::launch::KernelLaunch;
use crate::run::sweep::{Results, Sweep};
use crate::runtime::stoppable::Stoppable;

#[derive(Default)]
pub struct Sweeper(Stoppable);

impl Worker for Sweeper {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        match effect {
            Effect::Start(order) => self
                .0
                .start(host, |host, cancel| sweep(*order, host, cancel)),
            Effect::Stop => self.0.stop(),
            Effect::Save(path, text) => host.spawn(move |_| {
                let saved = write_new(&path, &text);
                Event::Saved(path, saved.map_err(|error| error.to_string()))
            }),
        }
    }

    fn finish(&mut self) {
        self.0.finish();
    }
}

fn sweep(order: Order, host: &Host, cancel: &Cancel) -> Event {
    let Order {
        id,
        plan,
        mut build,
        line,
        unsaved,
        place,
        context,
    } = order;
    build.overlays = unsaved
        .into_iter()
        .map(|(path, text)| (path, text.to_string().into()))
        .collect();
    let open: Vec<_> = context.texts.iter().map(|(path, _)| path.clone()).collect();
    let builder = context.builder(&host.folders);
    match KernelLaunch::if_alone(&builder, &build, line) {
        Some(KernelLaunch::Saved(path)) => build.sources = vec![path],
        Some(KernelLaunch::Guessed(draft)) => {
            let why = format!(
                "{} has no main. Run it once, to make its launch file",
                draft.kernel
            );
            return Event::Ended(id, Err(why));
        }
        None => builder.go_to_source(&mut build, &open),
    }
    let show = &mut |results: &Results| host.send(Event::Progressed(id, results.clone().into()));
    let ended = Sweep {
        plan,
        build,
        place,
        context,
        folders: (*host.folders).clone(),
    }
    .run(cancel, show);
    if let Err(Error::Missing(component)) = ended {
        host.send(Signal::InstallWanted(component));
    }
    Event::Ended(id, ended.map(Box::new).map_err(|error| error.to_string()))
}
