//! Decides a verdict from what the harness said and what the emulator saw.
//!
//! Every case is judged, and the first that fails is the verdict. In each, a finding outranks a
//! wrong result, which it often explains, and a budget counts only once the result is right.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::budget::{Bound, Budget};
use super::comparing::{Mismatch, mismatch};
use super::events::{Case, Events};
use super::trial::{CASE_KERNEL, MOST_LAUNCHES, Plan, Setup, Trial};
use super::unit::HARNESS_FILE;
use super::{Exercise, Focus, KnownLaunch, Picture, Status, Verdict, Writer};
use crate::compile::Build;
use crate::emulator::findings::who;
use crate::emulator::streams::Operation;
use crate::emulator::trace::{Buffer, Detail, Launch};
use crate::emulator::{Finding, FindingKind};
use crate::geometry::ThreadId;
use crate::host::Exit;
use crate::run::Ending;

pub struct Judge<'a> {
    pub setup: Setup<'a>,
    pub exercise: &'a Exercise,
    pub file: &'a Path,
    /// Each case as the check ran by itself. Without them, the solution's run says what is wanted.
    pub answers: Option<&'a [Case]>,
    /// For pictures.
    pub build: Option<Arc<Build>>,
    pub mentions_volatile: bool,
}

/// One case, and what the solution did in it.
pub struct CaseRun<'a> {
    pub number: usize,
    pub case: &'a Case,
    pub launches: &'a [Launch],
}

