//! Asks a site's tool a short question. Any of them can hang on a dead server, so none may for long.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, bail};

use super::{Child, Exit, Group, Priority};

const PATIENCE: Duration = Duration::from_secs(60);

/// What the tool printed to stdout. If it fails, the error is its own words.
pub fn ask(command: &mut Command) -> anyhow::Result<Vec<u8>> {
    let name = Path::new(command.get_program()).display().to_string();
    let ((stdout, to_stdout), (stderr, to_stderr)) = (io::pipe()?, io::pipe()?);
    command.stdin(Stdio::null());
    command.stdout(to_stdout).stderr(to_stderr);
    let child = Child::start(command, Group::Own(Priority::Normal));
    // Its copies of the pipes must close for the readers to see an end.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let child = child.with_context(|| format!("cannot start {name}"))?;
    let (stdout, stderr) = (drain(stdout), drain(stderr));
    let (Ok(printed), Ok(complaint)) =
        (stdout.recv_timeout(PATIENCE), stderr.recv_timeout(PATIENCE))
    else {
        bail!("{name} gave no answer in {} s", PATIENCE.as_secs());
    };
    let (exit, printed, complaint) = (child.wait(), printed?, complaint?);
    if exit == Exit::SUCCESS {
        return Ok(printed);
    }
    let words = if complaint.is_empty() {
        printed
    } else {
        complaint
    };
    match String::from_utf8_lossy(&words).trim() {
        "" => bail!("{name} failed with {exit}"),
        words => bail!("{words}"),
    }
}

/// As [`ask`], for an answer that is text.
pub fn ask_text(command: &mut Command) -> anyhow::Result<String> {
    Ok(String::from_utf8_lossy(&ask(command)?).into_owned())
}

fn drain(mut pipe: io::PipeReader) -> mpsc::Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let read = pipe.read_to_end(&mut bytes);
        sender.send(read.map(|_| bytes)).ok()
    });
    receiver
}
