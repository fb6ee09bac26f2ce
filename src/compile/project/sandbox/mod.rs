//! Running a build system where it can change none of the user's files, and watching what it does.
//!
//! It works in a private copy of the project. A library that is preloaded into each program sends
//! every write to the sandbox, records the compilers' commands, and leaves stubs in place of what
//! they would make. Where the kernel has Landlock, that refuses any write which gets past.

mod copy;
mod journal;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

pub use copy::{Programs, is_program};
pub use journal::{Call, Event, Journal};
use tempfile::TempDir;

use super::system::System;
use crate::compile::Error;
use crate::compile::build::require_room;
use crate::compile::paths::{avoiding, below, for_nvcc};
use crate::folders::create_private;
use crate::host::confine::landlock::Ruleset;
use crate::host::process::{self, Finished};
use crate::host::{Cancel, Priority, TimeLimit};

const LIBRARY: &str = concat!(
    include_str!("paths.c"),
    include_str!("launch.c"),
    include_str!("hooks.c")
);
/// What follows this in a stub is the path of the file that it stands for.
const STUB_MARK: &str = "#warpdeck-stub:";
/// Nothing is compiled, so a goal that takes this long is doing something other than building.
const PATIENCE: TimeLimit = TimeLimit::minutes(5);
/// For a project that does not even name the file.
const SHORT_PATIENCE: TimeLimit = TimeLimit::minutes(1);
/// How often the time and the cancel are looked at.
const TICK: Duration = Duration::from_millis(50);
/// The copy of the project, and the stand-ins for files outside it. Below each are whole paths.
const TREES: [&str; 2] = ["copy", "outside"];

/// All but its CMake build folder goes when it is dropped.
pub struct Sandbox<'a> {
    system: &'a System<'a>,
    folder: PathBuf,
    project: PathBuf,
    library: PathBuf,
    placed: copy::Placed,
    ruleset: Option<Ruleset>,
}

/// Where CMake may write when it runs in the sandbox. It lasts from one run to the next.
pub fn build_folder(system: &System) -> PathBuf {
    system.folder.join("sandbox/build")
}

impl<'a> Sandbox<'a> {
    /// The compilers really run for the files in `needed`.
    pub fn new(
        system: &'a System<'a>,
        programs: Programs,
        needed: &BTreeSet<PathBuf>,
    ) -> Result<Self, Error> {
        let folder = system.folder.join("sandbox");
        let unwritable = || Error::no_cache(&system.folder);
        create_private(&folder).map_err(unwritable())?;
        // The loader cuts `LD_PRELOAD` at spaces and colons, and expands some names after a `$`.
        let library = avoiding(b" :$", &library(system)?).map_err(unwritable())?;
        let project = &system.root.folder;
        let mut sandbox = Self {
            system,
            project: project.canonicalize().map_err(Error::io("read", project))?,
            ruleset: Ruleset::writing_only_in(&folder),
            folder,
            library,
            placed: copy::Placed::default(),
        };
        sandbox.fill(programs, needed).map_err(unwritable())?;
        sandbox.require_watching()?;
        Ok(sandbox)
    }

    fn fill(&mut self, programs: Programs, needed: &BTreeSet<PathBuf>) -> io::Result<()> {
        self.clear();
        create_private(&self.folder.join("tmp"))?;
        File::create(self.folder.join("journal"))?;
        if self.ruleset.is_some() {
            File::create(self.folder.join("confined"))?;
        }
        for file in needed {
            create_private(&below(&self.folder.join("needed"), file))?;
        }
        let cache = &self.system.resolver.builder.folders.cache;
        let copy = self.in_copy(&self.project);
        self.placed = copy::make(&self.project, &copy, cache, programs)?;
        Ok(())
    }

    /// The loader goes on without a library that it cannot load, and then nothing would be safe.
    fn require_watching(&self) -> Result<(), Error> {
        let mut trial = self.system.environment.command("/bin/sh");
        trial.args(["-c", "test -d ."]);
        let said = self.run(trial)?.output;
        if !self
            .folder
            .join("journal")
            .metadata()
            .is_ok_and(|it| it.len() > 0)
        {
            require_room(&self.folder, &said)?;
            return Err(Error::Refused(format!(
                "a build cannot be watched on this machine, so it was not run. Is {} on a file \
                 system that forbids programs? XDG_CACHE_HOME moves it. {said}",
                self.library.display()
            )));
        }
        Ok(())
    }

