//! The folders that builds and jobs need, and the C library.

use std::io::{self, Write};
use std::path::Path;

use nix::sys::statfs::{self, FsType};
use nix::sys::statvfs::{FsFlags, statvfs};

use super::{Check, Subject};
use crate::folders::create_private;
use crate::host::ask_text;
use crate::host::modules::numbers;

/// About one small program. A quota shows only when something is written.
const TRIAL_BYTES: usize = 2 << 20;
const LITTLE_ROOM_MB: u64 = 100;
/// NFS, Lustre, GPFS, BeeGFS, CephFS, PanFS, CIFS and AFS.
const SHARED: [u32; 8] = [
    0x6969,
    0x0BD0_0BD0,
    0x4750_4653,
    0x1983_0326,
    0x00C3_6400,
    0xAAD7_AAEA,
    0xFF53_4D42,
    0x5346_414F,
];
/// What CUDA 13 and its libraries ask for.
const OLDEST_GLIBC: [u32; 2] = [2, 28];

pub fn checks(subject: &Subject) -> Vec<Check> {
    let folders = &subject.builder.folders;
    let mut checks = vec![
        folder("Cache", &folders.cache, "XDG_CACHE_HOME"),
        folder("State", &folders.state, "XDG_STATE_HOME"),
    ];
    if subject.run.on.scheduler().is_some() && !is_shared(&folders.state) {
        checks.push(Check::warning(
            "Job files",
            format!(
                "{} seems to be on a local disk, which compute nodes may not see",
                folders.state.display()
            ),
            "if jobs do not start, `export XDG_STATE_HOME=` a folder that the nodes share",
        ));
    }
    if is_shared(&subject.project) {
        checks.push(Check::note(
            "Project",
            "it is on a shared disk, so edits from another machine show after a few seconds",
        ));
    }
    let glibc = ask_text(
        subject
            .builder
            .environment
            .command("getconf")
            .arg("GNU_LIBC_VERSION"),
    );
    checks.extend(glibc.ok().map(|version| c_library(version.trim())));
    checks
}

fn folder(topic: &'static str, folder: &Path, variable: &str) -> Check {
    let (path, elsewhere) = (
        folder.display(),
        format!("`export {variable}=` a folder on another disk"),
    );
    match try_writing(folder).and_then(|()| Ok(statvfs(folder)?)) {
        Err(why) => Check::failure(
            topic,
            format!("cannot write in {path}: {why}"),
            format!("`quota -s` shows your room; free some, or {elsewhere}"),
        ),
        Ok(disk) if disk.flags().contains(FsFlags::ST_NOEXEC) => Check::failure(
            topic,
            format!("{path} is on a disk that forbids running programs (noexec)"),
            elsewhere,
        ),
        Ok(disk) => {
            match disk.blocks_available().saturating_mul(disk.fragment_size()) / 1_000_000 {
                free @ ..LITTLE_ROOM_MB => {
                    Check::warning(topic, format!("{path} has only {free} MB free"), elsewhere)
                }
                _ => Check::ok(topic, format!("{path} can hold and run programs")),
            }
        }
    }
}

fn try_writing(folder: &Path) -> io::Result<()> {
    create_private(folder)?;
    let mut file = tempfile::tempfile_in(folder)?;
    file.write_all(&vec![1; TRIAL_BYTES])?;
    file.sync_all()
}

fn is_shared(folder: &Path) -> bool {
    let kind = statfs::statfs(folder).map(|disk| disk.filesystem_type());
    kind.is_ok_and(|FsType(magic)| SHARED.contains(&(magic as u32)))
}

fn c_library(version: &str) -> Check {
    match numbers(version)[..] < OLDEST_GLIBC[..] {
        true => Check::warning(
            "C library",
            format!("{version} is too old for CUDA 13 and for programs built elsewhere"),
            "`module avail cuda`, and use a toolkit that this site provides",
        ),
        false => Check::ok("C library", version),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Health;
    use super::*;

    #[test]
    fn an_old_c_library_is_named() {
        assert_eq!(c_library("glibc 2.17").health, Health::Warning);
        assert_eq!(c_library("glibc 2.28").health, Health::Ok);
    }
}
