//! Runs the user's program in a pty.

use std::sync::{Arc, Mutex, OnceLock};

use super::{Host, Worker};
use crate::app::Signal;
use crate::app::output::{Effect, Event, RunId};
use crate::compile::Error;
use crate::host::Cancel;
use crate::host::links;
use crate::host::pty::{self, Pty};
use crate::host::transcript::Transcript;
use crate::locks::lock;
use crate::run::{Ended, Execution, Io, Place, RunRequest, Update};
use crate::runtime::Lane;

#[derive(Default)]
pub struct Output {
    current: Arc<PtyRun>,
    /// Runs follow one another, so two never hold the GPU at once.
    runs: Lane,
    /// Apart from the runs, since a write blocks while the program does not read.
    typing: Lane,
    looks: Lane,
    links: Lane,
}

#[derive(Default)]
struct PtyRun {
    /// With the program's process id.
    started: OnceLock<(Pty, u32)>,
    cancel: Cancel,
}

impl Worker for Output {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        let (run, host) = (Arc::clone(&self.current), host.clone());
        match effect {
            Effect::Start {
                id,
                request,
                size,
                scrollback,
            } => {
                self.stop();
                let run = Arc::clone(&self.current);
                self.runs.replace(move || {
                    let ended = run.run(id, &request, size, scrollback, &host);
                    if let Err(Error::Missing(tool)) = ended {
                        host.send(Signal::InstallWanted(tool));
                    }
                    host.send(Event::Ended(
                        id,
                        ended.map(Box::new).map_err(|it| it.to_string()),
                    ));
                });
            }
            Effect::Stop => self.stop(),
            Effect::Type(text) => self.typing.queue(move || {
                run.started
                    .get()
                    .inspect(|(pty, _)| pty.send(text.as_bytes()));
            }),
            Effect::Resize(size) => drop(run.started.get().inspect(|(pty, _)| pty.resize(size))),
            Effect::FindLinks(lines, byte, folders) => self.links.replace(move || {
                let found = match byte.zip(lines.first()) {
                    Some((byte, line)) => links::at(line, byte, &folders).map(|it| vec![it]),
                    None => Some(links::all(&lines, &folders)),
                };
                found
                    .into_iter()
                    .for_each(|it| host.send(Signal::LinksFound(it)));
            }),
            Effect::Look(id) => self.looks.replace(move || {
                let is_reading = run.started.get().is_some_and(|it| pty::is_reading(it.1));
                host.send(Event::Looked(id, is_reading));
            }),
        }
    }

    fn finish(&mut self) {
        self.stop();
        self.runs.finish();
    }
}

impl Output {
    fn stop(&mut self) {
        std::mem::take(&mut self.current).cancel.cancel();
    }
}

impl PtyRun {
    fn run(
        &self,
        id: RunId,
        request: &RunRequest,
        size: (u16, u16),
        scrollback: usize,
        host: &Host,
    ) -> Result<Ended, Error> {
        let no_terminal = || Error::io("open a terminal for", request.executable.path());
        let pty = Pty::for_transcript(size).map_err(no_terminal())?;
        let execution = Execution::start(request, &host.folders, Io::Pty(&pty))?;
        let (pty, process) = self.started.get_or_init(|| (pty, execution.process_id()));
        host.send(Event::Started(id, *process));
        // A scheduler's client reports being stopped as an error.
        let is_muted = || matches!(request.place, Place::Job(_)) && self.cancel.check().is_err();
        let output = Mutex::new(Transcript::default());
        let print = |transcript: Transcript| {
            lock(&output).clone_from(&transcript);
            host.send(Event::Printed(id, transcript))
        };
        let wait = || {
            execution.wait(&self.cancel, &mut |update| match update {
                Update::Job(update) => host.send(Event::JobUpdated(id, update)),
                Update::Progress(progress) => host.send(Signal::Emulating(progress)),
                Update::Launched(_) => {}
            })
        };
        let ended = pty.follow(scrollback, is_muted, print, wait);
        let mut ended = ended.map_err(no_terminal())??;
        ended.read_output(request, lock(&output).lines().map(|line| line.text));
        Ok(ended)
    }
}
