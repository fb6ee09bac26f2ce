//! `warpdeck capture`: saves one launch of a program as a launch file.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};

use super::emulate::print_report;
use super::execute::{Runnable, Where};
use super::foreground::{self, Printing};
use super::program::{can_ask, read_answer};
use super::{interrupts, say};
use crate::emulator::capture::{Capture, LIMIT_MB, Taken, Wanted, megabytes};
use crate::folders::Folders;
use crate::host::scheduler::JobMode;
use crate::launch::check_capture_path;
use crate::run::{Instrument, Measured, Place, RunRequest, check_cupti, replay};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    what: Runnable,
    #[command(flatten)]
    at: Where,
    /// The kernel's name, with its namespace or template arguments if they matter
    #[arg(short, long, value_name = "NAME")]
    kernel: String,
    /// Which of that kernel's launches, from 1
    #[arg(long, value_name = "N", default_value = "1")]
    nth: NonZeroU64,
    /// The launch file to write. Its arrays go in the folder NAME.capture
    #[arg(short, long, value_name = "NAME.launch.toml")]
    output: PathBuf,
    /// The most memory to save without asking
    #[arg(long, value_name = "MB", default_value_t = LIMIT_MB)]
    limit_mb: u64,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Args { what, output, .. } = &args;
    check_capture_path(output)?;
    let place = args.at.place(what, JobMode::Interactive)?;
    if !matches!(place, Place::Cpu(_)) {
        what.program.with_tools(|builder, _| check_cupti(builder))?;
    }
    let request = what.built(place)?;
    let request = request.context("the program does not compile, so nothing was captured")?;
    let wanted = Wanted {
        kernel: args.kernel.clone(),
        nth: args.nth.get(),
        limit_bytes: args.limit_mb.saturating_mul(1_000_000),
    };
    let mut capture = take(&request, wanted)?;
    let defines = what.program.defines().iter();
    (capture.flags).extend(defines.map(|it| format!("-D{}={}", it.name, it.value)));
    let size = megabytes(
        capture
            .regions
            .iter()
            .map(|it| it.before.len() as u64)
            .sum(),
    );
    let is_unfinished = capture.regions.iter().any(|it| it.after.is_none());
    let saved = interrupts::cancellable(|cancel| {
        replay::save(*capture, output, &request, &Folders::of_user(), cancel)
    })?;
    say(format!("saved {} ({size} of memory)", output.display()));
    saved.remarks.iter().for_each(say);
    if is_unfinished {
        say("the launch did not get to its end, so nothing is expected of it");
    }
    if saved.source.is_none() {
        say("it has no source that can be compiled again, so it replays the captured PTX");
    }
    Ok(ExitCode::SUCCESS)
}

fn take(request: &RunRequest, mut wanted: Wanted) -> anyhow::Result<Box<Capture>> {
    loop {
        let request = request
            .clone()
            .watched_by(Instrument::Capture(wanted.clone()));
        let ended = foreground::run(&request, Printing::Stdout, &mut drop)?;
        print_report(&mut io::stderr(), &ended.observed.report)?;
        let bytes = match ended.observed.measured {
            Measured::Capture(Taken::Whole(capture)) => return Ok(capture),
            Measured::Capture(Taken::TooLarge { bytes }) => bytes,
            Measured::Capture(Taken::Missed { launches, kernels }) => {
                bail!(wanted.why_missed(launches, &kernels))
            }
            _ => bail!(
                "nothing was captured: the program ended first ({})",
                ended.exit
            ),
        };
        let (size, limit) = (megabytes(bytes), megabytes(wanted.limit_bytes));
        let large = format!("that launch reaches {size} of memory, and the limit is {limit}");
        if !can_ask() {
            bail!(
                "{large}. --limit-mb {} allows it",
                bytes.div_ceil(1_000_000)
            );
        }
        say(format!("{large}. Its results may take as much again."));
        write!(io::stderr(), "Run the program again, and save it? [y/N] ")?;
        match read_answer()?.trim().to_lowercase().as_str() {
            "y" | "yes" => wanted.limit_bytes = bytes,
            _ => bail!("nothing was captured"),
        }
    }
}
