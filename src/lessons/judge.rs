//! Decides a verdict from what the harness said and what the emulator saw.
//!
//! Cases are judged in order. In each, a finding outranks a wrong result, which it often explains,
//! and a budget counts only once the result is right.

use std::io;
use std::path::Path;

use super::budget::{Bound, Budget};
use super::events::{Case, Events, Mismatch};
use super::trial::{MOST_LAUNCHES, Setup, Trial};
use super::{Focus, KnownLaunch, Picture, Status, Verdict};
use crate::emulator::findings::who;
use crate::emulator::trace::{Detail, Launch};
use crate::emulator::{Finding, FindingKind};
use crate::geometry::ThreadId;
use crate::host::Exit;
use crate::run::Ending;
use crate::words::counted;

pub struct Judge<'a> {
    pub setup: Setup<'a>,
    pub file: &'a Path,
    pub seed: u32,
}

/// One case, and what the solution did in it.
struct CaseRun<'a> {
    number: usize,
    case: &'a Case,
    launches: &'a [Launch],
}

impl Judge<'_> {
    pub fn verdict(&self) -> io::Result<Verdict> {
        let trial = self.setup.run(&[self.seed.to_string()], Detail::Counters)?;
        let events = match Events::parse(&trial.events) {
            Ok(events) => events,
            Err(why) => return Ok(faulty_exercise(&why.to_string())),
        };
        let hearings = events
            .cases
            .iter()
            .enumerate()
            .map(|(number, case)| CaseRun {
                number,
                case,
                launches: (trial.launches.get(number + 1)).map_or(&[][..], Vec::as_slice),
            });
        for case_run in hearings.clone() {
            let CaseRun { number, case, .. } = case_run;
            let is_last = number + 1 == events.cases.len();
            let verdict = match self.finding_in(&case_run) {
                None if is_last && !events.ended && case.wrong.is_none() => {
                    self.ending(&trial, &events)
                }
                None => self.result(&case_run)?,
                verdict => verdict,
            };
            if let Some(verdict) = verdict {
                let printed = trial.printed.get(number + 1).map_or(&[][..], Vec::as_slice);
                return Ok(Verdict {
                    case: Some(case.name.clone()),
                    printed: String::from_utf8_lossy(printed).trim_end().to_owned(),
                    ..self.illustrated(verdict, &case_run)
                });
            }
        }
        let verdict =
            self.ending(&trial, &events)
                .unwrap_or_else(|| match events.cases.len() as u64 {
                    0 => faulty_exercise("it has no cases"),
                    count => Verdict::new(
                        Status::Passed,
                        format!(
                            "Right in {}, with no race or bad access.",
                            counted(count, "case")
                        ),
                    ),
                });
        Ok(match { hearings }.next() {
            Some(first) => self.illustrated(verdict, &first),
            None => verdict,
        })
    }

    /// Adds a case's launches, and a picture of them if the verdict has no better one.
    fn illustrated(&self, mut verdict: Verdict, case_run: &CaseRun) -> Verdict {
        for launch in case_run.launches {
            if verdict.launches.iter().all(|it| it.kernel != launch.kernel) {
                let arguments = launch.arguments.iter();
                let integers = arguments.filter_map(|it| Some((it.name.clone(), it.integer?)));
                verdict.launches.push(KnownLaunch {
                    kernel: launch.kernel.clone(),
                    shape: launch.shape,
                    integers: integers.collect(),
                });
            }
        }
        if verdict.picture.is_none() && !case_run.launches.is_empty() {
            verdict.picture = Some(self.picture(case_run, 0, Focus::Whole));
        }
        verdict
    }

    fn finding_in(&self, case_run: &CaseRun) -> Option<Verdict> {
        let mut launches = case_run.launches.iter().enumerate();
        let (launch, finding) = launches.find_map(|(index, launch)| {
            Some((index, launch.findings.iter().find(|it| is_failure(it))?))
        })?;
        let mut verdict = self.found(finding);
        if case_run.case.compared && case_run.case.wrong.is_none() {
            verdict.message += " The numbers came out right this time, but only by luck.";
        }
        let thread = finding.block.zip(finding.thread);
        let thread = thread.map(|(block, thread)| ThreadId {
            block: block.into(),
            thread: thread.into(),
        });
        verdict.picture = Some(self.picture(case_run, launch, Focus::Finding(thread)));
        Some(verdict)
    }

    /// What is wrong with the run as a whole, if anything.
    fn ending(&self, trial: &Trial, events: &Events) -> Option<Verdict> {
        let report = &trial.ended.observed.report;
        if trial.ended.ending != Ending::ByItself {
            let seconds = self.setup.time_limit.duration().as_secs();
            let message =
                format!("It was still running after {seconds} s. Is there a loop that never ends?");
            let place = report
                .findings
                .iter()
                .find(|it| it.kind == FindingKind::Stopped);
            let line = place.and_then(|it| self.line_of(it));
            return Some(Verdict {
                line,
                ..Verdict::new(Status::Timeout, message)
            });
        }
        let mut findings = report.findings.iter().chain(&report.noticed);
        if let Some(finding) = findings.find(|it| is_failure(it)) {
            return Some(self.found(finding));
        }
        if let Some(error) = &events.error {
            return Some(Verdict::new(
                Status::Fault,
                format!("CUDA reported: {error}."),
            ));
        }
        let why = if !events.ended || !trial.ended.is_whole() || trial.ended.exit != Exit::SUCCESS {
            format!(
                "The program ended before the checker had finished ({}).",
                trial.ended.exit
            )
        } else if trial.ended.observed.measured.trace().launches > MOST_LAUNCHES {
            format!("It makes more than {MOST_LAUNCHES} launches. Let one launch do many elements.")
        } else if trial.launches.len() != events.cases.len() + 1 {
            "Its launches do not match the checker's cases.".to_owned()
        } else {
            return None;
        };
        Some(Verdict::new(Status::Incomplete, why))
    }

    fn found(&self, finding: &Finding) -> Verdict {
        let status = match finding.kind {
            FindingKind::LinkFailed => return missing_function(&finding.message),
            FindingKind::Race => Status::Race,
            _ => Status::Fault,
        };
        Verdict {
            line: self.line_of(finding),
            ..Verdict::new(status, &finding.message)
        }
    }

    fn line_of(&self, finding: &Finding) -> Option<u32> {
        finding
            .line
            .filter(|_| finding.file.as_deref() == Some(self.file))
    }

    fn result(&self, case_run: &CaseRun) -> io::Result<Option<Verdict>> {
        let CaseRun { case, launches, .. } = case_run;
        Ok(match &case.wrong {
            _ if launches.is_empty() => Some(Verdict::new(
                Status::Incomplete,
                "No kernel was launched. The work must be done on the GPU.",
            )),
            Some(wrong) => Some(self.wrong(case_run, wrong)?),
            None if !case.compared => Some(faulty_exercise("a case never calls expect")),
            None => case
                .budgets
                .iter()
                .find_map(|it| self.over_budget(case_run, it)),
        })
    }

    /// Runs the case again in detail, which is too dear for every check, to learn who wrote it.
    fn wrong(&self, case_run: &CaseRun, first: &Mismatch) -> io::Result<Verdict> {
        let again = self.setup.run(&self.arguments(case_run), Detail::Blocks)?;
        let events = Events::parse(&again.events).unwrap_or_default();
        let repeated = events.cases.first().and_then(|case| case.wrong.as_ref());
        let Mismatch {
            index,
            got,
            expected,
            count,
            size,
            ..
        } = repeated.unwrap_or(first);
        let uses: Vec<_> = (again.launches.iter().flatten().enumerate())
            .filter_map(|(number, launch)| {
                let buffer = launch
                    .buffers
                    .iter()
                    .find(|it| Some(it.address) == repeated.map(|it| it.address))?;
                Some((number, launch, buffer))
            })
            .collect();
        let written = uses
            .iter()
            .rfind(|(.., buffer)| buffer.writers.at(*index).is_some());
        let shown = written.or(uses.last());
        let name = shown.map_or(&first.array, |(.., buffer)| &buffer.name);
        let element = format!("{name}[{index}]");
        let mut message = match written
            .and_then(|(_, launch, buffer)| Some(launch.thread(buffer.writers.at(*index)?.thread)))
        {
            Some(id) => {
                let writer = who(id.block.into(), id.thread.into());
                format!("{element} should be {expected}, but {writer} wrote {got}.")
            }
            None if repeated.is_some() => {
                format!("{element} should be {expected}, but no thread wrote it.")
            }
            None => format!("{element} should be {expected}, but is {got}."),
        };
        if written.is_some() && got.ends_with("nan") {
            message += " An output holds nan until it is written: was it read first?";
        }
        if *count > 1 {
            message += &format!(" {count} of {size} elements are wrong.");
        }
        let launch = shown.map_or(0, |(number, ..)| *number);
        let picture = Some(self.picture(case_run, launch, Focus::Element(name.clone(), *index)));
        Ok(Verdict {
            picture,
            ..Verdict::new(Status::Wrong, message)
        })
    }

    fn over_budget(&self, case_run: &CaseRun, budget: &Budget) -> Option<Verdict> {
        let message = budget.breach(case_run.launches)?;
        if budget.bound == Bound::AtLeast {
            return Some(Verdict::new(Status::Incomplete, message));
        }
        let lines = case_run.launches.iter().enumerate();
        let lines =
            lines.flat_map(|(number, launch)| launch.lines.iter().map(move |line| (number, line)));
        let (launch, dearest) = lines.max_by_key(|(_, line)| budget.measure.of(line))?;
        let at = dearest.at.as_ref().filter(|at| at.file == self.file);
        Some(Verdict {
            line: at.map(|at| at.line),
            picture: Some(self.picture(case_run, launch, budget.measure.focus())),
            ..Verdict::new(Status::OverBudget, message)
        })
    }

    fn arguments(&self, case_run: &CaseRun) -> Vec<String> {
        vec![self.seed.to_string(), case_run.number.to_string()]
    }

    fn picture(&self, case_run: &CaseRun, launch: usize, focus: Focus) -> Picture {
        Picture {
            build: self.setup.build.clone().into(),
            arguments: self.arguments(case_run),
            launch: launch as u64,
            focus,
        }
    }
}

/// Untidiness is forgiven, and a stop is the time limit's doing.
fn is_failure(finding: &Finding) -> bool {
    !matches!(finding.kind, FindingKind::Leak | FindingKind::Stopped)
}

fn faulty_exercise(why: &str) -> Verdict {
    Verdict::new(
        Status::Error,
        format!("The exercise's check.cu is at fault: {why}."),
    )
}

pub(super) fn missing_function(complaint: &str) -> Verdict {
    let complaint = complaint.split(". ").next().unwrap_or(complaint);
    let message = format!(
        "A function is missing ({complaint}). Keep the name and the parameters that the starter has."
    );
    Verdict::new(Status::CompileError, message)
}
