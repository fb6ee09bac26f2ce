//! `warpdeck setup`, and the same offer from any command that finds a part missing.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::bail;
use indicatif::{ProgressBar, ProgressStyle};

use super::interrupts;
use crate::compile::setup::{self, CUDA_VERSION, Plan, Progress};
use crate::compile::{Component, Toolkit};
use crate::folders::Folders;
use crate::host::{Environment, modules};
use crate::settings::{self, PROJECT_FILE, Trust};

#[derive(clap::Args)]
pub struct Args {
    /// Libraries and tools to install. The compiler comes too, unless these are tools and there is one
    components: Vec<Component>,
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
    let folders = Folders::of_user();
    let are_tools = args.components.iter().all(|part| part.stands_alone());
    let needs_no_compiler = args.components == [Component::Cmake] || has_other_compiler(&folders);
    if are_tools && !args.components.is_empty() && needs_no_compiler {
        offer(&folders, &args.components, args.consent)?;
        writeln!(
            io::stdout(),
            "Installed in {}",
            setup::root(&folders).display()
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    let components = [vec![Component::Compiler], args.components].concat();
    offer(&folders, &components, args.consent)?;
    let nvcc = setup::root(&folders).join("bin/nvcc");
    writeln!(
        io::stdout(),
        "CUDA {CUDA_VERSION} is installed: {}",
        nvcc.display()
    )?;
    Ok(ExitCode::SUCCESS)
}

/// Whether a build in this folder would find one that is not ours.
fn has_other_compiler(folders: &Folders) -> bool {
    let settings = settings::load(folders, ".".as_ref(), Trust::Implied).settings;
    let environment = modules::loaded(&Environment::current(), &settings.modules.load);
    let toolkit = environment.map(|it| Toolkit::find(&settings.build, &it, folders));
    matches!(toolkit, Ok(Ok(toolkit)) if !toolkit.is_ours())
}

/// Shows what the missing components cost, asks, and installs them.
pub fn offer(folders: &Folders, components: &[Component], consent: Consent) -> anyhow::Result<()> {
    let missing: Vec<_> = components
        .iter()
        .filter(|part| !part.is_installed(folders))
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    let titles: Vec<_> = missing.iter().map(|part| part.title()).collect();
    let plan = Plan::new(folders, components).or_module(&Environment::current());
    let cost = plan.cost();
    writeln!(
        io::stderr(),
        "Not installed yet: {}.\nIt needs no root: {cost}.",
        titles.join(", ")
    )?;
    if let Some(module) = plan.module {
        writeln!(
            io::stderr(),
            "The module {module} needs no download: `module load {module}`, or \
             load = [\"{module}\"] under [modules] in {PROJECT_FILE}."
        )?;
    }
    if !consent.yes && !agrees()? {
        let extras = missing.iter().filter(|&&&part| part != Component::Compiler);
        let names: String = extras.map(|part| format!(" {part}")).collect();
        bail!("nothing was installed. To install it, run `warpdeck setup{names} --yes`");
    }
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{msg} {wide_bar} {percent}%")?);
    let mut last = None;
    let mut show = |progress| {
        show_progress(&bar, progress, last);
        last = Some(progress);
    };
    Ok(interrupts::cancellable(|cancel| {
        let installed = setup::install(
            folders,
            components,
            &Environment::current(),
            cancel,
            &mut show,
        );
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
