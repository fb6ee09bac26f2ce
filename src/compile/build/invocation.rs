//! A request made concrete: which nvcc, which bytes, which arguments.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use super::cache::{self, Record};
use super::sources::{SourceFile, Sources, is_source};
use super::{BuildRequest, Builder, Stage, Target, flags, headers, libraries, shadow};
use crate::compile::paths::tidy;
use crate::compile::{Error, Toolkit, torch};
use crate::folders::create_private;
use crate::host::{Cancel, process};

pub struct Invocation<'a> {
    builder: &'a Builder,
    request: &'a BuildRequest,
    pub toolkit: Toolkit,
    pub sources: Sources,
    users_flags: Vec<String>,
    own_headers: Option<PathBuf>,
}

pub struct Compiled {
    pub record: Record,
    /// The folder that holds the result, if nvcc succeeded.
    pub made: Option<PathBuf>,
    pub inputs_held_still: bool,
}

impl<'a> Invocation<'a> {
    pub fn new(builder: &'a Builder, request: &'a BuildRequest) -> Result<Self, Error> {
        let sources = builder.read_sources(request)?;
        let is_check = request.target.is_of_one_file();
        if let Some(path) = request
            .sources
            .iter()
            .find(|path| !is_check && !is_source(path))
        {
            return Err(Error::NotSource(path.clone()));
        }
        let (toolkit, mut users_flags) = (builder.toolkit()?, builder.users_flags(request));
        if is_check {
            users_flags.extend(sources.lacking_rdc(&users_flags));
        }
        let is_extension = |file: &&SourceFile| {
            (file.includes.iter()).any(|it| it.file.is_none() && torch::is_header(&it.name))
        };
        if let Some(file) = sources.files.iter().find(is_extension) {
            let (settings, environment) = (&builder.settings, &builder.environment);
            let torchs = torch::flags(&file.path, &users_flags, settings, environment);
            users_flags.splice(..0, torchs);
        }
        // A program for a GPU needs the library itself, and its missing header is what offers that.
        // A distribution's toolkit has them all, in a folder that ours would come before.
        let is_for_gpu = matches!(request.target, Target::Gpu(_) | Target::GpuDebug(_));
        let own_headers = match is_for_gpu || toolkit.root() == Path::new("/usr") {
            true => Ok(None),
            false => headers::folder(&sources, &builder.folders),
        };
        Ok(Self {
            own_headers: own_headers.map_err(Error::no_cache(&builder.folders.cache))?,
            builder,
            request,
            toolkit,
            sources,
            users_flags,
        })
    }

    /// Unsaved text has the key that it will have once saved, which is what lets us build ahead.
    pub fn key(&self) -> String {
        let (flags, folder) = (&self.users_flags, &self.request.folder);
        let environment = &self.builder.environment;
        // A header that appears in one of these comes before the one that was read last time.
        let folders = flags::other_include_folders(flags, folder, environment);
        let outside = self.sources.outside_headers();
        let mut headers: Vec<_> = outside
            .flat_map(|name| folders.iter().map(move |it| it.join(name)))
            .collect();
        let forced = BuildRequest {
            sources: flags::forced_headers(flags, folder, environment),
            ..self.request.clone()
        };
        if !forced.sources.is_empty() {
            headers.extend(self.builder.files_read(&forced));
        }
        let hash = |path: &PathBuf| path.is_file().then(|| cache::hash_file(path));
        let headers: Vec<_> = headers.iter().filter_map(hash).collect();
        let files: Vec<_> = self
            .sources
            .files
            .iter()
            .map(|file| (&file.path, blake3::hash(&file.bytes)))
            .collect();
        let everything = (
            (self.request.target, self.arguments(&[]), self.link_flags()),
            (
                folder,
                &self.request.sources,
                files,
                headers,
                &self.own_headers,
            ),
            self.builder.tools_key(&self.toolkit, flags, folder),
        );
        blake3::hash(format!("{everything:?}").as_bytes()).to_hex()[..32].to_owned()
    }

    /// Where the result is, given the folder that holds it.
    pub fn artifact(&self, folder: &Path) -> Option<PathBuf> {
        let BuildRequest {
            sources,
            target,
            stage,
            ..
        } = self.request;
        artifact_in(folder, sources.first()?, *target, *stage)
    }

