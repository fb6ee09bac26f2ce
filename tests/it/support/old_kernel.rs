//! Has the kernel answer a process as an older one does.

use std::os::unix::process::CommandExt;
use std::process::Command;

/// Linux has it from 5.13.
pub const LANDLOCK: libc::c_long = libc::SYS_landlock_create_ruleset;
pub const NAMESPACES: libc::c_long = libc::SYS_unshare;

/// The command, and all that it starts, finds these system calls missing.
pub fn without<'a>(calls: &[libc::c_long], command: &'a mut Command) -> &'a mut Command {
    let step = |code: u32, jf, k| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let missing = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;
    let mut steps = vec![step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    for call in calls {
        steps.push(step(libc::BPF_JMP | libc::BPF_JEQ, 1, *call as u32));
        steps.push(step(libc::BPF_RET, 0, missing));
    }
    steps.push(step(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW));
    // SAFETY: it only makes system calls, and the filter outlives the one that reads it.
    unsafe {
        command.pre_exec(move || {
            let filter = libc::sock_fprog {
                len: steps.len() as u16,
                filter: steps.as_mut_ptr(),
            };
            nix::sys::prctl::set_no_new_privs()?;
            let set = libc::prctl(
                libc::PR_SET_SECCOMP,
                libc::SECCOMP_MODE_FILTER,
                &raw const filter,
            );
            Ok(nix::errno::Errno::result(set).map(drop)?)
        })
    }
}
