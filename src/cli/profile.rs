//! `warpdeck profile`: what limits a kernel.

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::process::ExitCode;

use anyhow::Context;
use serde_json::{Value, json};

use super::emulate::print_report;
use super::execute::{Runnable, Where};
use super::foreground::progress_lines;
use super::{interrupts, print_sheet, say};
use crate::folders::Folders;
use crate::host::Exit;
use crate::host::scheduler::JobMode;
use crate::run::NEEDS_GPU;
use crate::run::ncu::{Choice, NoCounters};
use crate::run::profile::{self, Compared, Counts, Extent};
use crate::ui;
use crate::words::without_controls;

const NO_PROGRAM: &str = "the program does not compile, so it was not profiled";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    what: Runnable,
    #[command(flatten)]
    at: Where,
    /// Profile only this kernel
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,
    /// Which of a kernel's launches to profile, from 1
    #[arg(long, value_name = "N", default_value_t = NonZeroU32::MIN)]
    launch: NonZeroU32,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Args {
        what,
        at,
        kernel,
        launch,
        json,
    } = &args;
    let place = at.place(what, JobMode::Interactive)?;
    let is_command = what.command()?.is_some();
    anyhow::ensure!(!(is_command && place.is_cpu()), NEEDS_GPU);
    let mut document = json!({"profiles": [], "no_counters": "there is no GPU", "timings": null});
    let mut on_gpu = None;
    if !place.is_cpu() {
        let request = what.built(place)?.context(NO_PROGRAM)?;
        let choice = Choice {
            kernel: kernel.clone(),
            launch: *launch,
        };
        let run = |_: &_, cancel: &_| profile::run(&request, &choice, &Folders::of_user(), cancel);
        let profiled = what.program.with_tools(run)?;
        write!(io::stderr(), "{}", without_controls(&profiled.output))?;
        print_report(&mut io::stderr(), &profiled.report)?;
        profiled.no_gpu.iter().for_each(say);
        on_gpu = Some(verdict(
            Some(profiled.exit).filter(|exit| *exit != Exit::SUCCESS),
        ));
        let why = match profiled.counters {
            Ok(profiles) => {
                let source = what.program.source();
                print_profiles(
                    &profile::compare(profiles, source, &Folders::of_user()),
                    *json,
                )?;
                return Ok(on_gpu.unwrap_or_default());
            }
            Err(why) if !why.has_stand_ins() => anyhow::bail!(without_controls(&why.to_string())),
            Err(why) => why,
        };
        print_timings(&why, profiled.timings.as_ref(), *json, &mut document)?;
    }
    if is_command {
        if *json {
            document["emulated"] = Value::Null;
            super::json::print(&document)?;
        }
        return Ok(on_gpu.unwrap_or_default());
    }
    let extent = on_gpu.map_or(Extent::Whole, |_| Extent::CountedLaunches);
    let counts = counts(what, extent)?;
    print_report(&mut io::stderr(), &counts.report)?;
    if *json {
        document["emulated"] = json!(counts.launches);
        super::json::print(&document)?;
    } else {
        print_sheet(|sheet| ui::profile::counts(&counts, kernel.as_deref(), sheet))?;
    }
    Ok(on_gpu.unwrap_or_else(|| verdict(counts.failure)))
}

/// Says how the program failed, if it did.
fn verdict(failure: Option<Exit>) -> ExitCode {
    failure.map_or(ExitCode::SUCCESS, |exit| {
        say(format!("the program ended with {exit}"));
        ExitCode::FAILURE
    })
}

fn print_profiles(compared: &[Compared], json: bool) -> io::Result<()> {
    if json {
        let profiles = compared.iter().map(|Compared { now, before }| {
            let mut profile = json!(now);
            profile["limited_by"] = json!(now.limit());
            profile["before"] = json!(before);
            profile
        });
        let profiles: Value = profiles.collect();
        let document =
            json!({"profiles": profiles, "no_counters": null, "timings": null, "emulated": null});
        super::json::print(&document)?;
    } else {
        print_sheet(|sheet| ui::profile::profiles(compared, sheet))?;
    }
    Ok(())
}

fn print_timings(
    why: &NoCounters,
    timings: Option<&profile::Timings>,
    json: bool,
    document: &mut Value,
) -> io::Result<()> {
    if !json {
        return print_sheet(|sheet| ui::profile::stand_in(why, timings, sheet));
    }
    document["no_counters"] = json!(why.to_string());
    document["timings"] = json!(
        timings
            .and_then(|it| it.as_ref().ok())
            .map(super::launches::document)
    );
    Ok(())
}

/// Builds the program for the emulator, and counts its memory traffic there.
fn counts(what: &Runnable, extent: Extent) -> anyhow::Result<Counts> {
    let request = what.built(what.context()?.cpu())?.context(NO_PROGRAM)?;
    say("counting memory traffic on the CPU");
    let count = |cancel: &_| {
        profile::count(
            request,
            extent,
            &Folders::of_user(),
            cancel,
            &mut progress_lines(),
        )
    };
    Ok(interrupts::cancellable(count)?)
}