    pub fn run(&self, scratch: &Path, cancel: &Cancel) -> Result<Compiled, Error> {
        let started = SystemTime::now();
        let ask = |question| {
            let mut nvcc = self.nvcc(scratch);
            nvcc.arg(question);
            process::run(nvcc, self.request.priority, cancel).map(|finished| finished.output)
        };
        let arguments = self.arguments(&architectures(&ask("--list-gpu-arch")?));
        let cuda_version = release(&ask("--version")?);

        let made = scratch.join("made");
        create_private(&made).map_err(Error::io("create", &made))?;
        let mut nvcc = self.nvcc(scratch);
        // -H lists the headers that were read.
        nvcc.args(&arguments).args(["-Xcompiler", "-H"]);
        let copies = self.name_sources(&mut nvcc, scratch)?;
        match self.artifact(&made) {
            Some(artifact) => nvcc.arg("-o").arg(artifact).args(self.link_flags()),
            None => nvcc.arg("-odir").arg(scratch),
        };
        let cubin = self
            .artifact(&made)
            .filter(|_| matches!(self.request.target, Target::Assembly(_)));
        if cubin.is_some() {
            nvcc.arg("-keep").arg("-keep-dir").arg(scratch);
        }
        let finished = process::run(nvcc, self.request.priority, cancel)?;
        if let Some(cubin) = cubin.filter(|_| finished.status.success()) {
            keep_ptx(scratch, &cubin).map_err(Error::io("find the PTX in", scratch))?;
        }

        let (mut log, mut headers) = split_headers(&finished.output, &self.request.folder);
        for (copy, file) in copies.iter().zip(&self.sources.files).rev() {
            log = log.replace(&*copy.to_string_lossy(), &file.path.to_string_lossy());
        }
        headers.retain(|header| self.is_unaccounted(header, scratch));
        let inputs_held_still = self.sources.unchanged_on_disk()
            && !headers
                .iter()
                .filter_map(|header| header.metadata().ok()?.modified().ok())
                .any(|changed| (started..SystemTime::now()).contains(&changed));
        let headers = headers
            .into_iter()
            .map(|header| (cache::hash_file(&header), header));
        let headers = headers.map(|(hash, header)| (header, hash)).collect();
        let record = Record {
            log,
            command: self.shell_command(arguments),
            cuda_version,
            headers,
        };
        Ok(Compiled {
            record,
            made: finished.status.success().then_some(made),
            inputs_held_still,
        })
    }

    fn nvcc(&self, scratch: &Path) -> Command {
        let mut nvcc = (self.builder).nvcc(&self.toolkit, &self.request.folder, scratch);
        if let Some(folder) = &self.own_headers {
            headers::offer(folder, &mut nvcc, &self.builder.environment);
        }
        nvcc
    }

    /// The flags that come before the sources. `known` is the architectures that nvcc has.
    fn arguments(&self, known: &[u32]) -> Vec<OsString> {
        let mut arguments = self.builder.host_flags();
        if self.request.stage == Stage::Object {
            arguments.push("-c".into());
        }
        let is_cuda = |path: &PathBuf| path.extension() == Some("cu".as_ref());
        if self.request.target.is_of_one_file() && !self.request.sources.iter().all(is_cuda) {
            arguments.push("-x=cu".into());
        }
        arguments.extend(
            self.request
                .target
                .flags(&self.users_flags, known, self.builder.settings.emulated)
                .into_iter()
                .map(Into::into),
        );
        arguments
    }

    fn link_flags(&self) -> Vec<String> {
        match self.request.target {
            _ if self.request.stage == Stage::Object => Vec::new(),
            Target::Gpu(_) | Target::GpuDebug(_) => {
                libraries::link_flags(&self.sources, &self.toolkit, &self.users_flags)
            }
            _ => Vec::new(),
        }
    }

    /// Gives nvcc the sources or their copies, and returns any copies.
    fn name_sources(&self, nvcc: &mut Command, scratch: &Path) -> Result<Vec<PathBuf>, Error> {
        let named = self.sources.named();
        if !shadow::is_needed(&self.sources) {
            nvcc.args(named.iter().map(|file| &file.path));
            return Ok(Vec::new());
        }
        let copies =
            shadow::write(&self.sources, scratch).map_err(Error::io("write in", scratch))?;
        nvcc.args(shadow::flags(&self.sources))
            .args(&copies[..named.len()]);
        Ok(copies)
    }

