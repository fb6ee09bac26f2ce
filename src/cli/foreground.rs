//! A run on our own terminal, and the exit code that it comes to.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use nix::sys::termios::{SetArg, tcgetattr, tcsetattr};
use nix::unistd::{getpgrp, tcgetpgrp};

use super::{FAILED, interrupts, say};
use crate::emulator::trace::Launch;
use crate::emulator::{EMULATION_NOTICE, Progress};
use crate::folders::Folders;
use crate::host::scheduler::{JobUpdate, QueueState};
use crate::host::{Cancel, Exit};
use crate::run::{
    Ended, Ending, Executable, Execution, Instrument, Io, NOT_EMULATED, Place, RunRequest, Update,
};

/// Where the program's own output goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Printing {
    Stdout,
    /// Stdout is for our JSON.
    Stderr,
}

impl Printing {
    pub fn beside_json(json: bool) -> Self {
        if json { Self::Stderr } else { Self::Stdout }
    }
}

/// Passes on a signal that was sent to us alone.
pub fn run(
    request: &RunRequest,
    printing: Printing,
    launched: &mut dyn FnMut(Launch),
) -> anyhow::Result<Ended> {
    match request.executable {
        _ if !request.place.is_cpu() => {}
        Executable::Built(_) => say(EMULATION_NOTICE),
        Executable::Command(_) if request.instrument.needs_kernels() => {}
        Executable::Command(_) => say(NOT_EMULATED),
    }
    let in_job = matches!(request.place, Place::Job(_));
    let modes = tcgetattr(io::stdin()).ok().filter(|_| in_job);
    let (cancel, is_on_terminal) = (Cancel::default(), Arc::new(AtomicBool::new(false)));
    let (theirs, hears_keys) = (cancel.clone(), Arc::clone(&is_on_terminal));
    let pass_on = move |signal| {
        // The terminal sends Ctrl+C to the program itself.
        let from_terminal = signal == Signal::SIGINT && tcgetpgrp(io::stderr()) == Ok(getpgrp());
        if !(from_terminal && hears_keys.load(SeqCst)) {
            theirs.pass_on(signal);
        }
    };
    let ended = interrupts::handling(pass_on, || {
        let io = match printing {
            Printing::Stdout => Io::Ours,
            Printing::Stderr => Io::OursButStdout,
        };
        let execution = Execution::start(request, &Folders::of_user(), io)?;
        is_on_terminal.store(!in_job, SeqCst);
        let mut show = progress_lines();
        execution.wait(&cancel, &mut |update| match update {
            Update::Progress(progress) => show(progress),
            Update::Launched(launch) => launched(*launch),
            Update::Job(JobUpdate::QueueState(QueueState::Running { .. }) | JobUpdate::Gpus(_)) => {
            }
            Update::Job(JobUpdate::QueueState(waiting)) => say(waiting),
        })
    });
    // A killed client leaves the terminal raw.
    if let Some(modes) = modes
        && tcgetpgrp(io::stdin()) == Ok(getpgrp())
    {
        let _ = tcsetattr(io::stdin(), SetArg::TCSANOW, &modes);
    }
    let mut ended = ended?;
    ended.observed.no_gpu.iter().for_each(say);
    if let Ending::TimeUp(limit) = ended.ending {
        if !matches!(request.instrument, Instrument::Trace(_)) {
            say(limit.reached());
        }
        anyhow::ensure!(!in_job, "the job is cancelled");
    } else if let Some(signal) = interrupts::last() {
        ended.ending = Ending::Cancelled;
        if in_job {
            say("the job is cancelled");
            ended.exit = Exit::Code(interrupts::exit_code(signal as i32).into());
        }
    }
    Ok(ended)
}

/// Whole lines, now and then: the program writes to the same terminal, and would tear a bar.
pub fn progress_lines() -> impl FnMut(Option<Progress>) {
    const EVERY: Duration = Duration::from_secs(5);
    let mut said: Option<Instant> = None;
    move |progress| {
        let is_due = said.is_none_or(|then| then.elapsed() >= EVERY) && io::stderr().is_terminal();
        if let Some(progress) = progress.filter(|_| is_due) {
            say(progress);
            said = Some(Instant::now());
        }
    }
}

/// The program's exit code or, as in a shell, 128 plus the signal that ended it, which is named.
pub fn exit_code(exit: Exit) -> ExitCode {
    let number = match exit {
        Exit::Code(code) => return ExitCode::from(code as u8),
        Exit::Signal(number) => number,
    };
    if let Ok(signal) = Signal::try_from(number)
        && !matches!(signal, Signal::SIGINT | Signal::SIGPIPE)
    {
        say(format!("the program was ended by {signal}"));
    }
    ExitCode::from(interrupts::exit_code(number))
}

/// For a subcommand whose 0 means "no findings", which needs proof that all was watched.
pub fn verdict(ended: &Ended) -> ExitCode {
    let stopped_by = interrupts::last().unwrap_or(Signal::SIGTERM);
    match (ended.ending, ended.exit) {
        _ if !ended.observed.report.findings.is_empty() => ExitCode::FAILURE,
        _ if ended.is_whole() => ExitCode::SUCCESS,
        (_, Exit::Signal(_)) => exit_code(ended.exit),
        (Ending::ByItself, Exit::Code(_)) => {
            say(
                "the run was not watched to its end: the program did not start, or left by _exit or exec",
            );
            ExitCode::from(FAILED)
        }
        (_, Exit::Code(_)) => ExitCode::from(interrupts::exit_code(stopped_by as i32)),
    }
}
