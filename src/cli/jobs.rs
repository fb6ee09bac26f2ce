//! `warpdeck run` through a scheduler, and `warpdeck jobs` for the batch jobs that it leaves.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use anyhow::Context;

use super::build::{Program, printable};
use super::interrupts;
use super::run::{exit_code, wait_for_job};
use crate::folders::Folders;
use crate::launcher::Environment;
use crate::launcher::scheduler::batch::{self, BatchJob};
use crate::launcher::scheduler::{Booking, Manner, News, Scheduler, Standing, Streams};
use crate::toolchain::execution::{Execution, Place, RunRequest};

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
            io::copy(
                &mut std::fs::File::open(find(name.as_deref())?.output())?,
                &mut io::stdout(),
            )?;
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
        writeln!(io::stdout(), "{}", printable(&row))?;
    }
    Ok(())
}

/// Builds here and runs there.
pub fn start(
    program: &Program,
    arguments: &[OsString],
    scheduler: Scheduler,
    manner: Manner,
) -> anyhow::Result<ExitCode> {
    let (environment, is_batch) = (program.environment()?.clone(), manner == Manner::Batch);
    scheduler.require(&environment)?;
    let place = Place::Job(Booking {
        scheduler,
        settings: program.settings().scheduler.clone(),
        manner,
    });
    let Some(artifact) = program.artifact(place.target())? else {
        return Ok(ExitCode::FAILURE);
    };
    let request = RunRequest {
        place,
        artifact,
        arguments: arguments.to_vec(),
        folder: std::env::current_dir()?,
        environment,
    };
    let on_terminal =
        io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal();
    let streams = if on_terminal {
        Streams::Terminal
    } else {
        Streams::Pipes
    };
    let mut execution = Execution::prepare(&request, &Folders::of_user(), streams)
        .context("cannot prepare the job")?;

    // A waiting `qrsh` would outlive both us and its cancelled job.
    let die_with_us = || Ok(nix::sys::prctl::set_pdeathsig(nix::sys::signal::SIGKILL)?);
    // SAFETY: the closure makes one system call, which is safe between fork and exec.
    unsafe { execution.command.pre_exec(die_with_us) };

    let (starting, started) = std::sync::mpsc::channel();
    let tell = move |news| match news {
        News::Standing(Standing::Running { .. }) => drop(starting.send(())),
        News::Standing(waiting) => drop(writeln!(
            io::stderr(),
            "warpdeck: {}",
            printable(&waiting.to_string())
        )),
        News::Gpus(_) => {}
    };
    let watch = execution.job.as_ref().map(|job| job.watch(tell));
    let limit = program.settings().run.time_limit.filter(|_| !is_batch);
    let status = wait_for_job(&mut execution.command, limit, started)?;
    drop(watch);
    let trouble = execution
        .job
        .take()
        .and_then(|job| job.finish(status.into()));
    match (trouble, interrupts::last()) {
        (trouble, Some(signal)) if trouble.is_some() || !is_batch => {
            let _ = writeln!(io::stderr(), "warpdeck: the job is cancelled");
            return Ok(interrupts::exit_code(signal as i32).into());
        }
        (Some(trouble), _) => anyhow::bail!(trouble),
        (None, _) if is_batch => writeln!(
            io::stderr(),
            "warpdeck: `warpdeck jobs output` shows what it prints"
        )?,
        (None, _) => {}
    }
    Ok(exit_code(status))
}
