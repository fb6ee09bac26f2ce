//! Runs comparisons.

use super::{Host, Worker};
use crate::app::Signal;
use crate::app::compare::{Effect, Event, Order};
use crate::compile::Error;
use crate::host::Cancel;
use crate::run::compare::Comparison;
use crate::runtime::stoppable::Stoppable;

#[derive(Default)]
pub struct Comparer(Stoppable);

impl Worker for Comparer {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        match effect {
            Effect::Start(order) => self
                .0
                .start(host, |host, cancel| compare(*order, host, cancel)),
            Effect::Stop => self.0.stop(),
        }
    }

    fn finish(&mut self) {
        self.0.finish();
    }
}

fn compare(mut order: Order, host: &Host, cancel: &Cancel) -> Event {
    let unsaved = order.unsaved.into_iter();
    order.build.overlays = unsaved
        .map(|(path, text)| (path, text.to_string().into()))
        .collect();
    let comparison = Comparison {
        contenders: order.contenders,
        build: order.build,
        place: order.place,
        context: order.context,
        folders: (*host.folders).clone(),
        gpu: order.gpu,
    };
    let ended = comparison.run(cancel, &mut |stage| {
        host.send(Event::Progressed(order.id, stage))
    });
    if let Err(Error::Missing(component)) = ended {
        host.send(Signal::InstallWanted(component));
    }
    Event::Ended(
        order.id,
        ended.map(Box::new).map_err(|error| error.to_string()),
    )
}
