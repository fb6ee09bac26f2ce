//! One run of nvcc, or its remembered result.

mod arch;
mod cache;
mod debug;
mod flags;
mod headers;
mod host;
mod invocation;
mod libraries;
mod link;
mod parallel;
mod parts;
mod request;
mod shadow;
mod sources;
mod target;

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

pub use arch::{Arch, Isa};
pub(crate) use arch::{PASCAL, VOLTA};
pub(super) use cache::require_room;
use cache::{Cache, Eviction, Record};
pub(super) use debug::{defines, is_cuda};
pub(super) use flags::escape;
pub(crate) use flags::include_folders;
pub(crate) use host::HOST_NOTE;
use invocation::Invocation;
pub(super) use invocation::{architectures, shell_line};
pub(super) use link::Link;
pub(super) use parallel::build_each;
pub use parallel::builds_at_once;
pub(super) use request::Stage;
pub use request::{Build, BuildRequest, Coverage, Define, Overlays};
pub(super) use sources::SourceFile;
use sources::Sources;
pub use sources::is_source;
pub use target::Target;
pub(crate) use target::without_architectures;

use super::diagnostics::{self, Texts};
use super::{BuildSettings, Error, Outcome, Toolkit};
use crate::folders::{Folders, create_private};
use crate::host::{Cancel, Environment};
use crate::text::storage::Stamp;

/// Variables that change what nvcc, gcc or ld makes.
const SIGNIFICANT_VARIABLES: [&str; 10] = [
    "NVCC_APPEND_FLAGS",
    "NVCC_PREPEND_FLAGS",
    "NVCC_CCBIN",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "C_INCLUDE_PATH",
    "LIBRARY_PATH",
    "LD_RUN_PATH",
    "COMPILER_PATH",
    "GCC_EXEC_PREFIX",
];

/// How many of a folder's files are looked at for a word.
const MOST_SEARCHED: usize = 5000;

/// What stays the same from one build to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Builder {
    pub settings: BuildSettings,
    pub environment: Environment,
    pub folders: Folders,
}

impl Builder {
    pub fn toolkit(&self) -> Result<Toolkit, Error> {
        Toolkit::find(&self.settings, &self.environment, &self.folders)
    }

    /// One run of nvcc on the sources that are named, whatever lies around them.
    pub fn build_exactly(&self, request: &BuildRequest, cancel: &Cancel) -> Result<Build, Error> {
        self.making_room(|_| (), || self.build_in_room(request, cancel))
    }

    /// Does `work`, and on a full disk again after each eviction. `free` makes further room.
    pub(super) fn making_room(
        &self,
        free: impl Fn(&Folders),
        work: impl Fn() -> Result<Build, Error>,
    ) -> Result<Build, Error> {
        let mut built = work();
        for eviction in [Eviction::Unused, Eviction::All] {
            if built.as_ref().is_err_and(Error::is_for_want_of_room) {
                Cache::new(&self.folders, self.settings.cache_mb).evict(eviction);
                free(&self.folders);
                built = work();
            }
        }
        built
    }

    /// It evicts nothing, since earlier parts of the same program may be in the cache.
    pub(super) fn build_in_room(
        &self,
        request: &BuildRequest,
        cancel: &Cancel,
    ) -> Result<Build, Error> {
        let started = Instant::now();
        let invocation = Invocation::new(self, request)?;
        let cache = Cache::new(&self.folders, self.settings.cache_mb);
        let key = invocation.key();
        let whole = |_: &Record| {
            invocation
                .artifact(&cache.entry(&key))
                .is_none_or(|path| path.exists())
        };
        let (outcome, record, artifact) = match cache.look_up(&key).filter(whole) {
            Some(record) => (
                Outcome::Cached,
                record,
                invocation.artifact(&cache.entry(&key)),
            ),
            None => compile(&invocation, &cache, key, cancel)?,
        };
        let files = invocation
            .sources
            .files
            .iter()
            .map(|file| (file.path.as_path(), &file.bytes[..]));
        let diagnostics =
            diagnostics::read(&record.log, Texts::new(&request.folder, files), outcome);
        if let Some(component) = libraries::missing(&diagnostics)
            // What the emulator can run has a header of ours, so no download would help it.
            && request.target != Target::Emulator
            && let Some(release) = invocation.toolkit.release()
            && !release.has(component, &self.folders)
        {
            return Err(Error::Missing(component));
        }
        let Record {
            log,
            command,
            cuda_version,
            ..
        } = record;
        Ok(Build {
            outcome,
            artifact,
            diagnostics,
            log,
            command,
            cuda_version,
            project: None,
            folder: None,
            coverage: Coverage::Whole,
            units: vec![request.clone()],
            elapsed: started.elapsed(),
        })
    }

    /// Puts a program that no compiler made in the cache, and gives its path.
    pub fn keep_program(&self, name: &str, bytes: &[u8]) -> Result<PathBuf, Error> {
        let cache = Cache::new(&self.folders, self.settings.cache_mb);
        let key = blake3::hash(bytes).to_hex()[..32].to_owned();
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = format!("{name:.64}.launch");
        let store = || {
            let scratch = cache.scratch()?;
            let made = scratch.path().join("made");
            create_private(&made)?;
            let mut options = File::options();
            options.write(true).create(true).mode(0o700);
            options.open(made.join(&name))?.write_all(bytes)?;
            cache.store(&key, &made, &Record::default())
        };
        let program = cache.entry(&key).join(&name);
        if cache.look_up(&key).is_none() || !program.exists() {
            store().map_err(Error::no_cache(&cache.folder))?;
        }
        Ok(program)
    }

