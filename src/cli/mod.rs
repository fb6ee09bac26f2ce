//! The command line: one file a subcommand, each with its `Args` and its `run`.

mod gpus;
mod new;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Option<Subcommand>,
}

#[derive(clap::Subcommand)]
enum Subcommand {
    /// Start a file from a sample, or list the samples
    New(new::Args),
    /// Show every GPU's memory, utilization and processes
    Gpus(gpus::Args),
}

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
        Some(Subcommand::New(args)) => new::run(args),
        Some(Subcommand::Gpus(args)) => gpus::run(args),
        None => Ok(ExitCode::SUCCESS),
    }
}
