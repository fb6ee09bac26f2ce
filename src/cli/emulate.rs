//! The hidden child that is an emulated program, and the printing of what a run found.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::program::print_diagnostics;
use crate::emulator::{Report, cudart};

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

pub fn print_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    print_diagnostics(out, &crate::run::rows(report))
}
