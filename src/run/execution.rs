//! One run of a built program, from its start to its verdict.

use std::io::{self, PipeReader};
use std::path::Path;
use std::process::Stdio;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::context::RunRequest;
use super::instrument::{Attached, Measured, Observed};
use super::place::Place;
use super::start::{Io, Started, start};
use crate::compile::{Error, Severity, read_printed};
use crate::emulator::trace::Launch;
use crate::emulator::tracing::{self, Tracing};
use crate::emulator::{Finding, FindingKind, Progress};
use crate::folders::Folders;
use crate::host::scheduler::{Job, JobMode, JobUpdate, QueueState};
use crate::host::{Cancel, Child, Exit, Stopping, TimeLimit, process};
use crate::locks::lock;

/// How long a run lasts before its progress is told, and how often after that.
const LONG_RUN: Duration = Duration::from_secs(2);
const PROGRESS_EVERY: Duration = Duration::from_secs(1);

/// Dropping it ends whatever is left of the run, and cancels its job.
pub struct Execution {
    child: Child,
    job: Mutex<Option<Job>>,
    attached: Attached,
    _scratch: Option<TempDir>,
    stopping: Stopping,
    time_limit: Option<TimeLimit>,
}

/// What is heard of a run before its end.
pub enum Update {
    Job(JobUpdate),
    /// Of a trace.
    Launched(Box<Launch>),
    /// How far the emulator has got, in a long run. With nothing once no kernel runs.
    Progress(Option<Progress>),
}

enum Message {
    Update(Update),
    Exited(Exit, Option<tracing::Outcome>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    ByItself,
    Cancelled,
    TimeUp(TimeLimit),
}

#[derive(Clone, Debug)]
pub struct Ended {
    /// The program's own, in a job too.
    pub exit: Exit,
    pub ending: Ending,
    pub elapsed: Duration,
    pub observed: Observed,
}

impl Ended {
    /// Whether the program ran to its end, and was watched all the way. Only then does "no
    /// findings" mean anything.
    pub fn is_whole(&self) -> bool {
        self.ending == Ending::ByItself && self.exit.code().is_some() && self.observed.is_whole
    }

    /// Finds the errors in what a command printed. One that succeeded has dealt with its own.
    pub fn read_output<'a>(
        &mut self,
        request: &RunRequest,
        lines: impl DoubleEndedIterator<Item = &'a str>,
    ) {
        if request.executable.command().is_some() && self.ending == Ending::ByItself {
            self.observed.printed = read_printed(lines, &request.folder);
            if self.exit == Exit::SUCCESS {
                (self.observed.printed).retain(|row| row.severity != Severity::Error);
            }
        }
    }
}

impl Execution {
    pub fn start(request: &RunRequest, folders: &Folders, io: Io) -> Result<Self, Error> {
        let Started {
            child,
            job,
            attached,
            scratch,
        } = start(request, folders, io)?;
        let mode = match &request.place {
            Place::Job(job) => Some(&job.mode),
            Place::Gpu(_) | Place::Cpu(_) => None,
        };
        Ok(Self {
            child,
            job: job.into(),
            attached,
            _scratch: scratch,
            stopping: match mode {
                // A client is killed, and its job then cancelled by name: `srun` reports any other
                // signal as an error, and a `qrsh` that waits in the queue ignores them.
                Some(JobMode::Interactive | JobMode::Batch) => Stopping::AtOnce,
                Some(JobMode::Within(_)) | None => Stopping::Gently,
            },
            time_limit: (request.context.run.time_limit).filter(|_| mode != Some(&JobMode::Batch)),
        })
    }

    /// Starts it with both outputs in one pipe, for [`Self::wait_reading`].
    pub fn piped(
        request: &RunRequest,
        folders: &Folders,
        input: Stdio,
    ) -> Result<(Self, PipeReader), Error> {
        let (reader, writer) = io::pipe().map_err(Error::io("run", request.executable.path()))?;
        Ok((
            Self::start(request, folders, Io::Piped(input, writer))?,
            reader,
        ))
    }

    /// Runs it to its end with no input, and returns its output too. A cancel is an error.
    pub fn capture(
        request: &RunRequest,
        folders: &Folders,
        cancel: &Cancel,
        tell: &mut dyn FnMut(Update),
    ) -> Result<(Ended, String), Error> {
        cancel.check()?;
        let (execution, pipe) = Self::piped(request, folders, Stdio::null())?;
        let read = || process::read_output(pipe).unwrap_or_default();
        let (ended, output) = execution.wait_reading(read, cancel, tell);
        cancel.check()?;
        match (ended, last_words(&output)) {
            // A scheduler's own words come last.
            (Err(error), Some(words)) if matches!(request.place, Place::Job(_)) => Err(
                Error::Refused(format!("{error}. The last words were: {words}")),
            ),
            (ended, _) => {
                let mut ended = ended?;
                ended.read_output(request, output.lines());
                Ok((ended, output))
            }
        }
    }

    /// That of the program, or of the scheduler's client.
    pub fn process_id(&self) -> u32 {
        self.child.id()
    }

    /// The folder in which the emulator's child writes.
    pub fn shared_folder(&self) -> Option<&Path> {
        self.attached.emulator().map(|run| run.folder())
    }

    /// It replays blocks for as long as this lives.
    pub fn tracing(&self) -> Option<&Tracing> {
        self.attached.tracing()
    }

