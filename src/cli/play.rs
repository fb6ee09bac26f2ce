//! The hidden subcommand that a launch file's program is, on a GPU.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use super::emulate::print_report;
use crate::emulator::Report;
use crate::launch::contest::Contest;
use crate::launch::{Gpu, Plan, PlayOptions, play};

#[derive(clap::Args)]
pub struct Args {
    program: PathBuf,
    #[command(flatten)]
    options: PlayOptions,
}

pub fn run(Args { program, options }: Args) -> anyhow::Result<ExitCode> {
    let mut plan = Plan::read(&program)?;
    let setup = options.apply(&mut plan)?;
    if options.rival.against.is_some() {
        Contest::on_gpu(&plan, &setup, (&options.rival, &|it| options.apply(it)))?;
        return Ok(ExitCode::SUCCESS);
    }
    let gpu = Gpu::new(&plan)?;
    let findings = match play((&plan, &setup), &options, gpu, Gpu::new, None) {
        Ok(findings) if findings.is_empty() => return Ok(ExitCode::SUCCESS),
        Ok(findings) => findings,
        Err(error) => {
            super::say(format!("{error:#}"));
            Vec::new()
        }
    };
    let report = Report {
        findings,
        ..Report::default()
    };
    print_report(&mut io::stderr(), &report)?;
    Ok(ExitCode::FAILURE)
}
