//! Copies of the emulated program's process, which never return to the program.

use std::ffi::CString;
use std::fs;
use std::os::fd::RawFd;

use nix::errno::Errno;
use nix::sys::signal::{SigHandler, Signal, signal};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{self, ForkResult, Pid};

use crate::emulator::trace::wire;

pub fn in_a_fork(work: impl FnOnce()) -> Option<Pid> {
    // SAFETY: no worker runs between launches. The copy uses only the engine and the allocator,
    // which the C library makes safe to use after a fork, and it ends without running destructors.
    unsafe {
        match unistd::fork().ok()? {
            ForkResult::Parent { child } => Some(child),
            ForkResult::Child => {
                let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
                libc::_exit(outcome.is_err().into())
            }
        }
    }
}

/// Whether it ended well.
pub fn reap(child: Pid) -> bool {
    loop {
        match waitpid(child, None) {
            Err(Errno::EINTR) => {}
            status => return matches!(status, Ok(WaitStatus::Exited(_, 0))),
        }
    }
}

/// Lets go of the program's terminal, files and signal handlers, so that nobody waits for the copy.
pub fn detach(keep: RawFd) {
    unistd::setsid().ok();
    if let Ok(name) = CString::new(wire::REPLAYER) {
        nix::sys::prctl::set_name(&name).ok();
    }
    std::env::set_current_dir("/").ok();
    for kind in Signal::iterator() {
        // SAFETY: the default action runs no code of ours.
        unsafe { signal(kind, SigHandler::SigDfl) }.ok();
    }
    let open = fs::read_dir("/proc/self/fd")
        .into_iter()
        .flatten()
        .flatten();
    let open: Vec<RawFd> = open
        .filter_map(|it| it.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open.into_iter().filter(|&it| it != keep) {
        // SAFETY: their owners belong to the program, to which this process never returns.
        unsafe { libc::close(descriptor) };
    }
}
