//! `warpdeck learn`: opens the course, lists it, or checks solutions.

mod batch;
mod check;
mod report;

use std::io::{self, Write};
use std::path::{self, PathBuf};
use std::process::ExitCode;

use serde_json::json;

use super::open;
use crate::app::Intent;
use crate::folders::Folders;
use crate::lessons::{Pack, Progress, ProgressFile};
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
    /// Check a solution, or grade a class's hand-ins
    Check(check::Args),
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let pack = Pack::open(args.pack.as_deref())?;
    let progress = ProgressFile::of(&pack, &Folders::of_user());
    match args.command {
        Some(Subcommand::List { json }) => list(&pack, &progress.read()?, json),
        Some(Subcommand::Check(check)) => {
            check::run((&pack, args.pack.as_deref()), &progress, check)
        }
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
    print_line(&format!("{}: {passed} of {all} passed", pack.title))?;
    for (number, (exercise, passed)) in (1..).zip(exercises) {
        let mark = if passed { "passed" } else { "" };
        print_line(&format!(
            "{number:>3}  {:widest$}  {mark:6}  {}",
            exercise.name, exercise.title
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print_line(line: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", without_controls(line))
}
