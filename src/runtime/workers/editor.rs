//! Runs the editor feature's effects.

use std::fs;

use anyhow::ensure;

use super::{Host, Worker};
use crate::app::editor::vim::{self, ShellCommand};
use crate::app::editor::{Effect, Event};
use crate::geometry::source::Outline;
use crate::host::{Cancel, Priority, process};
use crate::runtime::stoppable::Stoppable;
use crate::text::{Grammar, storage};

#[derive(Default)]
pub struct Editor {
    shell: Stoppable,
}

impl Worker for Editor {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        match effect {
            Effect::LoadGrammar(language) => {
                host.spawn(move |_| Event::GrammarLoaded(Grammar::load(language).into()))
            }
            Effect::ListKernels(source) => host.spawn(move |_| {
                let outline = Outline::read(&source.to_string());
                let kernels = outline.kernels().iter();
                Event::KernelsListed(kernels.map(|it| (it.name.clone(), it.line)).collect())
            }),
            Effect::Vim(vim::Effect::Run(command)) => self.shell.start(host, |_, cancel| {
                let output = run_shell(&command, cancel).map_err(|error| error.to_string());
                vim::Event::ShellEnded(command, output)
            }),
            Effect::Vim(vim::Effect::Stop) => self.shell.stop(),
        }
    }

    fn finish(&mut self) {
        self.shell.finish();
    }
}

/// A filter's output. For any other command, and for one that fails, all that it printed.
fn run_shell(order: &ShellCommand, cancel: &Cancel) -> anyhow::Result<String> {
    let shell = order.environment.get("SHELL").unwrap_or("sh".as_ref());
    let folder = tempfile::tempdir()?;
    let (input, output) = (folder.path().join("input"), folder.path().join("output"));
    let mut command = order.environment.command("sh");
    match &order.input {
        Some((text, ..)) => {
            fs::write(&input, text)?;
            command.args(["-c", r#"exec "$0" -c "$1" <"$2" >"$3""#]);
        }
        None => drop(command.args(["-c", r#"exec "$0" -c "$1""#])),
    }
    command
        .arg(shell)
        .arg(&order.text)
        .arg(input)
        .arg(&output)
        .current_dir(&order.folder);
    let finished = process::run(command, Priority::Normal, cancel)?;
    let (printed, exit) = (finished.output, finished.status);
    ensure!(exit.success(), "{printed}{} ended with {exit}.", order.text);
    match order.input {
        Some(_) => Ok(storage::load(&output, None)?.text),
        None => Ok(printed),
    }
}
