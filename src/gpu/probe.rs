//! Asks CUDA about its devices in a child process. `cuInit` cannot be undone and keeps its memory
//! and threads, and a context takes half a gigabyte of the GPU: both must end with the question.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use nix::sys::signal::Signal;

pub use super::Question;
use super::{Reading, Unavailable};

pub(super) fn ask(question: Question) -> Reading {
    // This path reaches the running binary even after an upgrade has replaced it.
    let mut command = Command::new("/proc/self/exe");
    command.arg0("warpdeck").stdin(Stdio::null());
    command.args(["gpus", "--ask-cuda", question.into()]);
    // SAFETY: the closure makes one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?)) };
    let output = command.output().map_err(|_| Unavailable::NoDriver)?;
    serde_json::from_slice(&output.stdout).unwrap_or(Err(Unavailable::NoDriver))
}

/// The child's half of the exchange.
pub fn answer(question: Question) -> io::Result<()> {
    Ok(serde_json::to_writer(io::stdout(), &read(question))?)
}

#[cfg(feature = "cust")]
use super::cuda::read;

#[cfg(not(feature = "cust"))]
fn read(_: Question) -> Reading {
    Err(Unavailable::NoDriver)
}
