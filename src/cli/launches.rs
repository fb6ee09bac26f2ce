//! `warpdeck launches`: runs a program, and lists what it did on the GPU.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use serde_json::{Value, json};

use super::emulate::print_report;
use super::execute::{Invocation, Printing};
use super::profile::{counts, print_sheet};
use crate::emulator::Report;
use crate::host::scheduler::JobMode;
use crate::run::execution::Place;
use crate::run::instrument::Instrument;
use crate::run::launches::{self, Depth, Recording, units};
use crate::ui;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    invocation: Invocation,
    /// Print one JSON document; the program's own output goes to stderr
    #[arg(long)]
    json: bool,
    /// How many launches and copies to list
    #[arg(long, value_name = "N", default_value_t = 40, conflicts_with = "json")]
    rows: usize,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Args {
        invocation,
        json,
        rows,
    } = args;
    let place = invocation.place(JobMode::Interactive)?;
    if let Place::Cpu(..) = place {
        let counts = counts(&invocation)?;
        match json {
            true => writeln!(
                io::stdout(),
                "{:#}",
                json!({"emulated": counts.launches, "findings": counts.report.findings})
            )?,
            false => print_sheet(|sheet| ui::profile::counts(&counts, None, sheet))?,
        }
        return conclude(&counts.report, counts.failure.is_none());
    }
    invocation
        .program
        .with_tools(|builder, _| launches::check_cupti(builder))?;
    let instrument = Instrument::Recorder(invocation.program.settings().build.clone(), Depth::List);
    let printing = if json {
        Printing::Stderr
    } else {
        Printing::Stdout
    };
    let ended = invocation.execute(place, instrument, printing)?;
    let (status, observed) = ended.context("the program does not compile, so it did not run")?;
    let recording = observed
        .measured
        .launches()
        .context("nothing was recorded")??;
    if json {
        let mut document = document(&recording);
        document["findings"] = json!(observed.report.findings);
        document["exit_code"] = json!(status.code());
        writeln!(io::stdout(), "{document:#}")?;
    } else {
        print_sheet(|sheet| ui::launches::report(&recording, rows, sheet))?;
    }
    conclude(&observed.report, status.success())
}

fn conclude(report: &Report, succeeded: bool) -> anyhow::Result<ExitCode> {
    print_report(&mut io::stderr(), report)?;
    Ok(ExitCode::from(u8::from(
        !succeeded || !report.findings.is_empty(),
    )))
}

pub fn document(recording: &Recording) -> Value {
    let work = recording.work.iter().map(|work| {
        let (launch, at) = (work.launch.as_ref(), work.at.as_ref());
        json!({
            "kind": work.kind,
            "kernel": launch.map(|(kernel, _)| &kernel.name),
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
