//! Gets a copy of the program at any of its launches, and puts questions to it.
//!
//! A traced run keeps only some launches. For another, the program is started again and waits
//! before each launch until it is told to go on.

use std::collections::VecDeque;
use std::os::unix::net::UnixStream;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};

use super::model::{DebugCode, DebugError};
use super::wire::{Answer, Company, Opening, Question, Reply, Request};
use crate::emulator::findings::bare_name;
use crate::emulator::trace::wire::{self, Paused};
use crate::emulator::trace::{Launch, TraceSettings};
use crate::emulator::tracing::{ReplayError, Summary, Tracing, wait_for};
use crate::words::counted;

/// The most launches that are held at once. Each is a sleeping process.
const MOST_SESSIONS: u64 = 8;
/// They may pin this many times the cap on detail, should the program overwrite all of its memory.
const PINNED_FACTOR: u64 = 4;

const LIBRARY_CALL: &str = "a library's call";

/// A run, which goes on or is kept for as long as this lives.
pub trait Traced: Send + Sync {
    fn tracing(&self) -> Option<&Tracing>;
}

/// Starts the program with [`crate::emulator::trace::Detail::Paused`].
pub type Starter = Box<dyn Fn() -> Result<Arc<dyn Traced>, String> + Send>;

struct Session {
    launch: u64,
    socket: UnixStream,
    /// It ends with the run that it is a copy of.
    run: Weak<dyn Traced>,
    is_open: bool,
}

pub struct Launches {
    pub code: DebugCode,
    settings: TraceSettings,
    traced: Option<Arc<dyn Traced>>,
    start: Starter,
    /// The run that waits, and its launch once it has said which.
    paused: Option<(Arc<dyn Traced>, Option<Paused>)>,
    /// How many launches the program makes, once that is known.
    count: Option<u64>,
    /// The latest used last.
    sessions: VecDeque<Session>,
    asked: u64,
    /// The launch whose session may have a log.
    active: Option<u64>,
}

impl From<ReplayError> for DebugError {
    fn from(error: ReplayError) -> Self {
        match error {
            ReplayError::Cancelled => Self::Cancelled,
            _ => Self::Lost,
        }
    }
}

impl Launches {
    pub fn new(
        code: DebugCode,
        settings: TraceSettings,
        traced: Option<Arc<dyn Traced>>,
        start: Starter,
    ) -> Self {
        Self {
            code,
            settings,
            traced,
            start,
            paused: None,
            count: None,
            sessions: VecDeque::new(),
            asked: 0,
            active: None,
        }
    }

    fn tracing(&self) -> Option<&Tracing> {
        self.traced.as_ref()?.tracing()
    }

    pub fn summary(&self, launch: u64) -> Option<Summary> {
        self.tracing()?.summary(launch)
    }

    pub fn library_call(&self, launch: u64) -> Option<Arc<Launch>> {
        self.summary(launch)?.call
    }

    pub fn count(&self) -> Option<u64> {
        self.count.or_else(|| self.tracing()?.launches_in_all())
    }

    /// A name that tells a launch's kernel from the others. None if the program ends before it.
    pub fn kernel(
        &mut self,
        launch: u64,
        cancel: &AtomicBool,
    ) -> Result<Option<String>, DebugError> {
        match self.summary(launch) {
            Some(summary) => Ok(Some(summary.signature)),
            None => Ok(
                (self.pause_at(launch, cancel)?).map(|it| match it.number == launch {
                    true => it.symbol,
                    false => LIBRARY_CALL.into(),
                }),
            ),
        }
    }

    /// At a library's call it gives the next kernel's launch.
    fn pause_at(&mut self, launch: u64, cancel: &AtomicBool) -> Result<Option<Paused>, DebugError> {
        if self.count().is_some_and(|count| launch >= count) {
            return Ok(None);
        }
        // Whoever has to go back once is likely to go back further.
        let goes_back = self.active.is_some_and(|it| it > launch);
        self.paused
            .take_if(|it| it.1.as_ref().is_none_or(|at| at.number > launch));
        let (run, mut at) = match self.paused.take() {
            Some(paused) => paused,
            None => ((self.start)().map_err(DebugError::Refused)?, None),
        };
        let tracing = run.tracing().ok_or(DebugError::Lost)?;
        while at.as_ref().is_none_or(|it| it.number < launch) {
            let passed = at.take();
            if let Some(at) = &passed {
                if goes_back && launch - at.number < self.room_for(at) {
                    self.keep(at.number, tracing.debug_paused()?, &run);
                }
                tracing.proceed();
            }
            at = tracing.paused(cancel)?;
            if at.is_none() {
                self.count = Some(passed.map_or(0, |it| it.number + 1));
                return Ok(None);
            }
        }
        self.paused = Some((run, at.clone()));
        Ok(at)
    }

