//! Has the kernel refuse every write outside one folder. Linux has this from 5.13.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

const ASK_VERSION: u32 = 1;
const PATH_BENEATH: u32 = 1;
const WRITE_FILE: u64 = 1 << 1;
/// Removing and making each kind of file.
const CHANGE_FOLDER: u64 = 0x1ff << 4;
/// Moving a file to another folder, from version 2.
const REFER: u64 = 1 << 13;
/// From version 3.
const TRUNCATE: u64 = 1 << 14;

#[repr(C, packed)]
struct Rule {
    allowed: u64,
    folder: i32,
}

pub struct Ruleset(OwnedFd);

impl Ruleset {
    /// `None` where the kernel has no Landlock, or has it turned off.
    pub fn writing_only_in(folder: &Path) -> Option<Self> {
        let create = |rights: *const u64, size: usize, flags: u32| {
            // SAFETY: `rights` is null or points to `size` bytes, which the kernel only reads.
            unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, rights, size, flags) }
        };
        let rights = match create(std::ptr::null(), 0, ASK_VERSION) {
            ..=0 => return None,
            1 => WRITE_FILE | CHANGE_FOLDER,
            2 => WRITE_FILE | CHANGE_FOLDER | REFER,
            _ => WRITE_FILE | CHANGE_FOLDER | REFER | TRUNCATE,
        };
        let descriptor = i32::try_from(create(&rights, size_of::<u64>(), 0)).ok();
        let descriptor = descriptor.filter(|it| *it >= 0)?;
        // SAFETY: the kernel has just opened it for us.
        let ruleset = Self(unsafe { OwnedFd::from_raw_fd(descriptor) });
        ruleset.allow(folder, rights)?;
        ruleset.allow("/dev/null".as_ref(), rights & (WRITE_FILE | TRUNCATE))?;
        Some(ruleset)
    }

    fn allow(&self, path: &Path, allowed: u64) -> Option<()> {
        let file = File::open(path).ok()?;
        let rule = Rule {
            allowed,
            folder: file.as_raw_fd(),
        };
        let (call, ruleset) = (libc::SYS_landlock_add_rule, self.0.as_raw_fd());
        // SAFETY: `rule` has the kernel's layout, and outlives the call.
        (unsafe { libc::syscall(call, ruleset, PATH_BENEATH, &raw const rule, 0) } == 0)
            .then_some(())
    }

    /// Binds the command and all that it starts. It has to start before this is dropped.
    pub fn confine(&self, command: &mut Command) {
        let ruleset = self.0.as_raw_fd();
        // SAFETY: it only makes two system calls, so it may run between fork and exec.
        unsafe {
            command.pre_exec(move || {
                nix::sys::prctl::set_no_new_privs()?;
                match libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0) {
                    0 => Ok(()),
                    _ => Err(io::Error::last_os_error()),
                }
            });
        }
    }
}
