//! Asks the debugger's engine, reads buffers, and saves them.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use super::{Host, Worker};
use crate::app::debug::contents::{self, Overview, SavedAs, Source, Thoroughness, Window};
use crate::app::debug::{Effect, Event};
use crate::app::traced::Replayer;
use crate::emulator::debug::{DebugError, Debugger as Engine};
use crate::emulator::trace::{Buffer, Kept, Pieces, When};
use crate::emulator::tracing::ReplayError;
use crate::folders::Folders;
use crate::host::Cancel;
use crate::locks::lock;
use crate::run;
use crate::runtime::Lane;

#[derive(Default)]
pub struct Debugger {
    /// Made at the first question about a trace.
    engine: Arc<Mutex<Option<Engine>>>,
    compiling: Cancel,
    questions: Latest,
    overviews: Latest,
    windows: Latest,
    saves: Lane,
}

/// A lane whose newest job cancels the one before.
#[derive(Default)]
struct Latest {
    lane: Lane,
    cancel: Arc<AtomicBool>,
}

impl Latest {
    fn cancel(&mut self) {
        std::mem::take(&mut self.cancel).store(true, SeqCst);
    }

    fn start(&mut self, job: impl FnOnce(&AtomicBool) + Send + 'static) {
        self.cancel();
        let cancel = Arc::clone(&self.cancel);
        self.lane.replace(move || job(&cancel));
    }
}

impl Worker for Debugger {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        let host = host.clone();
        match effect {
            Effect::Ask(id, question, replayer) => {
                let (engine, compiling) = (Arc::clone(&self.engine), self.compiling.clone());
                self.questions.start(move |cancel| {
                    let mut engine = lock(&engine);
                    let started = match &mut *engine {
                        Some(engine) => Ok(engine),
                        none => {
                            start(&replayer, &host.folders, &compiling).map(|it| none.insert(it))
                        }
                    };
                    let answer = started.and_then(|engine| question.answer(engine, cancel));
                    host.send(Event::Answered(id, answer.map_err(|it| it.to_string())));
                });
            }
            Effect::Cancel => self.questions.cancel(),
            Effect::Release => {
                self.overviews.cancel();
                self.release();
            }
            Effect::ReadOverview(source, replayer) => self.overviews.start(move |cancel| {
                let passes = [Thoroughness::Sampled, Thoroughness::Exact];
                for pass in &passes[usize::from(source.layout.count <= Overview::QUICK)..] {
                    let overview =
                        Overview::read(&source, *pass, &reader(replayer.as_deref(), cancel));
                    send(
                        overview.map(|it| Event::Surveyed(it.into())),
                        &source,
                        &host,
                    );
                }
            }),
            Effect::ReadWindow(source, region, replayer) => self.windows.start(move |cancel| {
                let window = Window::read(&source, region, &reader(replayer.as_deref(), cancel));
                send(
                    window.map(|it| Event::WindowRead(it.into())),
                    &source,
                    &host,
                );
            }),
            Effect::Save(source, path, format, replayer) => self.saves.queue(move || {
                let result = save(&source, &path, format, replayer.as_deref());
                let result = result.map_err(|error| match error.kind() {
                    io::ErrorKind::AlreadyExists => "it exists, so choose another name".to_owned(),
                    _ => error.to_string(),
                });
                host.send(Event::Saved(path, result));
            }),
        }
    }

    fn finish(&mut self) {
        self.release();
        for latest in [&mut self.questions, &mut self.overviews, &mut self.windows] {
            latest.cancel();
            latest.lane.finish();
        }
        self.saves.finish();
    }
}

impl Debugger {
    fn release(&mut self) {
        std::mem::take(&mut self.compiling).cancel();
        self.questions.cancel();
        // Ending its processes may take a while.
        let engine = std::mem::take(&mut self.engine);
        if Arc::strong_count(&engine) > 1 || lock(&engine).is_some() {
            self.saves.queue(move || drop(engine));
        }
    }
}

fn start(replayer: &Replayer, folders: &Folders, cancel: &Cancel) -> Result<Engine, DebugError> {
    let Replayer {
        build,
        request,
        input,
        ..
    } = replayer;
    let execution = replayer.execution.upgrade().ok_or(DebugError::Lost)?;
    let code = match &replayer.edited {
        Some(edited) => edited.debug_code(cancel),
        None => request.context.builder(folders).debug_code(build, cancel),
    };
    let code = code.map_err(|error| DebugError::Refused(error.to_string()))?;
    Ok(run::debugger(execution, request, folders, input, code))
}

fn send(result: Result<Event, ReplayError>, source: &Source, host: &Host) {
    match result {
        Ok(event) => host.send(event),
        Err(ReplayError::Cancelled) => {}
        Err(why) => host.send(Event::Unreadable(source.clone(), why.to_string())),
    }
}

/// It holds on to the run, so that a new trace does not cut a reading short.
fn reader<'a>(
    replayer: Option<&Replayer>,
    cancel: &'a AtomicBool,
) -> impl Fn(&Buffer, When, Pieces) -> Result<Vec<u8>, ReplayError> + use<'a> {
    let execution = replayer.and_then(|it| it.execution.upgrade());
    move |buffer, when, pieces| {
        let tracing = execution.as_ref().and_then(|it| it.tracing());
        match (buffer.contents.copy(when), tracing) {
            _ if cancel.load(SeqCst) => Err(ReplayError::Cancelled),
            (Some(copy), _) => Ok(pieces.gather(copy)),
            _ if buffer.contents.kept == Kept::Nothing => Err(ReplayError::NotKept),
            (None, Some(tracing)) => tracing.read(buffer, when, pieces),
            (None, None) => Err(ReplayError::Lost),
        }
    }
}

fn save(
    source: &Source,
    path: &Path,
    format: SavedAs,
    replayer: Option<&Replayer>,
) -> io::Result<()> {
    let (mut out, go_on) = (
        BufWriter::new(File::create_new(path)?),
        AtomicBool::new(false),
    );
    let written = contents::save(source, format, &mut out, &reader(replayer, &go_on));
    // Half a file would pass for the buffer.
    (written.and_then(|()| out.flush())).inspect_err(|_| drop(fs::remove_file(path)))
}
