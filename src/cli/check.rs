//! `warpdeck check`: runs a program and reports its faults.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{ExitCode, ExitStatus, Stdio};

use super::build::Program;
use super::emulate::{emulate, print_report};
use crate::emulator::findings::counted;
use crate::emulator::{Finding, FindingKind, Scrutiny};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: Program,
    /// Where to run it
    #[arg(long, value_enum, default_value_t = On::Auto)]
    on: On,
    /// Print one JSON document; the program's own output goes to stderr
    #[arg(long)]
    json: bool,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum On {
    Auto,
    Cpu,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.on {
        On::Auto | On::Cpu => on_cpu(&args),
    }
}

fn on_cpu(args: &Args) -> anyhow::Result<ExitCode> {
    let stdout = match args.json {
        true => io::stderr().into(),
        false => Stdio::inherit(),
    };
    let Some((status, report)) = emulate(&args.program, &args.arguments, Scrutiny::Check, stdout)?
    else {
        let error = "the program does not compile, so it was not checked";
        if args.json {
            writeln!(io::stdout(), "{:#}", serde_json::json!({ "error": error }))?;
        }
        anyhow::bail!(error);
    };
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
        (true, Some(_)) => ExitCode::SUCCESS,
        // A program that was cut short has not been shown to be clean.
        (true, None) => super::run::exit_code(status),
    })
}

fn summary(findings: &[Finding], status: ExitStatus) -> String {
    let found = match findings.len() {
        0 => "no findings".into(),
        count => counted(count as u64, "finding"),
    };
    let gave_up =
        |it: &Finding| matches!(it.kind, FindingKind::Unsupported | FindingKind::LinkFailed);
    match status.code().filter(|_| !findings.iter().any(gave_up)) {
        Some(0) => found,
        Some(code) => format!("{found}; the program exited with code {code}"),
        None => format!("{found}; the program did not run to its end"),
    }
}
