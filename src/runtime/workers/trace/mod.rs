//! Runs the traced program, replays its blocks, and writes exported pictures.

mod live;

use std::collections::VecDeque;
use std::fs::{File, FileTimes};
use std::io::{self, Read};
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::UNIX_EPOCH;

use super::{Host, Worker};
use crate::app::Signal;
use crate::app::trace::{
    BlockAnalysis, Effect, Event, Export, Format, InputUse, Order, Outcome, Recorded,
};
use crate::compile::kernels::Compilers;
use crate::emulator::tracing::ReplayError;
use crate::folders::write_new;
use crate::host::Cancel;
use crate::run::{Execution, Update};
use crate::runtime::Lane;
use crate::session::screen;
use crate::session::terminal::Terminal;
use crate::ui;
use live::{Baseline, Interrupt};

/// How much of the end of the program's output is kept, to explain a run that went wrong.
const PRINTED_BYTES: usize = 600;

#[derive(Default)]
pub struct Trace {
    current: Arc<TracedRun>,
    runs: Lane,
    replays: Lane,
    exports: Lane,
    edits: Lane,
    interrupt: Arc<Interrupt>,
    compilers: Compilers,
    /// Cancels the replay that was asked for last.
    cancel: Arc<AtomicBool>,
}

#[derive(Default)]
struct TracedRun {
    execution: OnceLock<Arc<Execution>>,
    cancel: Cancel,
    baseline: OnceLock<Option<Baseline>>,
}

impl Worker for Trace {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        let host = host.clone();
        match effect {
            Effect::Start(order) => {
                self.end();
                let run = Arc::clone(&self.current);
                self.runs.replace(move || {
                    let outcome = run.run(&order, &host).map_err(|error| error.to_string());
                    host.send(Event::Ended(order.id, outcome));
                });
            }
            Effect::Stop => self.current.cancel.cancel(),
            Effect::Analyse(blocks) => {
                std::mem::take(&mut self.cancel).store(true, SeqCst);
                let (run, cancel) = (Arc::clone(&self.current), Arc::clone(&self.cancel));
                self.replays.replace(move || {
                    for (recorded, block) in blocks {
                        match run.study(&recorded, block, &cancel) {
                            Err(ReplayError::Cancelled) => return,
                            study => host.send(Event::Studied(
                                recorded,
                                block,
                                study.map_err(|it| it.to_string()),
                            )),
                        }
                    }
                });
            }
            Effect::AnalyseKept(recorded, block) => self.exports.queue(move || {
                let kept = recorded.launch.block(block).cloned();
                let study = kept.map(|it| BlockAnalysis::new(&recorded, it).into());
                let study =
                    study.ok_or_else(|| "this block was not kept from before the edit".to_owned());
                host.send(Event::Studied(recorded, block, study));
            }),
            Effect::Replay(edit) => {
                std::mem::take(&mut self.interrupt).raise();
                let Some(edit) = edit else { return };
                let (run, compilers) = (Arc::clone(&self.current), self.compilers.clone());
                let interrupt = Arc::clone(&self.interrupt);
                self.edits.replace(move || {
                    let tracing = run.execution.get().and_then(|it| it.tracing());
                    let both = run.baseline().zip(tracing);
                    let replayed = both
                        .and_then(|(it, tracing)| it.replay(&edit, tracing, compilers, &interrupt));
                    host.send(Event::Replayed(edit.id, replayed));
                });
            }
            Effect::WarmUp(None) => {
                let compilers = std::mem::take(&mut self.compilers);
                self.edits.queue(move || compilers.unload());
            }
            Effect::WarmUp(Some(launches)) => {
                let (run, compilers) = (Arc::clone(&self.current), self.compilers.clone());
                self.edits.queue(move || {
                    run.baseline()
                        .into_iter()
                        .for_each(|it| it.warm_up(&launches, compilers.clone()))
                });
            }
            Effect::Export(export) => self.exports.queue(move || {
                let result = write(&export).map_err(|error| match error.kind() {
                    io::ErrorKind::AlreadyExists => "it exists, so choose another name".to_owned(),
                    _ => error.to_string(),
                });
                host.send(Event::Exported(export.path, result));
            }),
        }
    }

    fn finish(&mut self) {
        self.end();
        for lane in [
            &mut self.runs,
            &mut self.replays,
            &mut self.exports,
            &mut self.edits,
        ] {
            lane.finish();
        }
    }
}

