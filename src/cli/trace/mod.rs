//! `warpdeck trace`: what each launch's threads did, as a table or as JSON.

mod json;
mod table;

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroU64;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;

use super::emulate::print_report;
use super::interrupts;
use super::program::Program;
use crate::compile::Target;
use crate::emulator::trace::{Detail, Launch, Line, Outcome, TraceOptions, Tracing};
use crate::emulator::{CheckLevel, EMULATION_NOTICE};
use crate::run::execution;
use crate::words::without_controls;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: Program,
    /// Print one JSON document; the program's own output goes to stderr
    #[arg(long)]
    json: bool,
    /// Also look for races, reads of unwritten memory, divergent barriers and leaks
    #[arg(long)]
    check: bool,
    /// End the program after its Nth launch
    #[arg(long, value_name = "N")]
    stop_after: Option<NonZeroU64>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Some(library) = args.program.artifact(Target::Emulator)? else {
        return Ok(ExitCode::FAILURE);
    };
    let settings = args.program.settings();
    let options = TraceOptions {
        settings: settings.trace,
        check_level: if args.check {
            CheckLevel::Full
        } else {
            CheckLevel::Basic
        },
        stop_after: args.stop_after.map(|nth| nth.get() - 1),
        detail: Detail::Counters,
    };
    let tracing = Tracing::new(&settings.emulator, options)
        .context("cannot make a temporary folder (set TMPDIR to one that you can write in)")?;
    let mut command = tracing.command(&library, &args.arguments);
    command.envs(args.program.environment()?.variables());
    if args.json {
        command.stdout(io::stderr());
    }
    writeln!(io::stderr(), "warpdeck: {EMULATION_NOTICE}")?;
    let (tracing, mut launches) = (Arc::new(tracing), Vec::new());
    let stopper = Arc::clone(&tracing);
    let outcome = interrupts::handling(
        move |_| stopper.stop(),
        || {
            execution::trace(&tracing, command, settings.run.time_limit, &mut |launch| {
                launches.push(launch)
            })
        },
    )?;
    if args.json {
        writeln!(io::stdout(), "{:#}", json::document(&launches, &outcome))?;
    } else {
        write!(
            io::stdout(),
            "{}",
            without_controls(&table::table(&launches))
        )?;
    }
    print_report(&mut io::stderr(), &outcome.report)?;
    writeln!(io::stderr(), "warpdeck: {}", summary(&launches, &outcome))?;
    Ok(super::run::exit_code(outcome.status))
}

fn summary(listed: &[Launch], outcome: &Outcome) -> String {
    let mut text = match outcome.launches {
        0 => "no kernel was launched".to_owned(),
        1 => "1 launch".to_owned(),
        count => format!("{count} launches"),
    };
    if outcome.launches > listed.len() as u64 {
        text += &format!(
            ", {} of them listed (the setting trace.launches lists more)",
            listed.len()
        );
    }
    text + if outcome.stopped {
        "; the program was stopped there"
    } else {
        ""
    }
}

/// The compiler's own glue has no line, and matters only if it uses memory.
fn is_shown(line: &Line) -> bool {
    line.at.is_some() || line.counters() != Default::default()
}
