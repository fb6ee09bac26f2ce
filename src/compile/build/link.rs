//! Linking objects that were compiled one at a time.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::cache::{self, Cache, Record};
use super::invocation::{architectures, artifact_in, shell_line};
use super::sources::{SourceFile, Sources};
use super::{
    Build, BuildRequest, Builder, Coverage, Stage, Target, build_each, libraries, require_room,
};
use crate::compile::diagnostics::{self, Texts};
use crate::compile::paths::for_nvcc;
use crate::compile::{Error, Outcome};
use crate::folders::create_private;
use crate::host::{Cancel, process};

/// With fewer sources, one command is quick enough, and easier to read.
const LEAST_APART: usize = 4;

pub struct Link<'a> {
    pub name: &'a Path,
    pub inputs: Vec<PathBuf>,
    pub flags: Vec<String>,
    /// What the objects were compiled from, so that a message can point into it.
    pub sources: Vec<Sources>,
}

impl Builder {
    /// Builds the sources that are named. Many are compiled apart, so that an edit costs one of them.
    pub(in crate::compile) fn build_sources(
        &self,
        request: &BuildRequest,
        cancel: &Cancel,
    ) -> Result<Build, Error> {
        let (sources, mut request) = (self.read_sources(request)?, request.clone());
        request
            .flags
            .extend(sources.lacking_rdc(&self.users_flags(&request)));
        let request = &request;
        if !self.compiles_apart(request) {
            return self.build_in_room(request, cancel);
        }
        let alone = |file: &SourceFile| BuildRequest {
            sources: vec![file.path.clone()],
            stage: Stage::Object,
            ..request.clone()
        };
        let requests = Vec::from_iter(sources.named().iter().map(alone));
        let mut parts = build_each(&requests, |it| self.build_in_room(it, cancel))?;
        if let Some(inputs) = parts.iter().map(|it| it.artifact.clone()).collect() {
            let flags = match request.target {
                Target::Emulator => Vec::new(),
                _ => libraries::link_flags(&sources, &self.toolkit()?, &self.users_flags(request)),
            };
            let link = Link {
                name: &request.sources[0],
                inputs,
                flags,
                sources: vec![sources],
            };
            parts.push(self.link(&link, request, cancel)?);
        }
        let whole = parts.into_iter().reduce(Build::followed_by);
        whole.ok_or_else(|| Error::NoProgram(request.folder.clone()))
    }

    fn compiles_apart(&self, request: &BuildRequest) -> bool {
        let is_linked = request.stage == Stage::Whole && !request.target.is_of_one_file();
        // `nvcc -c` refuses a second file, and a link would read objects in the language of `-x`.
        let mut flags = self.users_flags(request);
        flags.retain(|flag| !flag.starts_with("-l"));
        is_linked
            && request.sources.len() >= LEAST_APART
            && self.flag_inputs(&flags, &request.folder).is_empty()
            && !flags
                .iter()
                .any(|it| it.starts_with("-x") || it.starts_with("--x"))
    }

    /// The request gives the target, the priority and any further flags.
    pub(in crate::compile) fn link(
        &self,
        link: &Link,
        request: &BuildRequest,
        cancel: &Cancel,
    ) -> Result<Build, Error> {
        let started = Instant::now();
        let toolkit = self.toolkit()?;
        let users = [self.users_flags(request), link.flags.clone()].concat();
        let hashes: Vec<_> = link.inputs.iter().map(|it| cache::hash_file(it)).collect();
        let tools = self.tools_key(&toolkit, &users, &request.folder);
        let everything = (link.name, request.target, &users, hashes, tools);
        let key = &blake3::hash(format!("{everything:?}").as_bytes()).to_hex()[..32];
        let cache = Cache::new(&self.folders, self.settings.cache_mb);
        let artifact = |folder: &Path| artifact_in(folder, link.name, request.target, Stage::Whole);
        let stored = artifact(&cache.entry(key));

        let found = cache
            .look_up(key)
            .filter(|_| stored.iter().all(|it| it.exists()));
        let (outcome, record) = match found {
            Some(record) => (Outcome::Cached, record),
            None => {
                let unwritable = || Error::no_cache(&cache.folder);
                let scratch = cache.scratch().map_err(unwritable())?;
                let made = scratch.path().join("made");
                create_private(&made).map_err(unwritable())?;
                let nvcc = |arguments: &[OsString]| {
                    let mut nvcc = self.nvcc(&toolkit, &request.folder, scratch.path());
                    nvcc.args(arguments);
                    process::run(nvcc, request.priority, cancel)
                };
                let known = architectures(&nvcc(&["--list-gpu-arch".into()])?.output);
                let mut words = self.host_flags();
                for input in &link.inputs {
                    words.push(for_nvcc(input).map_err(unwritable())?.into());
                }
                words.extend(
                    request
                        .target
                        .flags(&users, &known, self.settings.emulated)
                        .into_iter()
                        .map(Into::into),
                );
                let output = |folder: &Path| {
                    let file = artifact(folder).unwrap_or_default();
                    [&words[..], &["-o".into(), file.into()]].concat()
                };
                let finished = nvcc(&output(&made))?;
                let shown = [vec![toolkit.nvcc().into()], output("".as_ref())].concat();
                let record = Record {
                    log: finished.output,
                    command: shell_line(&request.folder, shown),
                    cuda_version: None,
                    headers: [].into(),
                };
                if finished.status.success() {
                    cache.store(key, &made, &record).map_err(unwritable())?;
                    (Outcome::Built, record)
                } else {
                    require_room(&cache.folder, &record.log)?;
                    (Outcome::Failed, record)
                }
            }
        };
        let files = link.sources.iter().flat_map(|sources| &sources.files);
        let texts = files.map(|file| (file.path.as_path(), &file.bytes[..]));
        Ok(Build {
            outcome,
            artifact: stored.filter(|_| outcome != Outcome::Failed),
            diagnostics: diagnostics::read(
                &record.log,
                Texts::new(&request.folder, texts),
                outcome,
            ),
            log: record.log,
            command: record.command,
            cuda_version: None,
            project: None,
            folder: None,
            coverage: Coverage::Whole,
            units: Vec::new(),
            elapsed: started.elapsed(),
        })
    }
}