    pub fn run(&self, mut command: Command) -> Result<Finished, Error> {
        let here = self.in_copy(&self.project);
        let temporary = for_nvcc(&self.folder.join("tmp"));
        command
            .current_dir(&here)
            .env("PWD", here)
            .env("TMPDIR", temporary.map_err(Error::no_cache(&self.folder))?)
            .env("CUDA_VISIBLE_DEVICES", "")
            .env("LD_PRELOAD", &self.library)
            .env("WARPDECK_SANDBOX", &self.folder)
            .env("WARPDECK_PROJECT", &self.project);
        if let Some(ruleset) = &self.ruleset {
            ruleset.confine(&mut command);
        }
        let limit = match self.system.root.names(self.system.resolver.path) {
            true => PATIENCE,
            false => SHORT_PATIENCE,
        };
        let mut finished = run_within(limit, command, self.system.resolver.cancel)?;
        finished.output = self.with_real_paths(&finished.output);
        Ok(finished)
    }

    pub fn journal(&self) -> Journal {
        let bytes = fs::read(self.folder.join("journal")).unwrap_or_default();
        let mut journal = Journal::parse(&self.with_real_paths(&String::from_utf8_lossy(&bytes)));
        for paths in [&mut journal.looked_at, &mut journal.listed] {
            paths.retain(|path| !path.starts_with(&self.folder));
        }
        journal
    }

    pub fn with_real_paths(&self, text: &str) -> String {
        TREES.iter().fold(text.to_owned(), |text, tree| {
            text.replace(&*self.folder.join(tree).to_string_lossy(), "")
        })
    }

    fn in_copy(&self, real: &Path) -> PathBuf {
        below(&self.folder.join("copy"), real)
    }

    /// The file that the build saw under this name.
    pub fn find(&self, real: &Path) -> PathBuf {
        self.own_file(real).unwrap_or_else(|| real.to_owned())
    }

    /// The sandbox's file of this name. A link that is followed may lead to the user's.
    pub fn own_file(&self, real: &Path) -> Option<PathBuf> {
        let in_trees = TREES.map(|tree| below(&self.folder.join(tree), real));
        let is_ours = |path: &PathBuf| path.starts_with(&self.folder) && path.is_file();
        let all = [real.to_owned()].into_iter().chain(in_trees);
        all.filter_map(|path| path.canonicalize().ok())
            .rfind(is_ours)
    }

    /// Moves one of the copy's folders away, unless links would make that one of the user's.
    pub fn take_folder(&self, real: &Path, to: &Path) -> bool {
        let from = self.in_copy(real);
        from.canonicalize().is_ok_and(|it| it == from) && fs::rename(from, to).is_ok()
    }

    /// Undoes [`Self::take_folder`] in a later copy. If it cannot, the build makes it again.
    pub fn put_folder(&self, from: &Path, real: &Path) {
        let to = self.in_copy(real);
        let parent = to.parent().unwrap_or(&to);
        if parent.canonicalize().is_ok_and(|it| it == parent) {
            let _ = fs::rename(from, to);
        }
    }

    /// Each file that the build wrote: the path that it would have had, and where it is.
    pub fn written(&self) -> Vec<(PathBuf, PathBuf)> {
        let mut written = Vec::new();
        for tree in TREES.map(|tree| self.folder.join(tree)) {
            let mut walk = ignore::WalkBuilder::new(&tree);
            for entry in walk.standard_filters(false).build().flatten() {
                let is_old = |it| self.placed.has_unchanged(entry.path(), &it);
                if let Ok(name) = entry.path().strip_prefix(&tree)
                    && entry.path().is_file()
                    && !entry.metadata().is_ok_and(is_old)
                {
                    written.push((Path::new("/").join(name), entry.path().to_owned()));
                }
            }
        }
        written
    }

