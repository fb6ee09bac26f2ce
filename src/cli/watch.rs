//! `warpdeck run --watch`: runs the program again whenever one of its files is saved.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::SystemTime;

use anyhow::Context;
use nix::sys::signal::Signal;

use super::program::Program;
use super::{interrupts, say};
use crate::compile::{FileWatch, Target};
use crate::host::{Child, Control, Exit, Group};
use crate::launch::{LaunchFile, is_launch_file};

enum Message {
    Changed(Vec<PathBuf>),
    Ended(Exit),
    Signalled(Signal),
}

/// One run: this same command line without `--watch`, in a child.
struct Run(Control);

impl Run {
    fn start(sender: Sender<Message>) -> io::Result<Self> {
        let mut arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
        if let Some(flag) = arguments.iter().position(|it| it == "--watch") {
            arguments.remove(flag);
        }
        let ours = format!("/proc/{}/exe", std::process::id());
        let child = Child::start(Command::new(ours).args(arguments), Group::Ours)?;
        let run = Self(child.control().clone());
        std::thread::spawn(move || sender.send(Message::Ended(child.wait())));
        Ok(run)
    }

    /// Returns any signal that came for us meanwhile.
    fn stop(self, messages: &Receiver<Message>) -> Option<Signal> {
        self.0.stop();
        let until_end = messages
            .iter()
            .take_while(|it| !matches!(it, Message::Ended(_)));
        until_end.fold(None, |before, message| match message {
            Message::Signalled(signal) => Some(signal),
            _ => before,
        })
    }
}

pub fn run(program: &Program) -> anyhow::Result<ExitCode> {
    let mut request = program.request(Target::Emulator)?;
    for path in &request.sources {
        path.metadata()
            .with_context(|| format!("cannot read {}", path.display()))?;
    }
    let launch = Some(&request.sources[0]).filter(|it| is_launch_file(it));
    if let Some(file) = launch.and_then(|it| LaunchFile::read(it, &request.overlays).ok()) {
        request.sources.extend(file.source.or(file.ptx));
    }
    let (sender, messages) = mpsc::channel();
    let changes = sender.clone();
    let report = move |files| drop(changes.send(Message::Changed(files)));
    let _watch = FileWatch::start(program.builder()?, request, SystemTime::now(), report);
    let signals = sender.clone();
    let forward = move |signal| drop(signals.send(Message::Signalled(signal)));
    let hung_up = forward.clone();
    std::thread::spawn(move || {
        interrupts::wait_for_hang_up();
        hung_up(Signal::SIGHUP);
    });
    let signal = interrupts::handling(forward, || repeat(&sender, &messages))?;
    Ok(ExitCode::from(interrupts::exit_code(signal as i32)))
}

/// Returns the signal that ends it.
fn repeat(sender: &Sender<Message>, messages: &Receiver<Message>) -> anyhow::Result<Signal> {
    let mut run = Some(Run::start(sender.clone())?);
    loop {
        match messages.recv()? {
            Message::Signalled(signal) => {
                run.map(|run| run.stop(messages));
                return Ok(signal);
            }
            // A job has the terminal to itself, so we see Ctrl+C only in how it ends.
            Message::Ended(Exit::Code(code)) if code == 128 + libc::SIGINT => {
                return Ok(Signal::SIGINT);
            }
            Message::Ended(exit) => {
                run = None;
                say(format!(
                    "{exit}. Saving a file runs it again, and Ctrl+C ends."
                ));
            }
            Message::Changed(files) => {
                if let Some(signal) = run.take().and_then(|run| run.stop(messages)) {
                    return Ok(signal);
                }
                let name = files.first().and_then(|file| file.file_name());
                say(format!("{} changed", name.unwrap_or_default().display()));
                run = Some(Run::start(sender.clone())?);
            }
        }
    }
}
