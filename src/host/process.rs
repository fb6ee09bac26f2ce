//! Running a tool to its end, in a process group that another thread can stop.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};

use nix::sys::signal::{Signal, killpg};
use nix::sys::wait::{Id, WaitPidFlag, waitid};
use nix::unistd::Pid;

use crate::locks::lock;

/// Output past this is read and dropped.
const OUTPUT_LIMIT: u64 = 32 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Priority {
    #[default]
    Normal,
    /// Nobody asked for this work, so it yields to everyone else's.
    Background,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("stopped")]
    Cancelled,
    #[error("cannot run {}: {cause}", program.display())]
    Start { program: PathBuf, cause: io::Error },
}

/// Stops the work that was given a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Mutex<Running>>);

#[derive(Debug, Default)]
struct Running {
    cancelled: bool,
    groups: Vec<Pid>,
}

impl Cancel {
    pub fn cancel(&self) {
        self.lock().cancelled = true;
        self.signal(Signal::SIGKILL);
    }

    /// Reaches what is running now, and leaves later work alone.
    pub fn signal(&self, signal: Signal) {
        for &group in &self.lock().groups {
            // It fails only for a group that has ended already.
            let _ = killpg(group, signal);
        }
    }

    /// `Err(Cancelled)` once cancelled.
    pub fn check(&self) -> Result<(), Error> {
        if self.lock().cancelled {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    fn adopt(&self, group: Pid) {
        self.lock().groups.push(group);
        if self.check().is_err() {
            self.cancel();
        }
    }

    fn release(&self, group: Pid) {
        self.lock().groups.retain(|&other| other != group);
    }

    fn lock(&self) -> MutexGuard<'_, Running> {
        lock(&self.0)
    }
}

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

fn collect(command: Command, priority: Priority, cancel: &Cancel) -> io::Result<Finished> {
    let (mut reader, writer) = io::pipe()?;
    let mut child = spawn(command, priority, writer)?;
    let group = Pid::from_raw(child.id().cast_signed());
    cancel.adopt(group);
    let mut output = Vec::new();
    let read = (&mut reader).take(OUTPUT_LIMIT).read_to_end(&mut output);
    let drained = io::copy(&mut reader, &mut io::sink());
    // Left unreaped, the child keeps its id, so a late cancel cannot hit a stranger.
    let _ = waitid(Id::Pid(group), WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT);
    cancel.release(group);
    let status = child.wait()?;
    read.and(drained)?;
    Ok(Finished {
        status,
        output: String::from_utf8_lossy(&output).into_owned(),
    })
}

/// Consumes `command`, whose copies of `output` must close for the reader to see an end.
fn spawn(mut command: Command, priority: Priority, output: io::PipeWriter) -> io::Result<Child> {
    command
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output)
        .process_group(0);
    if priority == Priority::Background {
        // SAFETY: `give_way` only makes a system call, so it may run between fork and exec.
        unsafe {
            command.pre_exec(|| {
                crate::host::guest::give_way();
                Ok(())
            });
        }
    }
    command.spawn()
}
