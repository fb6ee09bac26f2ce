//! From a launch file to a program that plays it.

mod choice;
mod from_ptx;
mod probe;
mod source;

use std::path::Path;
use std::time::{Duration, Instant};

use source::Probed;
pub use source::read_headings;

use super::file::{Data, LaunchFile, Value};
use super::plan::Plan;
use super::{Mistake, Setup, is_launch_file};
use crate::compile::{
    Build, BuildRequest, Builder, Coverage, Define, Diagnostic, Error, Outcome, Severity, Target,
};
use crate::host::Cancel;

const REFERENCE_KEYS: [&str; 5] = ["kernel", "source", "grid", "block", "shared_bytes"];

enum Failure {
    Tool(Error),
    Mistake(Mistake),
    /// The build has the errors.
    Code,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Tool(error)
    }
}

impl From<Mistake> for Failure {
    fn from(mistake: Mistake) -> Self {
        Self::Mistake(mistake)
    }
}

/// As [`Builder::build`], but the path may also be a launch file. Its mistakes are diagnostics.
pub fn build(builder: &Builder, request: &BuildRequest, cancel: &Cancel) -> Result<Build, Error> {
    let path = match &request.sources[..] {
        [path] if is_launch_file(path) => path,
        _ => return builder.build(request, cancel),
    };
    path.metadata().map_err(Error::io("read", path))?;
    let started = Instant::now();
    let mut job = Planner {
        builder,
        request,
        cancel,
        build: None,
    };
    let planned = job.whole_plan();
    let mut build = job.build.unwrap_or_else(nothing_compiled);
    build.folder = path.parent().map(Into::into);
    match planned {
        Ok(_) if matches!(request.target, Target::Assembly(_)) => {}
        Ok(_) if matches!(request.target, Target::Check(_)) => build.artifact = None,
        Ok(plan) => {
            let program = plan.to_program().map_err(Error::io("build", path))?;
            build.artifact = Some(builder.keep_program(&plan.kernel(), &program)?);
        }
        Err(Failure::Tool(error)) => return Err(error),
        Err(failure) => {
            (build.outcome, build.artifact) = (Outcome::Failed, None);
            if let Failure::Mistake(mistake) = failure {
                build.diagnostics.insert(0, mistake.into());
            }
        }
    }
    build.elapsed = started.elapsed();
    Ok(build)
}

/// The request for the device code of a launch file's source, with the lines that instantiate its
/// kernel. It may be a header. None if there is only PTX. Any other request is returned as it is.
pub fn device_request(builder: &Builder, request: &BuildRequest) -> Option<BuildRequest> {
    let path = match &request.sources[..] {
        [path] if is_launch_file(path) => path,
        _ => return Some(request.clone()),
    };
    let file = LaunchFile::read(path, &request.overlays).ok()?;
    let probed = Probed::new(builder, request, &file, file.source.as_ref()?);
    Some(probed.ok()?.request)
}

struct Planner<'a> {
    builder: &'a Builder,
    request: &'a BuildRequest,
    cancel: &'a Cancel,
    /// All that has been compiled so far.
    build: Option<Build>,
}

