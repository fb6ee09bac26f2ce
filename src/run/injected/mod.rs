//! Compiles the libraries that watch a process with the user's own toolkit, and has the driver load one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::launches::Unrecorded;
use crate::compile::{Arch, BuildRequest, Builder, Component, Error, Severity, Target, Toolkit};
use crate::folders::create_private;
use crate::host::Cancel;

const INJECTION: &str = "CUDA_INJECTION64_PATH";

macro_rules! sources {
    ($($name:literal),*) => { &[$(($name, include_str!($name))),*] };
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Library {
    Recorder,
    Capturer,
}

impl Library {
    /// The one to compile comes first.
    fn sources(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Recorder => sources!["recorder.cpp", "json.h", "names.h"],
            Self::Capturer => sources![
                "capturer.cpp",
                "driver.h",
                "images.h",
                "json.h",
                "memory.h",
                "names.h",
                "tensors.h"
            ],
        }
    }

    /// It names the folder to write in.
    fn variable(self) -> &'static str {
        match self {
            Self::Recorder => "WARPDECK_RECORDING",
            Self::Capturer => "WARPDECK_CAPTURE",
        }
    }
}

struct Cupti {
    headers: PathBuf,
    library: PathBuf,
}

impl Cupti {
    /// The toolkit's own, or else the one that `setup` installed.
    fn find(builder: &Builder, toolkit: &Path) -> Option<Self> {
        let own = Self::below(toolkit).or_else(|| Self::below(&toolkit.join("extras/CUPTI")));
        own.or_else(|| Self::below(&builder.installed(Component::Cupti)?))
    }

    fn below(root: &Path) -> Option<Self> {
        let architecture = std::env::consts::ARCH;
        let headers = [
            "include".into(),
            format!("targets/{architecture}-linux/include"),
        ];
        let headers = (headers.map(|name| root.join(name)).into_iter())
            .find(|folder| folder.join("cupti.h").exists())?;
        let folders = [
            "lib64".into(),
            "lib".into(),
            format!("lib/{architecture}-linux-gnu"),
        ];
        // A wheel has only the versioned name.
        let library = (folders
            .iter()
            .flat_map(|name| fs::read_dir(root.join(name))))
        .flat_map(|entries| entries.flatten())
        .filter(|entry| {
            entry
                .file_name()
                .to_string_lossy()
                .starts_with("libcupti.so")
        })
        .map(|entry| entry.path())
        .min()?;
        Some(Self { headers, library })
    }

    fn flags(&self) -> Option<Vec<String>> {
        let (headers, folder) = (self.headers.to_str()?, self.library.parent()?.to_str()?);
        let name = self.library.file_name()?.to_str()?;
        let ours = "-O1 -shared -Xcompiler -fPIC -cudart none --no-device-link -ldl -lpthread";
        let theirs = [
            format!("-I{headers}"),
            format!("-L{folder}"),
            format!("-l:{name}"),
            // Unlike a RUNPATH, this comes before an LD_LIBRARY_PATH with another CUPTI in it.
            format!("-Xlinker=--disable-new-dtags,\"-rpath={folder}\""),
        ];
        Some(ours.split(' ').map(str::to_owned).chain(theirs).collect())
    }
}

/// For a command that is of no use without a recording, and so offers to install CUPTI.
pub fn check_cupti(builder: &Builder) -> Result<(), Error> {
    let cupti = Cupti::find(builder, builder.toolkit()?.root());
    cupti.map(drop).ok_or(Error::Missing(Component::Cupti))
}

/// Makes `command` load the library, which writes in `folder`.
pub(super) fn attach(
    which: Library,
    command: &mut Command,
    builder: &Builder,
    folder: &Path,
) -> Result<(), Unrecorded> {
    if builder
        .environment
        .get(INJECTION)
        .is_some_and(|tool| !tool.is_empty())
    {
        return Err(Unrecorded::Occupied);
    }
    let failed = |error: Error| Unrecorded::Failed(error.to_string());
    let toolkit = builder.toolkit().map_err(failed)?;
    let cupti = Cupti::find(builder, toolkit.root()).ok_or(Unrecorded::NoCupti)?;
    let built = kept(which, builder, &toolkit, &cupti)?;
    // A compute node may not see the cache.
    let library = folder.join(format!("{which}.so"));
    fs::copy(built, &library).map_err(|error| failed(Error::io("write", &library)(error)))?;
    command
        .env(INJECTION, library)
        .env(which.variable(), folder);
    Ok(())
}

/// Even a hit in the build cache checks every header, which is too slow for each run.
fn kept(
    which: Library,
    builder: &Builder,
    toolkit: &Toolkit,
    cupti: &Cupti,
) -> Result<PathBuf, Unrecorded> {
    let host = (
        &builder.settings.host_compiler,
        builder.environment.which("g++"),
    );
    let inputs = format!(
        "{:?}",
        (
            toolkit.nvcc(),
            host,
            cupti.library.canonicalize().ok(),
            which.sources()
        )
    );
    let key = blake3::hash(inputs.as_bytes()).to_hex();
    let library = builder.folders.cache.join(format!("{which}-{key:.16}.so"));
    if !library.exists() {
        let built = build(which, builder, cupti)?;
        let keep = || {
            let draft = tempfile::NamedTempFile::new_in(&builder.folders.cache)?;
            fs::copy(built, &draft)?;
            std::io::Result::Ok(draft.persist(&library)?)
        };
        keep().map_err(|error| Unrecorded::Failed(error.to_string()))?;
    }
    Ok(library)
}

fn build(which: Library, builder: &Builder, cupti: &Cupti) -> Result<PathBuf, Unrecorded> {
    let failed = |why: &dyn ToString| Unrecorded::Failed(why.to_string());
    let mut builder = builder.clone();
    builder
        .settings
        .flags
        .retain(|flag| flag.contains("allow-unsupported-compiler"));
    create_private(&builder.folders.cache).map_err(|error| failed(&error))?;
    let path = |name| builder.folders.cache.join(name);
    let sources = which.sources();
    let mut request = BuildRequest::new(path(sources[0].0), Target::Gpu(Arch::Portable));
    request.overlays = (sources
        .iter()
        .map(|&(name, text)| (path(name), text.into())))
    .collect();
    request.flags = cupti.flags().ok_or(Unrecorded::NoCupti)?;
    let build = builder.build(&request, &Cancel::default());
    let build = build.map_err(|error| failed(&error))?;
    build.artifact.ok_or_else(|| {
        let error = (build.diagnostics.iter()).find(|row| row.severity == Severity::Error);
        failed(&format!(
            "it does not compile: {}",
            error.map_or("", |row| &row.message)
        ))
    })
}
