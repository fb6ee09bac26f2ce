//! Polls the driver on a thread that sleeps whenever no figures are wanted.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::{Host, Worker};
use crate::app::gpus::{Effect, Event};
use crate::gpu::{Detail, Driver, Reading, Unavailable, end_own_process};

/// After this the pane says that the driver is not answering, and goes on waiting for it.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Gpus {
    poller: Option<Sender<Effect>>,
}

impl Worker for Gpus {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        if let Effect::End(pid) = effect {
            return host.spawn(move |_| Event::Ended(pid, end_own_process(pid)));
        }
        let poller = self.poller.get_or_insert_with(|| {
            let ((poller, effects), host) = (mpsc::channel(), host.clone());
            thread::spawn(move || poll(&effects, &host));
            poller
        });
        poller.send(effect).ok();
    }
}

fn poll(effects: &Receiver<Effect>, host: &Host) {
    let mut driver = Driver::start();
    let mut interval = None;
    let mut is_first = true;
    loop {
        let effect = match effects.recv_timeout(interval.unwrap_or(Duration::MAX)) {
            Ok(effect) => effect,
            Err(RecvTimeoutError::Timeout) => Effect::Poll(interval),
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let detail = match effect {
            Effect::Poll(wanted) => {
                interval = wanted;
                Detail::Figures
            }
            Effect::End(_) => continue,
            Effect::Refresh => {
                driver = Driver::start();
                Detail::Everything
            }
        };
        let works = report(&mut driver, detail, host);
        // Starting CUDA is slow, so the limits follow the first figures.
        if std::mem::take(&mut is_first) && works {
            report(&mut driver, Detail::Limits, host);
        }
    }
}

/// Sends a reading, after word of a hang if it is slow in coming. Returns whether it has GPUs.
fn report(driver: &mut Driver, detail: Detail, host: &Host) -> bool {
    let mut patience = PATIENCE;
    loop {
        let reading: Reading = driver.read(detail, patience);
        let (works, is_hung) = (reading.is_ok(), reading == Err(Unavailable::Hung));
        host.send(Event::Read(Box::new(reading)));
        if !is_hung {
            return works;
        }
        patience = Duration::MAX;
    }
}
