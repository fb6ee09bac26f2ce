//! Running a program on the CPU: the parent's side for `run` and `check`, and the hidden child.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{ExitCode, ExitStatus, Stdio};

use anyhow::Context;

use super::build::{Program, print_diagnostics};
use super::run::wait_for;
use crate::emulator::{EMULATION_NOTICE, EmulatedRun, Report, Scrutiny, cudart};
use crate::toolchain::{Target, execution};

#[derive(clap::Args)]
pub struct Args {
    folder: PathBuf,
    library: PathBuf,
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    match cudart::host(&args.folder, &args.library, args.arguments)? {}
}

/// Builds the program and runs it to its end. `None` means that it does not compile.
pub fn emulate(
    program: &Program,
    arguments: &[OsString],
    scrutiny: Scrutiny,
    stdout: Stdio,
) -> anyhow::Result<Option<(ExitStatus, Report)>> {
    let Some(library) = program.artifact(Target::Emulator)? else {
        return Ok(None);
    };
    let run = EmulatedRun::new(&program.settings().emulator, scrutiny)
        .context("cannot make a temporary folder (set TMPDIR to one that you can write in)")?;
    let (child, arguments) = run.command(&library, arguments);
    writeln!(io::stderr(), "warpdeck: {EMULATION_NOTICE}")?;
    let status = wait_for(
        program
            .environment()?
            .command(child)
            .args(arguments)
            .stdout(stdout),
        program.settings().run.time_limit,
    )?;
    let report = run.report(status.code());
    Ok(Some((status, report.context("cannot read the findings")?)))
}

pub fn print_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    print_diagnostics(out, &execution::rows(report))
}
