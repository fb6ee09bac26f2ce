//! `warpdeck run`: the program keeps its stdin, stdout and exit code.

use std::io;
use std::process::ExitCode;

use super::emulate::print_report;
use super::execute::{Runnable, Where};
use super::foreground::{self, Printing};
use super::say;
use crate::host::Exit;
use crate::host::scheduler::JobMode;
use crate::run::Instrument;
use crate::run::launches::{Depth, Unrecorded};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    what: Runnable,
    #[command(flatten)]
    at: Where,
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
    let what = &args.what;
    if args.watch {
        return super::watch::run(&what.program);
    }
    let mode = match args.batch {
        true => JobMode::Batch,
        false => JobMode::Interactive,
    };
    let place = args.at.place(what, mode)?;
    let instrument = match args.no_record {
        true => Instrument::None,
        false => Instrument::usual(&what.program.settings().launches, Depth::Totals),
    };
    let Some(ended) = what.execute(place, instrument, Printing::Stdout, &mut drop)? else {
        return Ok(ExitCode::FAILURE);
    };
    print_report(&mut io::stderr(), &ended.observed.report)?;
    if let Some(Err(why)) = ended.observed.measured.clone().launches()
        && why != Unrecorded::NoGpu
    {
        say(format!("a failed launch would go unnoticed: {why}"));
    }
    if args.batch && ended.exit == Exit::SUCCESS {
        say("`warpdeck jobs output` shows what it prints");
    }
    Ok(foreground::exit_code(ended.exit))
}