    /// Whether a change to `header` would leave the key as it is.
    fn is_unaccounted(&self, header: &Path, scratch: &Path) -> bool {
        !header.starts_with(scratch)
            // A distribution's toolkit shares its folder with everything else.
            && (!header.starts_with(self.toolkit.root()) || self.toolkit.root() == Path::new("/usr"))
            && header.to_str().is_some()
            && !self.sources.files.iter().any(|file| file.path == header)
    }

    fn shell_command(&self, arguments: Vec<OsString>) -> String {
        let mut words = vec![self.toolkit.nvcc().into()];
        words.extend(arguments);
        let folder = &self.request.folder;
        let relative = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).into();
        words.extend(self.request.sources.iter().map(relative));
        words.extend(
            self.artifact("".as_ref())
                .into_iter()
                .flat_map(|name| ["-o".into(), name.into()]),
        );
        words.extend(self.link_flags().into_iter().map(OsString::from));
        shell_line(folder, words)
    }
}

/// Moves the one PTX file among nvcc's intermediate files to the cubin's side.
fn keep_ptx(scratch: &Path, cubin: &Path) -> std::io::Result<()> {
    let mut kept = std::fs::read_dir(scratch)?
        .flatten()
        .map(|entry| entry.path());
    let ptx = kept.find(|path| path.extension() == Some("ptx".as_ref()));
    std::fs::rename(
        ptx.ok_or(std::io::ErrorKind::NotFound)?,
        cubin.with_extension("ptx"),
    )
}

pub fn artifact_in(
    folder: &Path,
    named_after: &Path,
    target: Target,
    stage: Stage,
) -> Option<PathBuf> {
    let stem = named_after.file_stem()?.to_string_lossy();
    let name = stem.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    match (target, stage) {
        (Target::Check(_), _) => None,
        (Target::Assembly(_), _) => Some(folder.join(name + ".cubin")),
        (Target::Ptx | Target::DebugPtx, _) => Some(folder.join(name + ".ptx")),
        (_, Stage::Object) => Some(folder.join(name + ".o")),
        (Target::Gpu(_) | Target::GpuDebug(_), Stage::Whole) => Some(folder.join(name)),
        (Target::Emulator, Stage::Whole) => Some(folder.join(name + ".so")),
    }
}

/// A command for the user to read or paste.
pub fn shell_line(folder: &Path, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let quote = |word: &OsStr| {
        let word = word.to_string_lossy();
        // shlex also quotes `=` and `,`, which are harmless here and in most flags.
        let plain = word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_=,./:+".contains(c));
        if plain && !word.is_empty() {
            word.into_owned()
        } else {
            shlex::try_quote(&word).unwrap_or_default().into_owned()
        }
    };
    let words: Vec<String> = words.into_iter().map(|word| quote(word.as_ref())).collect();
    format!("cd {} && {}", quote(folder.as_os_str()), words.join(" "))
}

pub fn architectures(listing: &str) -> Vec<u32> {
    listing
        .lines()
        .filter_map(|line| line.strip_prefix("compute_")?.parse().ok())
        .collect()
}

fn release(version: &str) -> Option<String> {
    Some(
        version
            .split_once("release ")?
            .1
            .split_once(',')?
            .0
            .to_owned(),
    )
}

/// Parts what `-H` printed from the rest.
fn split_headers(output: &str, folder: &Path) -> (String, BTreeSet<PathBuf>) {
    let (mut log, mut headers) = (String::new(), BTreeSet::new());
    let mut listing_unguarded = false;
    // The list has no end mark, and names temporary files that are gone by now.
    let is_path =
        |line: &str| line.starts_with('/') && !line.contains(": ") || folder.join(line).is_file();
    for line in output.lines() {
        let undotted = line.trim_start_matches('.');
        match undotted
            .strip_prefix(' ')
            .filter(|_| undotted.len() < line.len())
        {
            Some(header) => drop(headers.insert(header)),
            None if line.starts_with("Multiple include guards may be useful") => {
                listing_unguarded = true
            }
            None if listing_unguarded && is_path(line) => drop(headers.insert(line)),
            None => {
                listing_unguarded = false;
                log.extend([line, "\n"]);
            }
        }
    }
    (
        log,
        headers
            .into_iter()
            .map(|header| tidy(&folder.join(header)))
            .collect(),
    )
}