    fn keep(&mut self, launch: u64, socket: UnixStream, run: &Arc<dyn Traced>) {
        self.sessions.retain(|it| it.launch != launch);
        if self.sessions.len() as u64 > MOST_SESSIONS {
            self.sessions.pop_front();
        }
        let is_open = false;
        self.sessions.push_back(Session {
            launch,
            socket,
            run: Arc::downgrade(run),
            is_open,
        });
    }

    /// Makes the launch's session the last.
    fn reach(&mut self, launch: u64, cancel: &AtomicBool) -> Result<(), DebugError> {
        let has_no_threads = |name: &str| {
            DebugError::Refused(format!(
                "{name} has no threads to follow. Buffers shows what it read and wrote"
            ))
        };
        if let Some(call) = self.library_call(launch) {
            return Err(has_no_threads(&call.kernel));
        }
        self.sessions.retain(|it| it.run.strong_count() > 0);
        if let Some(place) = self.sessions.iter().position(|it| it.launch == launch) {
            let session = self.sessions.remove(place);
            self.sessions.extend(session);
            return Ok(());
        }
        if let Some(run) = self.traced.clone()
            && let Some(Ok(socket)) = run.tracing().map(|it| it.debug(launch))
        {
            self.keep(launch, socket, &run);
            return Ok(());
        }
        let Some(at) = self.pause_at(launch, cancel)? else {
            let count = counted(self.count().unwrap_or(0), "kernel");
            let why = format!(
                "there is no launch {}: the program launches {count}",
                launch + 1
            );
            return Err(DebugError::Refused(why));
        };
        if at.number != launch {
            return Err(has_no_threads(LIBRARY_CALL));
        }
        if (self.summary(launch)).is_some_and(|it| it.kernel != bare_name(&at.symbol)) {
            let why = "the program made other launches when it was run again, so this one cannot be reached";
            return Err(DebugError::Refused(why.into()));
        }
        let excess = self
            .sessions
            .len()
            .saturating_sub(self.room_for(&at) as usize);
        self.sessions.drain(..excess);
        let (run, _) = self.paused.clone().ok_or(DebugError::Lost)?;
        let socket = run.tracing().ok_or(DebugError::Lost)?.debug_paused()?;
        self.keep(launch, socket, &run);
        Ok(())
    }

    /// How many launches with this one's memory may be held.
    fn room_for(&self, at: &Paused) -> u64 {
        (PINNED_FACTOR * self.settings.detail_bytes() / at.bytes.max(1)).min(MOST_SESSIONS)
    }

    pub fn ask(
        &mut self,
        launch: u64,
        question: Question,
        cancel: &AtomicBool,
    ) -> Result<Answer, DebugError> {
        self.reach(launch, cancel)?;
        let former = self.active.replace(launch).filter(|&it| it != launch);
        if let Some(session) = self.sessions.iter().find(|it| Some(it.launch) == former) {
            wire::send(&session.socket, &Request::Rest).ok();
        }
        let company = match self.summary(launch).is_some_and(|it| !it.blocks_interact) {
            true => Company::None,
            false => Company::Earlier,
        };
        self.asked += 1;
        let session = self.sessions.back_mut().ok_or(DebugError::Lost)?;
        if !std::mem::replace(&mut session.is_open, true) {
            let opening = Opening {
                number: launch,
                code: self.code.clone(),
                company,
                log_bytes: self.settings.detail_bytes() / 2,
            };
            wire::send(&session.socket, &opening).ok();
        }
        let answer = exchange(&session.socket, self.asked, question, cancel);
        if matches!(answer, Err(DebugError::Lost)) {
            self.sessions.pop_back();
        }
        answer
    }
}

fn exchange(
    socket: &UnixStream,
    number: u64,
    question: Question,
    cancel: &AtomicBool,
) -> Result<Answer, DebugError> {
    wire::send(socket, &Request::Ask(number, question)).map_err(|_| DebugError::Lost)?;
    while wait_for(socket, cancel).is_ok() {
        let reply: Reply = wire::receive(socket).ok_or(DebugError::Lost)?;
        if reply.0 == number {
            return reply.1;
        }
    }
    wire::send(socket, &Request::Nothing).ok();
    Err(DebugError::Cancelled)
}
