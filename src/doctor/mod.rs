//! Checks all that a CUDA program needs on this machine, and names the fix for what is wrong.

mod cluster;
mod compiler;
mod disks;
mod gpus;
mod terminal;

pub use terminal::TerminalFeatures;

use crate::compile::Builder;
use crate::emulator::EmulatorSettings;
use crate::gpu;
use crate::host::modules::ModuleSettings;
use crate::host::scheduler::SchedulerSettings;
use crate::host::{Cancel, RunSettings};
use crate::words::counted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// Worth knowing, and nothing to mend.
    Note,
    Warning,
    Failure,
}

impl Health {
    pub fn word(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Note => "note",
            Self::Warning => "warn",
            Self::Failure => "FAIL",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Check {
    pub topic: &'static str,
    pub health: Health,
    pub message: String,
    pub fix: Option<String>,
}

impl Check {
    fn new(topic: &'static str, health: Health, message: impl Into<String>) -> Self {
        Self {
            topic,
            health,
            message: message.into(),
            fix: None,
        }
    }

    fn ok(topic: &'static str, message: impl Into<String>) -> Self {
        Self::new(topic, Health::Ok, message)
    }

    fn note(topic: &'static str, message: impl Into<String>) -> Self {
        Self::new(topic, Health::Note, message)
    }

    pub fn warning(
        topic: &'static str,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self::new(topic, Health::Warning, message).fix(fix)
    }

    fn failure(topic: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::new(topic, Health::Failure, message).fix(fix)
    }

    fn fix(self, fix: impl Into<String>) -> Self {
        Self {
            fix: Some(fix.into()),
            ..self
        }
    }
}

impl std::fmt::Display for Check {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let fix = self
            .fix
            .as_ref()
            .map(|fix| format!("\nfix: {fix}"))
            .unwrap_or_default();
        let words = format!("{}{fix}", self.message).replace('\n', &format!("\n{:17}", ""));
        write!(out, "{:5} {:10} {words}", self.health.word(), self.topic)
    }
}

/// What is examined.
pub struct Subject {
    /// With the login's own environment, before any module is loaded.
    pub builder: Builder,
    pub modules: ModuleSettings,
    pub run: RunSettings,
    pub scheduler: SchedulerSettings,
    pub emulator: EmulatorSettings,
    pub project: std::path::PathBuf,
    pub terminal: TerminalFeatures,
}

/// Reports each check as it is made. No job is submitted, and nothing is installed.
pub fn examine(mut subject: Subject, cancel: &Cancel, report: &mut dyn FnMut(Check)) {
    let mut report_all = |checks: Vec<Check>| checks.into_iter().for_each(&mut *report);
    report_all(vec![cluster::modules(&mut subject)]);
    let reading = gpu::look_in(gpu::Detail::Limits);
    report_all(gpus::checks(&reading, &subject.builder.environment));
    report_all(cluster::schedulers(&subject));
    report_all(disks::checks(&subject));
    report_all(terminal::checks(&subject));
    compiler::checks(&subject, reading.as_ref().ok(), cancel, report);
}

/// Such as "1 failure, 2 warnings".
pub fn summary(checks: &[Check]) -> String {
    let count = |health, noun| match checks.iter().filter(|check| check.health == health).count() {
        0 => None,
        count => Some(counted(count, noun)),
    };
    let counts = [
        count(Health::Failure, "failure"),
        count(Health::Warning, "warning"),
    ];
    match counts.into_iter().flatten().collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "nothing to mend".to_owned(),
        some => some,
    }
}
