//! What is kept of the last build, besides its rows.

use std::time::Duration;

use crate::compile::{Arch, Build, Component, Coverage, Outcome, Target};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Checked(Coverage),
    Built(Duration),
    UpToDate,
    Failed,
    Missing(Component),
    /// The tools could not be run, for this reason.
    Refused(String),
}

pub struct Report {
    pub verdict: Verdict,
    pub command: Option<String>,
    pub log: Vec<String>,
    /// Such as `CUDA 13.0 sm_90`.
    pub toolkit: Option<String>,
}

impl Report {
    pub(super) fn of_build(target: Target, build: &Build) -> Self {
        let verdict = match (build.outcome, target) {
            (Outcome::Failed, _) => Verdict::Failed,
            (_, Target::Check(_)) => Verdict::Checked(build.coverage),
            (Outcome::Built, _) => Verdict::Built(build.elapsed),
            (Outcome::Cached, _) => Verdict::UpToDate,
        };
        let arch = match target {
            Target::Gpu(Arch::Sm(sm)) | Target::Check(Arch::Sm(sm)) => format!(" sm_{sm}"),
            _ => String::new(),
        };
        Self {
            verdict,
            command: Some(build.command.clone()),
            log: build.log.lines().map(str::to_owned).collect(),
            toolkit: build
                .cuda_version
                .as_ref()
                .map(|version| format!("CUDA {version}{arch}")),
        }
    }

    pub(super) fn without_build(verdict: Verdict) -> Self {
        Self {
            verdict,
            command: None,
            log: Vec::new(),
            toolkit: None,
        }
    }
}
