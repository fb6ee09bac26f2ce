//! `warpdeck check`: runs a program and reports its faults.

use std::io::{self, Write};
use std::process::{ExitCode, ExitStatus};

use super::emulate::print_report;
use super::execute::{Invocation, Printing};
use crate::emulator::{CheckLevel, Finding, FindingKind};
use crate::host::On;
use crate::host::scheduler::JobMode;
use crate::run::execution::Place;
use crate::run::instrument::Instrument;
use crate::run::sanitizer;
use crate::words::counted;

#[derive(clap::Args)]
#[command(mut_arg("on", |it| it.help("Where to run it. Auto is the CPU, and on a GPU Compute Sanitizer checks it").hide_possible_values(true).value_name("auto|cpu|gpu|slurm|sge")))]
pub struct Args {
    #[command(flatten)]
    invocation: Invocation,
    /// Print one JSON document; the program's own output goes to stderr
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (invocation, program) = (&args.invocation, &args.invocation.program);
    let settings = program.settings();
    let place = match invocation.on {
        On::Auto | On::Cpu => Place::Cpu(settings.emulator.clone(), CheckLevel::Full),
        On::Gpu | On::Slurm | On::Sge => {
            let place = invocation.place(JobMode::Interactive)?;
            program.with_tools(|builder, _| sanitizer::find(builder))?;
            place
        }
    };
    let printing = if args.json {
        Printing::Stderr
    } else {
        Printing::Stdout
    };
    let instrument = Instrument::Sanitizer(settings.build.clone());
    let Some((status, observed)) = invocation.execute(place, instrument, printing)? else {
        let error = "the program does not compile, so it was not checked";
        if args.json {
            writeln!(io::stdout(), "{:#}", serde_json::json!({ "error": error }))?;
        }
        anyhow::bail!(error);
    };
    let report = observed.report;
    let findings = &report.findings;
    if args.json {
        let document = serde_json::json!({ "findings": findings, "exit_code": status.code() });
        writeln!(io::stdout(), "{document:#}")?;
    } else {
        print_report(&mut io::stdout(), &report)?;
    }
    writeln!(io::stderr(), "warpdeck: {}", summary(findings, status))?;
    Ok(match (findings.is_empty(), status.code()) {
        (false, _) => ExitCode::FAILURE,
        (true, Some(_)) if super::interrupts::last().is_none() => ExitCode::SUCCESS,
        // A program that was cut short has not been shown to be clean.
        (true, _) => super::run::exit_code(status),
    })
}

fn summary(findings: &[Finding], status: ExitStatus) -> String {
    let found = match findings.len() {
        0 => "no findings".into(),
        count => counted(count, "finding"),
    };
    let gave_up =
        |it: &Finding| matches!(it.kind, FindingKind::Unsupported | FindingKind::LinkFailed);
    match status.code().filter(|_| !findings.iter().any(gave_up)) {
        Some(0) => found,
        Some(code) => format!("{found}; the program exited with code {code}"),
        None => format!("{found}; the program did not run to its end"),
    }
}
