//! `warpdeck doctor`: exits with 1 if a check fails.

use std::io::{self, Write};
use std::process::ExitCode;

use super::interrupts;
use crate::doctor::{self, Check, Health};
use crate::folders::Folders;
use crate::host::Environment;
use crate::settings::Trust;
use crate::words::without_controls;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (project, mut checks) = (std::env::current_dir()?, Vec::new());
    let mut report = |check: Check| {
        if !args.json {
            let _ = writeln!(io::stdout(), "{}", without_controls(&check.to_string()));
        }
        checks.push(check);
    };
    interrupts::cancellable(|cancel| {
        let (environment, folders) = (Environment::current(), Folders::of_user());
        crate::runtime::examine(
            environment,
            folders,
            project,
            Trust::Implied,
            cancel,
            &mut report,
        );
    });
    let ok = checks.iter().all(|check| check.health != Health::Failure);
    match args.json {
        true => super::json::print(&serde_json::json!({ "ok": ok, "checks": checks }))?,
        false => writeln!(io::stdout(), "\n{}", doctor::summary(&checks))?,
    }
    Ok(ExitCode::from(u8::from(!ok)))
}