    /// The files whose stubs are in these bytes, which may be a copy or an archive of them.
    pub fn stubs_in(&self, bytes: &[u8]) -> Vec<PathBuf> {
        let text = self.with_real_paths(&String::from_utf8_lossy(bytes));
        let rests = text.split(STUB_MARK).skip(1);
        rests
            .flat_map(|rest| rest.lines().next())
            .map(PathBuf::from)
            .collect()
    }

    fn clear(&self) {
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            if entry.file_name() != "build" {
                remove(&entry.path());
            }
        }
    }
}

impl Drop for Sandbox<'_> {
    fn drop(&mut self) {
        self.clear();
    }
}

/// A command that outlasts the limit ends as one that was killed, and says why.
fn run_within(limit: TimeLimit, command: Command, cancel: &Cancel) -> Result<Finished, Error> {
    let (stop, end) = (&Cancel::default(), Instant::now() + limit.duration());
    let (running, ended) = mpsc::channel::<()>();
    let finished = std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if cancel.check().is_err() || Instant::now() > end {
                    return stop.cancel();
                }
            }
        });
        let _running = running;
        process::run(command, Priority::Normal, stop)
    });
    cancel.check()?;
    match finished {
        Err(process::Error::Cancelled) => Ok(Finished {
            status: ExitStatus::from_raw(libc::SIGKILL),
            output: format!("warpdeck: error: the build system was still running after {limit}\n"),
        }),
        finished => Ok(finished?),
    }
}

/// Removes a file or a tree, even one that a recipe has made read-only. It follows no link.
pub fn remove(path: &Path) {
    if fs::remove_file(path).is_err() && fs::remove_dir_all(path).is_err() && !path.is_symlink() {
        let _ = fs::set_permissions(path, fs::Permissions::from_mode(0o700));
        let entries = path.read_dir().into_iter().flatten().flatten();
        entries.for_each(|entry| remove(&entry.path()));
        let _ = fs::remove_dir(path);
    }
}

/// Compiles the library on first use, so that it fits this machine's C library.
fn library(system: &System) -> Result<PathBuf, Error> {
    // SAFETY: glibc returns a static string.
    let glibc = unsafe { std::ffi::CStr::from_ptr(libc::gnu_get_libc_version()) };
    let key = format!("{LIBRARY}{glibc:?}{}", std::env::consts::ARCH);
    let builder = system.resolver.builder;
    let folder = builder.folders.cache.join("libraries");
    let name = &blake3::hash(key.as_bytes()).to_hex()[..16];
    let library = folder.join(format!("watch-{name}.so"));
    if library.exists() {
        return Ok(library);
    }
    let unwritable = || Error::no_cache(&folder);
    let scratch = create_private(&folder).and_then(|()| TempDir::new_in(&folder));
    let scratch = scratch.map_err(unwritable())?;
    fs::write(scratch.path().join("watch.c"), LIBRARY).map_err(unwritable())?;
    let names = ["gcc", "g++", "cc"].map(Path::new).into_iter();
    let mut names = names.chain(builder.settings.host_compiler.as_deref());
    let compiler = names.find_map(|name| builder.environment.which(name));
    let mut gcc = builder
        .environment
        .command(compiler.ok_or(Error::NoTool("g++"))?);
    gcc.args("-x c -std=gnu11 -U_FORTIFY_SOURCE -shared -fPIC -Wl,--as-needed".split(' '))
        .args(["watch.c", "-o", "watch.so", "-ldl"])
        .current_dir(scratch.path())
        .env("TMPDIR", scratch.path());
    let finished = system.run(gcc)?;
    if !finished.status.success() {
        require_room(scratch.path(), &finished.output)?;
        let why = "the host compiler cannot build the library that watches a build system";
        return Err(Error::Refused(format!("{why}: {}", finished.output)));
    }
    fs::rename(scratch.path().join("watch.so"), &library).map_err(unwritable())?;
    Ok(library)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_goal_that_never_ends_is_stopped_and_says_so() {
        let mut sleep = Command::new("sleep");
        sleep.arg("600");
        let finished = run_within("1s".parse().unwrap(), sleep, &Cancel::default()).unwrap();
        assert_eq!(finished.status.code(), None);
        assert!(finished.output.contains("still running after 1s"));
    }
}
