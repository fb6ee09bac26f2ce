//! Runs the user's program in a pty.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::Context;

use super::{Host, Worker};
use crate::app::Signal;
use crate::app::output::{Effect, Event, Outcome, RunId};
use crate::compile::Error;
use crate::host::pty::Program;
use crate::host::scheduler::Streams;
use crate::locks::lock;
use crate::run::execution::{Ended, Execution, RunRequest};
use crate::runtime::Lane;
use crate::text::Snapshot;

#[derive(Default)]
pub struct Output {
    current: Arc<Mutex<Slot>>,
    /// Runs follow one another, so two never hold the GPU at once.
    runs: Lane,
    /// Apart from the runs, since a write blocks while the program does not read.
    typing: Lane,
    looks: Lane,
}

#[derive(Default)]
struct Slot {
    program: Option<Arc<Program>>,
    stopped: bool,
}

impl Worker for Output {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        let program = lock(&self.current).program.clone();
        match (effect, program) {
            (
                Effect::Start {
                    id,
                    request,
                    size,
                    scrollback,
                    unsaved,
                },
                _,
            ) => {
                self.stop();
                self.current = Arc::default();
                let job = PtyRun {
                    id,
                    size,
                    scrollback,
                    unsaved,
                    slot: Arc::clone(&self.current),
                    host: host.clone(),
                };
                self.runs.replace(move || {
                    let outcome = job.run(&request).map_err(|error| format!("{error:#}"));
                    job.host.send(Event::Ended(id, outcome));
                });
            }
            (Effect::Stop, _) => self.stop(),
            (Effect::Type(text), Some(program)) => {
                self.typing.queue(move || program.send(text.as_bytes()))
            }
            (Effect::Resize(size), Some(program)) => program.resize(size),
            (Effect::Look(id), Some(program)) => {
                let host = host.clone();
                self.looks
                    .replace(move || host.send(Event::Looked(id, program.is_reading())));
            }
            (Effect::Type(_) | Effect::Resize(_) | Effect::Look(_), None) => {}
        }
    }

    fn finish(&mut self) {
        self.stop();
        self.runs.finish();
    }
}

impl Output {
    fn stop(&self) {
        let mut slot = lock(&self.current);
        slot.stopped = true;
        if let Some(program) = slot.program.take() {
            std::thread::spawn(move || program.stop());
        }
    }
}

struct PtyRun {
    id: RunId,
    size: (u16, u16),
    scrollback: usize,
    unsaved: Vec<(PathBuf, Snapshot)>,
    slot: Arc<Mutex<Slot>>,
    host: Host,
}

impl PtyRun {
    fn run(&self, request: &RunRequest) -> anyhow::Result<Outcome> {
        let execution = Execution::prepare(request, &self.host.folders, Streams::Terminal)
            .inspect_err(|error| self.offer_missing(error))
            .context("cannot prepare the run")?;
        let texts = self.unsaved.iter();
        let texts = texts.map(|(path, text)| (path.into(), text.to_string()));
        execution.use_texts(&texts.collect())?;
        let started = Instant::now();
        let program = Arc::new(
            Program::start(&execution.command, self.size)
                .context("cannot start the program")?
                .silent_once_stopped(execution.job.is_some()),
        );
        let mut slot = lock(&self.slot);
        if slot.stopped {
            let program = Arc::clone(&program);
            std::thread::spawn(move || program.stop());
        }
        slot.program = Some(Arc::clone(&program));
        drop(slot);
        self.host.send(Event::Started(self.id, program.id()));
        let (id, host) = (self.id, self.host.clone());
        let watch = execution
            .job
            .as_ref()
            .map(|job| job.watch(move |news| host.send(Event::JobUpdated(id, news))));
        let exit = program.follow(self.scrollback, |transcript| {
            self.host.send(Event::Printed(self.id, transcript))
        })?;
        lock(&self.slot).program = None;
        let elapsed = started.elapsed();
        drop(watch);
        let Ended {
            exit,
            trouble,
            observed,
        } = execution.finish(exit);
        if let Some(why) = trouble {
            self.host.send(Event::JobFailed(id, why));
        }
        Ok(Outcome {
            exit,
            elapsed,
            observed: observed?.into(),
        })
    }

    fn offer_missing(&self, error: &std::io::Error) {
        if let Some(Error::Missing(tool)) = error.get_ref().and_then(|it| it.downcast_ref()) {
            self.host.send(Signal::InstallWanted(*tool));
        }
    }
}
