//! The command line's way through the pipeline: it asks and waits on the terminal.

use std::ffi::OsString;
use std::time::Duration;
use std::{io, path};

use anyhow::bail;

use super::foreground::{self, Printing};
use super::program::{Program, print_diagnostics};
use super::say;
use crate::compile::{Error, Outcome};
use crate::emulator::trace::Launch;
use crate::folders::Folders;
use crate::host::On;
use crate::host::python::is_script;
use crate::host::scheduler::{JobMode, gpu_advice, held_job};
use crate::run::{
    CommandKind, Ended, Instrument, Place, Placement, RunContext, RunRequest, StartIn, UserCommand,
};

const LOOK_EVERY: Duration = Duration::from_secs(3);

/// What to run.
#[derive(clap::Args)]
#[group(skip)]
#[command(mut_arg("sources", |it| it.required(false).required_unless_present("command").help("A folder, a file of a project, several sources to link, a launch file or a Python file")))]
// Changing an argument moves it to the end, where this one must be.
#[command(mut_arg("arguments", |it| it))]
pub struct Runnable {
    #[command(flatten)]
    pub program: Program,
    /// A command line for sh, in place of PATH
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["sources", "target", "defines"])]
    command: Option<String>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// Where to run it.
#[derive(clap::Args)]
pub struct Where {
    /// Where to run it
    #[arg(long, value_enum, default_value_t = On::Auto)]
    pub on: On,
    /// If every GPU is full, wait until one has room
    #[arg(long)]
    wait: bool,
}

impl Where {
    /// What `--on` and the settings ask for. Falling back on the CPU is said on stderr.
    pub fn place(&self, what: &Runnable, mode: JobMode) -> anyhow::Result<Place> {
        let context = what.context()?;
        let (mut gpus, mut said) = (None, false);
        let may_use_cpu = self.on == On::Auto && context.run.on(&context.environment) == On::Auto;
        let no_gpu = |why| {
            let advice = gpu_advice(&why, &context.environment);
            format!("no GPU is usable: {why}. {advice}")
        };
        let trouble = loop {
            match context.place(self.on, mode.clone(), gpus.as_ref()) {
                Placement::At(Place::Job(job)) => {
                    job.scheduler.require(&context.environment)?;
                    job.settings.require_sound()?;
                    let held = held_job(&job, &context.environment, &Folders::of_user());
                    if let Some(id) = held {
                        say(format!(
                            "your IDE holds a GPU as job {id}, and this job may wait until that is released"
                        ));
                    }
                    return Ok(Place::Job(job));
                }
                _ if mode == JobMode::Batch => bail!("--batch needs --on slurm or --on sge"),
                Placement::At(place) => {
                    if matches!(&gpus, Some(Ok(all)) if all.choice.is_some() && all.gpus.len() > 1)
                    {
                        say(format!("running on {place}"));
                    }
                    return Ok(place);
                }
                Placement::NeedsReading => {}
                Placement::Full(_, holders) => {
                    let crowd = format!("no GPU has room.\n  {}", holders.join("\n  "));
                    if !self.wait {
                        break format!("{crowd}\n--wait waits for one, and --on cpu needs none");
                    }
                    if !std::mem::replace(&mut said, true) {
                        say(format!("{crowd}\nWaiting for one."));
                    }
                    std::thread::sleep(LOOK_EVERY);
                }
                Placement::CpuInstead(why) => break no_gpu(why),
                Placement::NoGpu(why) => break no_gpu(why) + " --on cpu needs none.",
            }
            gpus = Some(what.program.gpus());
        };
        anyhow::ensure!(may_use_cpu, trouble);
        say(trouble);
        Ok(context.cpu())
    }
}

impl Runnable {
    pub fn context(&self) -> anyhow::Result<RunContext> {
        let environment = self.program.environment()?.clone();
        // A folder that has been deleted has no name, and a program can still run in it.
        let here = std::env::current_dir().unwrap_or_else(|_| ".".into());
        let settings = self.program.settings();
        Ok(RunContext {
            arguments: self.arguments.clone(),
            ..settings.run_context(environment, StartIn::Folder(here))
        })
    }

    /// What runs, if that is not a program for us to build.
    pub fn command(&self) -> anyhow::Result<Option<UserCommand>> {
        let kind = match (&self.command, &self.program.sources[..]) {
            (Some(text), _) if text.trim().is_empty() => bail!("--command is empty"),
            (Some(text), _) => CommandKind::Shell(text.clone()),
            (None, [script]) if is_script(script) => CommandKind::Python(path::absolute(script)?),
            (None, [script, ..]) if is_script(script) => {
                bail!("a Python file's own arguments go after --")
            }
            (None, _) => return Ok(None),
        };
        let project = self.program.folder().to_owned();
        Ok(Some(UserCommand { kind, project }))
    }

    /// Builds it for `place`, with the diagnostics on stderr. `None` means that it has errors.
    pub fn built(&self, place: Place) -> anyhow::Result<Option<RunRequest>> {
        if let Some(command) = self.command()? {
            return Ok(Some(self.context()?.command(place, command)));
        }
        let build = self.program.build(place.target())?;
        print_diagnostics(&mut io::stderr(), &build.diagnostics)?;
        match build.artifact {
            Some(artifact) => Ok(Some(self.context()?.request(place, artifact, build.folder))),
            None if build.outcome == Outcome::Failed => Ok(None),
            None => Err(Error::NothingMade.into()),
        }
    }

    /// Builds it and runs it on our terminal. `None` means that it has errors.
    pub fn execute(
        &self,
        place: Place,
        instrument: Instrument,
        printing: Printing,
        launched: &mut dyn FnMut(Launch),
    ) -> anyhow::Result<Option<Ended>> {
        let request = self.built(place)?;
        let run = |it: RunRequest| foreground::run(&it.watched_by(instrument), printing, launched);
        request.map(run).transpose()
    }
}
