//! Asks a site's tool a short question. Any of them can hang on a dead server, so none may for long.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, bail};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

const PATIENCE: Duration = Duration::from_secs(60);

/// What the tool printed to stdout. If it fails, the error is its own words.
pub fn ask(command: &mut Command) -> anyhow::Result<Vec<u8>> {
    let name = Path::new(command.get_program()).display().to_string();
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0)
        .spawn()
        .with_context(|| format!("cannot start {name}"))?;
    let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
    let (Ok(printed), Ok(complaint)) =
        (stdout.recv_timeout(PATIENCE), stderr.recv_timeout(PATIENCE))
    else {
        let _ = killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL);
        child.wait()?;
        bail!("{name} gave no answer in {} s", PATIENCE.as_secs());
    };
    let (status, printed, complaint) = (child.wait()?, printed?, complaint?);
    if status.success() {
        return Ok(printed);
    }
    let words = if complaint.is_empty() {
        printed
    } else {
        complaint
    };
    match String::from_utf8_lossy(&words).trim() {
        "" => bail!("{name} failed with {}", super::Exit::from(status)),
        words => bail!("{words}"),
    }
}

/// As [`ask`], for an answer that is text.
pub fn ask_text(command: &mut Command) -> anyhow::Result<String> {
    Ok(String::from_utf8_lossy(&ask(command)?).into_owned())
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let read = pipe.map_or(Ok(0), |mut pipe| pipe.read_to_end(&mut bytes));
        sender.send(read.map(|_| bytes)).ok()
    });
    receiver
}
