//! `warpdeck trace`: what each launch's threads did, as a table or as JSON.

mod json;
mod table;

pub(super) use json::estimate_json;

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::process::ExitCode;

use super::emulate::print_report;
use super::execute::Runnable;
use super::foreground::{self, Printing};
use super::say;
use crate::emulator::CheckLevel;
use crate::emulator::estimate::Card;
use crate::emulator::trace::{Detail, Launch, Line, Listed, TraceOptions, TraceSettings};
use crate::emulator::tracing::Outcome;
use crate::run::{Ending, Instrument};
use crate::words::without_controls;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    what: Runnable,
    /// Print one JSON document; the program's own output goes to stderr
    #[arg(long)]
    json: bool,
    /// Also look for races, reads of unwritten memory, divergent barriers and leaks
    #[arg(long)]
    check: bool,
    /// End the program after its Nth launch
    #[arg(long, value_name = "N")]
    stop_after: Option<NonZeroU64>,
    /// Estimate each launch's time on this GPU, such as h100, a100, t4 or rtx4090
    #[arg(long = "for", value_name = "GPU")]
    gpu: Option<Card>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let settings = args.what.program.settings().trace;
    let options = TraceOptions {
        settings: TraceSettings {
            estimate_for: args.gpu.or(settings.estimate_for),
            ..settings
        },
        check_level: if args.check {
            CheckLevel::Full
        } else {
            CheckLevel::Basic
        },
        stop_after: args.stop_after.map(|nth| nth.get() - 1),
        detail: Detail::Counters,
        listed: Listed::Kernels,
    };
    let (place, printing) = (args.what.context()?.cpu(), Printing::beside_json(args.json));
    let mut launches = Vec::new();
    let listed = &mut |launch| launches.push(launch);
    let Some(ended) = (args.what).execute(place, Instrument::Trace(options), printing, listed)?
    else {
        super::json::fail("the program does not compile, so it was not traced");
        return Ok(ExitCode::FAILURE);
    };
    let mut outcome = ended.observed.measured.trace();
    outcome.stopped |= ended.ending != Ending::ByItself;
    if args.json {
        super::json::print(&json::document(&launches, outcome, &ended))?;
    } else {
        write!(
            io::stdout(),
            "{}",
            without_controls(&table::table(&launches))
        )?;
    }
    print_report(&mut io::stderr(), &ended.observed.report)?;
    say(summary(&launches, outcome));
    Ok(foreground::exit_code(ended.exit))
}

fn summary(listed: &[Launch], outcome: Outcome) -> String {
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
