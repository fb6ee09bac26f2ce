//! `warpdeck run`: the program keeps its stdin, stdout and exit code.

use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};

use nix::sys::signal::Signal;

use super::emulate::print_report;
use super::execute::{Invocation, Printing};
use super::interrupts;
use crate::host::scheduler::JobMode;
use crate::run::instrument::Instrument;
use crate::run::launches::Depth;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    invocation: Invocation,
    /// Submit a job that outlives this command; `warpdeck jobs` finds its output
    #[arg(long)]
    batch: bool,
    /// Do not watch the run for launches and calls that fail
    #[arg(long)]
    no_record: bool,
    /// Run it again whenever one of its files is saved
    #[arg(long, conflicts_with = "batch")]
    watch: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.watch {
        return super::watch::run(&args.invocation.program);
    }
    let Args {
        invocation,
        batch,
        no_record,
        ..
    } = args;
    let place = invocation.place(if batch {
        JobMode::Batch
    } else {
        JobMode::Interactive
    })?;
    let settings = invocation.program.settings();
    let instrument = match no_record {
        true => Instrument::None,
        false => Instrument::usual(&settings.launches, &settings.build, Depth::Totals),
    };
    let Some((status, observed)) = invocation.execute(place, instrument, Printing::Stdout)? else {
        return Ok(ExitCode::FAILURE);
    };
    print_report(&mut io::stderr(), &observed.report)?;
    if let Some(Err(why)) = observed.measured.launches() {
        writeln!(
            io::stderr(),
            "warpdeck: a failed launch would go unnoticed: {why}"
        )?;
    }
    if batch && status.success() {
        writeln!(
            io::stderr(),
            "warpdeck: `warpdeck jobs output` shows what it prints"
        )?;
    }
    Ok(exit_code(status))
}

/// The program's exit code or, as in a shell, 128 plus the signal that ended it, which is named.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    let Some(number) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    if let Ok(signal) = Signal::try_from(number)
        && !matches!(signal, Signal::SIGINT | Signal::SIGPIPE)
    {
        let _ = writeln!(io::stderr(), "warpdeck: the program was ended by {signal}");
    }
    ExitCode::from(interrupts::exit_code(number))
}
