//! Running a tool to its end.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};

pub use super::error::Error;
use super::{Cancel, Child, Group, Priority, Stopping};

/// Output past this is read and dropped.
const OUTPUT_LIMIT: u64 = 32 << 20;

#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    /// stdout and stderr, in the order that they were written.
    pub output: String,
}

pub fn run(command: Command, priority: Priority, cancel: &Cancel) -> Result<Finished, Error> {
    cancel.check()?;
    let program = PathBuf::from(command.get_program());
    let finished = collect(command, priority, cancel);
    cancel.check()?;
    finished.map_err(|cause| Error::Start { program, cause })
}

fn collect(mut command: Command, priority: Priority, cancel: &Cancel) -> io::Result<Finished> {
    let (reader, writer) = io::pipe()?;
    command
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    let child = Child::start(&mut command, Group::Own(priority))?;
    // Its copies of the pipe must close for the reader to see an end.
    drop(command);
    let _adopted = cancel.adopt(child.control(), Stopping::AtOnce);
    Ok(Finished {
        output: read_output(reader)?,
        status: child.wait().into(),
    })
}

/// Reads to the end, and keeps the beginning.
pub fn read_output(mut pipe: impl Read) -> io::Result<String> {
    let mut output = Vec::new();
    (&mut pipe).take(OUTPUT_LIMIT).read_to_end(&mut output)?;
    io::copy(&mut pipe, &mut io::sink())?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}
