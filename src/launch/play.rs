//! What a launch file's program does: launch, save, and check what is expected.

use std::convert::Infallible;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, bail};

use super::contest::{Contest, Rival};
use super::devices::{Device, Engine, Faulted, Writer};
use super::loaded::Loaded;
use super::plan::Plan;
use super::setup::{Expected, Setup};
use super::verify::{Difference, Tolerance};
use crate::emulator::cudart::{Guest, Reported};
use crate::emulator::findings::{self, SourceLine};
use crate::emulator::{EmulatorSettings, Finding, FindingKind};
use crate::geometry::Violation;
use crate::words::{counted, without_controls};

/// How long the CPU may take to find the thread that wrote a GPU's wrong element.
const PATIENCE: Duration = Duration::from_secs(10);

/// The arguments of a launch file's program.
#[derive(Clone, Debug, Default, clap::Parser)]
#[command(name = "a launch file", no_binary_name = true)]
pub struct PlayOptions {
    /// Another value for an argument, a variable, grid, block or shared_bytes
    #[arg(value_name = "NAME=VALUE")]
    pub changes: Vec<String>,
    /// Save every buffer in this folder after the launch, as NAME.npy
    #[arg(long, value_name = "FOLDER")]
    pub dump: Option<PathBuf>,
    /// Only launch: check nothing, and save nothing
    #[arg(long)]
    pub unchecked: bool,
    #[command(flatten)]
    pub rival: Rival,
}

impl PlayOptions {
    /// Makes the changes in the plan, and in the kernels that it is checked against.
    pub fn apply(&self, plan: &mut Plan) -> anyhow::Result<Setup> {
        for change in &self.changes {
            plan.file.change(change)?;
            for (_, reference) in &mut plan.references {
                let is_shape = ["grid=", "block=", "shared_bytes="]
                    .iter()
                    .any(|it| change.starts_with(it));
                if !is_shape {
                    reference.file.change(change).ok();
                }
            }
        }
        Ok(Setup::of(plan)?)
    }
}

/// Plays it on `device`, and gives a finding for each buffer that is not as expected. `open` loads
/// a kernel that gives expected results. On a GPU there is no `emulator`.
pub fn play<D: Device, R: Device>(
    (plan, setup): (&Plan, &Setup),
    options: &PlayOptions,
    device: D,
    open: impl Fn(&Plan) -> anyhow::Result<R>,
    emulator: Option<&EmulatorSettings>,
) -> anyhow::Result<Vec<Finding>> {
    let mut loaded = Loaded::new(device, setup)?;
    match loaded.launch().with_context(|| plan.kernel()) {
        Err(error) if emulator.is_none() => {
            return Ok(vec![explain_failure((plan, setup), error)?]);
        }
        launched => launched?,
    }
    if options.unchecked {
        return Ok(Vec::new());
    }
    let (mut findings, mut notes, mut right) = (Vec::new(), Vec::new(), Vec::new());
    for (index, buffer) in setup.buffers.iter().enumerate() {
        let dump = options
            .dump
            .as_ref()
            .map(|it| it.join(format!("{}.npy", buffer.name.replace('/', "_"))));
        if dump.is_none() && buffer.save.is_none() && buffer.expect.is_none() {
            continue;
        }
        let got = loaded.read(index)?;
        for path in buffer.save.iter().chain(&dump) {
            got.save(path)
                .with_context(|| format!("{}: cannot save {}", buffer.name, path.display()))?;
        }
        notes.extend(
            buffer
                .save
                .iter()
                .map(|it| format!("{} is saved in {}", buffer.name, name_of(it))),
        );
        let (expected, whose) = match &buffer.expect {
            None => continue,
            Some(Expected::File(file)) => (
                loaded.file(buffer, file)?,
                format!("{} has", name_of(&file.path)),
            ),
            Some(Expected::Values(packed)) => (loaded.unpack(packed), "it should be".into()),
            Some(Expected::Reference {
                plan: other,
                buffer,
            }) => {
                let other = &plan.references[*other].1;
                let (setup, kernel) = (Setup::of_reference(other)?, &other.file.kernel);
                let mut reference = Loaded::new(open(other)?, &setup)?;
                reference
                    .launch()
                    .with_context(|| format!("{kernel}, which gives the expected results"))?;
                (reference.read(*buffer)?.bytes, format!("{kernel} gives"))
            }
        };
        let tolerance = buffer
            .tolerance
            .map_or(Tolerance::Rounding, Tolerance::Given);
        match Difference::find(buffer, &got.bytes, &expected, tolerance) {
            None => right.push(buffer.name.as_str()),
            Some(difference) => {
                findings.push(explain((plan, setup), index, &difference, &whose, emulator))
            }
        }
    }
    if findings.is_empty() {
        let verdict = match right[..] {
            [] => "nothing is expected of it".into(),
            [one] => format!("{one} is as expected"),
            [_, _] | [_, _, _] => format!("{} are as expected", right.join(", ")),
            _ => format!("{} buffers are as expected", right.len()),
        };
        notes.insert(
            0,
            format!("{}{} ran, and {verdict}", plan.kernel(), setup.shape),
        );
    }
    // SAFETY: null means every open stream. What the kernel printed comes first.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    for note in notes {
        writeln!(io::stdout(), "{}", without_controls(&note))?;
    }
    Ok(findings)
}

