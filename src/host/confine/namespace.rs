//! A root folder that holds only the allowed files, in namespaces of this process's own.

use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use nix::sched::{CloneFlags, unshare};
use nix::sys::statvfs::{FsFlags, statvfs};
use nix::unistd::{chroot, getegid, geteuid};

/// Where the new root is put together. Every machine has it, and our files are opened before it is covered.
const ROOT: &str = "/dev";

pub fn enter(readable: &[PathBuf], writable: &[PathBuf]) -> io::Result<()> {
    let (user, group, here) = (geteuid(), getegid(), std::env::current_dir()?);
    unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    mount("none", "/".as_ref(), libc::MS_REC | libc::MS_PRIVATE)?;

    let mut outermost = Vec::from_iter(readable.iter().filter(|it| it.exists()));
    outermost.sort();
    outermost.dedup_by(|inner, outer| inner.starts_with(outer));
    let (readable, writable) = (open_all(outermost)?, open_all(writable)?);
    mount("tmpfs", ROOT.as_ref(), 0)?;
    for (path, file) in readable.iter().chain(&writable) {
        make_place(&in_root(path), file)?;
    }
    for (path, file) in &readable {
        bind(file, &in_root(path))?;
    }
    mount_points()?.iter().try_for_each(|it| protect(it))?;
    for (path, file) in &writable {
        bind(file, &in_root(path))?;
    }
    chroot(ROOT)?;
    std::env::set_current_dir(here)
}

fn open_all<'a>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
) -> io::Result<Vec<(&'a PathBuf, File)>> {
    let open = |path| (File::options().read(true).custom_flags(libc::O_PATH)).open(path);
    paths.into_iter().map(|it| Ok((it, open(it)?))).collect()
}

fn in_root(path: &Path) -> PathBuf {
    Path::new(ROOT).join(path.strip_prefix("/").unwrap_or(path))
}

fn make_place(place: &Path, file: &File) -> io::Result<()> {
    if file.metadata()?.is_dir() {
        return fs::create_dir_all(place);
    }
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    File::create(place).map(drop)
}

fn bind(file: &File, place: &Path) -> io::Result<()> {
    let source = format!("/proc/self/fd/{}", file.as_raw_fd());
    mount(&source, place, libc::MS_BIND | libc::MS_REC)
}

/// Those in the new root, itself included. A folder brings along all that is mounted under it.
fn mount_points() -> io::Result<Vec<PathBuf>> {
    let table = fs::read("/proc/self/mountinfo")?;
    let lines = table.split(|it| *it == b'\n');
    let points = lines.filter_map(|line| line.split(|it| *it == b' ').nth(4));
    let points = points.map(unescaped);
    Ok(Vec::from_iter(
        points.filter(|it| it.starts_with(ROOT) && it.exists()),
    ))
}

/// The table writes a space as `\040`.
fn unescaped(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|it| *it == b'\\');
    let mut bytes = pieces.next().unwrap_or_default().to_vec();
    for (digits, rest) in pieces.filter_map(|it| it.split_at_checked(3)) {
        bytes.push(digits.iter().fold(0, |sum, digit| sum << 3 | digit & 7));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}

/// Makes a mount read-only. The kernel refuses that unless its other flags are named again.
fn protect(point: &Path) -> io::Result<()> {
    let has = statvfs(point)?.flags();
    let kept = [
        (FsFlags::ST_NOSUID, libc::MS_NOSUID),
        (FsFlags::ST_NODEV, libc::MS_NODEV),
        (FsFlags::ST_NOEXEC, libc::MS_NOEXEC),
    ];
    let kept = kept.iter().filter(|it| has.contains(it.0));
    let flags = libc::MS_REMOUNT | libc::MS_BIND | libc::MS_RDONLY;
    mount("none", point, kept.fold(flags, |all, it| all | it.1))
}

/// A new file system's source is also its type.
fn mount(source: &str, place: &Path, flags: libc::c_ulong) -> io::Result<()> {
    let source = CString::new(source)?;
    let place = CString::new(place.as_os_str().as_bytes())?;
    let (source, place) = (source.as_ptr(), place.as_ptr());
    // SAFETY: C strings that outlive the call, and no data.
    let result = unsafe { libc::mount(source, place, source, flags, std::ptr::null()) };
    Ok(nix::Error::result(result).map(drop)?)
}
