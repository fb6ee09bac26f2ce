//! The launch file that stands for a contender.

use std::fs;
use std::path::{Path, PathBuf};

use toml_edit::DocumentMut;

use super::revision::Revision;
use super::{Comparison, NAMES, Origin, artifact, failure};
use crate::compile::{BuildRequest, Builder, Error, Target};
use crate::emulator::capture::{LIMIT_MB, Taken, Wanted, megabytes};
use crate::host::Cancel;
use crate::launch::headings::Headings;
use crate::launch::{self, ENDING, KernelLaunch, LaunchFile, is_launch_file};
use crate::run::{Execution, Instrument, Measured};

const SOURCE_MB: u64 = 16;

pub struct Entry {
    /// Of the launch file, with the texts of its revision.
    pub request: BuildRequest,
    pub origin: Origin,
}

fn refused(why: impl std::fmt::Display) -> Error {
    Error::Refused(format!("{why:#}"))
}

impl Entry {
    /// Whatever has to be written goes in `scratch`.
    pub fn of(
        comparison: &Comparison,
        side: usize,
        scratch: &Path,
        cancel: &Cancel,
    ) -> Result<Self, Error> {
        let (contender, builder) = (
            &comparison.contenders[side],
            comparison.context.builder(&comparison.folders),
        );
        let mut request = BuildRequest {
            sources: vec![contender.file.clone()],
            target: Target::Emulator,
            ..comparison.build.clone()
        };
        if let Some(name) = &contender.revision {
            let revision = Revision::find(name, &contender.file, &builder.environment)?;
            request.overlays = revision.overlays(&request.overlays);
            // A launch file that is newer than the revision still launches the old code.
            let code = match is_launch_file(&contender.file) {
                true => LaunchFile::read(&contender.file, &request.overlays)
                    .map_err(refused)
                    .map(|it| it.source.or(it.ptx))?,
                false => Some(contender.file.clone()),
            };
            code.iter().try_for_each(|it| revision.require(it))?;
        }
        if is_launch_file(&contender.file) {
            if let Some(kernel) = &contender.kernel {
                let text = rewritten(&text_of(&contender.file, &request)?, "kernel", kernel)?;
                request.overlays.insert(contender.file.clone(), text.into());
            }
            return Ok(Self {
                request,
                origin: Origin::LaunchFile,
            });
        }
        let headings = Headings::of(&text_of(&contender.file, &request)?);
        let names = Vec::from_iter(headings.kernels().map(|it| it.path()));
        let kernel = match (&contender.kernel, &names[..]) {
            (Some(kernel), _) | (None, [kernel]) => kernel,
            (None, []) => return Err(refused(format!("{contender} has no kernel"))),
            (None, all) => {
                return Err(refused(format!(
                    "{contender} has several kernels. Name one, as in {contender}:{}",
                    all[0]
                )));
            }
        };
        let path = scratch.join(format!("{}{ENDING}", NAMES[side]));
        let missed = match capture(comparison, &builder, (&request, kernel), &path, cancel)? {
            Captured::Saved => return Ok(Self::at(path, request, Origin::Program)),
            Captured::Missed(why) => why,
        };
        let named = headings.named(kernel.split('<').next().unwrap_or(kernel));
        let heading = named.into_iter().find(|it| it.is_kernel);
        match heading.and_then(|it| KernelLaunch::find(&builder, &request, *it.lines.start())) {
            Some(KernelLaunch::Saved(path)) => Ok(Self::at(path, request, Origin::LaunchFile)),
            Some(KernelLaunch::Guessed(draft)) => {
                let text = draft
                    .to_toml()
                    .map_err(|(_, why)| refused(format!("{kernel} needs a launch file: {why}")))?;
                let mut text = rewritten(&text, "source", &contender.file.to_string_lossy())?;
                if kernel.contains('<') {
                    text = rewritten(&text, "kernel", kernel)?;
                }
                fs::write(&path, text).map_err(Error::io("write", &path))?;
                Ok(Self::at(path, request, Origin::Guess))
            }
            None => Err(refused(missed.unwrap_or_else(|| {
                format!("there is no kernel {kernel}, only {}", names.join(", "))
            }))),
        }
    }

    fn at(path: PathBuf, mut request: BuildRequest, origin: Origin) -> Self {
        request.sources = vec![path];
        Self { request, origin }
    }
}

fn text_of(path: &Path, request: &BuildRequest) -> Result<String, Error> {
    launch::text_of(path, &request.overlays, SOURCE_MB).map_err(Error::io("read", path))
}

fn rewritten(text: &str, key: &str, value: &str) -> Result<String, Error> {
    let mut document: DocumentMut = text.parse().map_err(refused)?;
    document[key] = toml_edit::value(value);
    document.remove("symbol");
    Ok(document.to_string())
}

enum Captured {
    Saved,
    /// With the reason, if there is a program.
    Missed(Option<String>),
}

/// Runs the source's program on the CPU as far as the kernel's first launch, and saves that.
fn capture(
    comparison: &Comparison,
    builder: &Builder,
    (request, kernel): (&BuildRequest, &str),
    path: &Path,
    cancel: &Cancel,
) -> Result<Captured, Error> {
    let mut request = request.clone();
    if !builder.has_program(&request) {
        return Ok(Captured::Missed(None));
    }
    builder.go_to_source(&mut request, &[]);
    let build = builder.build(&request, cancel)?;
    let (context, folder) = (comparison.context.clone(), build.folder.clone());
    let wanted = Wanted {
        kernel: kernel.to_owned(),
        nth: 1,
        limit_bytes: LIMIT_MB * 1_000_000,
    };
    let run = context.request(comparison.context.cpu(), artifact(build)?, folder);
    let run = run.watched_by(Instrument::Capture(wanted.clone()));
    let (mut ended, output) = Execution::capture(&run, &comparison.folders, cancel, &mut drop)?;
    match std::mem::take(&mut ended.observed.measured) {
        Measured::Capture(Taken::Whole(mut capture)) => {
            (capture.flags).extend(
                request
                    .defines
                    .iter()
                    .map(|it| format!("-D{}={}", it.name, it.value)),
            );
            launch::save_capture(&capture, path, builder).map_err(refused)?;
            Ok(Captured::Saved)
        }
        Measured::Capture(Taken::Missed { launches, kernels }) => Ok(Captured::Missed(Some(
            wanted.why_missed(launches, &kernels),
        ))),
        Measured::Capture(Taken::TooLarge { bytes }) => Err(refused(format!(
            "{kernel} reaches {} of memory, and the limit is {LIMIT_MB} MB. Save its launch with `warpdeck capture`, and compare that",
            megabytes(bytes)
        ))),
        _ => Err(refused(failure(&ended, &output))),
    }
}
