//! Hidden subcommands by which warpdeck reaches into a job.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::Context;
use nix::sys::signal::{SigSet, Signal};
use nix::sys::termios::{SetArg, cfmakeraw, tcgetattr, tcsetattr};

use super::interrupts;
use crate::gpu::{Detail, Driver};
use crate::host::scheduler::relay;
use crate::host::{Child, Group};

const REPORT_EVERY: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(8);

#[derive(clap::Args)]
pub struct ReportArgs {
    file: PathBuf,
}

/// Runs on the node, beside the program, and dies with the job's script.
pub fn report_gpus(args: ReportArgs) -> anyhow::Result<ExitCode> {
    nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
    let mut driver = Driver::start();
    loop {
        let mut reading = driver.read(Detail::Figures, PATIENCE);
        if let Ok(snapshot) = &mut reading
            && snapshot.in_use().is_ok()
        {
            // The node's other GPUs are other jobs'.
            snapshot.gpus.retain(|gpu| gpu.ordinal.is_some());
        }
        // This fails once the job's folder is gone, which ends a reporter that outlived its script.
        fs::write(&args.file, serde_json::to_vec(&reading)?)?;
        if reading.is_err() {
            return Ok(ExitCode::SUCCESS);
        }
        std::thread::sleep(REPORT_EVERY);
    }
}

#[derive(clap::Args)]
pub struct SuperviseArgs {
    /// With none it only shows that this binary runs on the node.
    #[arg(last = true)]
    command: Vec<OsString>,
}

pub fn supervise(args: SuperviseArgs) -> anyhow::Result<ExitCode> {
    let Some((program, arguments)) = args.command.split_first() else {
        return Ok(ExitCode::SUCCESS);
    };
    // The scheduler's signals reach the program too, and are the program's to answer.
    SigSet::all().thread_block()?;
    let child = Child::start(Command::new(program).args(arguments), Group::Ours)
        .with_context(|| format!("cannot start {}", program.display()))?;
    Ok(super::foreground::exit_code(child.wait()))
}

#[derive(clap::Args)]
pub struct RelayArgs {
    job: String,
    input: PathBuf,
    output: PathBuf,
}

pub fn relay(args: RelayArgs) -> anyhow::Result<ExitCode> {
    // The terminal on the node does the echoing and the line editing.
    if let Ok(mut modes) = tcgetattr(io::stdin()) {
        cfmakeraw(&mut modes);
        tcsetattr(io::stdin(), SetArg::TCSANOW, &modes)?;
    }
    let input = File::options().write(true).open(&args.input)?;
    let keyboard = input.try_clone()?;
    let interrupt = move |_| drop((&keyboard).write_all(relay::INTERRUPT));
    let code = interrupts::handling(interrupt, || relay::run(&args.job, input, &args.output))?;
    Ok(ExitCode::from(code))
}
