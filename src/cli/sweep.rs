//! `warpdeck sweep`: which value of a macro or an argument is fastest.

use std::fs::File;
use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};

use super::execute::{Runnable, Where};
use super::outputs::Output;
use super::print_sheet;
use crate::folders::Folders;
use crate::host::scheduler::JobMode;
use crate::run::sweep::{Axis, Parameter, Plan, Results, Row, Sweep};
use crate::ui;

#[derive(clap::Args)]
#[command(mut_arg("defines", |it| it.value_name("NAME=A,B,C").help("Sweep a macro over these values")))]
pub struct Args {
    #[command(flatten)]
    what: Runnable,
    #[command(flatten)]
    at: Where,
    /// Sweep a program argument over these values. It takes the place of {} in ARGS, or comes last
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true)]
    arg: Option<String>,
    /// Time only this kernel, and not all of a run's together
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,
    /// Counted runs of each variant
    #[arg(long, value_name = "N", default_value_t = Plan::REPEATS)]
    repeats: NonZeroU32,
    /// Runs of each variant before those
    #[arg(long, value_name = "N", default_value_t = Plan::WARM_UPS)]
    warm_ups: u32,
    /// Write the results to this file too. With -, print them in place of the chart
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Args { what, at, csv, .. } = &args;
    let plan = args.plan()?;
    let mut files = csv.iter().filter(|path| path.as_os_str() != "-");
    files.try_for_each(|path| Output::Sweep.check(path))?;
    let place = at.place(what, JobMode::Interactive)?;
    let sweep = Sweep {
        plan,
        build: what.program.request(place.target())?,
        place,
        context: what.context()?,
        folders: Folders::of_user(),
    };
    let results = what.program.with_tools(|_, cancel| {
        let mut progress = Progress::default();
        sweep.run(cancel, &mut |results| progress.show(results))
    })?;
    match csv {
        Some(path) if path.as_os_str() == "-" => {
            results.write_csv(io::stdout())?;
            if let Some(warning) = ui::sweep::warning(&results) {
                writeln!(io::stderr(), "warpdeck: {warning}")?;
            }
        }
        _ => {
            print_sheet(|sheet| ui::sweep::report(&results, sheet))?;
            if let Some(path) = csv {
                Output::Sweep.check(path)?;
                let written = File::create(path).and_then(|file| results.write_csv(file));
                written.with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
    }
    Ok(ExitCode::from(u8::from(
        results.rows.iter().all(Row::has_failed),
    )))
}

impl Args {
    fn plan(&self) -> anyhow::Result<Plan> {
        let macros = self.what.program.defines().iter().map(Axis::of_macro);
        let argument = self
            .arg
            .iter()
            .map(|list| Axis::new(Parameter::Argument, list));
        let mut plan = Plan::new(macros.chain(argument).collect::<Result<_, _>>()?)?;
        (plan.warm_ups, plan.repeats, plan.kernel) =
            (self.warm_ups, self.repeats, self.kernel.clone());
        Ok(plan)
    }
}

/// A bar on a terminal, and a line for each stage elsewhere.
struct Progress(ProgressBar);

impl Default for Progress {
    fn default() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}");
        Self(ProgressBar::no_length().with_style(style.expect("a valid template")))
    }
}

impl Progress {
    fn show(&mut self, results: &Results) {
        let (Self(bar), stage) = (self, results.stage.to_string());
        if bar.is_hidden() && bar.message() != stage {
            let _ = writeln!(io::stderr(), "warpdeck: {stage}");
        }
        bar.set_message(stage);
        bar.set_length(results.progress.1);
        bar.set_position(results.progress.0);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
