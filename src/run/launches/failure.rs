//! Runtime calls that failed on a real GPU: why, and whether the program noticed.

use super::{Kernel, units};
use crate::compile::explain_output;
use crate::emulator::cudart::error_text;
use crate::emulator::findings::{SourceLine, source};
use crate::emulator::{Finding, FindingKind, Report};
use crate::geometry::{Limits, Shape};
use crate::host::Exit;
use crate::words::with_line_feeds;

const INVALID_VALUE: i32 = 1;
const INVALID_CONFIGURATION: i32 = 9;
const OUT_OF_RESOURCES: i32 = 701;

#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub function: String,
    pub code: i32,
    pub count: u64,
    pub at: Option<SourceLine>,
    pub kernel: Option<Kernel>,
    /// With the bytes of dynamic shared memory.
    pub shape: Option<(Shape, u64)>,
    /// What an allocation asked for.
    pub bytes: Option<u64>,
    /// How often the program asked for this error afterwards, and where it last did.
    pub fetched: u64,
    pub fetched_at: Option<SourceLine>,
}

impl Failure {
    /// Whether it only passes on the fault of an earlier kernel, as every later call will.
    pub fn is_sticky(&self) -> bool {
        matches!(self.code, 700 | 702 | 710 | 714..=719)
    }

    pub fn is_launch(&self) -> bool {
        self.function.contains("Launch") && self.function.contains("Kernel")
    }

    /// In plain words where the cause is known, and otherwise in CUDA's.
    pub fn cause(&self) -> String {
        self.known_cause().unwrap_or_else(|| {
            let said = error_text(self.code);
            let advice = explain_output(&said).map(|advice| format!(". {advice}"));
            let advice = advice.unwrap_or_default();
            format!("CUDA says \"{said}\"{}", advice.trim_end_matches('.'))
        })
    }

    fn known_cause(&self) -> Option<String> {
        if self.is_sticky() {
            let said = error_text(self.code);
            return Some(format!("an earlier kernel faulted (CUDA says \"{said}\")"));
        }
        let (shape, shared) = self.shape?;
        // Shapes have had the same limits on every GPU since 2012.
        let limits = Limits::default();
        let threads = shape.block.count();
        match (self.code, limits.check_shape(shape)) {
            (INVALID_VALUE | INVALID_CONFIGURATION, Err(violation)) => Some(
                violation
                    .to_string()
                    .replace("the limit", "this GPU's limit"),
            ),
            (INVALID_VALUE, Ok(())) if shared > limits.shared_per_block.into() => Some(format!(
                "{shared} bytes of shared memory a block is over this kernel's limit, which is {} \
                 until cudaFuncSetAttribute raises it",
                limits.shared_per_block
            )),
            (OUT_OF_RESOURCES, Ok(())) => Some(format!(
                "{threads} threads a block of this kernel need more registers than a block has"
            )),
            _ => None,
        }
    }

    fn finding(&self) -> Finding {
        let cause = self.cause();
        let (kind, message) = if self.is_launch() {
            let name = self.kernel.as_ref().map(|it| format!("{}: ", it.label));
            let name = name.unwrap_or_default();
            let message = format!("{name}{cause}: the kernel never ran.");
            (FindingKind::LaunchFailed, message)
        } else {
            let size = self.bytes.map(|it| format!(" of {}", units::size(it)));
            let size = size.unwrap_or_default();
            let message = format!("{}{size} failed: {cause}.", self.function);
            (FindingKind::CallFailed, message)
        };
        let hint = self
            .is_sticky()
            .then_some(" A check finds the faulting line.");
        Finding {
            kernel: self.kernel.as_ref().map(|kernel| kernel.name.clone()),
            count: self.count,
            ..Finding::new(kind, self.at.clone(), message + hint.unwrap_or_default())
        }
    }

    fn handling(&self) -> ErrorHandling {
        let discards = |at: &Option<SourceLine>, function: &str| {
            at.as_ref().map(|at| source::discards(at, function))
        };
        // A bare `cudaGetLastError();` clears an error that was expected of a call. After a launch
        // it is a check that was left unfinished.
        let unfinished =
            self.is_launch() && discards(&self.fetched_at, "cudaGetLastError") == Some(true);
        if self.fetched > 0 && !unfinished {
            return ErrorHandling::Noticed;
        }
        if self.is_launch() && self.at.as_ref().is_none_or(has_no_result) {
            return ErrorHandling::Ignored("call cudaGetLastError() after each launch");
        }
        match discards(&self.at, &self.function) {
            Some(true) => ErrorHandling::Ignored("check what each call returns"),
            Some(false) => ErrorHandling::Noticed,
            None => ErrorHandling::Unknown,
        }
    }
}

/// Whether the launch at this line is written with `<<< >>>`, and not as a call.
fn has_no_result(at: &SourceLine) -> bool {
    let text = std::fs::read(&at.file).unwrap_or_default();
    let text = with_line_feeds(&String::from_utf8_lossy(&text));
    let line = text.lines().nth(at.line.saturating_sub(1) as usize);
    !line.is_some_and(|line| line.contains("cudaLaunch"))
}

enum ErrorHandling {
    Noticed,
    /// With what the program should have done.
    Ignored(&'static str),
    /// The program has no line table.
    Unknown,
}

/// What the program ignored is a finding. What it noticed is a note, if it then failed.
pub fn judge(failures: &[Failure], exit: Exit) -> Report {
    let mut report = Report::default();
    for failure in failures {
        let mut finding = failure.finding();
        match failure.handling() {
            ErrorHandling::Ignored(cure) => {
                finding.message += &format!(" The program ignored this error: {cure}.");
            }
            ErrorHandling::Unknown if exit == Exit::SUCCESS => {
                finding.message += " The program carried on. Build with -g to see the line.";
            }
            ErrorHandling::Noticed | ErrorHandling::Unknown => {
                report.noticed = Some(finding).filter(|_| exit != Exit::SUCCESS);
                continue;
            }
        }
        match report
            .findings
            .iter_mut()
            .find(|it| it.merges_with(&finding))
        {
            Some(same) => same.count += finding.count,
            None => report.findings.push(finding),
        }
    }
    report
}