fn name_of(path: &Path) -> std::ffi::os_str::Display<'_> {
    path.file_name().unwrap_or_default().display()
}

/// Runs the launch again in the emulator, and gives who writes a byte of a buffer.
fn replay(
    (plan, setup): (&Plan, &Setup),
    watched: Option<(usize, u64)>,
    emulator: Option<&EmulatorSettings>,
) -> anyhow::Result<Option<Writer>> {
    let engine = Engine::new(plan, &emulator.cloned().unwrap_or_default())?;
    let again = Loaded::new(engine, setup)?;
    let address = watched.map_or(0, |(buffer, offset)| again.addresses[buffer] + offset);
    let patience = emulator.map_or(PATIENCE, |_| Duration::MAX);
    (again.device).writer(setup, &again.arguments, address, patience)
}

/// A GPU tells neither the line nor the parameter, and the emulator may.
fn explain_failure(launch: (&Plan, &Setup), error: anyhow::Error) -> anyhow::Result<Finding> {
    let Err(cause) = replay(launch, None, None) else {
        return Err(error);
    };
    if cause.is::<Violation>() {
        bail!("{error:#} ({cause})");
    }
    let Faulted(mut finding) = cause.downcast().map_err(|_| anyhow!("{error:#}"))?;
    finding.message = format!("{error:#}. In a replay on the CPU, {}", finding.message);
    Ok(finding)
}

fn explain(
    (plan, setup): (&Plan, &Setup),
    index: usize,
    difference: &Difference,
    whose: &str,
    emulator: Option<&EmulatorSettings>,
) -> Finding {
    let Difference {
        place,
        offset,
        got,
        expected,
        count,
    } = difference;
    let buffer = &setup.buffers[index];
    let writer = replay((plan, setup), Some((index, *offset)), emulator);
    let mut finding = Finding::new(FindingKind::WrongResult, None, "").in_kernel(&plan.kernel());
    let mut at = SourceLine {
        file: plan.file.path.clone(),
        line: buffer.line,
    };
    let who = match writer {
        Ok(Some(writer)) => {
            let (block, thread) = (writer.thread.block.into(), writer.thread.thread.into());
            finding = finding.by(block, thread);
            at = writer.at.filter(|it| it.file.exists()).unwrap_or(at);
            match writer.stores {
                1 => format!("It was written by {}", findings::who(block, thread)),
                stores => format!(
                    "It was written {stores} times, last by {}",
                    findings::who(block, thread)
                ),
            }
        }
        Ok(None) => "No thread wrote it".into(),
        Err(error) => match error.downcast() {
            Ok(Faulted(fault)) => format!(
                "The launch faults: {}",
                fault.text_with_line().trim_end_matches('.')
            ),
            Err(error) => format!("Its thread is not known ({error})"),
        },
    };
    let replayed = emulator.map_or(" (seen in a replay on the CPU)", |_| "");
    let differ = if *count == 1 { "differs" } else { "differ" };
    let all = counted(buffer.count(), "element");
    Finding {
        message: format!(
            "{place} is {got}, and {whose} {expected}. {who}{replayed}. {count} of {all} {differ}."
        ),
        file: Some(at.file),
        line: Some(at.line),
        ..finding
    }
}

/// Becomes the emulator's child, as for a program. It returns only if the launch cannot start.
pub fn play_on_cpu(
    folder: &Path,
    program: &Path,
    options: &PlayOptions,
) -> anyhow::Result<Infallible> {
    let mut plan = Plan::read(program)?;
    let setup = options.apply(&mut plan)?;
    let written = setup
        .arguments
        .iter()
        .map(|it| format!("{} {}", it.type_name, it.name));
    let code = (
        plan.ptx.as_str(),
        plan.cubin.as_deref(),
        plan.symbol.as_str(),
    );
    let guest = Guest::start(folder, program, code, plan.site(), written.collect())?;
    let settings = guest.settings();
    let open = |other: &Plan| Engine::new(other, settings);
    let played = match options.rival.against {
        Some(_) => Contest::on_cpu(
            (guest, &setup),
            (&options.rival, &|it| options.apply(it)),
            open,
        )
        .map(|()| Vec::new()),
        None => play((&plan, &setup), options, guest, open, Some(settings)),
    };
    match played {
        Ok(findings) => guest.end(findings.len().min(1) as i32, findings),
        Err(error) if error.is::<Reported>() => guest.end(1, Vec::new()),
        Err(error) => Err(error),
    }
}
