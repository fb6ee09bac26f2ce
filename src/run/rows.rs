//! What a run found, in the form of a compiler's diagnostics.

use crate::compile::{Culprit, Diagnostic, Severity};
use crate::emulator::{Finding, FindingKind, Report};
use crate::geometry::ThreadId;

/// A run's findings as rows of Problems.
pub fn rows(report: &Report) -> Vec<Diagnostic> {
    let row = |finding: &Finding, severity| Diagnostic {
        file: finding.file.clone(),
        line: finding.line,
        culprit: culprit(finding),
        ..Diagnostic::new(severity, finding.text())
    };
    let severity = |finding: &Finding| match finding.kind {
        FindingKind::Leak => Severity::Warning,
        kind if kind.is_warning() => Severity::Warning,
        FindingKind::Stopped => Severity::Note,
        _ => Severity::Error,
    };
    let findings = report
        .findings
        .iter()
        .chain(&report.warnings)
        .map(|finding| row(finding, severity(finding)));
    findings
        .chain(
            report
                .noticed
                .iter()
                .map(|finding| row(finding, Severity::Note)),
        )
        .collect()
}

fn culprit(finding: &Finding) -> Option<Culprit> {
    let (block, thread) = (finding.block?.into(), finding.thread?.into());
    Some(Culprit {
        kernel: finding.kernel.clone()?,
        thread: ThreadId { block, thread },
    })
}
