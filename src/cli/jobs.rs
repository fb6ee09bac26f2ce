//! `warpdeck jobs`, for the batch jobs that `warpdeck run` leaves.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use serde_json::{Value, json};

use super::emulate::print_report;
use crate::folders::Folders;
use crate::host::scheduler::batch::{self, BatchJob, State};
use crate::host::{Environment, Exit};
use crate::run::launches;
use crate::words::without_controls;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// List them as one JSON document
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print what a job, given by its name or number, has printed; by default, the newest
    Output { name: Option<String> },
    /// Cancel a job, by its name or number
    Cancel { name: String },
    /// Delete the output of a job that has ended
    Remove { name: String },
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = Environment::current();
    let jobs = batch::list(&Folders::of_user(), &environment);
    let find = |name: Option<&str>| {
        let job = jobs.iter().find(|job| {
            name.is_none_or(|name| job.name == name || job.number.as_deref() == Some(name))
        });
        job.context("there is no such batch job; `warpdeck jobs` lists them")
    };
    match args.action {
        None if args.json => {
            let jobs: Value = jobs.iter().map(job_json).collect();
            super::json::print(&json!({ "jobs": jobs }))?;
        }
        None => list(&jobs)?,
        Some(Action::Output { name }) => {
            let job = find(name.as_deref())?;
            io::copy(&mut std::fs::File::open(job.output())?, &mut io::stdout())?;
            if let Some(silence) = job.silence() {
                super::say(format!("{}. {silence}", job.state()));
            }
            print_findings(job)?;
        }
        Some(Action::Cancel { name }) => find(Some(&name))?.cancel(&environment)?,
        Some(Action::Remove { name }) => find(Some(&name))?.remove()?,
    }
    Ok(ExitCode::SUCCESS)
}

fn list(jobs: &[BatchJob]) -> io::Result<()> {
    if jobs.is_empty() {
        writeln!(
            io::stderr(),
            "No batch jobs. `warpdeck run FILE --batch` submits one."
        )?;
    }
    for job in jobs {
        let row = format!(
            "{}  {:12} {}  [{}]",
            job.name,
            job.age_text(),
            job.command,
            job.state()
        );
        writeln!(io::stdout(), "{}", without_controls(&row))?;
    }
    Ok(())
}

fn job_json(job: &BatchJob) -> Value {
    let (state, reason, exit_code) = match &job.state {
        State::Listed(listed) => (listed.state.as_str(), listed.reason.as_ref(), None),
        State::Exited(code) => ("exited", None, Some(code)),
        State::Interrupted => ("interrupted", None, None),
        State::Unknown(why) => ("unknown", Some(why), None),
    };
    json!({
        "name": job.name,
        "number": job.number,
        "scheduler": job.scheduler,
        "command": job.command,
        "age_s": job.age.as_secs(),
        "state": state,
        "reason": reason,
        "exit_code": exit_code,
        "output": job.output().to_string_lossy(),
    })
}

/// What the recorder saw go wrong in a job that has ended.
fn print_findings(job: &BatchJob) -> io::Result<()> {
    let State::Exited(code) = job.state else {
        return Ok(());
    };
    let recorded = launches::read(
        &job.observations(),
        launches::Depth::Totals,
        Exit::Code(code.into()),
    );
    recorded.map_or(Ok(()), |(_, report)| {
        print_report(&mut io::stderr(), &report)
    })
}
