//! Takes a solution through all of an exercise's cases, in as few runs as its failures allow.

use std::io;
use std::ops::{ControlFlow, Range};
use std::time::Duration;

use super::events::Events;
use super::host_work::HostWork;
use super::judge::{CaseRun, Judge};
use super::trial::{ALL_CASES, Plan, Trial};
use super::{CaseVerdict, Status, Verdict};
use crate::emulator::trace::Line;
use crate::host::TimeLimit;
use crate::words::counted;

const ON_THE_HOST: &str = "Host code read the data, and made the results or the kernels' arguments \
                           from it. The work must be done on the GPU.";
const IDLE: &str = "No kernel wrote anything. The work must be done on the GPU.";

struct Cases<'a> {
    judge: &'a Judge<'a>,
    /// As far as they are known.
    names: Vec<String>,
    /// Of the cases so far: None for a pass.
    failures: Vec<Option<Verdict>>,
    /// What went wrong in a run of several cases, none of which is known to be the cause.
    unplaced: Option<Verdict>,
    /// The first case's launches and picture.
    first: Option<Verdict>,
    has_stored: bool,
    spent: Duration,
}

/// Ends the judging, with a verdict on the whole that earns nothing.
type Refusal = ControlFlow<Verdict>;

/// `names` are the cases, if they are known beforehand.
pub fn verdict(judge: &Judge, names: &[String]) -> io::Result<Verdict> {
    let mut cases = Cases {
        judge,
        names: names.to_vec(),
        failures: Vec::new(),
        unplaced: None,
        first: None,
        has_stored: false,
        spent: Duration::ZERO,
    };
    match cases.run_all() {
        Ok(ControlFlow::Break(verdict)) => Ok(verdict),
        Ok(ControlFlow::Continue(())) => cases.conclude(),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Ok(Verdict::new(
            Status::Error,
            format!("Its run could not be read: {error}."),
        )),
        Err(error) => Err(error),
    }
}

