//! The debugger as its users see it: questions about a whole program. Its functions block.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::calls;
use super::launches::{Launches, Starter, Traced};
use super::model::{
    Breakpoint, Cause, DebugCode, DebugError, Direction, Go, Query, Reason, Side, Stop, Stride,
    Subject, Table, TableQuery,
};
use super::reach::kernels_without;
use super::wire::{Answer, Inquiry, Question, Until};
use crate::emulator::findings::{SourceLine, bare_name};
use crate::emulator::trace::TraceSettings;
use crate::words::counted;

/// Puts a question, and takes the answer of its kind.
macro_rules! ask {
    ($self:ident, $launch:expr, $question:expr, $cancel:expr => $kind:ident) => {
        match $self.launches.ask($launch, $question, $cancel)? {
            Answer::$kind(answer) => answer,
            _ => return Err(DebugError::Lost),
        }
    };
}

/// What it keeps between questions only makes them quicker.
pub struct Debugger {
    launches: Launches,
}

/// Whether each kernel has code for some lines.
struct Sieve {
    lines: Vec<SourceLine>,
    kernels: HashMap<String, bool>,
    /// The bare names of those that need not be asked.
    ruled_out: OnceCell<HashSet<String>>,
}

impl Debugger {
    /// `traced` has the launches that were kept. For any other the program is started again.
    pub fn new(
        code: DebugCode,
        settings: TraceSettings,
        traced: Option<Arc<dyn Traced>>,
        start: Starter,
    ) -> Self {
        let launches = Launches::new(code, settings, traced, start);
        Self { launches }
    }

    pub fn ask(&mut self, query: &Query, cancel: &AtomicBool) -> Result<Stop, DebugError> {
        let stop = *ask!(self, query.from.launch, Question::Stop(query.clone()), cancel => Stop);
        let Go::Step(direction, Stride::Breakpoints(all)) = &query.go else {
            return Ok(stop);
        };
        if stop.reason != Reason::NoHit || all.is_empty() {
            return Ok(stop);
        }
        let (mut sieve, mut launch) = (
            Sieve::new(all.iter().map(|it| it.at.clone())),
            query.from.launch,
        );
        while let Some(next) = self.next_with(&mut sieve, launch, *direction, cancel)? {
            launch = next;
            if let Some(from) =
                ask!(self, launch, Question::Hit(all.clone(), *direction), cancel => Hit)
            {
                let (go, reason) = (Go::Stay, Reason::Breakpoint);
                let stop = self.ask(
                    &Query {
                        from,
                        go,
                        ..query.clone()
                    },
                    cancel,
                )?;
                return Ok(Stop { reason, ..stop });
            }
        }
        Ok(stop)
    }

    /// Whether a launch's kernel has code for the lines. None if there is no such launch.
    fn has_lines(
        &mut self,
        sieve: &mut Sieve,
        launch: u64,
        cancel: &AtomicBool,
    ) -> Result<Option<bool>, DebugError> {
        let Some(kernel) = self.launches.kernel(launch, cancel)? else {
            return Ok(None);
        };
        if !sieve.kernels.contains_key(&kernel) {
            let name =
                (self.launches.summary(launch)).map_or_else(|| bare_name(&kernel), |it| it.kernel);
            let read = || kernels_without(&self.launches.code, &sieve.lines);
            // Asking one kernel costs no more than that reading.
            let may_have =
                sieve.kernels.is_empty() || !sieve.ruled_out.get_or_init(read).contains(&name);
            let has = may_have
                && match self
                    .launches
                    .ask(launch, Question::HasLines(sieve.lines.clone()), cancel)
                {
                    Ok(answer) => matches!(answer, Answer::HasLines(true)),
                    // It is of a library that was built already.
                    Err(DebugError::Refused(_)) => false,
                    Err(error) => return Err(error),
                };
            sieve.kernels.insert(kernel.clone(), has);
        }
        Ok(Some(sieve.kernels[&kernel]))
    }

    fn next_with(
        &mut self,
        sieve: &mut Sieve,
        mut launch: u64,
        direction: Direction,
        cancel: &AtomicBool,
    ) -> Result<Option<u64>, DebugError> {
        let step = if direction == Direction::Forward {
            1
        } else {
            -1
        };
        while let Some(next) = launch.checked_add_signed(step)
            && let Some(has) = self.has_lines(sieve, next, cancel)?
        {
            if has {
                return Ok(Some(next));
            }
            launch = next;
        }
        Ok(None)
    }

