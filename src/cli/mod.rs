//! The command line: one file a subcommand, each with its `Args` and its `run`.

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Option<Subcommand>,
}

#[derive(clap::Subcommand)]
enum Subcommand {}

/// The exit code when warpdeck itself could not do what was asked.
const FAILED: u8 = 2;

pub fn main() -> ExitCode {
    dispatch(Cli::parse()).unwrap_or_else(|error| {
        eprintln!("warpdeck: {error:#}");
        ExitCode::from(FAILED)
    })
}

fn dispatch(cli: Cli) -> anyhow::Result<ExitCode> {
    match cli.command {
        None => Ok(ExitCode::SUCCESS),
    }
}
