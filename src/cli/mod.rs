//! The command line: one file a subcommand, each with its `Args` and its `run`.

mod asm;
mod build;
mod capture;
mod check;
mod classroom;
mod compare;
mod debug;
mod doctor;
mod emulate;
mod execute;
mod extras;
mod foreground;
mod gpus;
mod grid;
mod interrupts;
mod jobs;
mod json;
mod launches;
mod learn;
mod new;
mod node;
mod open;
mod outputs;
mod play;
mod profile;
mod program;
mod run;
mod sessions;
mod setup;
mod sweep;
mod trace;
mod watch;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand as _};

use crate::compile::kernels;
use crate::host::confine;
use crate::ui::Sheet;
use crate::words::without_controls;

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(flatten)]
    open: open::Args,
    #[command(subcommand)]
    command: Option<Subcommand>,
}

#[derive(clap::Subcommand)]
enum Subcommand {
    /// Install NVIDIA's compiler for this user, with no root
    Setup(setup::Args),
    /// Compile a program and print its errors
    Build(build::Args),
    /// Build a program and run it
    Run(run::Args),
    /// Run a program and find its memory faults and races
    Check(check::Args),
    /// Run a program on the CPU and count what each launch's threads did
    Trace(trace::Args),
    /// Run a program on the CPU and show values at a kernel's line, for every thread of a block
    Debug(debug::Args),
    /// Run a program and list its launches and copies, with their times on the GPU
    Launches(launches::Args),
    /// Save one launch of a program as a launch file, with its inputs and results
    Capture(capture::Args),
    /// Measure what limits each kernel, with Nsight Compute
    Profile(profile::Args),
    /// Time a program for each value of a macro or an argument
    Sweep(sweep::Args),
    /// Say whether two kernels agree, and which is faster
    Compare(compare::Args),
    #[command(name = crate::emulator::child::SUBCOMMAND, hide = true)]
    Emulate(emulate::Args),
    #[command(name = crate::launch::PLAY_SUBCOMMAND, hide = true)]
    Play(play::Args),
    #[command(name = kernels::NVRTC_SUBCOMMAND, hide = true)]
    Nvrtc { library: std::path::PathBuf },
    #[command(name = confine::SUBCOMMAND, hide = true)]
    Confine {
        program: OsString,
        arguments: Vec<OsString>,
    },
    /// Start a file from a sample, or list the samples
    New(new::Args),
    /// Show every GPU's memory, utilization and processes
    Gpus(gpus::Args),
    /// Show a file's PTX or SASS, with no GPU needed
    Asm(asm::Args),
    /// Draw a launch shape, and which thread owns which element
    Grid(Box<grid::Args>),
    /// Check the compiler, GPUs, modules, scheduler and terminal, and name each fix
    Doctor(doctor::Args),
    /// List your batch jobs, show their output, or cancel them
    Jobs(jobs::Args),
    /// Rejoin a session, as after a dropped link
    Attach(sessions::AttachArgs),
    /// List your sessions, or end some
    Sessions(sessions::Args),
    #[command(name = "__extras", hide = true)]
    Extras(extras::Args),
    /// Follow an instructor who is sharing on this server
    Watch(classroom::WatchArgs),
    /// Present a prepared demo, or list the built-in ones
    Demo(classroom::DemoArgs),
    /// Learn CUDA by exercises, or grade solutions to them
    Learn(learn::Args),
    #[command(name = crate::host::scheduler::REPORTER_SUBCOMMAND, hide = true)]
    ReportGpus(node::ReportArgs),
    #[command(name = crate::host::scheduler::relay::SUBCOMMAND, hide = true)]
    Relay(node::RelayArgs),
    #[command(name = crate::host::scheduler::SUPERVISOR_SUBCOMMAND, hide = true)]
    Supervise(node::SuperviseArgs),
}

impl Cli {
    /// The IDE starts without clap, whose tables cost time and memory.
    fn read() -> Self {
        let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
        let is_path = |argument: &OsString| {
            let word = argument.to_string_lossy();
            !(word.is_empty()
                || word.starts_with('-')
                || word == "help"
                || Subcommand::has_subcommand(&word))
        };
        if arguments.iter().all(is_path) {
            return Self {
                open: open::Args::of_paths(arguments),
                command: None,
            };
        }
        Self::try_parse().unwrap_or_else(|error| {
            if error.use_stderr() {
                json::fail(error.to_string().trim_end());
            }
            error.exit()
        })
    }
}

