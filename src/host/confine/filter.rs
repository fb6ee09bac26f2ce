//! The system calls that confined code may make.
//!
//! It cannot make a socket, a link or a pipe with a name, change a file's mode, or reach another process.

use std::io;

use libc::*;

use super::Processes;

#[cfg(target_arch = "x86_64")]
const MACHINE: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
const MACHINE: u32 = 0xC000_00B7;
const RSEQ: c_long = if cfg!(target_arch = "x86_64") {
    334
} else {
    293
};
const SET_OWNER: u32 = 8;
const SET_OWNER_EX: u32 = 15;

#[rustfmt::skip]
const FREE: &[c_long] = &[
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_close,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask, SYS_unlinkat, SYS_renameat2,
    SYS_ftruncate, SYS_fsync, SYS_dup, SYS_dup3, SYS_pipe2, SYS_ppoll, SYS_pselect6,
    SYS_sendto, SYS_recvfrom,
    SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_brk,
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, RSEQ, SYS_sched_yield,
    SYS_sched_getaffinity, SYS_nanosleep, SYS_clock_nanosleep, SYS_restart_syscall,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_sigaltstack,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_times, SYS_getrusage, SYS_getrandom,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_uname, SYS_sysinfo, SYS_prctl, SYS_execve, SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group,
];
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER: &[c_long] = &[
    SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_unlink, SYS_rename,
    SYS_renameat, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_pause, SYS_time, SYS_getpgrp,
    SYS_getrlimit, SYS_arch_prctl,
];
/// `renameat` and `getrlimit`.
#[cfg(target_arch = "aarch64")]
const OLDER: &[c_long] = &[38, 163];
#[cfg(target_arch = "x86_64")]
const OF_COMPILERS: &[c_long] = &[SYS_clone, SYS_fork, SYS_vfork, SYS_mkdir, SYS_rmdir];
#[cfg(target_arch = "aarch64")]
const OF_COMPILERS: &[c_long] = &[SYS_clone, SYS_mkdirat];

/// Of the low half of an argument, by its number: the bits to look at, and their values.
enum Condition<'a> {
    Among(u32, u32, &'a [u32]),
    NotAmong(u32, u32, &'a [u32]),
}

pub fn install(processes: Processes) -> io::Result<()> {
    use Condition::{Among, NotAmong};
    const ALL: u32 = u32::MAX;
    let mut code = vec![load(4), skip_if(MACHINE, 1, 0), refuse(ENOSYS), load(0)];
    let of_compilers = OF_COMPILERS.iter();
    let of_compilers = of_compilers.filter(|_| processes == Processes::Several);
    for &call in FREE.iter().chain(OLDER).chain(of_compilers) {
        code.extend([skip_if(call as u32, 0, 1), answer(SECCOMP_RET_ALLOW)]);
    }
    let (own, thread) = ([std::process::id()], [CLONE_THREAD as u32]);
    // Before its third version, Landlock lets a file that is opened for reading be emptied.
    let opening = (O_TRUNC | O_ACCMODE) as u32;
    let emptying = [O_TRUNC as u32, opening];
    let asking = [TCGETS as u32, FIONREAD as u32, FIOCLEX as u32];
    // A file's owner is sent signals, and a lease makes others wait.
    let reaching = [SET_OWNER, SET_OWNER_EX, F_SETLEASE as u32];
    for (call, condition) in [
        (SYS_clone, Among(0, thread[0], &thread)),
        (SYS_kill, Among(0, ALL, &own)),
        (SYS_tgkill, Among(0, ALL, &own)),
        (SYS_process_vm_readv, Among(0, ALL, &own)),
        (SYS_prlimit64, Among(0, ALL, &[0])),
        (SYS_ioctl, Among(1, ALL, &asking)),
        (SYS_fcntl, NotAmong(1, ALL, &reaching)),
        (SYS_openat, NotAmong(2, opening, &emptying)),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, NotAmong(1, opening, &emptying)),
    ] {
        let test = condition.code();
        code.push(skip_if(call as u32, 0, test.len() as u8));
        code.extend(test);
    }
    // With this answer the C library falls back on an older call, whose arguments we can see.
    code.push(refuse(ENOSYS));
    let program = sock_fprog {
        len: code.len() as u16,
        filter: code.as_mut_ptr(),
    };
    // SAFETY: the program outlives the call, which copies it.
    let result = unsafe { prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &raw const program) };
    Ok(nix::Error::result(result).map(drop)?)
}

impl Condition<'_> {
    fn code(&self) -> Vec<sock_filter> {
        let (allow, deny) = (answer(SECCOMP_RET_ALLOW), refuse(EPERM));
        let (argument, bits, values, on_match, otherwise) = match *self {
            Self::Among(argument, bits, values) => (argument, bits, values, allow, deny),
            Self::NotAmong(argument, bits, values) => (argument, bits, values, deny, allow),
        };
        let mask = statement(BPF_ALU | BPF_AND | BPF_K, bits);
        let tests = values.iter().flat_map(|&it| [skip_if(it, 0, 1), on_match]);
        let start = [load(16 + 8 * argument), mask].into_iter();
        start.chain(tests).chain([otherwise]).collect()
    }
}

fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter {
        code: code as u16,
        jt: 0,
        jf: 0,
        k,
    }
}

/// A word of `seccomp_data`: the call is at 0, the machine at 4, and the arguments from 16.
fn load(offset: u32) -> sock_filter {
    statement(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn skip_if(value: u32, if_equal: u8, if_not: u8) -> sock_filter {
    sock_filter {
        jt: if_equal,
        jf: if_not,
        ..statement(BPF_JMP | BPF_JEQ | BPF_K, value)
    }
}

fn answer(action: u32) -> sock_filter {
    statement(BPF_RET | BPF_K, action)
}

fn refuse(error: c_int) -> sock_filter {
    answer(SECCOMP_RET_ERRNO | error as u32)
}