    /// Its line must come from [`super::find_line`].
    pub fn table(&mut self, query: &TableQuery, cancel: &AtomicBool) -> Result<Table, DebugError> {
        let (at, mut sieve) = (&query.at, Sieve::new([query.at.clone()]));
        if let Some(launch) = query.launch {
            if !ask!(self, launch, Question::HasLines(vec![at.clone()]), cancel => HasLines) {
                let kernel = self.launches.kernel(launch, cancel)?.unwrap_or_default();
                return Err(DebugError::Refused(format!(
                    "launch {} is of {}, which has no code at {at}. Leave the launch out to take the first that runs it",
                    launch + 1,
                    bare_name(&kernel)
                )));
            }
            return Ok(ask!(self, launch, Question::Table(query.clone()), cancel => Table));
        }
        let anywhere = vec![Breakpoint {
            at: at.clone(),
            condition: None,
        }];
        let mut launch = 0;
        while let Some(has) = self.has_lines(&mut sieve, launch, cancel)? {
            if has && ask!(self, launch, Question::Hit(anywhere.clone(), Direction::Forward), cancel => Hit).is_some() {
                return Ok(ask!(self, launch, Question::Table(query.clone()), cancel => Table));
            }
            launch += 1;
        }
        Err(DebugError::Refused(match launch {
            0 => "the program launched no kernel".into(),
            _ if sieve.kernels.values().any(|&has| has) => format!(
                "no thread runs {at}, in any launch. Try a line before it, such as that of the condition that leads there"
            ),
            _ => format!(
                "the program launched {}, and none with code at {at}. Try a line of a kernel that it launches",
                counted(launch, "kernel")
            ),
        }))
    }

    pub fn writer(&mut self, subject: &Subject, cancel: &AtomicBool) -> Result<Cause, DebugError> {
        let causes = self.history(subject, Question::Writer, cancel)?;
        causes.into_iter().next().ok_or(DebugError::Lost)
    }

    /// The first is the birth. Any others are what was made of it on the way to the subject.
    pub fn origin(
        &mut self,
        subject: &Subject,
        cancel: &AtomicBool,
    ) -> Result<Vec<Cause>, DebugError> {
        self.history(subject, Question::Origin, cancel)
    }

    fn history(
        &mut self,
        subject: &Subject,
        question: fn(Inquiry) -> Question,
        cancel: &AtomicBool,
    ) -> Result<Vec<Cause>, DebugError> {
        let (mut launch, naming, until) = match *subject {
            Subject::Expression {
                at,
                frame,
                ref text,
            } => (
                at.launch,
                Question::Cell(at, frame, text.clone()),
                Until::Moment(at),
            ),
            Subject::Element {
                launch,
                side,
                address,
                scalar,
            } => {
                let until = if side == Side::Before {
                    Until::Start
                } else {
                    Until::End(None)
                };
                (launch, Question::Element(address, scalar), until)
            }
        };
        let cell = match (self.launches.library_call(launch), naming) {
            (Some(call), Question::Element(address, scalar)) => calls::cell(&call, address, scalar),
            (_, naming) => ask!(self, launch, naming, cancel => Cell),
        };
        let (mut inquiry, mut causes) = (Inquiry { cell, until }, Vec::new());
        loop {
            let history = match self.launches.library_call(launch) {
                Some(call) => calls::history(&call, inquiry),
                None => ask!(self, launch, question(inquiry), cancel => History),
            };
            causes.splice(..0, history.causes);
            let Some((cell, found)) = history.earlier else {
                return Ok(causes);
            };
            let may_write = |it: &u64| {
                self.launches
                    .summary(*it)
                    .is_none_or(|it| it.may_write(cell.address))
            };
            let Some(earlier) = (0..launch).rev().find(may_write) else {
                let value = cell.scalar.map(|it| format!(" = {}", it.show(&found)));
                let text = format!(
                    "no kernel wrote {}{}: it is as the host or a library's call left it",
                    cell.name,
                    value.filter(|_| !found.is_empty()).unwrap_or_default()
                );
                causes.insert(
                    0,
                    Cause {
                        text,
                        position: None,
                    },
                );
                return Ok(causes);
            };
            (launch, inquiry) = (
                earlier,
                Inquiry {
                    cell,
                    until: Until::End(Some(found).filter(|it| !it.is_empty())),
                },
            );
        }
    }
}

impl Sieve {
    fn new(lines: impl IntoIterator<Item = SourceLine>) -> Self {
        Self {
            lines: lines.into_iter().collect(),
            kernels: HashMap::new(),
            ruled_out: OnceCell::new(),
        }
    }
}
