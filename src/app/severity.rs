//! How a problem's severity shows, in a list and at its line.

use crate::compile::Severity;
use crate::text::AnnotationKind;
use crate::theme::Role;

/// The sign and the colour of a severity.
pub fn appearance(severity: Severity) -> (&'static str, Role) {
    match severity {
        Severity::Error => ("✗", Role::Error),
        Severity::Warning => ("▲", Role::Warning),
        Severity::Note => ("›", Role::Info),
    }
}

pub fn mark(severity: Severity) -> AnnotationKind {
    match severity {
        Severity::Error => AnnotationKind::Error,
        Severity::Warning => AnnotationKind::Warning,
        Severity::Note => AnnotationKind::Note,
    }
}
