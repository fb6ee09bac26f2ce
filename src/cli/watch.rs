//! `warpdeck run --watch`: runs the program again whenever one of its files is saved.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::Context;
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{Id, WaitPidFlag, waitid};
use nix::unistd::Pid;

use super::program::Program;
use super::{interrupts, say};
use crate::compile::{FileWatch, Target};
use crate::host::Exit;
use crate::host::deadline::GRACE;

enum Message {
    Changed(Vec<PathBuf>),
    Ended,
    Signalled(Signal),
}

/// One run: this same command line without `--watch`, in a child.
struct Run(std::process::Child);

impl Run {
    fn start(news: Sender<Message>) -> io::Result<Self> {
        let mut arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
        if let Some(flag) = arguments.iter().position(|it| it == "--watch") {
            arguments.remove(flag);
        }
        let ours = format!("/proc/{}/exe", std::process::id());
        let run = Self(Command::new(ours).args(arguments).spawn()?);
        let id = Id::Pid(run.pid());
        std::thread::spawn(move || {
            // Left unreaped, the child keeps its id, so a late signal cannot hit a stranger.
            let _ = waitid(id, WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT);
            news.send(Message::Ended)
        });
        Ok(run)
    }

    fn pid(&self) -> Pid {
        Pid::from_raw(self.0.id().cast_signed())
    }

    /// Returns any signal that came for us meanwhile.
    fn stop(mut self, news: &Receiver<Message>) -> io::Result<Option<Signal>> {
        let _ = kill(self.pid(), Signal::SIGTERM);
        let mut signalled = None;
        loop {
            match news.recv_timeout(GRACE) {
                Ok(Message::Ended) => return self.0.wait().map(|_| signalled),
                Ok(Message::Signalled(signal)) => signalled = Some(signal),
                Ok(Message::Changed(_)) => {}
                Err(_) => self.kill_program(),
            }
        }
    }

    /// For a program that ignores SIGTERM. Its parent then ends by itself.
    fn kill_program(&self) {
        let children = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", self.pid()));
        let children = children.unwrap_or_else(|_| self.pid().to_string());
        for child in children.split(' ').filter_map(|id| id.parse().ok()) {
            let _ = kill(Pid::from_raw(child), Signal::SIGKILL);
        }
    }
}

pub fn run(program: &Program) -> anyhow::Result<ExitCode> {
    let request = program.request(Target::Emulator)?;
    for path in &request.sources {
        path.metadata()
            .with_context(|| format!("cannot read {}", path.display()))?;
    }
    let (sender, news) = mpsc::channel();
    let changes = sender.clone();
    let report = move |files| drop(changes.send(Message::Changed(files)));
    let _following = FileWatch::start(program.builder()?, request, report);
    let signals = sender.clone();
    let forward = move |signal| drop(signals.send(Message::Signalled(signal)));
    let signal = interrupts::handling(forward, || repeat(&sender, &news))?;
    Ok(ExitCode::from(interrupts::exit_code(signal as i32)))
}

/// Returns the signal that ends it.
fn repeat(sender: &Sender<Message>, news: &Receiver<Message>) -> anyhow::Result<Signal> {
    let mut run = Some(Run::start(sender.clone())?);
    loop {
        match news.recv()? {
            Message::Signalled(signal) => {
                run.map(|run| run.stop(news)).transpose()?;
                return Ok(signal);
            }
            Message::Ended => {
                if let Some(mut ended) = run.take() {
                    let status = ended.0.wait()?;
                    // A job has the terminal to itself, so we see Ctrl+C only in how it ends.
                    if status.code() == Some(interrupts::exit_code(libc::SIGINT).into()) {
                        return Ok(Signal::SIGINT);
                    }
                    say(waiting(status));
                }
            }
            Message::Changed(files) => {
                if let Some(signal) = run.take().map(|run| run.stop(news)).transpose()?.flatten() {
                    return Ok(signal);
                }
                let name = files.first().and_then(|file| file.file_name());
                say(format!("{} changed", name.unwrap_or_default().display()));
                run = Some(Run::start(sender.clone())?);
            }
        }
    }
}

fn waiting(status: ExitStatus) -> String {
    format!(
        "{}. Saving a file runs it again, and Ctrl+C ends.",
        Exit::from(status)
    )
}
