//! A program's kernels compiled again after an edit, without its host code.
//!
//! `edits` decides whether that is enough, from each file's `outline`. `extract` cuts out what
//! `nvrtc` can take. Where there is no NVRTC, or it refuses, `nvcc -ptx` compiles the whole text.

mod edits;
mod extract;
mod nvrtc;
mod outline;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub use nvrtc::{SUBCOMMAND as NVRTC_SUBCOMMAND, serve as serve_nvrtc};
use outline::Outline;

use super::build::{SourceFile, defines};
use super::{BuildRequest, Builder, Error, Overlays, Target};
use crate::emulator::debug::{DebugCode, DebugUnit};
use crate::emulator::findings::source::Texts;
use crate::host::Cancel;
use crate::locks::lock;

/// A program's own files at one moment.
#[derive(Clone)]
pub struct ProgramText {
    builder: Builder,
    units: Vec<Unit>,
}

/// A source, and then the headers that it reaches.
#[derive(Clone)]
struct Unit {
    request: BuildRequest,
    files: Arc<[SourceFile]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    /// As the emulator's build has it.
    Optimised,
    Debug,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    Nvrtc,
    Nvcc,
}

/// Keeps NVRTC loaded. Dropping the last copy ends its children.
#[derive(Clone, Default)]
pub struct Compilers(Arc<[Mutex<Loaded>; 2]>);

/// With its library. Each [`Form`] has its own, since the debugger's options outlast a compile.
type Loaded = Option<(PathBuf, nvrtc::Server)>;

/// A program's text after an edit, and the way to compile its kernels.
pub struct Recompile {
    pub text: ProgramText,
    /// Of the kernels that the host's code launches.
    signatures: BTreeSet<String>,
    compilers: Compilers,
    /// Locked while it is being compiled.
    debug_ptx: Mutex<Option<Vec<String>>>,
}

impl ProgramText {
    /// `units` are a build's. These `overlays` take the place of theirs.
    pub fn read(
        builder: &Builder,
        units: &[BuildRequest],
        overlays: &Overlays,
    ) -> Result<Self, Error> {
        let mut read: Vec<Unit> = Vec::new();
        for unit in units.iter().rev() {
            for source in &unit.sources {
                if read.iter().any(|it| it.request.sources[0] == *source) {
                    continue;
                }
                let request = BuildRequest {
                    sources: vec![source.clone()],
                    overlays: unit
                        .overlays
                        .clone()
                        .into_iter()
                        .chain(overlays.clone())
                        .collect(),
                    ..unit.clone()
                };
                let files = builder.read_sources(&request)?.files.into();
                read.push(Unit { request, files });
            }
        }
        Ok(Self {
            builder: builder.clone(),
            units: read,
        })
    }

    fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.units.iter().flat_map(|it| it.files.iter())
    }

    pub fn texts(&self) -> Texts {
        self.files()
            .map(text)
            .map(|(path, text)| (path.into(), text))
            .collect()
    }

    /// The bare names of the kernels whose code may differ in `now`. None if anything else may.
    pub fn edited_kernels(&self, now: &Self) -> Option<BTreeSet<String>> {
        fn outlines(program: &ProgramText) -> Option<Vec<Outline<'_>>> {
            let mut seen = BTreeSet::new();
            let files = program.files().filter(|it| seen.insert(&it.path));
            files.map(|it| Outline::of(&it.bytes)).collect()
        }
        let is_same_program = !self.units.is_empty()
            && self.builder == now.builder
            && (self.files().map(|it| &it.path)).eq(now.files().map(|it| &it.path));
        is_same_program.then(|| edits::edited_kernels(&outlines(self)?, &outlines(now)?))?
    }

    fn nvrtc(&self) -> Option<PathBuf> {
        nvrtc::library(&self.builder.toolkit().ok()?)
    }

    fn device_units(&self) -> impl Iterator<Item = &Unit> {
        let is_cuda = |it: &&Unit| {
            super::build::is_cuda(
                &it.request.sources[0],
                &self.builder.users_flags(&it.request),
            )
        };
        self.units.iter().filter(is_cuda)
    }
}

fn text(file: &SourceFile) -> (PathBuf, String) {
    (
        file.path.clone(),
        String::from_utf8_lossy(&file.bytes).into_owned(),
    )
}

impl Compilers {
    pub fn unload(&self) {
        self.0.iter().for_each(|it| *lock(it) = None);
    }
}