impl Cases<'_> {
    fn plan(&self, cases: Range<usize>) -> Plan {
        let left = (self.judge.exercise.time_limit.duration()).saturating_sub(self.spent);
        Plan::of(
            cases,
            TimeLimit::seconds(left.as_secs_f32().ceil().max(1.0) as u32),
        )
    }

    fn run_all(&mut self) -> io::Result<Refusal> {
        loop {
            let from = self.failures.len();
            let plan = self.plan(match self.unplaced {
                Some(_) => from..from + 1,
                None => from..ALL_CASES,
            });
            let trial = self.judge.setup.run(&plan)?;
            self.judge.setup.cancel.check().map_err(io::Error::other)?;
            let events = match &trial.events {
                Ok(events) => events,
                Err(why) => return Ok(Refusal::Break(Verdict::faulty_exercise(&why.to_string()))),
            };
            if self.names.len() < events.names.len() && self.judge.answers.is_none() {
                self.names.clone_from(&events.names);
            }
            let ending = self.judge.ending(&trial, events);
            let is_late = ending
                .as_ref()
                .is_some_and(|it| it.status == Status::Timeout);
            let is_over = is_late || self.spent > self.judge.exercise.time_limit.duration();
            match ending {
                Some(it) if events.cases.is_empty() && from == 0 => return Ok(Refusal::Break(it)),
                Some(it) if it.status == Status::CompileError => return Ok(Refusal::Break(it)),
                _ if events.cases.is_empty() => return Ok(Refusal::Continue(())),
                // One at a time, they show which is the cause.
                Some(it)
                    if events.cases.len() > 1 && (events.ended || it.status == Status::Race) =>
                {
                    if self.unplaced.replace(it).is_some() {
                        return Ok(Refusal::Continue(()));
                    }
                    continue;
                }
                ending => self.hear(&trial, events, ending),
            }
            if self.works_on_the_host(events, &plan)? {
                return Ok(Refusal::Break(Verdict::new(Status::Forbidden, ON_THE_HOST)));
            }
            self.spent += trial.ended.elapsed;
            if is_over {
                return self.list_the_rest().map(Refusal::Continue);
            }
            if events.ended && self.failures.len() >= self.names.len() {
                return Ok(Refusal::Continue(()));
            }
        }
    }

    fn hear(&mut self, trial: &Trial, events: &Events, mut ending: Option<Verdict>) {
        for (index, case) in events.cases.iter().enumerate() {
            let run = CaseRun {
                number: self.failures.len(),
                case,
                launches: trial.launches_of(index),
            };
            let stores = |it: &Line| it.global_stores.requests + it.global_atomics.requests > 0;
            self.has_stored |= run.launches.iter().flat_map(|it| &it.lines).any(stores);
            let passed = || {
                self.judge
                    .illustrated(Verdict::new(Status::Passed, ""), &run)
            };
            self.first.get_or_insert_with(passed);
            let ending = ending.take_if(|_| index + 1 == events.cases.len());
            self.failures
                .push(self.judge.case(&run, ending).map(|it| Verdict {
                    printed: trial.printed_in(index),
                    ..it
                }));
        }
    }

    /// Only a case that passed is held against it, so that an honest mistake gets its own words.
    fn works_on_the_host(&self, events: &Events, plan: &Plan) -> io::Result<bool> {
        let work = HostWork::of(&events.cases);
        let failures = &self.failures[plan.cases.start..];
        let is_doubted = |it: &usize| failures[*it].is_none() && !work[*it].is_none();
        let doubted = Vec::from_iter((0..work.len()).filter(is_doubted));
        let Some(last) = doubted.last().filter(|_| self.judge.setup.logs_memory) else {
            return Ok(false);
        };
        let varied = self.judge.setup.run(&Plan {
            is_varied: true,
            cases: plan.cases.start..plan.cases.start + last + 1,
            ..plan.clone()
        })?;
        let other = HostWork::of(&varied.events.unwrap_or_default().cases);
        let depends = |it: &usize| {
            other
                .get(*it)
                .is_some_and(|other| work[*it].depends_on_inputs(other))
        };
        Ok(doubted.iter().any(depends))
    }

    /// The cases that there was no time for still count towards the points.
    fn list_the_rest(&mut self) -> io::Result<()> {
        if self.judge.answers.is_none() {
            let listing = self.judge.setup.run(&self.plan(ALL_CASES..ALL_CASES))?;
            let names = listing.events.unwrap_or_default().names;
            if names.len() > self.names.len() {
                self.names = names;
            }
        }
        let late = Verdict::new(Status::Timeout, "The time had run out.");
        let count = self.names.len().max(self.failures.len());
        self.failures.resize(count, Some(late));
        Ok(())
    }

    fn conclude(mut self) -> io::Result<Verdict> {
        if self.names.is_empty() {
            return Ok(Verdict::faulty_exercise("it has no cases"));
        }
        let early = Verdict::new(Status::Incomplete, "The program ended before this case.");
        self.failures.resize(self.names.len(), Some(early));
        if let Err(why) = self.judge.exercise.points.of_cases(self.names.len()) {
            return Ok(Verdict::faulty_exercise(&why));
        }
        let failed = self.failures.iter().position(Option::is_some);
        let first = self.first.unwrap_or(Verdict::new(Status::Passed, ""));
        let verdict = match (
            failed.zip(self.failures.iter().flatten().next()),
            self.unplaced,
        ) {
            (Some((number, it)), _) if it.status == Status::Wrong => {
                self.judge.with_writer(it.clone(), number)?
            }
            (Some((_, it)), _) => it.clone(),
            (None, Some(unplaced)) => return Ok(unplaced),
            (None, None) if !self.has_stored => return Ok(Verdict::new(Status::Forbidden, IDLE)),
            (None, None) => Verdict {
                message: format!(
                    "Right in {}, with no race or bad access.",
                    counted(self.names.len(), "case")
                ),
                ..first
            },
        };
        let cases = self.names.into_iter().zip(&self.failures).enumerate();
        let cases = cases.map(|(number, (name, failure))| {
            let failure = (failed == Some(number))
                .then_some(&verdict)
                .or(failure.as_ref());
            CaseVerdict {
                name,
                status: failure.map_or(Status::Passed, |it| it.status),
                explanation: failure.map(Verdict::explanation).unwrap_or_default(),
            }
        });
        let cases = cases.collect();
        Ok(Verdict { cases, ..verdict })
    }
}
