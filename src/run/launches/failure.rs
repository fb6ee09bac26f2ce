//! Runtime calls that failed on a real GPU: why, and whether the program noticed.

use super::{Kernel, units};
use crate::compile::explain_output;
use crate::emulator::cudart::error_text;
use crate::emulator::findings::{Fate, SourceLine, swapped_launch};
use crate::emulator::{Finding, FindingKind, Report};
use crate::geometry::{Limits, Shape};
use crate::host::Exit;

const INVALID_VALUE: i32 = 1;
const OUT_OF_MEMORY: i32 = 2;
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
    /// Of the call's result. None if that is unknown, or if it is a launch with `<<< >>>`.
    pub fate: Option<Fate>,
    /// Whether the program asked for this error afterwards, and what it last did with the answer.
    pub is_fetched: bool,
    pub fate_when_fetched: Option<Fate>,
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
            // These have many causes, and nothing here tells which.
            let is_vague = matches!(
                self.code,
                INVALID_VALUE | OUT_OF_MEMORY | INVALID_CONFIGURATION
            );
            let advice = explain_output(&said).filter(|_| !is_vague);
            let advice = advice.map(|advice| format!(". {advice}"));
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
        let swapped = (self.shape).and_then(|(shape, _)| swapped_launch(&Limits::default(), shape));
        let hint = match self.code {
            _ if self.is_sticky() => Some("A check finds the faulting line."),
            OUT_OF_MEMORY => {
                Some("`warpdeck gpus` shows how much is free, and who holds the rest.")
            }
            _ => swapped,
        };
        let hint = hint.map(|it| format!(" {it}"));
        Finding {
            kernel: self.kernel.as_ref().map(|kernel| kernel.name.clone()),
            count: self.count,
            ..Finding::new(kind, self.at.clone(), message + &hint.unwrap_or_default())
        }
    }

    fn handling(&self) -> ErrorHandling {
        let is_launch = self.is_launch();
        if self.is_fetched
            && self
                .fate_when_fetched
                .is_none_or(|it| it.settles(is_launch))
        {
            return ErrorHandling::Noticed;
        }
        match self.fate {
            Some(Fate::Used) => ErrorHandling::Noticed,
            _ if is_launch => ErrorHandling::Ignored("call cudaGetLastError() after each launch"),
            Some(_) => ErrorHandling::Ignored("check what each call returns"),
            None => ErrorHandling::Unknown,
        }
    }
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