impl fmt::Debug for Recompile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.signatures.fmt(f)
    }
}

impl Recompile {
    pub fn new(text: ProgramText, signatures: BTreeSet<String>, compilers: Compilers) -> Self {
        Self {
            text,
            signatures,
            compilers,
            debug_ptx: Mutex::default(),
        }
    }

    /// As `ptx`, for the debugger. It is compiled once, so it may be asked for ahead of need.
    pub fn debug_ptx(&self, compiler: Compiler, cancel: &Cancel) -> Option<Vec<String>> {
        let mut kept = lock(&self.debug_ptx);
        if kept.is_none() && cancel.check().is_ok() {
            *kept = self.compile(Form::Debug, compiler, cancel);
        }
        kept.clone()
    }

    /// Each CUDA source's PTX. None if this compiler cannot make it, which for nvcc means that the
    /// text has errors.
    pub fn ptx(&self, compiler: Compiler, cancel: &Cancel) -> Option<Vec<String>> {
        self.compile(Form::Optimised, compiler, cancel)
    }

    pub fn debug_code(&self, cancel: &Cancel) -> Result<DebugCode, Error> {
        let mut compilers = [Compiler::Nvrtc, Compiler::Nvcc].into_iter();
        let ptx = compilers.find_map(|it| self.debug_ptx(it, cancel));
        cancel.check()?;
        let ptx =
            ptx.ok_or_else(|| Error::Refused("nvcc cannot compile this for the debugger".into()))?;
        let unit = |(unit, ptx): (&Unit, String)| DebugUnit {
            ptx,
            files: unit.files.iter().map(text).collect(),
            defines: defines(
                &self.text.builder.users_flags(&unit.request),
                self.text.builder.settings.emulated,
            ),
        };
        Ok(DebugCode {
            units: self.text.device_units().zip(ptx).map(unit).collect(),
        })
    }

    /// Has NVRTC loaded for the debugger too, so that the first edit need not wait for that.
    pub fn warm_up(&self) {
        self.load(&mut lock(&self.compilers.0[Form::Debug as usize]));
    }

    fn load<'a>(&self, loaded: &'a mut Loaded) -> Option<&'a mut nvrtc::Server> {
        let library = self.text.nvrtc()?;
        if loaded.as_ref().is_none_or(|it| it.0 != library) {
            let server = nvrtc::Server::start(&library, &self.text.builder.environment).ok()?;
            *loaded = Some((library, server));
        }
        loaded.as_mut().map(|it| &mut it.1)
    }

    fn compile(&self, form: Form, compiler: Compiler, cancel: &Cancel) -> Option<Vec<String>> {
        let compile = |unit: &Unit| match compiler {
            Compiler::Nvrtc => self.by_nvrtc(unit, form),
            Compiler::Nvcc => self.by_nvcc(unit, form, cancel),
        };
        self.text.device_units().map(compile).collect()
    }

    fn by_nvrtc(&self, unit: &Unit, form: Form) -> Option<String> {
        let builder = &self.text.builder;
        let variables = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];
        if variables
            .iter()
            .any(|it| builder.environment.get(it).is_some())
        {
            return None;
        }
        let include = builder.toolkit().ok()?.include_folder();
        let mut options = extract::options(
            &builder.users_flags(&unit.request),
            builder.settings.emulated.sm(),
        )?;
        options.extend([include.join("cccl"), include].map(|it| format!("-I{}", it.display())));
        options.extend(match form {
            Form::Optimised => ["-lineinfo", "-w"].map(String::from),
            Form::Debug => ["-G", "-Xnvvm=-disable-allopts"].map(String::from),
        });
        let files = extract::files(&unit.files, &self.signatures)?;
        let mut loaded = lock(&self.compilers.0[form as usize]);
        let answer = self
            .load(&mut loaded)?
            .compile(&nvrtc::Request { files, options });
        answer.inspect_err(|_| *loaded = None).ok()?.ok()
    }

    fn by_nvcc(&self, unit: &Unit, form: Form, cancel: &Cancel) -> Option<String> {
        let target = match form {
            Form::Optimised => Target::Ptx,
            Form::Debug => Target::DebugPtx,
        };
        let request = BuildRequest {
            target,
            stage: super::build::Stage::Whole,
            ..unit.request.clone()
        };
        let build = self.text.builder.build_exactly(&request, cancel).ok()?;
        std::fs::read_to_string(build.artifact?).ok()
    }
}
