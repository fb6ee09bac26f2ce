//! Running a program on a GPU, in a job or on the CPU, for the subcommands that do.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Context, anyhow};

use super::program::Program;
use super::{foreground, interrupts, say};
use crate::emulator::{CheckLevel, EMULATION_NOTICE};
use crate::folders::Folders;
use crate::gpu;
use crate::host::scheduler::{JobMode, JobRequest, Streams, gpu_advice, held_job};
use crate::host::{Environment, Exit, On};
use crate::run::execution::{Ended, Execution, Place, RunRequest};
use crate::run::instrument::{Instrument, Observed};

const LOOK_EVERY: Duration = Duration::from_secs(3);

/// The arguments of every subcommand that runs something.
#[derive(clap::Args)]
pub struct Invocation {
    #[command(flatten)]
    pub program: Program,
    /// Where to run it
    #[arg(long, value_enum, default_value_t = On::Auto)]
    pub on: On,
    /// If every GPU is full, wait until one has room
    #[arg(long)]
    wait: bool,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<OsString>,
}

/// Where the program's own output goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Printing {
    Stdout,
    /// Stdout is for our JSON.
    Stderr,
}

impl Invocation {
    /// What `--on` and the settings ask for. Falling back on the CPU is said on stderr.
    pub fn place(&self, mode: JobMode) -> anyhow::Result<Place> {
        let settings = self.program.settings();
        let on = match self.on {
            On::Auto => settings.run.on(&Environment::current()),
            chosen => chosen,
        };
        if let Some(scheduler) = on.scheduler() {
            let environment = self.program.environment()?;
            scheduler.require(environment)?;
            settings.scheduler.require_sound()?;
            if let Some(id) = held_job(scheduler, environment, &Folders::of_user()) {
                say(format!(
                    "your IDE holds a GPU as job {id}, and this job may wait until that is released"
                ));
            }
            let settings = settings.scheduler.clone();
            return Ok(Place::Job(JobRequest {
                scheduler,
                settings,
                mode,
            }));
        }
        anyhow::ensure!(
            mode != JobMode::Batch,
            "--batch needs --on slurm or --on sge"
        );
        let cpu = Place::Cpu(settings.emulator.clone(), CheckLevel::Basic);
        if on == On::Cpu {
            return Ok(cpu);
        }
        match self.gpu_with_room() {
            Ok(gpus) => {
                if let Some(choice) = gpus.choice.as_ref().filter(|_| gpus.gpus.len() > 1) {
                    writeln!(io::stderr(), "warpdeck: running on GPU {}", choice.index)?;
                }
                Ok(Place::gpu_of(Some(&gpus)))
            }
            Err(why) if on == On::Auto => {
                writeln!(io::stderr(), "warpdeck: {why}")?;
                Ok(cpu)
            }
            Err(why) => Err(why),
        }
    }

    fn gpu_with_room(&self) -> anyhow::Result<gpu::Snapshot> {
        let mut said = false;
        loop {
            let gpus = self.program.gpus().map_err(|why| {
                let offer = if self.on == On::Auto {
                    ""
                } else {
                    " --on cpu needs none."
                };
                let advice = gpu_advice(&why, &Environment::current());
                anyhow!("no GPU is usable: {why}. {advice}{offer}")
            })?;
            let Some(holders) = gpus.holders() else {
                return Ok(gpus);
            };
            let crowd = format!("no GPU has room.\n  {}", holders.join("\n  "));
            anyhow::ensure!(
                self.wait,
                "{crowd}\n--wait waits for one, and --on cpu needs none"
            );
            if !std::mem::replace(&mut said, true) {
                writeln!(io::stderr(), "warpdeck: {crowd}\nWaiting for one.")?;
            }
            std::thread::sleep(LOOK_EVERY);
        }
    }

    pub fn request(&self, place: Place, artifact: PathBuf) -> anyhow::Result<RunRequest> {
        Ok(RunRequest {
            place,
            artifact,
            arguments: self.arguments.clone(),
            // A folder that has been deleted has no name, and a program can still run in it.
            folder: std::env::current_dir().unwrap_or_else(|_| ".".into()),
            environment: self.program.environment()?.clone(),
            instrument: Instrument::None,
            time_limit: self.program.settings().run.time_limit,
        })
    }

    /// Builds the program for `place`. `None` means that it has errors.
    pub fn built(&self, place: Place) -> anyhow::Result<Option<RunRequest>> {
        let artifact = self.program.artifact(place.target())?;
        artifact
            .map(|artifact| self.request(place, artifact))
            .transpose()
    }

    /// Builds the program and runs it on our terminal. `None` means that it has errors.
    pub fn execute(
        &self,
        place: Place,
        instrument: Instrument,
        printing: Printing,
    ) -> anyhow::Result<Option<(ExitStatus, Observed)>> {
        let is_batch =
            matches!(&place, Place::Job(job_request) if job_request.mode == JobMode::Batch);
        let Some(request) = self.built(place)? else {
            return Ok(None);
        };
        let request = RunRequest {
            instrument,
            ..request
        };
        let mut execution = Execution::prepare(&request, &Folders::of_user(), streams(printing))
            .context("cannot prepare the run")?;
        if let Place::Cpu(..) = request.place {
            writeln!(io::stderr(), "warpdeck: {EMULATION_NOTICE}")?;
        }
        if printing == Printing::Stderr {
            execution.command.stdout(io::stderr());
        }
        let is_waited_for = execution.job.is_some() && !is_batch;
        let limit = request.time_limit.filter(|_| !is_batch);
        let (status, reached) = foreground::run(&mut execution, limit)?;
        let Ended {
            exit,
            trouble,
            observed,
        } = execution.finish(status.into());
        if let Some(limit) = reached {
            say(limit.reached());
        }
        match (trouble, interrupts::last()) {
            (trouble, Some(signal)) if trouble.is_some() || is_waited_for => {
                say("the job is cancelled");
                let exit = Exit::Code(interrupts::exit_code(signal as i32).into());
                Ok(Some((exit.into(), Observed::default())))
            }
            (Some(_), _) if reached.is_some() => anyhow::bail!("the job is cancelled"),
            (Some(trouble), _) => anyhow::bail!(trouble),
            (None, _) => {
                let observed = observed?;
                observed.no_gpu.iter().for_each(say);
                Ok(Some((exit.into(), observed)))
            }
        }
    }
}

fn streams(printing: Printing) -> Streams {
    let all = io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal();
    match all && printing == Printing::Stdout {
        true => Streams::Terminal,
        false => Streams::Pipes,
    }
}
