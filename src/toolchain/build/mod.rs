//! One run of nvcc, or its remembered result.

mod cache;
mod flags;
mod host;
mod invocation;
mod libraries;
mod request;
mod shadow;
mod sources;
mod target;

use std::path::PathBuf;
use std::time::Instant;

use cache::{Cache, Record};
pub(super) use flags::include_folders;
pub(super) use host::HOST_NOTE;
use invocation::Invocation;
pub use request::{Build, BuildRequest, Define, Outcome, Overlays};
use sources::Sources;
pub use sources::is_source;
pub(super) use sources::tidy;
pub use target::{Arch, Target};

use super::diagnostics::{self, Texts};
use super::{BuildSettings, Cancel, Environment, Error, Toolkit};
use crate::folders::Folders;

/// Bytes. With less room than this, a failed build says nothing about the code.
const ROOM_TO_FAIL: usize = 1 << 20;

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

    /// Code that does not compile is a [`Build`] too, with [`Outcome::Failed`].
    pub fn build(&self, request: &BuildRequest, cancel: &Cancel) -> Result<Build, Error> {
        let build = self.attempt(request, cancel)?;
        let Some((builder, note)) = self.with_fitting_host(&build) else {
            return Ok(build);
        };
        let mut build = builder.attempt(request, cancel)?;
        build.diagnostics.push(note);
        Ok(build)
    }

    fn attempt(&self, request: &BuildRequest, cancel: &Cancel) -> Result<Build, Error> {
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
            && invocation.toolkit.is_ours()
            && !component.is_installed(&self.folders)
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
            elapsed: started.elapsed(),
        })
    }

    /// Whether one of the request's sources includes `header`, directly or not.
    pub fn includes(&self, request: &BuildRequest, header: &std::path::Path) -> bool {
        let sources = self.read_sources(request);
        sources.is_ok_and(|sources| sources.files.iter().any(|file| file.path == header))
    }

    fn users_flags(&self, request: &BuildRequest) -> Vec<String> {
        let given = self.settings.flags.iter().chain(&request.flags).cloned();
        given
            .chain(request.defines.iter().map(flags::define))
            .collect()
    }

    fn read_sources(&self, request: &BuildRequest) -> Result<Sources, Error> {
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
        // On a full disk nvcc blames whichever of its steps came first.
        std::fs::write(scratch.path().join("room"), vec![0; ROOM_TO_FAIL])
            .map_err(Error::no_cache(&cache.folder))?;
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
