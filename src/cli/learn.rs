//! `warpdeck learn`: opens the course, lists it, or checks solutions.

use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, ensure};
use serde_json::json;

use super::program::print_diagnostics;
use super::setup::{self, Consent};
use super::{interrupts, open};
use crate::app::Intent;
use crate::compile::{Builder, Error, Overlays};
use crate::folders::Folders;
use crate::host::{Cancel, Environment, modules};
use crate::lessons::{
    Checker, Pack, Progress, ProgressFile, Solution, Submission, Submissions, Verdict, fresh_seed,
};
use crate::settings::{self, Trust};
use crate::words::without_controls;

#[derive(clap::Args)]
pub struct Args {
    /// The exercise to open, by name or number
    exercise: Option<String>,
    /// An instructor's pack, in place of the built-in course
    #[arg(long, global = true, value_name = "FOLDER")]
    pack: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Subcommand>,
}

#[derive(clap::Subcommand)]
enum Subcommand {
    /// List the exercises, and which you have passed
    List {
        /// Print one JSON document
        #[arg(long)]
        json: bool,
    },
    /// Check a solution, or grade a folder of them. This runs their code with your rights
    Check(CheckArgs),
}

#[derive(clap::Args)]
struct CheckArgs {
    /// A file, or a folder to search. With none, your own solutions
    path: Option<PathBuf>,
    /// Check only this exercise, and take files with other names to be for it
    #[arg(long, value_name = "NAME")]
    exercise: Option<String>,
    /// Use the inputs of an earlier check, in place of fresh ones
    #[arg(long)]
    seed: Option<u32>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    consent: Consent,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let pack = Pack::open(args.pack.as_deref())?;
    let progress = ProgressFile::of(&pack, &Folders::of_user());
    match args.command {
        Some(Subcommand::List { json }) => list(&pack, &progress.read()?, json),
        Some(Subcommand::Check(args)) => check(&pack, &progress, args),
        None => open::with_intent(Intent::Learn {
            exercise: args.exercise.map(|name| pack.find(&name)).transpose()?,
            pack: args.pack.map(path::absolute).transpose()?.map(Into::into),
        }),
    }
}

