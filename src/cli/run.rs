//! `warpdeck run`: the program keeps its stdin, stdout and exit code.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, anyhow};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::build::Program;
use super::emulate::{emulate, print_report};
use super::interrupts;
use crate::emulator::Scrutiny;
use crate::gpu;
use crate::toolchain::{Arch, Target};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: Program,
    /// Where to run it
    #[arg(long, value_enum, default_value_t = On::Auto)]
    on: On,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum On {
    /// A GPU if one is usable, or else the CPU
    Auto,
    Gpu,
    /// The emulator
    Cpu,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.on == On::Cpu {
        return on_cpu(&args);
    }
    match gpu::look().and_then(|gpus| gpus.in_use().map(drop).map(|()| gpus)) {
        Ok(gpus) => on_gpu(&args, &gpus),
        Err(why) if args.on == On::Auto => {
            writeln!(io::stderr(), "warpdeck: no GPU is usable: {why}")?;
            on_cpu(&args)
        }
        Err(why) => Err(anyhow!("no GPU is usable: {why}. {}", why.advice())),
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
    let status = wait_for(Command::new(program).args(&args.arguments))?;
    Ok(exit_code(status))
}

/// Runs the user's program on our terminal, and passes on a signal that was sent to us alone.
pub fn wait_for(command: &mut Command) -> anyhow::Result<ExitStatus> {
    let pid = Arc::new(OnceLock::new());
    let child_pid = Arc::clone(&pid);
    let forward = move |signal| {
        // The terminal sends Ctrl+C to the program itself.
        let from_terminal = signal == Signal::SIGINT
            && nix::unistd::tcgetpgrp(io::stderr()) == Ok(nix::unistd::getpgrp());
        if let (Some(&pid), false) = (child_pid.get(), from_terminal) {
            let _ = kill(pid, signal);
        }
    };
    let status = interrupts::handling(forward, || {
        let mut child = command.spawn()?;
        pid.get_or_init(|| Pid::from_raw(child.id().cast_signed()));
        child.wait()
    });
    let program = command.get_program().display();
    status.with_context(|| {
        format!("cannot start {program} (on a noexec disk, set XDG_CACHE_HOME to another)")
    })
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