impl Planner<'_> {
    fn whole_plan(&mut self) -> Result<Plan, Failure> {
        let file = LaunchFile::read(&self.request.sources[0], &self.request.overlays)?;
        let mut plan = self.plan(&file)?;
        let mut expected = Vec::new();
        for (name, value) in file.values() {
            value.walk(name, &mut |key, it| {
                expected.extend((key == "expect").then_some(it))
            });
        }
        for value in expected {
            if let Some(other) = self.reference(&file, value)? {
                plan.references.push((value.line, self.plan(&other)?));
            }
        }
        Setup::of(&plan)?;
        Ok(plan)
    }

    fn plan(&mut self, file: &LaunchFile) -> Result<Plan, Failure> {
        let is_there = |path: &&std::path::PathBuf| {
            file.ptx.is_none() || path.exists() || self.request.overlays.contains_key(*path)
        };
        let why_not = match file.source.as_ref().filter(is_there) {
            None => (file.source.as_ref()).map(|it| format!("{} is not there", it.display())),
            Some(source) => {
                let probed = Probed::new(self.builder, self.request, file, source)?;
                let mut build = probed.compile(self.builder, file, self.cancel)?;
                let error =
                    (build.diagnostics.iter_mut()).find(|row| row.severity == Severity::Error);
                match error.zip(file.ptx.as_ref()) {
                    // As on a machine that lacks the headers of the library that it was built with.
                    Some((row, ptx)) if self.is_older(source, ptx) => Some(format!(
                        "the source does not compile here ({})",
                        row.message
                    )),
                    edited => {
                        if let Some((row, _)) = edited {
                            let advice =
                                "To run the PTX instead, remove `source` from the launch file.";
                            row.explanation.get_or_insert(advice.into());
                        }
                        let cubin = build.artifact.clone();
                        self.add(build);
                        return probed.plan(file, &cubin.ok_or(Failure::Code)?);
                    }
                }
            }
        };
        if let Some(why) = why_not {
            let message = format!("{why}, so the PTX is run, and no edit has any effect");
            let mut build = nothing_compiled();
            let row = Diagnostic::new(Severity::Warning, message);
            build.diagnostics.push(row.at(&file.path, file.code_line));
            self.add(build);
        }
        let ptx = file.ptx.as_deref().ok_or(Failure::Code)?;
        Ok(from_ptx::plan(self.request, file, ptx)?)
    }

    /// Whether neither the source nor a header of it has been edited since `ptx` was saved.
    fn is_older(&self, source: &Path, ptx: &Path) -> bool {
        let request = BuildRequest {
            sources: vec![source.to_owned()],
            ..self.request.clone()
        };
        let saved = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
        let mut files = self.builder.files_read(&request).into_iter();
        files.all(|file| !request.overlays.contains_key(&file) && saved(&file) <= saved(ptx))
    }

    fn add(&mut self, next: Build) {
        self.build = Some(match self.build.take() {
            Some(first) => Build {
                artifact: first.artifact.clone(),
                units: first.units.clone(),
                ..first.followed_by(next)
            },
            None => next,
        });
    }

    /// The launch whose results an `expect` asks for, unless it names an array.
    fn reference(&self, file: &LaunchFile, expect: &Value) -> Result<Option<LaunchFile>, Mistake> {
        let changes = match &expect.data {
            Data::Text(name) if is_launch_file(name.as_ref()) => {
                return LaunchFile::read(&file.beside(name), &self.request.overlays).map(Some);
            }
            Data::Table(changes) => changes,
            _ => return Ok(None),
        };
        let kernel = changes.get("kernel").and_then(Value::text);
        let Some(kernel) = kernel.filter(|_| changes.stray(&REFERENCE_KEYS).is_none()) else {
            let message = "write expect = { kernel = \"NAME\" }, which may also have a source, a \
                           grid, a block and shared_bytes";
            return Err(file.mistake(expect.line, message));
        };
        let source = changes.get("source").and_then(Value::text);
        Ok(Some(LaunchFile {
            source: source.map(|it| file.beside(it)).or(file.source.clone()),
            kernel: kernel.trim().replace('\n', " "),
            kernel_line: expect.line,
            symbol: None,
            grid: changes.get("grid").unwrap_or(&file.grid).clone(),
            block: changes.get("block").unwrap_or(&file.block).clone(),
            shared_bytes: changes
                .get("shared_bytes")
                .or(file.shared_bytes.as_ref())
                .cloned(),
            ..file.clone()
        }))
    }
}

/// Adds the file's flags, but for the macros that the request sets anew.
fn add_flags(file: &LaunchFile, request: &mut BuildRequest) -> Result<(), Mistake> {
    for flag in &file.flags {
        let folder = flag.strip_prefix("-I").map(|it| file.beside(it));
        let whole = folder.map_or_else(|| flag.clone(), |it| format!("-I{}", it.display()));
        match define(flag) {
            Some(define) if request.defines.iter().any(|it| it.name == define.name) => {}
            Some(define) => request.defines.push(define),
            None if is_allowed_flag(&whole) => request.flags.push(whole),
            None => {
                let message = format!(
                    "flags: {flag} is not taken here. -D, -I, -std, -O and the like are; put \
                     others under [build] in the project's settings"
                );
                return Err(file.mistake(file.code_line, message));
            }
        }
    }
    Ok(())
}

fn define(flag: &str) -> Option<Define> {
    flag.strip_prefix("-D")?.parse().ok()
}

/// A launch file from someone else must not run a command, as it could by `-ccbin`, or by way of
/// the shell that nvcc hands its arguments to.
pub fn is_allowed_flag(flag: &str) -> bool {
    const STARTS: &str =
        "U I O std= expt- extended-lambda use_fast_math fmad= ftz= prec- maxrregcount=";
    let is_plain = flag
        .chars()
        .all(|c| c.is_alphanumeric() || " _-+=./:@".contains(c));
    let name = flag.trim_start_matches('-');
    let is_known = name.len() < flag.len() && STARTS.split(' ').any(|it| name.starts_with(it));
    is_plain && is_known || define(flag).is_some()
}

fn nothing_compiled() -> Build {
    Build {
        outcome: Outcome::Cached,
        artifact: None,
        diagnostics: Vec::new(),
        log: String::new(),
        command: String::new(),
        cuda_version: None,
        project: None,
        folder: None,
        coverage: Coverage::Whole,
        units: Vec::new(),
        elapsed: Duration::ZERO,
    }
}
