//! `warpdeck setup`, and the same offer from any command that finds a part missing.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::bail;
use indicatif::{ProgressBar, ProgressStyle};

use super::interrupts;
use crate::compile::setup::{self, Plan, Progress};
use crate::compile::{Builder, Component, Release};
use crate::folders::Folders;
use crate::host::{Environment, modules};
use crate::settings::{self, PROJECT_FILE, Trust};

#[derive(clap::Args)]
pub struct Args {
    /// Libraries and tools to install. The compiler comes too, unless these are tools and there is one
    components: Vec<Component>,
    /// The release to install, 13 or 12. By default it is the newest that the driver and the GPUs can run
    #[arg(long, value_name = "VERSION")]
    cuda: Option<Release>,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Clone, Copy, clap::Args)]
pub struct Consent {
    /// Install what is missing without asking
    #[arg(short, long)]
    yes: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let builder = builder();
    let has_other = builder.toolkit().is_ok_and(|toolkit| !toolkit.is_ours());
    let are_tools =
        !args.components.is_empty() && args.components.iter().all(|it| it.stands_alone());
    let comes_alone = args.components == [Component::Cmake] || are_tools && has_other;
    let compiler = (args.cuda.is_some() || !comes_alone)
        .then(|| (args.cuda).unwrap_or_else(|| builder.release_for(Component::Compiler)));
    let wanted = compiler
        .iter()
        .map(|_| Component::Compiler)
        .chain(args.components);
    let wanted = Vec::from_iter(wanted.map(|part| match compiler {
        Some(release) if part != Component::Cmake => (release, part),
        _ => (builder.release_for(part), part),
    }));
    let plan = Plan::of(&builder.folders, wanted.iter().copied()).explained(&builder);
    carry_out(plan, &builder, args.consent, args.cuda)?;
    let Some(release) = compiler else {
        for root in BTreeSet::from_iter(wanted.iter().map(|(it, _)| it.root(&builder.folders))) {
            writeln!(io::stdout(), "Installed in {}", root.display())?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    let root = release.root(&builder.folders);
    let (mut out, nvcc) = (io::stdout(), root.join("bin/nvcc"));
    writeln!(out, "{release} is installed: {}", nvcc.display())?;
    let used = builder.toolkit()?;
    if Some(used.root()) != root.canonicalize().ok().as_deref() {
        writeln!(
            out,
            "Builds here use {}, which comes first. To change that, set nvcc = {:?} under [build].",
            used.nvcc().display(),
            root.display().to_string()
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

/// What a build in this folder would have, with those of its modules that load.
fn builder() -> Builder {
    let (folders, login) = (Folders::of_user(), Environment::current());
    let settings = settings::load(&folders, ".".as_ref(), Trust::Implied).settings;
    Builder {
        environment: modules::loaded(&login, &settings.modules.load).unwrap_or(login),
        settings: settings.build,
        folders,
    }
}

/// Shows what a missing component costs, asks, and installs it.
pub fn offer(builder: &Builder, component: Component, consent: Consent) -> anyhow::Result<()> {
    carry_out(Plan::new(builder, &[component]), builder, consent, None)
}

fn carry_out(
    plan: Plan,
    builder: &Builder,
    consent: Consent,
    chosen: Option<Release>,
) -> anyhow::Result<()> {
    if plan.is_empty() {
        return Ok(());
    }
    let (plan, mut out) = (plan.or_module(builder), io::stderr());
    for remark in &plan.remarks {
        writeln!(out, "{remark}")?;
    }
    let titles = Vec::from_iter(plan.components.iter().map(|part| part.title())).join(", ");
    let cost = plan.cost();
    writeln!(
        out,
        "Not installed yet: {titles}.\nIt needs no root: {cost}."
    )?;
    if let Some(module) = &plan.module {
        writeln!(
            out,
            "The module {module} needs no download: `module load {module}`, or \
             load = [\"{module}\"] under [modules] in {PROJECT_FILE}."
        )?;
    }
    if !consent.yes && !agrees()? {
        let extras = plan
            .components
            .iter()
            .filter(|&&it| it != Component::Compiler);
        let mut words: String = extras.map(|part| format!(" {part}")).collect();
        words.extend(chosen.map(|it| format!(" --cuda {}", it.version().major)));
        bail!("nothing was installed. To install it, run `warpdeck setup{words} --yes`");
    }
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{msg} {wide_bar} {percent}%")?);
    let mut last = None;
    let mut show = |progress| {
        show_progress(&bar, progress, last);
        last = Some(progress);
    };
    Ok(interrupts::cancellable(|cancel| {
        let installed = setup::install(&plan, &builder.environment, cancel, &mut show);
        bar.finish_and_clear();
        installed
    })?)
}

/// Input that is not a terminal belongs to the user's program, and is left unread.
fn agrees() -> io::Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(false);
    }
    write!(io::stderr(), "Install it? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// A bar on a terminal, and elsewhere a line for each quarter.
fn show_progress(bar: &ProgressBar, progress: Progress, last: Option<Progress>) {
    let describe = |progress| match progress {
        Progress::Waiting => "Waiting for another warpdeck that is installing".to_owned(),
        Progress::Working { done_mb, total_mb } => {
            format!("Installing: {}%", done_mb * 4 / total_mb * 25)
        }
    };
    match progress {
        _ if bar.is_hidden() && last.map(describe) == Some(describe(progress)) => {}
        _ if bar.is_hidden() => drop(writeln!(io::stderr(), "{}", describe(progress))),
        Progress::Waiting => bar.set_message(describe(progress)),
        Progress::Working { done_mb, total_mb } => {
            bar.set_length(total_mb);
            bar.set_position(done_mb);
            bar.set_message("Installing");
        }
    }
}
