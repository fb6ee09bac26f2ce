//! `warpdeck run`: the program keeps its stdin, stdout and exit code.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use anyhow::{Context, anyhow};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::build::Program;
use super::emulate::{emulate, print_report};
use super::interrupts;
use crate::emulator::Scrutiny;
use crate::gpu;
use crate::launcher::scheduler::Manner;
use crate::launcher::{Environment, On, TimeLimit};
use crate::toolchain::{Arch, Target};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: Program,
    /// Where to run it
    #[arg(long, value_enum, default_value_t = On::Auto)]
    on: On,
    /// Submit a job that outlives this command; `warpdeck jobs` finds its output
    #[arg(long)]
    batch: bool,
    /// If every GPU is full, wait until one has room
    #[arg(long)]
    wait: bool,
    /// Run it again whenever one of its files is saved
    #[arg(long, conflicts_with = "batch")]
    watch: bool,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// How long a program that has passed its time limit has to tidy up.
const GRACE: Duration = Duration::from_secs(3);
const LOOK_EVERY: Duration = Duration::from_secs(3);

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.watch {
        return super::watch::run(&args.program);
    }
    let on = match args.on {
        On::Auto => args.program.settings().run.on(&Environment::current()),
        chosen => chosen,
    };
    if let Some(scheduler) = on.scheduler() {
        let manner = if args.batch {
            Manner::Batch
        } else {
            Manner::Interactive
        };
        return super::jobs::start(&args.program, &args.arguments, scheduler, manner);
    }
    anyhow::ensure!(!args.batch, "--batch needs --on slurm or --on sge");
    if on == On::Cpu {
        return on_cpu(&args);
    }
    match gpu_with_room(&args) {
        Ok(gpus) => on_gpu(&args, &gpus),
        Err(why) if on == On::Auto => {
            writeln!(io::stderr(), "warpdeck: {why}")?;
            on_cpu(&args)
        }
        Err(why) => Err(why),
    }
}

fn gpu_with_room(args: &Args) -> anyhow::Result<gpu::Snapshot> {
    let mut said = false;
    loop {
        let gpus = args
            .program
            .gpus()
            .map_err(|why| anyhow!("no GPU is usable: {why}. {}", why.advice()))?;
        let Some(holders) = gpus.holders() else {
            return Ok(gpus);
        };
        let crowd = format!("no GPU has room.\n  {}", holders.join("\n  "));
        anyhow::ensure!(
            args.wait,
            "{crowd}\n--wait waits for one, and --on cpu needs none"
        );
        if !std::mem::replace(&mut said, true) {
            writeln!(io::stderr(), "warpdeck: {crowd}\nWaiting for one.")?;
        }
        std::thread::sleep(LOOK_EVERY);
    }
}

fn on_cpu(args: &Args) -> anyhow::Result<ExitCode> {
    let ended = emulate(
        &args.program,
        &args.arguments,
        Scrutiny::Run,
        Stdio::inherit(),
    )?;
    let Some((status, report)) = ended else {
        return Ok(ExitCode::FAILURE);
    };
    print_report(&mut io::stderr(), &report)?;
    Ok(exit_code(status))
}

fn on_gpu(args: &Args, gpus: &gpu::Snapshot) -> anyhow::Result<ExitCode> {
    let target = Target::Gpu(Arch::for_gpus(Some(gpus)));
    let Some(program) = args.program.artifact(target)? else {
        return Ok(ExitCode::FAILURE);
    };
    let mut command = args.program.environment()?.command(program);
    command.envs(
        gpus.device_to_name()
            .map(|uuid| ("CUDA_VISIBLE_DEVICES", uuid)),
    );
    if let Some(choice) = gpus.choice.as_ref().filter(|_| gpus.gpus.len() > 1) {
        writeln!(io::stderr(), "warpdeck: running on GPU {}", choice.index)?;
    }
    let status = wait_for(
        command.args(&args.arguments),
        args.program.settings().run.time_limit,
    )?;
    Ok(exit_code(status))
}

/// Runs the user's program on our terminal, and passes on a signal that was sent to us alone.
pub fn wait_for(command: &mut Command, limit: Option<TimeLimit>) -> anyhow::Result<ExitStatus> {
    wait(command, limit, None)
}

/// The same for a scheduler's client. The time counts from a message on `started`.
pub fn wait_for_job(
    client: &mut Command,
    limit: Option<TimeLimit>,
    started: mpsc::Receiver<()>,
) -> anyhow::Result<ExitStatus> {
    wait(client, limit, Some(started))
}

fn wait(
    command: &mut Command,
    limit: Option<TimeLimit>,
    job_started: Option<mpsc::Receiver<()>>,
) -> anyhow::Result<ExitStatus> {
    let pid = Arc::new(OnceLock::new());
    let child_pid = Arc::clone(&pid);
    let is_job = job_started.is_some();
    let forward = move |signal| {
        // The terminal sends Ctrl+C to the program itself.
        let from_terminal = signal == Signal::SIGINT
            && nix::unistd::tcgetpgrp(io::stderr()) == Ok(nix::unistd::getpgrp());
        // A signal can come before `spawn` has returned, and must not be lost.
        if let (&Some(pid), false) = (child_pid.wait(), from_terminal) {
            let _ = kill(pid, signal);
        }
        // A `qrsh` that waits in the queue ignores SIGTERM.
        if let (&Some(pid), true) = (child_pid.wait(), is_job) {
            std::thread::spawn(move || {
                std::thread::sleep(GRACE);
                kill(pid, Signal::SIGKILL)
            });
        }
    };
    let status = interrupts::handling(forward, || {
        let child = command.spawn();
        let pid = *pid.get_or_init(|| {
            child
                .as_ref()
                .ok()
                .map(|child| Pid::from_raw(child.id().cast_signed()))
        });
        let mut child = child?;
        let (_running, ended) = mpsc::channel();
        if let Some((limit, pid)) = limit.zip(pid) {
            std::thread::spawn(move || {
                let _ = job_started.map(|started| started.recv());
                enforce(limit, pid, &ended);
            });
        }
        child.wait()
    });
    let program = command.get_program().display();
    status.with_context(|| {
        format!("cannot start {program} (on a noexec disk, set XDG_CACHE_HOME to another)")
    })
}

fn enforce(limit: TimeLimit, pid: Pid, ended: &mpsc::Receiver<()>) {
    let outlasts = |time| ended.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout);
    if outlasts(limit.duration()) {
        let _ = writeln!(io::stderr(), "warpdeck: {}", limit.reached());
        let _ = kill(pid, Signal::SIGTERM);
        if outlasts(GRACE) {
            let _ = kill(pid, Signal::SIGKILL);
        }
    }
}

/// The program's exit code or, as in a shell, 128 plus the signal that ended it, which is named.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    let Some(number) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    if let Ok(signal) = Signal::try_from(number)
        && !matches!(signal, Signal::SIGINT | Signal::SIGPIPE)
    {
        let _ = writeln!(io::stderr(), "warpdeck: the program was ended by {signal}");
    }
    ExitCode::from(interrupts::exit_code(number))
}
