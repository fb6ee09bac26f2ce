//! Starts the user's shell, or cuda-gdb, in a terminal of its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use nix::unistd::{Uid, User};
use ratatui::layout::Size;

use super::{Host, Worker};
use crate::app::shell::{ConsoleId, Effect, Event, Program};
use crate::compile::Builder;
use crate::host::console::{self, Console, INSIDE, Orders, Remote};
use crate::host::pty::Pty;
use crate::host::{Cancel, Child, Exit, Group};
use crate::run::{Execution, Io};
use crate::runtime::Lane;

/// These describe the user's own terminal, and would mislead a program in ours.
const OUTER: [&str; 9] = [
    "TMUX",
    "TMUX_PANE",
    "STY",
    "TERMCAP",
    "TERM_PROGRAM",
    "TERM_PROGRAM_VERSION",
    "LC_TERMINAL",
    "COLUMNS",
    "LINES",
];

#[derive(Default)]
pub struct Shell {
    remotes: HashMap<ConsoleId, Remote>,
    shells: Lane,
    debuggers: Lane,
}

impl Worker for Shell {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        match effect {
            Effect::Start(id, program, size, folders) => {
                let (remote, orders) = match console::channel() {
                    Ok(ends) => ends,
                    Err(error) => return host.send(Event::Ended(id, Err(error.to_string()))),
                };
                self.remotes.insert(id, remote);
                let lane = match program {
                    Program::Shell { .. } => &mut self.shells,
                    Program::Gdb(_) => &mut self.debuggers,
                };
                let host = host.clone();
                lane.queue(move || {
                    let exit = run(id, program, size, &folders, &orders, &host);
                    let exit = exit.map_err(|error| format!("Cannot start it: {error:#}."));
                    host.send(Event::Ended(id, exit));
                });
            }
            Effect::Order(id, order) => {
                if let Some(remote) = self.remotes.get(&id) {
                    remote.send(order);
                }
            }
            Effect::HangUp(id) => drop(self.remotes.remove(&id)),
        }
    }

    fn finish(&mut self) {
        self.remotes.clear();
        self.shells.finish();
        self.debuggers.finish();
    }
}

fn run(
    id: ConsoleId,
    program: Program,
    size: Size,
    folders: &[PathBuf],
    orders: &Orders,
    host: &Host,
) -> anyhow::Result<Exit> {
    let pty = Pty::open((size.width, size.height)).context("no terminal could be opened")?;
    let report = |report| host.send(Event::Reported(id, report));
    let console = |pty, process| Console {
        pty,
        size,
        process,
        folders,
    };
    match program {
        Program::Shell {
            environment,
            folder,
            build,
        } => {
            let builder = Builder {
                settings: *build,
                environment,
                folders: (*host.folders).clone(),
            };
            let child = {
                let mut command = login_shell(&builder, &folder);
                pty.connect(&mut command)?;
                let name = command.get_program().display().to_string();
                Child::start(&mut command, Group::Session).context(name)?
            };
            let (console, kill) = (console(pty, child.id()), || child.control().kill());
            Ok(console::follow(
                console,
                orders,
                &report,
                || child.wait(),
                kill,
            )?)
        }
        Program::Gdb(request) => {
            let execution = Execution::start(&request, &host.folders, Io::Pty(&pty))?;
            let (console, cancel) = (console(pty, execution.process_id()), Cancel::default());
            let wait = || execution.wait(&cancel, &mut drop);
            Ok(console::follow(console, orders, &report, wait, || cancel.cancel())??.exit)
        }
    }
}

fn login_shell(builder: &Builder, folder: &Path) -> Command {
    let environment = &builder.environment;
    let named = environment
        .get("SHELL")
        .and_then(|it| environment.which(it));
    let listed = || environment.which(User::from_uid(Uid::current()).ok()??.shell);
    let shell = named.or_else(listed).unwrap_or_else(|| "/bin/sh".into());
    let mut command = environment.command(shell);
    for name in OUTER {
        command.env_remove(name);
    }
    command.env(INSIDE, "1").env("COLORTERM", "truecolor");
    // So that `nvcc` typed there is the one that the IDE builds with.
    if let Ok(toolkit) = builder.toolkit()
        && environment.which("nvcc").as_deref() != Some(toolkit.nvcc())
    {
        let path = std::env::split_paths(environment.get("PATH").unwrap_or_default());
        let own = toolkit.nvcc().parent().map(Path::to_owned);
        command.envs(std::env::join_paths(own.into_iter().chain(path)).map(|it| ("PATH", it)));
    }
    if folder.is_dir() {
        command.current_dir(folder).env("PWD", folder);
    }
    command
}
