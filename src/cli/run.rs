//! `warpdeck run`: the program keeps its stdin, stdout and exit code.

use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use anyhow::Context;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::emulate::print_report;
use super::execute::{Invocation, Printing};
use super::interrupts;
use crate::launcher::TimeLimit;
use crate::launcher::scheduler::Manner;
use crate::toolchain::instrument::Instrument;
use crate::toolchain::launches::Depth;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    invocation: Invocation,
    /// Submit a job that outlives this command; `warpdeck jobs` finds its output
    #[arg(long)]
    batch: bool,
    /// Do not watch the run for launches and calls that fail
    #[arg(long)]
    no_record: bool,
    /// Run it again whenever one of its files is saved
    #[arg(long, conflicts_with = "batch")]
    watch: bool,
}

/// How long a program that has passed its time limit has to tidy up.
const GRACE: Duration = Duration::from_secs(3);

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.watch {
        return super::watch::run(&args.invocation.program);
    }
    let Args {
        invocation,
        batch,
        no_record,
        ..
    } = args;
    let place = invocation.place(if batch {
        Manner::Batch
    } else {
        Manner::Interactive
    })?;
    let settings = invocation.program.settings();
    let instrument = match no_record {
        true => Instrument::None,
        false => Instrument::usual(&settings.launches, &settings.build, Depth::Totals),
    };
    let Some((status, observed)) = invocation.execute(place, instrument, Printing::Stdout)? else {
        return Ok(ExitCode::FAILURE);
    };
    print_report(&mut io::stderr(), &observed.report)?;
    if let Some(Err(why)) = observed.measured.launches() {
        writeln!(
            io::stderr(),
            "warpdeck: a failed launch would go unnoticed: {why}"
        )?;
    }
    if batch && status.success() {
        writeln!(
            io::stderr(),
            "warpdeck: `warpdeck jobs output` shows what it prints"
        )?;
    }
    Ok(exit_code(status))
}

/// Runs the user's program on our terminal, and passes on a signal that was sent to us alone. For
/// a scheduler's client, the time counts from a message on `job_started`.
pub fn wait_for(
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
