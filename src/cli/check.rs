//! `warpdeck check`: runs a program and reports its faults.

use std::io;
use std::process::ExitCode;

use anyhow::Context;

use super::emulate::print_report;
use super::execute::{Runnable, Where};
use super::foreground::{self, Printing};
use super::{json, say};
use crate::host::scheduler::JobMode;
use crate::host::{Exit, On};
use crate::run::{Ended, Instrument, NEEDS_GPU, sanitizer};
use crate::words::counted;

#[derive(clap::Args)]
#[command(mut_arg("on", |it| it.help("Where to run it. Auto is the CPU, and on a GPU Compute Sanitizer checks it").hide_possible_values(true).value_name("auto|cpu|gpu|slurm|sge")))]
pub struct Args {
    #[command(flatten)]
    what: Runnable,
    #[command(flatten)]
    at: Where,
    /// Print one JSON document; the program's own output goes to stderr
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let what = &args.what;
    let place = match args.at.on {
        On::Auto if what.command()?.is_none() => what.context()?.cpu(),
        On::Cpu => what.context()?.cpu(),
        On::Auto | On::Gpu | On::Slurm | On::Sge => {
            let place = args.at.place(what, JobMode::Interactive)?;
            anyhow::ensure!(!place.is_cpu(), NEEDS_GPU);
            what.program
                .with_tools(|builder, _| sanitizer::find(builder))?;
            place
        }
    };
    let printing = Printing::beside_json(args.json);
    let ended = what.execute(place, Instrument::Checks, printing, &mut drop)?;
    let ended = ended.context("the program does not compile, so it was not checked")?;
    let report = &ended.observed.report;
    match args.json {
        true => json::print(&serde_json::json!({
            "findings": report.findings,
            "warnings": report.warnings,
            "exit_code": ended.exit.code(),
            "complete": ended.is_whole(),
        }))?,
        false => print_report(&mut io::stdout(), report)?,
    }
    say(summary(&ended));
    Ok(foreground::verdict(&ended))
}

fn summary(ended: &Ended) -> String {
    let found = match ended.observed.report.findings.len() {
        0 if !ended.is_whole() => return "no verdict: the program did not run to its end".into(),
        0 => "no findings".into(),
        count => counted(count, "finding"),
    };
    let found = match ended.observed.report.warnings.len() {
        0 => found,
        count => format!("{found}, {}", counted(count, "warning")),
    };
    match ended.exit {
        _ if !ended.is_whole() => format!("{found}; the program did not run to its end"),
        Exit::Code(code @ 1..) => format!("{found}; the program exited with code {code}"),
        _ => found,
    }
}
