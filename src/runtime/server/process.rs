//! The process that a session runs in.

use std::fs::File;
use std::os::unix::net::UnixStream;

use anyhow::Context;
use nix::unistd::{ForkResult, dup2_stderr, dup2_stdin, dup2_stdout, fork, setsid};

use super::serve;

/// Forks a session, which leaves this login and its terminal, and returns the link to it.
///
/// # Safety
/// The process must have no other thread.
pub unsafe fn start_session() -> anyhow::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    // SAFETY: the caller's promise. Running the binary again would add a third to the start.
    match unsafe { fork() }.context("cannot start the session")? {
        ForkResult::Parent { .. } => Ok(ours),
        ForkResult::Child => {
            drop(ours);
            let served = leave_the_login().and_then(|()| serve(theirs));
            std::process::exit(served.is_err().into())
        }
    }
}

fn leave_the_login() -> anyhow::Result<()> {
    setsid()?;
    std::env::set_current_dir("/")?;
    let nothing = File::options().read(true).write(true).open("/dev/null")?;
    dup2_stdin(&nothing)?;
    dup2_stdout(&nothing)?;
    dup2_stderr(nothing)?;
    Ok(())
}