    /// As [`Self::wait`], while another thread does `read`.
    pub fn wait_reading<T: Send>(
        &self,
        read: impl FnOnce() -> T + Send,
        cancel: &Cancel,
        tell: &mut dyn FnMut(Update),
    ) -> (Result<Ended, Error>, T) {
        thread::scope(|scope| {
            let reader = scope.spawn(read);
            let ended = self.wait(cancel, tell);
            let read = reader.join();
            (
                ended,
                read.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        })
    }

    /// Waits, once, until the program and all that it started have ended. It fails if the job did,
    /// or if the instrument could not do its work.
    pub fn wait(&self, cancel: &Cancel, tell: &mut dyn FnMut(Update)) -> Result<Ended, Error> {
        let (began, job) = (Instant::now(), lock(&self.job).take());
        let _adopted = cancel.adopt(self.child.control(), self.stopping);
        // A trace must not run far ahead of whoever takes its launches.
        let (sender, messages) = mpsc::sync_channel(4);
        let watch = job.as_ref().map(|job| {
            let sender = sender.clone();
            job.watch(move |update| drop(sender.send(Message::Update(Update::Job(update)))))
        });
        let (exit, traced, reached) = thread::scope(|scope| {
            scope.spawn(move || {
                let send = |message| drop(sender.send(message));
                let listed = &mut |it| send(Message::Update(Update::Launched(Box::new(it))));
                let traced = self.tracing().map(|tracing| tracing.listen(listed));
                send(Message::Exited(self.child.wait(), traced));
            });
            self.follow(messages, job.is_none().then_some(began), tell)
        });
        drop(watch);
        let ending = match reached {
            Some(limit) => Ending::TimeUp(limit),
            None if cancel.check().is_err() => Ending::Cancelled,
            None => Ending::ByItself,
        };
        let elapsed = began.elapsed();
        let (exit, mut observed) = self.conclude(job, exit, ending)?;
        // A program may answer its time limit with `exit(0)`, and has not succeeded by that.
        let exit = match exit {
            Exit::SUCCESS if reached.is_some() => Exit::Signal(libc::SIGTERM),
            other => other,
        };
        if let Some(traced) = traced {
            observed.measured = Measured::Trace(traced);
            // A trace's findings are all that its picture has to say why it is cut short.
            let stopped =
                |limit: TimeLimit| Finding::new(FindingKind::Stopped, None, limit.reached());
            observed.report.findings.splice(..0, reached.map(stopped));
        }
        Ok(Ended {
            exit,
            ending,
            elapsed,
            observed,
        })
    }

    /// Keeps the time limit, and returns it if it was reached. A job's time in the queue does not count.
    fn follow(
        &self,
        messages: Receiver<Message>,
        mut running_since: Option<Instant>,
        tell: &mut dyn FnMut(Update),
    ) -> (Exit, Option<tracing::Outcome>, Option<TimeLimit>) {
        let (mut reached, mut is_progress_shown) = (None, false);
        let mut look_at = self.attached.emulator().map(|_| Instant::now() + LONG_RUN);
        let (exit, traced) = loop {
            let (now, limit) = (
                Instant::now(),
                self.time_limit.filter(|_| reached.is_none()),
            );
            let mut stop_at = limit
                .zip(running_since)
                .map(|(limit, since)| since + limit.duration());
            if stop_at.take_if(|at| *at <= now).is_some() {
                reached = limit;
                self.stopping.apply(self.child.control());
            }
            if let Some(at) = look_at.as_mut().filter(|at| **at <= now) {
                *at = now + PROGRESS_EVERY;
                let progress = self.attached.emulator().and_then(|run| run.progress());
                if std::mem::replace(&mut is_progress_shown, progress.is_some())
                    || is_progress_shown
                {
                    tell(Update::Progress(progress));
                }
            }
            let next = stop_at.into_iter().chain(look_at).min();
            match messages.recv_timeout(next.map_or(Duration::MAX, |at| at - now)) {
                Ok(Message::Exited(exit, traced)) => break (exit, traced),
                Ok(Message::Update(update)) => {
                    if let Update::Job(JobUpdate::QueueState(QueueState::Running { .. })) = update {
                        running_since.get_or_insert_with(Instant::now);
                    }
                    tell(update);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break (Exit::Signal(libc::SIGKILL), None),
            }
        };
        if is_progress_shown {
            tell(Update::Progress(None));
        }
        (exit, traced, reached)
    }

    fn conclude(
        &self,
        job: Option<Job>,
        exit: Exit,
        ending: Ending,
    ) -> Result<(Exit, Observed), Error> {
        let exit = job.as_ref().map_or(exit, |job| job.exit(exit));
        // These come first, since a job takes its folder with it.
        let (observed, no_gpu) = (self.attached.read(exit), job.as_ref().and_then(Job::no_gpu));
        match (job.and_then(|job| job.finish(exit)), observed) {
            (None, Ok(observed)) => Ok((exit, Observed { no_gpu, ..observed })),
            _ if ending != Ending::ByItself => Ok((exit, Observed::default())),
            (Some(trouble), _) => Err(Error::Refused(trouble)),
            // The lack of a GPU is why the instrument failed.
            (None, Err(error)) => Err(Error::Refused(no_gpu.unwrap_or_else(|| error.to_string()))),
        }
    }
}

/// The last line of a program's output, cut short.
pub(super) fn last_words(output: &str) -> Option<String> {
    let line = output.lines().rfind(|line| !line.trim().is_empty())?;
    Some(format!("{line:.200}"))
}
