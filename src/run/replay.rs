//! Saving a capture from a GPU, with a trial of it on the CPU that decides what it must hold.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::context::RunRequest;
use super::execution::{Ending, Execution};
use super::launches::OwnKernels;
use crate::compile::{BuildRequest, Builder, Target, torch};
use crate::emulator::capture::{Capture, Source};
use crate::emulator::findings::{SourceLine, bare_name, demangle};
use crate::emulator::{Finding, FindingKind};
use crate::folders::Folders;
use crate::host::python::is_script;
use crate::host::{Cancel, Exit};
use crate::launch::{self, ENDING, save_capture};

const LONGEST_TRIAL: &str = "20s";

pub struct SavedCapture {
    /// The kernel's place, if edits to it will be replayed.
    pub source: Option<SourceLine>,
    /// What the trial showed, as sentences with no capital and no full stop.
    pub remarks: Vec<String>,
}

enum Trial {
    Agrees,
    /// It ran to its end, with other results than the GPU's.
    Differs,
    DoesNotCompile,
    Faults(Finding),
    TooLong,
}

/// `request` is the run that it was taken from.
pub fn save(
    mut capture: Capture,
    path: &Path,
    request: &RunRequest,
    folders: &Folders,
    cancel: &Cancel,
) -> anyhow::Result<SavedCapture> {
    let builder = request.context.builder(folders);
    if capture.ptx.is_empty() {
        capture.ptx = compiled_again(&capture, &builder, cancel)?;
        capture.drop_unused_variables();
    }
    let file = save_capture(&capture, path, &builder)?;
    let mut source = file.map(|file| definition(&capture, file));
    if request.place.is_cpu() {
        let remarks = Vec::new();
        return Ok(SavedCapture { source, remarks });
    }
    let mut trial = try_out(path, request, folders, cancel)?;
    // The source may have been compiled with flags or macros that nothing tells us of.
    if source.is_some() && matches!(trial, Trial::DoesNotCompile | Trial::Differs) {
        let named = std::mem::replace(&mut capture.source, Source::None);
        save_capture(&capture, path, &builder)?;
        match (try_out(path, request, folders, cancel)?, &trial) {
            (Trial::Differs, Trial::Differs) => {
                capture.source = named;
                save_capture(&capture, path, &builder)?;
            }
            (better, _) => (trial, source) = (better, None),
        }
    }
    let is_expected = capture.regions.iter().all(|it| it.after.is_some());
    let mut remarks = vec![match &trial {
        Trial::Agrees if is_expected => "on the CPU it gives the GPU's results".to_owned(),
        Trial::Agrees => "on the CPU it runs to its end".to_owned(),
        Trial::Differs => {
            "on the CPU its results differ from the GPU's. A check looks for a race".into()
        }
        Trial::DoesNotCompile => "it does not build for the CPU".into(),
        Trial::Faults(finding) => {
            let words = finding.text_with_line();
            format!("on the CPU it stops: {}", words.trim_end_matches('.'))
        }
        Trial::TooLong => format!("on the CPU it takes over {LONGEST_TRIAL}"),
    }];
    if !matches!(trial, Trial::Agrees | Trial::Differs) && capture.widen() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = format!("{}-whole{ENDING}", name.trim_end_matches(ENDING));
        save_capture(&capture, &path.with_file_name(&name), &builder)?;
        remarks.push(format!(
            "{name} also has the memory around its tensors, which it may read"
        ));
    }
    Ok(SavedCapture { source, remarks })
}

fn definition(capture: &Capture, file: PathBuf) -> SourceLine {
    let listed = launch::definition(&capture.ptx, &capture.symbol).filter(|it| it.file.exists());
    let name = bare_name(&capture.symbol);
    let found = listed.or_else(|| OwnKernels::in_file(&file).named(&name).cloned());
    found.unwrap_or(SourceLine { file, line: 1 })
}

fn try_out(
    path: &Path,
    taken_from: &RunRequest,
    folders: &Folders,
    cancel: &Cancel,
) -> anyhow::Result<Trial> {
    let mut context = taken_from.context.clone();
    (context.run.time_limit, context.arguments) = (LONGEST_TRIAL.parse().ok(), Vec::new());
    let request = BuildRequest::new(path, Target::Emulator);
    let build = launch::build(&context.builder(folders), &request, cancel)?;
    let Some(artifact) = build.artifact else {
        return Ok(Trial::DoesNotCompile);
    };
    let place = context.cpu();
    let request = context.request(place, artifact, build.folder);
    let (ended, _) = Execution::capture(&request, folders, cancel, &mut drop)?;
    let mut findings = ended.observed.report.findings.into_iter();
    let fault = findings.find(|it| it.kind != FindingKind::WrongResult);
    Ok(match (ended.ending, fault, ended.exit) {
        (Ending::TimeUp(_), ..) => Trial::TooLong,
        (_, Some(fault), _) => Trial::Faults(fault),
        (_, None, Exit::SUCCESS) => Trial::Agrees,
        (_, None, _) => Trial::Differs,
    })
}

/// The PTX of a kernel that the program had only machine code for.
fn compiled_again(capture: &Capture, builder: &Builder, cancel: &Cancel) -> anyhow::Result<String> {
    let name = bare_name(&capture.symbol);
    let no_ptx = || {
        format!(
            "the program has only machine code for {name}, and no source of yours compiles to it. \
             Build it again with -lineinfo, or with PTX"
        )
    };
    let Source::File(source) = &capture.source else {
        anyhow::bail!(no_ptx());
    };
    let mut text = std::fs::read_to_string(source).with_context(no_ptx)?;
    if is_script(source) {
        text = torch::quoted_kernels(&text, &name).with_context(no_ptx)?;
    }
    // A template is instantiated only by the host's code.
    for text in torch::kernels_alone(&text, "").into_iter().chain([text]) {
        let mut request = BuildRequest::new(source, Target::Assembly(80.into()));
        request.overlays.insert(source.clone(), text.into());
        let cubin = builder.build(&request, cancel)?.artifact;
        let ptx = cubin.and_then(|it| std::fs::read_to_string(it.with_extension("ptx")).ok());
        let ptx = ptx.unwrap_or_default();
        // The symbol of an unnamed namespace differs from one build to the next.
        let mut symbols = ptx
            .split(".entry ")
            .skip(1)
            .filter_map(|it| it.split('(').next());
        if let Some(symbol) = symbols.find(|it| demangle(it) == demangle(&capture.symbol)) {
            return Ok(ptx.replace(symbol, &capture.symbol));
        }
    }
    anyhow::bail!(no_ptx())
}
