//! Installs NVIDIA's and Kitware's packages under the user's data folder, with no root.
//!
//! One run at a time holds a lock. The packages fill a staging folder, whole files are renamed out of it,
//! and a receipt is written last, so an interrupted run leaves nothing that counts as installed.

mod conda;
mod pip;
mod plan;

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

pub use plan::Plan;

use super::Error;
use crate::folders::create_private;
use crate::host::process::{self, Finished};
use crate::host::{Cancel, Environment, Priority};
use plan::Part;

const MB: u64 = 1_000_000;
/// How often progress is measured, and a held lock tried again.
const TICK: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Another warpdeck is installing.
    Waiting,
    /// Megabytes downloaded or unpacked, out of both together.
    Working { done_mb: u64, total_mb: u64 },
}

/// CMake stays out of the toolkit's `bin`, where it would come before the machine's own.
pub fn cmake_folder(root: &Path) -> PathBuf {
    root.join("cmake")
}

pub fn install(
    plan: &Plan,
    environment: &Environment,
    cancel: &Cancel,
    report: &mut dyn FnMut(Progress),
) -> Result<(), Error> {
    if plan.is_empty() {
        return Ok(());
    }
    let data = &plan.folders.data;
    create_private(data).map_err(Error::io("create", data))?;
    let _lock = lock(&data.join("setup.lock"), cancel, report)?;
    // The run that held the lock may have done the work.
    let parts = plan.clone().still_missing().parts;
    let total_mb = parts.iter().map(Part::peak_mb).sum();
    require_room(data, total_mb)?;
    let mut before_mb = 0;
    for part in &parts {
        let staging = fresh_staging(data).map_err(Error::io("write in", data))?;
        let mut most_mb = 0;
        let mut measure = || {
            most_mb = (bytes_in(staging.path()) / MB).clamp(most_mb, part.peak_mb());
            let done_mb = before_mb + most_mb;
            report(Progress::Working { done_mb, total_mb });
        };
        let unpacked = unpack(part, staging.path(), environment, cancel, &mut measure)?;
        let root = part.release.root(&plan.folders);
        publish(&unpacked, part, &root).map_err(Error::io("install into", &root))?;
        before_mb += part.peak_mb();
    }
    Ok(())
}

/// Fetches the packages inside `staging`, and returns the toolkit folder that they make.
fn unpack(
    part: &Part,
    staging: &Path,
    environment: &Environment,
    cancel: &Cancel,
    tick: &mut dyn FnMut(),
) -> Result<PathBuf, Error> {
    let wheels = staging.join("wheels");
    let pip = pip::command(part.requirements(), (staging, &wheels), environment, cancel)?;
    let ran = run_ticking(pip, cancel, tick)?;
    if !ran.status.success() {
        return Err(pip::failure(&ran.output, last_words(&ran)));
    }
    if let Some(python) = conda::command(&part.packages, (staging, &wheels), environment)? {
        let ran = run_ticking(python, cancel, tick)?;
        if !ran.status.success() {
            return Err(conda::failure(last_words(&ran)));
        }
    }
    let toolkit = staging.join("toolkit");
    create_private(&toolkit).map_err(Error::io("create", &toolkit))?;
    // CUDA 13's wheels share one folder, and older ones have one each.
    let nvidias = fs::read_dir(wheels.join("nvidia")).into_iter().flatten();
    let nvidias = nvidias.flatten().map(|it| (it.path(), toolkit.clone()));
    let condas = (part.packages.iter()).flat_map(|it| conda::contents(it, staging));
    let contents = nvidias
        .chain(condas.map(|(from, name)| (from, toolkit.join(name))))
        .chain([(wheels.join("cmake/data"), cmake_folder(&toolkit))]);
    for (from, to) in contents.filter(|(from, _)| from.is_dir()) {
        merge(&from, &to).map_err(Error::io("move", &from))?;
    }
    Ok(toolkit)
}

/// pip shows progress only on a terminal, so `tick` watches its folder grow.
fn run_ticking(
    command: Command,
    cancel: &Cancel,
    tick: &mut dyn FnMut(),
) -> Result<Finished, Error> {
    let (sender, receiver) = mpsc::channel();
    let cancel = cancel.clone();
    std::thread::spawn(move || sender.send(process::run(command, Priority::Normal, &cancel)));
    loop {
        tick();
        match receiver.recv_timeout(TICK) {
            Ok(finished) => return Ok(finished?),
            Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
}

fn last_words(finished: &Finished) -> &str {
    let mut lines = finished.output.lines().map(str::trim);
    lines.rfind(|line| !line.is_empty()).unwrap_or("nothing")
}

fn bytes_in(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => bytes_in(&entry.path()),
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    };
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(size)
        .sum()
}

fn lock(path: &Path, cancel: &Cancel, report: &mut dyn FnMut(Progress)) -> Result<File, Error> {
    let file = File::create(path).map_err(Error::io("create", path))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(cause)) => return Err(Error::io("lock", path)(cause)),
            Err(TryLockError::WouldBlock) => report(Progress::Waiting),
        }
        cancel.check()?;
        std::thread::sleep(TICK);
    }
}

/// Clears what killed runs left. The new name is unique, since their pip may still be writing.
fn fresh_staging(data: &Path) -> io::Result<tempfile::TempDir> {
    let parent = data.join("staging");
    let _ = fs::remove_dir_all(&parent);
    create_private(&parent)?;
    tempfile::tempdir_in(parent)
}

fn require_room(folder: &Path, needed_mb: u64) -> Result<(), Error> {
    let Ok(disk) = nix::sys::statvfs::statvfs(folder) else {
        return Ok(());
    };
    let free_mb = disk.blocks_available().saturating_mul(disk.fragment_size()) / MB;
    if free_mb < needed_mb {
        return Err(Error::NoRoom {
            folder: folder.to_owned(),
            needed_mb,
            free_mb,
        });
    }
    Ok(())
}

fn publish(unpacked: &Path, part: &Part, root: &Path) -> io::Result<()> {
    add_usual_names(unpacked)?;
    // A receipt must not reach the disk before the files that it vouches for.
    nix::unistd::syncfs(File::open(unpacked)?)?;
    merge(unpacked, root)?;
    for package in &part.packages {
        let receipt = package.receipt(root);
        create_private(receipt.parent().unwrap_or(root))?;
        File::create(receipt)?;
    }
    Ok(())
}

/// A wheel cannot hold links, so it lacks the `lib64` that nvcc looks in and the `libNAME.so`
/// that `-lNAME` means.
fn add_usual_names(unpacked: &Path) -> io::Result<()> {
    let lib = unpacked.join("lib");
    create_private(&lib)?;
    symlink("lib", unpacked.join("lib64"))?;
    for entry in fs::read_dir(&lib)?.collect::<io::Result<Vec<_>>>()? {
        let name = entry.file_name();
        let Some((stem, _)) = name.to_str().and_then(|name| name.split_once(".so.")) else {
            continue;
        };
        let link = lib.join(format!("{stem}.so"));
        if !link.exists() {
            symlink(&name, link)?;
        }
    }
    Ok(())
}

/// Moves `from` to `to`: in one rename where `to` is new, otherwise entry by entry.
fn merge(from: &Path, to: &Path) -> io::Result<()> {
    if !to
        .symlink_metadata()
        .is_ok_and(|existing| existing.is_dir())
    {
        return fs::rename(from, to);
    }
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        merge(&entry.path(), &to.join(entry.file_name()))?;
    }
    Ok(())
}
