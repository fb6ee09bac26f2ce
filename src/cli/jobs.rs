//! `warpdeck jobs`, for the batch jobs that `warpdeck run` leaves.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;

use super::emulate::print_report;
use crate::folders::Folders;
use crate::launcher::scheduler::batch::{self, BatchJob, State};
use crate::launcher::{Environment, Exit};
use crate::toolchain::launches;
use crate::words::without_controls;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print what a job has printed; by default, the newest
    Output { name: Option<String> },
    /// Cancel a job
    Cancel { name: String },
    /// Delete the output of a job that has ended
    Remove { name: String },
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = Environment::current();
    let jobs = batch::list(&Folders::of_user(), &environment);
    let find = |name: Option<&str>| {
        let job = jobs
            .iter()
            .find(|job| name.is_none_or(|name| job.name == name));
        job.context("there is no such batch job; `warpdeck jobs` lists them")
    };
    match args.action {
        None => list(&jobs)?,
        Some(Action::Output { name }) => {
            let job = find(name.as_deref())?;
            io::copy(&mut std::fs::File::open(job.output())?, &mut io::stdout())?;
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
            job.state
        );
        writeln!(io::stdout(), "{}", without_controls(&row))?;
    }
    Ok(())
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