impl Judge<'_> {
    /// None if it passed. `ending` is what was wrong with its run, if that is this case's doing.
    pub fn case(&self, run: &CaseRun, ending: Option<Verdict>) -> Option<Verdict> {
        let answers = match self.answers {
            Some(all) => all.get(run.number).filter(|it| it.name == run.case.name),
            None => Some(run.case),
        };
        let Some(answers) = answers else {
            return Some(Verdict::new(Status::Incomplete, ASTRAY));
        };
        let wrong = mismatch(run.case, answers);
        let is_right = wrong.is_none() && run.case.comparisons().next().is_some();
        // An error may only follow from a wrong result, but a missing wait explains one.
        let ending = ending.filter(|it| wrong.is_none() || it.status == Status::Race);
        let verdict = match (self.finding_in(run, is_right).or(ending), &wrong) {
            (Some(verdict), _) => verdict,
            _ if run.launches.is_empty() => Verdict::new(
                Status::Incomplete,
                "No kernel was launched. The work must be done on the GPU.",
            ),
            (None, Some(wrong)) => {
                let how = format!("is {}.", wrong.actual());
                Verdict::new(
                    Status::Wrong,
                    wrong.sentence(&wrong.results.wanted.name, &how),
                )
            }
            _ if answers.comparisons().next().is_none() => {
                Verdict::faulty_exercise("a case never calls expect")
            }
            _ if run.case.comparisons().count() != answers.comparisons().count() => {
                Verdict::new(Status::Incomplete, ASTRAY)
            }
            _ => (answers.budgets.iter()).find_map(|it| self.over_budget(run, it))?,
        };
        Some(Verdict {
            case: Some(run.case.name.clone()),
            results: wrong.map(|it| it.results.into()),
            ..self.illustrated(verdict, run)
        })
    }

    /// Adds a case's launches, and a picture of them if the verdict has no better one.
    pub fn illustrated(&self, mut verdict: Verdict, run: &CaseRun) -> Verdict {
        for launch in run.launches {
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
        if verdict.picture.is_none() && !run.launches.is_empty() {
            verdict.picture = self.picture(run.number, 0, Focus::Whole);
        }
        verdict
    }

    fn finding_in(&self, run: &CaseRun, is_right: bool) -> Option<Verdict> {
        let mut launches = run.launches.iter().enumerate();
        let (launch, finding) = launches.find_map(|(index, launch)| {
            Some((index, launch.findings.iter().find(|it| is_failure(it))?))
        })?;
        let mut verdict = self.found(finding);
        if is_right {
            verdict.message += " The numbers came out right this time, but only by luck.";
        }
        if finding.kind == FindingKind::Race && self.mentions_volatile {
            verdict.message += " volatile does not make one thread wait for another.";
        }
        let thread = finding.block.zip(finding.thread);
        let thread = thread.map(|(block, thread)| ThreadId {
            block: block.into(),
            thread: thread.into(),
        });
        verdict.picture = self.picture(run.number, launch, Focus::Finding(thread));
        Some(verdict)
    }

    /// What is wrong with a run as a whole, beyond the findings of its launches.
    pub fn ending(&self, trial: &Trial, events: &Events) -> Option<Verdict> {
        let report = &trial.ended.observed.report;
        if let Some(excess) = trial.excess {
            return Some(Verdict::new(Status::Fault, format!("It {excess}.")));
        }
        if trial.ended.ending != Ending::ByItself {
            let seconds = self.exercise.time_limit.duration().as_secs();
            let message =
                format!("It was still running after {seconds} s. Is there a loop that never ends?");
            let mut stops = report.findings.iter();
            let line =
                stops.find_map(|it| self.line_of(it).filter(|_| it.kind == FindingKind::Stopped));
            return Some(Verdict {
                line,
                ..Verdict::new(Status::Timeout, message)
            });
        }
        let of_launches = trial.launches.iter().flatten().flat_map(|it| &it.findings);
        let is_new = |finding: &Finding| !of_launches.clone().any(|it| it.merges_with(finding));
        let mut findings = report.findings.iter().chain(&report.noticed);
        if let Some(finding) = findings.find(|it| is_failure(it) && is_new(it)) {
            return Some(self.found(finding));
        }
        if let Some(error) = &events.error {
            let message = format!("CUDA reported: {error}.");
            return Some(Verdict::new(Status::Fault, message));
        }
        let why = if !events.ended || !trial.ended.is_whole() || trial.ended.exit != Exit::SUCCESS {
            format!(
                "The program ended before the checker had finished ({}).",
                trial.ended.exit
            )
        } else if trial.ended.observed.measured.trace().launches > MOST_LAUNCHES {
            format!("It makes more than {MOST_LAUNCHES} launches. Let one launch do many elements.")
        } else if trial.launches.len() != events.cases.len() + 1 {
            ASTRAY.to_owned()
        } else {
            return None;
        };
        Some(Verdict::new(Status::Incomplete, why))
    }

    fn found(&self, finding: &Finding) -> Verdict {
        let lacking = finding.message.split_once(", which has no device code");
        let status = match (finding.kind, lacking) {
            (FindingKind::LinkFailed, _) => return Verdict::missing_function(&finding.message),
            (FindingKind::Unsupported, Some((start, _))) => {
                let name = start.split_once("support ").map_or(start, |it| it.1);
                return Verdict::missing_function(name);
            }
            (FindingKind::Race | FindingKind::MissingSync, _) => Status::Race,
            _ => Status::Fault,
        };
        Verdict {
            line: self.line_of(finding),
            ..Verdict::new(status, without_harness(&finding.message))
        }
    }

    fn line_of(&self, finding: &Finding) -> Option<u32> {
        finding
            .line
            .filter(|_| finding.file.as_deref() == Some(self.file))
    }

    /// Runs a wrong case again in detail, which is too dear for every check, to learn who wrote it.
    pub fn with_writer(&self, verdict: Verdict, number: usize) -> io::Result<Verdict> {
        let again = self.setup.run(&Plan {
            detail: Detail::Blocks,
            ..Plan::of(number..number + 1, self.exercise.time_limit)
        })?;
        let case = again.events.as_ref().ok().and_then(|it| it.cases.first());
        let answers = self.answers.map_or(case, |all| all.get(number));
        let Some(mut wrong) = case.zip(answers).and_then(|it| mismatch(it.0, it.1)) else {
            return Ok(verdict);
        };
        let (address, index) = (wrong.address, wrong.index() as u64);
        let launches = again.launches_of(0).iter().enumerate();
        let uses = Vec::from_iter(launches.filter_map(|(number, launch)| {
            let buffer = launch.buffers.iter().find(|it| it.address == address)?;
            Some((number, launch, buffer))
        }));
        let written = uses.iter().rev().find_map(|(number, launch, buffer)| {
            let thread = launch.thread(buffer.writers.at(index)?.thread);
            Some((*number, thread, buffer))
        });
        let shown = written.map(|(number, _, buffer)| (number, *buffer));
        let shown = shown.or(uses.last().map(|it| (it.0, it.2)));
        let is_copied = case.is_some_and(copies_results);
        let how = explain(&wrong, written.map(|it| it.1), is_copied);
        let name = shown
            .map_or(&wrong.results.wanted.name, |it| &it.1.name)
            .clone();
        let message = wrong.sentence(&name, &how);
        wrong.results.writer = written.map(|(launch, thread, _)| Writer {
            launch: launch as u64,
            thread,
        });
        let is_unwritten = |element: &usize| {
            let element = *element as u64;
            let left_it = |it: &(_, _, &Buffer)| {
                element < it.2.writers.known && it.2.writers.at(element).is_none()
            };
            !is_copied && uses.iter().all(left_it)
        };
        wrong.results.unwritten =
            Vec::from_iter(wrong.results.wrong.iter().copied().filter(is_unwritten));
        let focus = Focus::Element(name, index);
        Ok(Verdict {
            message,
            picture: self.picture(number, shown.map_or(0, |it| it.0), focus),
            results: Some(wrong.results.into()),
            ..verdict
        })
    }

    fn over_budget(&self, run: &CaseRun, budget: &Budget) -> Option<Verdict> {
        let launches = run.case.tasks().filter(
            |it| matches!(&it.operation, Operation::Launch(name, _) if !name.contains(CASE_KERNEL)),
        );
        let message = budget.breach(run.launches, &Vec::from_iter(launches))?;
        if budget.bound == Bound::AtLeast {
            return Some(Verdict::new(Status::Incomplete, message));
        }
        let lines = run.launches.iter().enumerate();
        let lines =
            lines.flat_map(|(number, launch)| launch.lines.iter().map(move |line| (number, line)));
        let (launch, dearest) = lines.max_by_key(|(_, line)| budget.measure.of(line))?;
        let at = dearest.at.as_ref().filter(|at| at.file == self.file);
        Some(Verdict {
            line: at.map(|at| at.line),
            picture: self.picture(run.number, launch, budget.measure.focus()),
            ..Verdict::new(Status::OverBudget, message)
        })
    }

    fn picture(&self, case: usize, launch: usize, focus: Focus) -> Option<Picture> {
        Some(Picture {
            build: self.build.clone()?,
            arguments: vec![self.setup.seed.to_string(), case.to_string()],
            launch: launch as u64,
            focus,
        })
    }
}

