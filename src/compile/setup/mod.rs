//! Installs NVIDIA's and Kitware's wheels under the user's data folder, with no root.
//!
//! One run at a time holds a lock. pip fills a staging folder, whole files are renamed out of it,
//! and a receipt is written last, so an interrupted run leaves nothing that counts as installed.

mod pip;

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Error;
use super::component::Wheel;
pub use super::component::{CUDA_VERSION, Component, cmake_folder, root};
use crate::folders::{Folders, create_private};
use crate::host::modules::{self, Family};
use crate::host::{Cancel, Environment};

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

/// What installing some components would add.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub root: PathBuf,
    /// A module that would do in place of the download.
    pub module: Option<String>,
    wheels: Vec<Wheel>,
}

impl Plan {
    pub fn new(folders: &Folders, components: &[Component]) -> Self {
        let root = root(folders);
        let mut wheels = Vec::new();
        for wheel in components.iter().flat_map(|component| component.wheels()) {
            if !wheels.contains(wheel) && !wheel.receipt(&root).exists() {
                wheels.push(*wheel);
            }
        }
        Self {
            root,
            module: None,
            wheels,
        }
    }

    /// Asks the module system for a toolkit, if the compiler is among what is missing.
    pub fn or_module(self, environment: &Environment) -> Self {
        let mut compiler = Component::Compiler.wheels().iter();
        let lacks_compiler = compiler.any(|wheel| self.wheels.contains(wheel));
        let module = lacks_compiler.then(|| modules::newest(Family::Cuda, environment));
        let loaded = environment.get("LOADEDMODULES").unwrap_or_default();
        let is_new = |name: &String| !loaded.to_string_lossy().split(':').any(|it| it == name);
        Self {
            module: module.flatten().filter(is_new),
            ..self
        }
    }

    pub fn is_empty(&self) -> bool {
        self.wheels.is_empty()
    }

    /// The wheels, as pip is asked for them.
    pub fn requirements(&self) -> impl Iterator<Item = &'static str> {
        self.wheels.iter().map(|wheel| wheel.requirement)
    }

    pub fn download_mb(&self) -> u64 {
        self.wheels.iter().map(|wheel| wheel.download_mb).sum()
    }

    pub fn installed_mb(&self) -> u64 {
        self.wheels.iter().map(|wheel| wheel.installed_mb).sum()
    }

    /// The wheels and their contents are on disk together for a moment.
    fn peak_mb(&self) -> u64 {
        self.download_mb() + self.installed_mb()
    }

    /// What it costs, to be read before agreeing.
    pub fn cost(&self) -> String {
        format!(
            "{} MB to download, {} MB on disk, in {}",
            self.download_mb(),
            self.installed_mb(),
            self.root.display()
        )
    }
}

pub fn install(
    folders: &Folders,
    components: &[Component],
    environment: &Environment,
    cancel: &Cancel,
    report: &mut dyn FnMut(Progress),
) -> Result<(), Error> {
    if Plan::new(folders, components).is_empty() {
        return Ok(());
    }
    create_private(&folders.data).map_err(Error::io("create", &folders.data))?;
    let _lock = lock(&folders.data.join("setup.lock"), cancel, report)?;
    // The run that held the lock may have done the work.
    let plan = Plan::new(folders, components);
    if plan.is_empty() {
        return Ok(());
    }
    let staging = fresh_staging(&folders.data).map_err(Error::io("write in", &folders.data))?;
    require_room(&folders.data, plan.peak_mb())?;
    let unpacked = pip::unpack(&plan, staging.path(), environment, cancel, report)?;
    publish(&unpacked, &plan).map_err(Error::io("install into", &plan.root))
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

fn publish(unpacked: &Path, plan: &Plan) -> io::Result<()> {
    add_usual_names(unpacked)?;
    // A receipt must not reach the disk before the files that it vouches for.
    nix::unistd::syncfs(File::open(unpacked)?)?;
    merge(unpacked, &plan.root)?;
    for wheel in &plan.wheels {
        let receipt = wheel.receipt(&plan.root);
        create_private(receipt.parent().unwrap_or(&plan.root))?;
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