    /// Whether one of the request's sources includes `header`, directly or not.
    pub fn includes(&self, request: &BuildRequest, header: &Path) -> bool {
        let sources = self.read_sources(request);
        sources.is_ok_and(|sources| sources.files.iter().any(|file| file.path == header))
    }

    /// Whether a word stands in the request's sources, their headers, or any code in its folder,
    /// which may be a part of the same program.
    pub fn mentions(&self, request: &BuildRequest, word: &str) -> bool {
        let has_it = |text: &[u8]| {
            let mut words =
                text.split(|c| c.is_ascii() && !c.is_ascii_alphanumeric() && *c != b'_');
            words.any(|other| other == word.as_bytes())
        };
        let is_code = |path: &PathBuf| {
            let extension = path.extension().unwrap_or_default();
            is_source(path)
                || ["h", "hpp", "cuh"]
                    .iter()
                    .any(|header| extension == *header)
        };
        let folders = request
            .sources
            .iter()
            .filter(|path| path.is_dir())
            .chain([&request.folder]);
        let entries = folders
            .flat_map(ignore::Walk::new)
            .flatten()
            .take(MOST_SEARCHED);
        let mut code = entries.map(ignore::DirEntry::into_path).filter(is_code);
        let sources = self.read_sources(request);
        sources.is_ok_and(|sources| sources.files.iter().any(|file| has_it(&file.bytes)))
            || code.any(|path| std::fs::read(path).is_ok_and(|text| has_it(&text)))
    }

    /// One of the toolkit's other programs.
    pub fn beside_nvcc_or_on_path(&self, name: &str) -> Option<PathBuf> {
        let beside = self
            .toolkit()
            .ok()
            .map(|toolkit| toolkit.root().join("bin").join(name));
        let beside = beside.and_then(|path| self.environment.which(path));
        beside.or_else(|| self.environment.which(name))
    }

    pub(super) fn users_flags(&self, request: &BuildRequest) -> Vec<String> {
        let given = self.settings.flags.iter().chain(&request.flags).cloned();
        given
            .chain(request.defines.iter().map(flags::define))
            .collect()
    }

    pub(super) fn flag_inputs(&self, flags: &[String], folder: &Path) -> Vec<PathBuf> {
        flags::inputs(flags, folder, &self.environment)
    }

    /// The sources and every header but the system's and the toolkit's, wherever the flags or the
    /// variables lead.
    pub fn files_read(&self, request: &BuildRequest) -> Vec<PathBuf> {
        let (users, folder) = (self.users_flags(request), &request.folder);
        let mut folders = flags::other_include_folders(&users, folder, &self.environment);
        let toolkit = self.toolkit().ok();
        folders.retain(|it| {
            !toolkit
                .as_ref()
                .is_some_and(|kit| it.starts_with(kit.root()))
        });
        let mut request = request.clone();
        (request.sources).extend(flags::forced_headers(&users, folder, &self.environment));
        let files = Sources::read(&request, &folders)
            .into_iter()
            .flat_map(|it| it.files);
        files.map(|file| file.path).collect()
    }

    /// The compilers, the variables that steer them and the files that the flags name: what any
    /// key has to hold besides the sources.
    fn tools_key(&self, toolkit: &Toolkit, flags: &[String], folder: &Path) -> String {
        let host = self.settings.host_compiler.as_deref().map(Path::as_os_str);
        let host = host.or(self.environment.get("NVCC_CCBIN"));
        let mut files = vec![toolkit.nvcc().to_owned()];
        files.extend(self.environment.which(host.unwrap_or("g++".as_ref())));
        files.extend(self.flag_inputs(flags, folder));
        let stamps: Vec<_> = files.iter().map(|it| (it, Stamp::at(it))).collect();
        let variables = SIGNIFICANT_VARIABLES.map(|name| self.environment.get(name));
        format!("{} {stamps:?} {variables:?}", cache::FORMAT)
    }

    fn host_flags(&self) -> Vec<OsString> {
        let host = self.settings.host_compiler.iter();
        host.flat_map(|host| ["-ccbin".into(), host.into()])
            .collect()
    }

    fn nvcc(&self, toolkit: &Toolkit, folder: &Path, scratch: &Path) -> Command {
        let mut nvcc = self.environment.command(toolkit.nvcc());
        // The parser reads English. Temporary files go with the scratch folder, even after a kill.
        nvcc.current_dir(folder)
            .env("LC_ALL", "C")
            .env("TMPDIR", scratch);
        nvcc
    }

    pub(super) fn read_sources(&self, request: &BuildRequest) -> Result<Sources, Error> {
        Sources::read(
            request,
            &flags::include_folders(&self.users_flags(request), &request.folder),
        )
    }
}

/// A failure is not remembered: its cause may lie outside the key, as a full disk does.
fn compile(
    invocation: &Invocation,
    cache: &Cache,
    mut key: String,
    cancel: &Cancel,
) -> Result<(Outcome, Record, Option<PathBuf>), Error> {
    let scratch = cache.scratch().map_err(Error::no_cache(&cache.folder))?;
    let compiled = invocation.run(scratch.path(), cancel)?;
    let Some(made) = compiled.made else {
        require_room(&cache.folder, &compiled.record.log)?;
        return Ok((Outcome::Failed, compiled.record, None));
    };
    if !compiled.inputs_held_still {
        // Which version of a file went in is unknown, so no later build may find this one.
        key = format!("{key}-{:x}", fastrand::u64(..));
    }
    cache
        .store(&key, &made, &compiled.record)
        .map_err(Error::no_cache(&cache.folder))?;
    Ok((
        Outcome::Built,
        compiled.record,
        invocation.artifact(&cache.entry(&key)),
    ))
}
