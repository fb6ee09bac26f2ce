//! Finds and saves launch files, and runs captures.

use std::io::{Seek, Write};

use anyhow::{Context, bail};

use super::{Host, Worker};
use crate::app::Signal;
use crate::app::launch::{Captured, Effect, Event, Order};
use crate::compile::Error;
use crate::emulator::capture::Taken;
use crate::emulator::findings::bare_name;
use crate::folders::write_new;
use crate::host::{Cancel, process};
use crate::launch::{ENDING, KernelLaunch};
use crate::run::{Execution, Instrument, Measured, replay};
use crate::runtime::stoppable::Stoppable;

#[derive(Default)]
pub struct Launch(Stoppable);

impl Worker for Launch {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        match effect {
            Effect::Find(subject, unsaved, line) => host.spawn(move |host| {
                let (mut request, context) = *subject;
                let texts = unsaved.into_iter();
                (request.overlays)
                    .extend(texts.map(|(path, text)| (path, text.to_string().into())));
                Event::Found(KernelLaunch::find(
                    &context.builder(&host.folders),
                    &request,
                    line,
                ))
            }),
            Effect::Save(path, text, purpose) => host.spawn(move |_| {
                let saved = write_new(&path, &text).map_err(|error| error.to_string());
                Event::Saved(path, saved, purpose)
            }),
            Effect::Capture(order) => self.0.start(host, |host, cancel| {
                let (id, captured) = (order.id, capture(*order, host, cancel));
                if let Some(Error::Missing(part)) =
                    captured.as_ref().err().and_then(|it| it.downcast_ref())
                {
                    host.send(Signal::InstallWanted(*part));
                }
                Event::Captured(id, captured.map_err(|error| format!("{error:#}")))
            }),
            Effect::Stop => self.0.stop(),
        }
    }

    fn finish(&mut self) {
        self.0.finish();
    }
}

fn capture(order: Order, host: &Host, cancel: &Cancel) -> anyhow::Result<Captured> {
    let Order {
        request, wanted, ..
    } = order;
    let request = request.watched_by(Instrument::Capture(wanted.clone()));
    let mut input = tempfile::tempfile()?;
    input.write_all(order.input.as_bytes())?;
    input.rewind()?;
    let (execution, pipe) = Execution::piped(&request, &host.folders, input.into())?;
    let (ended, _) = execution.wait_reading(|| process::read_output(pipe), cancel, &mut drop);
    let ended = ended?;
    let capture = match ended.observed.measured {
        Measured::Capture(Taken::Whole(capture)) => capture,
        Measured::Capture(Taken::TooLarge { bytes }) => return Ok(Captured::TooLarge(bytes)),
        Measured::Capture(Taken::Missed { launches, kernels }) => {
            bail!(wanted.why_missed(launches, &kernels))
        }
        _ => bail!("the program ended first ({})", ended.exit),
    };
    let stem = format!(
        "{:.80}-{}",
        bare_name(&wanted.kernel).replace('/', "_"),
        wanted.nth
    );
    let named = |again| match again {
        1 => request.folder.join(format!("{stem}{ENDING}")),
        _ => request.folder.join(format!("{stem}-{again}{ENDING}")),
    };
    let path = (1..1000).map(named).find(|it| !it.exists());
    let path = path.context("the folder has too many captures")?;
    let saved = replay::save(*capture, &path, &request, &host.folders, cancel)?;
    for remark in saved.remarks {
        host.send(Signal::RunRemark(format!("The capture: {remark}.")));
    }
    Ok(Captured::Saved(path, saved.source))
}
