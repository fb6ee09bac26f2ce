//! The hidden child that is an emulated program, and the printing of what a run found.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use super::program::print_diagnostics;
use crate::emulator::{Report, cudart};
use crate::host::confine;
use crate::launch::{self, Plan, PlayOptions};

#[derive(clap::Args)]
pub struct Args {
    folder: PathBuf,
    library: PathBuf,
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    confine::enter_if_asked(Some(&args.folder))?;
    if Plan::is_in(&args.library) {
        let options = PlayOptions::parse_from(args.arguments);
        match launch::play_on_cpu(&args.folder, &args.library, &options)? {}
    }
    match cudart::host(&args.folder, &args.library, args.arguments)? {}
}

pub fn print_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    print_diagnostics(out, &crate::run::rows(report))
}