fn list(pack: &Pack, progress: &Progress, json: bool) -> anyhow::Result<ExitCode> {
    let exercises = pack
        .exercises
        .iter()
        .map(|it| (it, progress.passed.contains(&it.name)));
    if json {
        let rows = exercises
            .map(|(it, passed)| json!({ "name": it.name, "title": it.title, "passed": passed }));
        let document = json!({ "pack": pack.name, "title": pack.title, "exercises": rows.collect::<Vec<_>>() });
        super::json::print(&document)?;
        return Ok(ExitCode::SUCCESS);
    }
    let widest = pack
        .exercises
        .iter()
        .map(|it| it.name.chars().count())
        .max()
        .unwrap_or(0);
    let (passed, all) = (progress.count_passed(pack), pack.exercises.len());
    say(&format!("{}: {passed} of {all} passed", pack.title))?;
    for (number, (exercise, passed)) in (1..).zip(exercises) {
        let mark = if passed { "passed" } else { "" };
        say(&format!(
            "{number:>3}  {:widest$}  {mark:6}  {}",
            exercise.name, exercise.title
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn check(pack: &Pack, progress: &ProgressFile, args: CheckArgs) -> anyhow::Result<ExitCode> {
    let own_folder = progress.read().map(|it| it.folder);
    let (path, own_folder) = match (args.path, own_folder) {
        (Some(path), own_folder) => (path, own_folder.ok().flatten()),
        (None, own_folder) => {
            let folder = own_folder?
                .context("you have no solutions yet: `warpdeck learn` starts the course")?;
            (folder.clone(), Some(folder))
        }
    };
    let only = args.exercise.map(|name| pack.find(&name)).transpose()?;
    let Submissions { found, skipped } = Submissions::find(&path, pack, only)?;
    for (file, why) in &skipped {
        writeln!(
            io::stderr(),
            "warpdeck: skipped {}: {why}",
            without_controls(&file.to_string_lossy())
        )?;
    }
    ensure!(
        !found.is_empty(),
        "{} holds no solution, such as {}.cu",
        path.display(),
        pack.exercises[only.unwrap_or(0)].name
    );
    let grader = Grader {
        checker: checker(args.consent)?,
        pack,
        seed: args.seed.unwrap_or_else(fresh_seed),
    };
    let mut report = |submission: &Submission, verdict: &Verdict| {
        if verdict.is_pass()
            && own_folder
                .as_ref()
                .is_some_and(|own| is_directly_in(&submission.file, own))
        {
            let passed = [pack.exercises[submission.exercise].name.clone()].into();
            progress.add(Progress {
                passed,
                ..Progress::default()
            })?;
        }
        match args.json {
            true => Ok(()),
            false => Ok(print(&submission.file, verdict)?),
        }
    };
    let verdicts = interrupts::cancellable(|cancel| grader.grade(&found, cancel, &mut report))?;
    if args.json {
        let results = found
            .iter()
            .zip(&verdicts)
            .map(|(it, verdict)| row(pack, it, verdict));
        let skipped = skipped
            .iter()
            .map(|(file, why)| json!({ "file": file.to_string_lossy(), "why": why }));
        let (results, skipped): (Vec<_>, Vec<_>) = (results.collect(), skipped.collect());
        let document = json!({ "pack": pack.name, "seed": grader.seed, "results": results, "skipped": skipped });
        super::json::print(&document)?;
    }
    let passed = verdicts.iter().filter(|it| it.is_pass()).count();
    writeln!(
        io::stderr(),
        "warpdeck: {passed} of {} passed (--seed {})",
        found.len(),
        grader.seed
    )?;
    Ok(if passed == found.len() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn is_directly_in(file: &Path, folder: &Path) -> bool {
    let file = path::absolute(file).unwrap_or_default();
    let parent = file.parent().and_then(|it| it.canonicalize().ok());
    parent.is_some() && parent == folder.canonicalize().ok()
}

/// The settings are those of the working folder, so that no student's project file has a say.
fn checker(consent: Consent) -> anyhow::Result<Checker> {
    let folders = Folders::of_user();
    let settings = settings::load(&folders, &std::env::current_dir()?, Trust::IfAccepted).settings;
    let environment = modules::loaded(&Environment::current(), &settings.modules.load)?;
    let builder = Builder {
        settings: settings.build,
        environment,
        folders,
    };
    if let Err(Error::Missing(part)) = builder.toolkit() {
        setup::offer(&builder, part, consent)?;
    }
    Ok(Checker {
        builder,
        emulator: settings.emulator,
    })
}

struct Grader<'a> {
    checker: Checker,
    pack: &'a Pack,
    seed: u32,
}

impl Grader<'_> {
    /// Checks a few at a time, and reports them in their order.
    fn grade(
        &self,
        all: &[Submission],
        cancel: &Cancel,
        report: &mut dyn FnMut(&Submission, &Verdict) -> anyhow::Result<()>,
    ) -> anyhow::Result<Vec<Verdict>> {
        let (senders, receivers): (Vec<_>, Vec<_>) = all.iter().map(|_| mpsc::channel()).unzip();
        let next = AtomicUsize::new(0);
        let work = || loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(submission) = all.get(index) else {
                break;
            };
            let _ = senders[index].send(self.check(submission, cancel));
        };
        thread::scope(|scope| {
            for _ in 0..self.checker.emulator.workers() {
                scope.spawn(work);
            }
            let verdicts = all.iter().zip(receivers).map(|(submission, receiver)| {
                let verdict = receiver.recv()??;
                report(submission, &verdict).map(|()| verdict)
            });
            verdicts
                .collect::<anyhow::Result<_>>()
                .inspect_err(|_| cancel.cancel())
        })
    }

    fn check(&self, submission: &Submission, cancel: &Cancel) -> anyhow::Result<Verdict> {
        let file = path::absolute(&submission.file)?;
        let folder = file.parent().unwrap_or(&file).canonicalize()?;
        let solution = Solution {
            file: folder.join(file.file_name().unwrap_or_default()),
            unsaved: Overlays::new(),
        };
        let exercise = &self.pack.exercises[submission.exercise];
        Ok(self.checker.check(exercise, &solution, self.seed, cancel)?)
    }
}

fn row(pack: &Pack, submission: &Submission, verdict: &Verdict) -> serde_json::Value {
    json!({
        "student": submission.student,
        "exercise": pack.exercises[submission.exercise].name,
        "file": submission.file.to_string_lossy(),
        "passed": verdict.is_pass(),
        "status": verdict.status,
        "case": verdict.case,
        "line": verdict.line,
        "message": verdict.message,
        "output": verdict.printed,
    })
}

fn print(file: &Path, verdict: &Verdict) -> io::Result<()> {
    let word = if verdict.is_pass() { "PASS" } else { "FAIL" };
    say(&format!(
        "{word} {}: {}",
        file.display(),
        verdict.headline()
    ))?;
    if !verdict.is_pass() {
        say(&format!("     {}", verdict.explanation()))?;
    }
    for line in verdict.printed.lines() {
        say(&format!("     printed: {line}"))?;
    }
    print_diagnostics(&mut io::stdout(), &verdict.diagnostics)
}

fn say(line: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", without_controls(line))
}
