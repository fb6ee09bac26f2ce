//! `warpdeck compare`: whether two kernels agree, and which is faster.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{anyhow, ensure};
use serde_json::{Value, json};

use super::execute::{Runnable, Where};
use super::open::resolve;
use super::trace::estimate_json;
use super::{print_sheet, say};
use crate::emulator::estimate::Card;
use crate::folders::Folders;
use crate::host::On;
use crate::host::scheduler::JobMode;
use crate::run::compare::{Comparison, Contender, Report, Stage, kernels_of};
use crate::ui;

const SIDES: &str = "Each is FILE[:KERNEL][@REVISION], for a launch file or a source. \
                     B may be a kernel or a git revision alone, and is HEAD if left out";
const KEYS: [&str; 2] = ["a", "b"];

#[derive(clap::Args)]
#[command(mut_arg("command", |it| it.hide(true)))]
#[command(mut_arg("sources", |it| it.value_name("A B").help(SIDES)))]
#[command(mut_arg("arguments", |it| it.help("The program's own arguments, or NAME=VALUE for both launch files")))]
pub struct Args {
    #[command(flatten)]
    what: Runnable,
    #[command(flatten)]
    at: Where,
    /// Estimate for this GPU, such as h100 or t4, and use no real one
    #[arg(long = "for", value_name = "GPU")]
    gpu: Option<Card>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    let contenders = contenders(&args)?;
    args.what.program.sources = vec![contenders[0].file.clone()];
    let Args { what, at, .. } = &args;
    let context = what.context()?;
    let place = match args.gpu {
        Some(_) => {
            ensure!(
                matches!(at.on, On::Auto | On::Cpu),
                "--for estimates on the CPU, so it cannot go with that --on"
            );
            context.cpu()
        }
        None => at.place(what, JobMode::Interactive)?,
    };
    let comparison = Comparison {
        contenders,
        build: what.program.request(place.target())?,
        gpu: (args.gpu.or(what.program.settings().trace.estimate_for)).unwrap_or_default(),
        place,
        context,
        folders: Folders::of_user(),
    };
    let show = |stage: Stage| {
        if io::stderr().is_terminal() {
            say(stage);
        }
    };
    let report = what
        .program
        .with_tools(|_, cancel| comparison.run(cancel, &mut { show }))?;
    match args.json {
        true => super::json::print(&document(&report))?,
        false => print_sheet(|sheet| ui::compare::report(&report, sheet))?,
    }
    Ok(ExitCode::from(u8::from(
        report.agreement.agrees() == Some(false),
    )))
}

fn contenders(args: &Args) -> anyhow::Result<[Contender; 2]> {
    let words = Vec::from_iter(
        args.what
            .program
            .sources
            .iter()
            .map(|it| it.to_string_lossy()),
    );
    let (a, b) = match &words[..] {
        [a] => (a, "@HEAD"),
        [a, b] => (a, &**b),
        _ => anyhow::bail!("name two things to compare. {SIDES}"),
    };
    let mut a = Contender::parse(a, None, |_| false).map_err(|why| anyhow!(why))?;
    let is_kernel = |word: &str| {
        let is_it = |name: &String| name == word || name.rsplit(':').next() == Some(word);
        word.contains('<') || kernels_of(&a.file).iter().any(is_it)
    };
    let mut b = Contender::parse(b, Some(&a), is_kernel).map_err(|why| anyhow!(why))?;
    (a.file, b.file) = (resolve(&a.file)?, resolve(&b.file)?);
    Ok([a, b])
}

fn document(report: &Report) -> Value {
    let side = |index: usize| {
        let (side, shares) = (&report.sides[index], report.shares(index));
        json!({
            "file": side.contender.file.to_string_lossy(),
            "revision": side.contender.revision,
            "kernel": side.kernel,
            "grid": side.shape.grid,
            "block": side.shape.block,
            "launch_from": side.origin,
            "ns": report.ns(index).map(|it| it.round() as u64),
            "spread": report.spread(index),
            "memory_share": shares.memory,
            "arithmetic_share": shares.arithmetic,
            "estimate": side.estimate.as_ref().map(estimate_json),
        })
    };
    let estimated_for = report.sides[0]
        .estimate
        .as_ref()
        .map(|it| it.gpu.to_string());
    json!({
        "a": side(0),
        "b": side(1),
        "agree": report.agreement.agrees(),
        "outputs": report.agreement.outputs,
        "faster": report.faster().map(|it| KEYS[it]),
        "ratio": report.ratio(),
        "estimated": report.timings.is_none(),
        "gpu": report.timings.as_ref().map(|it| it.gpu.name.clone()).or(estimated_for),
        "rounds": report.timings.as_ref().map(|it| it.ns[0].len()),
        "verdict": ui::compare::verdict(report),
        "why": report.why(),
        "warnings": report.warnings(),
    })
}
