//! Has the kernel refuse the use of files outside some folders. Linux has this from 5.13.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

const ASK_VERSION: u32 = 1;
const PATH_BENEATH: u32 = 1;
const EXECUTE: u64 = 1;
const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
const READ_FOLDER: u64 = 1 << 3;
/// Removing and making each kind of file.
const CHANGE_FOLDER: u64 = 0x1ff << 4;
/// Moving a file to another folder, from version 2.
const REFER: u64 = 1 << 13;
/// From version 3.
const TRUNCATE: u64 = 1 << 14;
const READING: u64 = EXECUTE | READ_FILE | READ_FOLDER;
/// The kernel refuses a rule that gives any other right to a file.
const OF_FILES: u64 = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE;

#[repr(C, packed)]
struct Rule {
    allowed: u64,
    folder: i32,
}

pub struct Ruleset {
    descriptor: OwnedFd,
    /// All that it refuses unless a rule allows it.
    rights: u64,
}

impl Ruleset {
    /// `None` where the kernel has no Landlock, or has it turned off.
    pub fn writing_only_in(folder: &Path) -> Option<Self> {
        let ruleset = Self::refusing_writes_and(0).ok()?;
        ruleset.allow(folder, ruleset.rights).ok()?;
        ruleset.allow("/dev/null".as_ref(), ruleset.rights).ok()?;
        Some(ruleset)
    }

    pub(super) fn only(readable: &[PathBuf], writable: &[PathBuf]) -> io::Result<Self> {
        let ruleset = Self::refusing_writes_and(READING)?;
        for path in readable.iter().filter(|it| it.exists()) {
            ruleset.allow(path, READING)?;
        }
        for path in writable {
            ruleset.allow(path, ruleset.rights)?;
        }
        Ok(ruleset)
    }

    fn refusing_writes_and(others: u64) -> io::Result<Self> {
        let create = |rights: *const u64, size: usize, flags: u32| {
            // SAFETY: `rights` is null or points to `size` bytes, which the kernel only reads.
            nix::Error::result(unsafe {
                libc::syscall(libc::SYS_landlock_create_ruleset, rights, size, flags)
            })
        };
        let later = match create(std::ptr::null(), 0, ASK_VERSION)? {
            1 => 0,
            2 => REFER,
            _ => REFER | TRUNCATE,
        };
        let rights = WRITE_FILE | CHANGE_FOLDER | later | others;
        let descriptor = create(&rights, size_of::<u64>(), 0)?;
        // SAFETY: the kernel has just opened it for us.
        let descriptor = unsafe { OwnedFd::from_raw_fd(descriptor as RawFd) };
        Ok(Self { descriptor, rights })
    }

    fn allow(&self, path: &Path, rights: u64) -> io::Result<()> {
        let file = (File::options().read(true).custom_flags(libc::O_PATH)).open(path)?;
        let rule = Rule {
            allowed: if path.is_dir() {
                rights
            } else {
                rights & OF_FILES
            },
            folder: file.as_raw_fd(),
        };
        let (call, ruleset) = (libc::SYS_landlock_add_rule, self.descriptor.as_raw_fd());
        // SAFETY: `rule` has the kernel's layout, and outlives the call.
        let result = unsafe { libc::syscall(call, ruleset, PATH_BENEATH, &raw const rule, 0) };
        Ok(nix::Error::result(result).map(drop)?)
    }

    /// Binds the command and all that it starts. It has to start before this is dropped.
    pub fn confine(&self, command: &mut Command) {
        let ruleset = self.descriptor.as_raw_fd();
        // SAFETY: it only makes two system calls, so it may run between fork and exec.
        unsafe { command.pre_exec(move || restrict(ruleset)) };
    }

    pub(super) fn enter(self) -> io::Result<()> {
        restrict(self.descriptor.as_raw_fd())
    }
}

fn restrict(ruleset: RawFd) -> io::Result<()> {
    nix::sys::prctl::set_no_new_privs()?;
    // SAFETY: it takes no pointers.
    let result = unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0) };
    Ok(nix::Error::result(result).map(drop)?)
}
