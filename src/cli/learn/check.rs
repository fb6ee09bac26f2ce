//! `warpdeck learn check`: checks the user's own solutions, or grades a class's.

use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};

use super::batch;
use super::report::{self, Output};
use crate::cli::setup::{self, Consent};
use crate::cli::{interrupts, json, say};
use crate::compile::{Builder, Error, Overlays};
use crate::folders::Folders;
use crate::host::confine::Mechanism;
use crate::host::{Cancel, Environment, modules};
use crate::lessons::class::{self, Gradebook, Grouping, Roster, Submission, Submissions};
use crate::lessons::{
    Checker, Grader, Pack, Progress, ProgressFile, Solution, Verdict, fresh_seed,
};
use crate::settings::{self, Trust};
use crate::text::storage::real_path;
use crate::words::counted;

#[derive(clap::Args)]
pub struct Args {
    /// A file, or a folder or a zip of hand-ins. With none, your own solutions
    path: Option<PathBuf>,
    /// Check only this exercise, and take files with other names to be for it. Repeat it for several
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    exercise: Vec<String>,
    /// Use the inputs of an earlier check, in place of fresh ones
    #[arg(long)]
    seed: Option<u32>,
    /// Who is in the class, so that those who handed in nothing get a row: CSV, or a name a line
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Write a row of points for each student
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Take PATH to be one student's work, and write Gradescope's results.json
    #[arg(long, value_name = "FILE", conflicts_with = "roster")]
    gradescope: Option<PathBuf>,
    /// How many to check at a time. By default, emulator.workers
    #[arg(long, value_name = "N")]
    jobs: Option<std::num::NonZeroUsize>,
    /// Where the kernel cannot confine others' code, run it with your rights all the same
    #[arg(long)]
    unconfined: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    consent: Consent,
}

pub fn run(
    (pack, pack_folder): (&Pack, Option<&Path>),
    progress: &ProgressFile,
    args: Args,
) -> anyhow::Result<ExitCode> {
    let (path, own_folder) = match (&args.path, progress.read().map(|it| it.folder)) {
        (Some(path), own_folder) => (path.clone(), own_folder.ok().flatten()),
        (None, own_folder) => {
            let folder = own_folder?
                .context("you have no solutions yet: `warpdeck learn` starts the course")?;
            (folder.clone(), Some(folder))
        }
    };
    let only = args.exercise.iter().map(|name| pack.find(name));
    let only = only.collect::<anyhow::Result<Vec<_>>>()?;
    let roster = args.roster.as_deref().map(Roster::read).transpose()?;
    let grouping = match args.gradescope {
        Some(_) => Grouping::OneStudent,
        None => Grouping::ByStudent,
    };
    let all = Submissions::find(&path, (pack, &only), grouping, &Folders::of_user())?;
    for (file, why) in &all.skipped {
        say(format!("skipped {}: {why}", file.display()));
    }
    ensure!(
        !all.found.is_empty() || args.gradescope.is_some(),
        "{} holds no solution, such as {}.cu",
        path.display(),
        pack.exercises[only.first().copied().unwrap_or(0)].name
    );
    let seats = class::seat(&all.hand_ins, roster.as_ref())?;
    for seat in seats.iter().filter(|it| it.is_stranger) {
        say(format!(
            "{} is not on the roster, and gets a row after it",
            seat.person.name
        ));
    }
    let inputs = Vec::from_iter(args.roster.iter().chain([&path]).map(PathBuf::as_path));
    let [csv, gradescope] = [&args.csv, &args.gradescope].map(|file| {
        file.as_deref()
            .map(|it| Output::prepare(it, &inputs))
            .transpose()
    });
    let (csv, gradescope) = (csv?, gradescope?);

    let is_own = |it: &Submission| {
        own_folder
            .as_ref()
            .is_some_and(|own| is_directly_in(&it.file, own))
    };
    let (checker, seed) = (checker(args.consent)?, args.seed.unwrap_or_else(fresh_seed));
    let mechanism = match all.found.iter().all(is_own) {
        true => None,
        false => mechanism(args.unconfined)?,
    };
    let private = [Some(&*path), pack_folder]
        .into_iter()
        .flatten()
        .map(real_path);
    let private = Vec::from_iter(private.map(|it| match it.parent() {
        Some(folder) if it.is_file() => folder.to_owned(),
        _ => it,
    }));
    let grader = Grader::new(&checker, (pack, seed), mechanism, &private)?;
    let check = |it: &Submission, cancel: &Cancel| {
        if !is_own(it) {
            return Ok(grader.grade(it, cancel)?);
        }
        let file = path::absolute(&it.file)?;
        let solution = Solution {
            file: real_path(file.parent().unwrap_or(&file))
                .join(file.file_name().unwrap_or_default()),
            unsaved: Overlays::new(),
        };
        Ok(checker.check(&pack.exercises[it.exercise], &solution, seed, cancel)?)
    };
    let mut tell = |it: &Submission, verdict: &Verdict| {
        let exercise = &pack.exercises[it.exercise];
        if verdict.is_pass() && is_own(it) {
            progress.add(Progress {
                passed: [exercise.name.clone()].into(),
                ..Progress::default()
            })?;
        }
        match args.json {
            true => Ok(()),
            false => Ok(report::print(it, verdict)?),
        }
    };
    let jobs = args.jobs.map_or(checker.emulator.workers(), Into::into);
    let verdicts =
        interrupts::cancellable(|cancel| batch::run(&all.found, jobs, cancel, &check, &mut tell))?;

    for exercise in grader.exposed() {
        say(format!(
            "the check of {} cannot run without a solution, so its expected values were within the \
             solutions' reach. docs/grading.md says how to write one that can",
            exercise.name
        ));
    }
    let graded = Vec::from_iter(all.found.iter().zip(&verdicts));
    let book = Gradebook::new((pack, &only), &all.hand_ins, seats, &graded);
    let is_class = roster.is_some() || book.rows.len() > 1;
    if is_class && !args.json {
        report::print_table(&book)?;
    }
    if is_class && only.is_empty() && book.untouched() > 0 {
        say(format!(
            "the points count {} that nobody handed in. --exercise A,B names those that were due",
            counted(book.untouched(), "exercise")
        ));
    }
    if let Some(output) = csv {
        output.write(&class::spreadsheet::csv(&book)?)?;
        say(format!(
            "wrote {} to {output}",
            counted(book.rows.len(), "row")
        ));
    }
    if let Some((output, row)) = gradescope.zip(book.rows.first()) {
        output.write(format!("{:#}\n", class::gradescope::results(row, seed)).as_bytes())?;
    }
    if args.json {
        json::print(&report::document(pack, seed, &all, &graded, &book))?;
    }
    let passed = verdicts.iter().filter(|it| it.is_pass()).count();
    say(format!(
        "{passed} of {} passed (--seed {seed})",
        verdicts.len()
    ));
    Ok(match passed == verdicts.len() && passed > 0 {
        true => ExitCode::SUCCESS,
        false => ExitCode::FAILURE,
    })
}

fn mechanism(may_do_without: bool) -> anyhow::Result<Option<Mechanism>> {
    match Mechanism::find() {
        Ok(mechanism) => Ok(Some(mechanism)),
        Err(_) if may_do_without => {
            say("this kernel cannot confine code, so the solutions run with your rights");
            Ok(None)
        }
        Err(why) => Err(anyhow!(
            "this kernel cannot confine others' code ({why}). Grade on another machine. If the \
             files are your own, or this account holds nothing else, add --unconfined"
        )),
    }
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