const ASTRAY: &str = "What it did does not match the checker's cases.";

/// Whether the solution makes copies of its own, so that an element may have come by one.
fn copies_results(case: &Case) -> bool {
    let is_copy = |operation: &&Operation| {
        use Operation::{CopyOnDevice, CopyOnHost, CopyToDevice, CopyToHost};
        matches!(
            operation,
            CopyOnDevice(_) | CopyOnHost(_) | CopyToDevice(_) | CopyToHost(_)
        )
    };
    let copies = case.tasks().map(|it| &it.operation).filter(is_copy);
    copies.count() > case.inputs().count() + case.comparisons().count()
}

fn explain(wrong: &Mismatch, writer: Option<ThreadId>, is_copied: bool) -> String {
    let actual = wrong.actual();
    match writer.map(|id| who(id.block.into(), id.thread.into())) {
        Some(writer) if actual == "nan" => format!(
            "{writer} wrote nan. An output holds nan until it is written: was it read first?"
        ),
        Some(writer) => format!("{writer} wrote {actual}."),
        None if is_copied => format!("is {actual}."),
        None => "no thread wrote it.".to_owned(),
    }
}

/// The emulator calls an array after the line that allocated it, which a student has never seen.
fn without_harness(message: &str) -> String {
    let Some((before, after)) = message.split_once(&format!("the buffer from {HARNESS_FILE}:"))
    else {
        return message.to_owned();
    };
    let after = without_harness(after.trim_start_matches(|it: char| it.is_ascii_digit()));
    format!("{before}one of the exercise's arrays{after}")
}

/// Untidiness is forgiven, and a stop is the time limit's doing.
fn is_failure(finding: &Finding) -> bool {
    !matches!(finding.kind, FindingKind::Leak | FindingKind::Stopped)
}
