//! `warpdeck launches`: runs a program, and lists what it did on the GPU.

use std::io;
use std::process::ExitCode;

use anyhow::Context;
use serde_json::{Value, json};

use super::emulate::print_report;
use super::execute::{Runnable, Where};
use super::foreground::{self, Printing};
use super::print_sheet;
use crate::host::Exit;
use crate::host::scheduler::JobMode;
use crate::run::launches::{Depth, Recording, units};
use crate::run::profile::{Counts, Extent};
use crate::run::{Instrument, check_cupti};
use crate::ui;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    what: Runnable,
    #[command(flatten)]
    at: Where,
    /// Print one JSON document; the program's own output goes to stderr
    #[arg(long)]
    json: bool,
    /// How many launches and copies to list
    #[arg(long, value_name = "N", default_value_t = 40, conflicts_with = "json")]
    rows: usize,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let what = &args.what;
    let place = args.at.place(what, JobMode::Interactive)?;
    let instrument = if place.is_cpu() && what.command()?.is_none() {
        Extent::Whole.instrument()
    } else if place.is_cpu() {
        Instrument::Recorder(Depth::List)
    } else {
        what.program.with_tools(|builder, _| check_cupti(builder))?;
        Instrument::Recorder(Depth::List)
    };
    let (printing, mut counted) = (Printing::beside_json(args.json), Vec::new());
    let ended = what.execute(place, instrument, printing, &mut |it| {
        counted.push(it.into())
    })?;
    let ended = ended.context("the program does not compile, so it did not run")?;
    let recording = ended.observed.measured.clone().launches().transpose()?;
    let counts = Counts::new(counted, &ended);
    if args.json {
        let emulated = || json!({"emulated": counts.launches, "launch_count": counts.launch_count});
        let mut document = recording.as_ref().map_or_else(emulated, document);
        document["findings"] = json!(counts.report.findings);
        document["exit_code"] = json!(ended.exit.code());
        document["complete"] = json!(ended.is_whole());
        super::json::print(&document)?;
    } else {
        print_sheet(|sheet| match &recording {
            Some(recording) => ui::launches::report(recording, args.rows, sheet),
            None => ui::profile::counts(&counts, None, sheet),
        })?;
    }
    print_report(&mut io::stderr(), &counts.report)?;
    Ok(match ended.exit {
        Exit::SUCCESS => foreground::verdict(&ended),
        _ => ExitCode::FAILURE,
    })
}

pub fn document(recording: &Recording) -> Value {
    let work = recording.work.iter().map(|work| {
        let (launch, at) = (work.launch.as_ref(), work.at.as_ref());
        json!({
            "kind": work.kind,
            "kernel": launch.map(|(kernel, _)| &kernel.name),
            "own": work.is_own(),
            "grid": launch.map(|(_, shape)| shape.grid),
            "block": launch.map(|(_, shape)| shape.block),
            "file": at.map(|at| at.file.to_string_lossy()),
            "line": at.map(|at| at.line),
            "device": work.device,
            "stream": work.stream,
            "start_ns": work.start_ns,
            "duration_ns": work.duration_ns,
            "bytes": launch.is_none().then_some(work.bytes),
            "gb_per_s": units::gigabytes_a_second(work.bytes, work.duration_ns),
        })
    });
    let totals = recording.totals.iter().map(|total| {
        json!({
            "kind": total.kind,
            "kernel": total.kernel.as_ref().map(|kernel| &kernel.name),
            "own": total.is_own(),
            "count": total.count,
            "duration_ns": total.duration_ns,
            "bytes": total.kernel.is_none().then_some(total.bytes),
        })
    });
    json!({
        "work": work.collect::<Value>(),
        "totals": totals.collect::<Value>(),
        "span_ns": recording.span_ns,
        "untimed": recording.untimed,
        "cut_short": recording.cut_short,
    })
}