impl Trace {
    /// Kills the program, and lets go of what it kept for replays.
    fn end(&mut self) {
        self.interrupt.raise();
        self.cancel.store(true, SeqCst);
        let run = std::mem::take(&mut self.current);
        run.cancel.cancel();
        run.cancel.cancel();
        self.replays.queue(move || drop(run));
    }
}

impl TracedRun {
    fn baseline(&self) -> Option<&Baseline> {
        self.baseline.get()?.as_ref()
    }

    fn run(&self, order: &Order, host: &Host) -> anyhow::Result<Outcome> {
        let builder = order.request.context.builder(&host.folders);
        self.baseline
            .get_or_init(|| Baseline::read(builder, &order.units, &order.code));
        let input = unread_file(&order.input)?;
        let (execution, output) =
            Execution::piped(&order.request, &host.folders, input.try_clone()?.into())?;
        let execution = self.execution.get_or_init(|| execution.into());
        host.send(Event::Started(order.id, Arc::downgrade(execution)));
        let (ended, printed) =
            execution.wait_reading(|| tail(output), &self.cancel, &mut |update| match update {
                Update::Launched(launch) => {
                    let recorded = Recorded::new(*launch, Arc::clone(&order.code));
                    host.send(Event::Launched(order.id, recorded.into()));
                }
                Update::Progress(progress) => host.send(Signal::Emulating(progress)),
                Update::Job(_) => {}
            });
        let fed = match order.input.is_empty() {
            _ if input.metadata()?.accessed()? == UNIX_EPOCH => InputUse::Unasked,
            true => InputUse::Nothing,
            false => InputUse::With(order.input.clone()),
        };
        Ok(Outcome {
            fed,
            ..Outcome::new(ended?, printed)
        })
    }

    fn study(
        &self,
        recorded: &Recorded,
        block: u64,
        cancel: &AtomicBool,
    ) -> Result<Arc<BlockAnalysis>, ReplayError> {
        let tracing = (self.execution.get())
            .and_then(|it| it.tracing())
            .ok_or(ReplayError::Lost)?;
        let trace = tracing.block(&recorded.launch, block, cancel)?;
        Ok(BlockAnalysis::new(recorded, trace).into())
    }
}

/// A file in memory. Any read of it, even at its end, moves its access time from the epoch.
fn unread_file(text: &str) -> io::Result<File> {
    // SAFETY: the name ends in NUL, and nothing else owns the new descriptor.
    let file = unsafe {
        // glibc 2.17 has no wrapper for this call.
        let descriptor =
            libc::syscall(libc::SYS_memfd_create, c"input".as_ptr(), libc::MFD_CLOEXEC);
        File::from_raw_fd(nix::errno::Errno::result(descriptor)? as RawFd)
    };
    file.write_all_at(text.as_bytes(), 0)?;
    file.set_times(FileTimes::new().set_accessed(UNIX_EPOCH))?;
    Ok(file)
}

fn tail(mut output: impl Read) -> String {
    let (mut kept, mut chunk) = (VecDeque::new(), [0; 16 << 10]);
    while let Ok(count @ 1..) = output.read(&mut chunk) {
        kept.extend(&chunk[..count]);
        kept.drain(..kept.len().saturating_sub(PRINTED_BYTES));
    }
    String::from_utf8_lossy(kept.make_contiguous())
        .trim_end()
        .to_owned()
}

fn write(export: &Export) -> io::Result<()> {
    let cells = ui::trace::export(&export.scene, export.size, &export.theme);
    let text = match export.format {
        Format::Svg => ui::svg::picture(&cells),
        Format::Text => screen::printed(&cells, Terminal::PLAIN),
    };
    write_new(&export.path, &text)
}
