//! Runs the user's program, or a scheduler's client, on our terminal.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::ExitStatus;
use std::sync::{Arc, OnceLock};

use anyhow::Context;
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{SetArg, tcgetattr, tcsetattr};
use nix::unistd::Pid;

use super::{interrupts, say};
use crate::host::{TimeLimit, deadline};
use crate::run::execution::{Execution, start_clock};

#[derive(Clone)]
struct Child {
    /// `None` if it could not be started.
    pid: Arc<OnceLock<Option<Pid>>>,
    is_client: bool,
}

impl Child {
    /// A client is killed, and its job then cancelled by name: `srun` reports any other signal as an
    /// error, and a `qrsh` that waits in the queue ignores them.
    fn signal(&self, signal: Signal) {
        // A signal can come before `spawn` has returned, and must not be lost.
        if let &Some(pid) = self.pid.wait() {
            let _ = kill(
                pid,
                if self.is_client {
                    Signal::SIGKILL
                } else {
                    signal
                },
            );
        }
    }

    fn pass_on(&self, signal: Signal) {
        // The terminal sends Ctrl+C to the program itself.
        let from_terminal = signal == Signal::SIGINT
            && nix::unistd::tcgetpgrp(io::stderr()) == Ok(nix::unistd::getpgrp());
        if self.is_client || !from_terminal {
            self.signal(signal);
        }
    }
}

/// Passes on a signal that was sent to us alone. Returns the limit too, if that was reached.
pub fn run(
    execution: &mut Execution,
    limit: Option<TimeLimit>,
) -> anyhow::Result<(ExitStatus, Option<TimeLimit>)> {
    let (command, job) = (&mut execution.command, execution.job.as_ref());
    let child = Child {
        pid: Arc::default(),
        is_client: job.is_some(),
    };
    if child.is_client {
        // A waiting `qrsh` would outlive both us and its cancelled job.
        let die_with_us = || Ok(nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?);
        // SAFETY: the closure makes one system call, which is safe between fork and exec.
        unsafe { command.pre_exec(die_with_us) };
    }
    let modes = tcgetattr(io::stdin()).ok().filter(|_| child.is_client);
    let wait = |clock| {
        let spawned = command.spawn();
        let id = spawned.as_ref().ok().map(|it| it.id().cast_signed());
        child.pid.get_or_init(|| id.map(Pid::from_raw));
        let _watch = start_clock(clock, job, say);
        spawned?.wait()
    };
    let signalled = child.clone();
    let (status, reached) = interrupts::handling(
        move |signal| signalled.pass_on(signal),
        || deadline::within(limit, |signal| child.signal(signal), wait),
    );
    // A killed client leaves the terminal raw.
    if let Some(modes) = modes
        && nix::unistd::tcgetpgrp(io::stdin()) == Ok(nix::unistd::getpgrp())
    {
        let _ = tcsetattr(io::stdin(), SetArg::TCSANOW, &modes);
    }
    let program = command.get_program().display();
    let status = status.with_context(|| {
        format!("cannot start {program} (on a noexec disk, set XDG_CACHE_HOME to another)")
    })?;
    Ok((status, reached))
}