/// The exit code when warpdeck itself could not do what was asked.
const FAILED: u8 = 2;

pub fn main() -> ExitCode {
    dispatch(Cli::read()).unwrap_or_else(|error| {
        let cause = error
            .chain()
            .find_map(|cause| cause.downcast_ref::<io::Error>())
            .map(io::Error::kind);
        let message = match cause {
            // Whoever was reading has seen enough.
            Some(io::ErrorKind::BrokenPipe) => {
                return ExitCode::from(interrupts::exit_code(libc::SIGPIPE));
            }
            Some(io::ErrorKind::NotFound) if std::env::current_dir().is_err() => {
                "the current folder no longer exists; change to one that does".to_owned()
            }
            _ => format!("{error:#}"),
        };
        json::fail(&message);
        say(message);
        ExitCode::from(FAILED)
    })
}

/// A line of our own, on stderr.
fn say(words: impl ToString) {
    let _ = writeln!(
        io::stderr(),
        "warpdeck: {}",
        without_controls(&words.to_string())
    );
}

/// Prints what a pane would show, as wide as the terminal.
fn print_sheet(fill: impl FnOnce(&mut Sheet)) -> io::Result<()> {
    const WIDEST: u16 = 110;
    let size = crossterm::terminal::size()
        .ok()
        .filter(|_| io::stdout().is_terminal());
    let mut sheet = Sheet::new(size.map_or(WIDEST, |(width, _)| width.clamp(40, WIDEST)));
    fill(&mut sheet);
    write!(io::stdout(), "{}", without_controls(&sheet.to_string()))
}

fn dispatch(cli: Cli) -> anyhow::Result<ExitCode> {
    match cli.command {
        Some(Subcommand::Setup(args)) => setup::run(args),
        Some(Subcommand::Build(args)) => build::run(args),
        Some(Subcommand::Run(args)) => run::run(args),
        Some(Subcommand::Check(args)) => check::run(args),
        Some(Subcommand::Debug(args)) => debug::run(args),
        Some(Subcommand::Trace(args)) => trace::run(args),
        Some(Subcommand::Launches(args)) => launches::run(args),
        Some(Subcommand::Capture(args)) => capture::run(args),
        Some(Subcommand::Profile(args)) => profile::run(args),
        Some(Subcommand::Compare(args)) => compare::run(args),
        Some(Subcommand::Sweep(args)) => sweep::run(args),
        Some(Subcommand::Emulate(args)) => emulate::run(args),
        Some(Subcommand::Play(args)) => play::run(args),
        Some(Subcommand::Nvrtc { library }) => {
            kernels::serve_nvrtc(&library).map(|()| ExitCode::SUCCESS)
        }
        Some(Subcommand::Confine { program, arguments }) => {
            Err(confine::become_confined(program, arguments).into())
        }
        Some(Subcommand::New(args)) => new::run(args),
        Some(Subcommand::Grid(args)) => grid::run(*args),
        Some(Subcommand::Gpus(args)) => gpus::run(args),
        Some(Subcommand::Extras(args)) => extras::run(args),
        Some(Subcommand::Asm(args)) => asm::run(args),
        Some(Subcommand::Doctor(args)) => doctor::run(args),
        Some(Subcommand::Jobs(args)) => jobs::run(args),
        Some(Subcommand::ReportGpus(args)) => node::report_gpus(args),
        Some(Subcommand::Relay(args)) => node::relay(args),
        Some(Subcommand::Supervise(args)) => node::supervise(args),
        Some(Subcommand::Attach(args)) => sessions::attach(args),
        Some(Subcommand::Sessions(args)) => sessions::run(args),
        Some(Subcommand::Watch(args)) => classroom::watch(args),
        Some(Subcommand::Demo(args)) => classroom::present(args),
        Some(Subcommand::Learn(args)) => learn::run(args),
        None => open::run(cli.open),
    }
}
