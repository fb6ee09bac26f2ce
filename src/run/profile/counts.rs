//! The emulator's counts of memory traffic, for a machine with no GPU or no counters.

use std::io;
use std::process::Stdio;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde::Serialize;

use crate::compile::Error;
use crate::emulator::trace::{Counters, Detail, Launch, TraceOptions, TraceSettings, Tracing};
use crate::emulator::{CheckLevel, EmulatorSettings, Report};
use crate::geometry::Shape;
use crate::host::{Cancel, Exit};
use crate::run::execution::{self, RunRequest};

/// A program that suits a GPU may launch for hours on a CPU.
const MOST_LAUNCHES: u64 = 100;
/// How soon a cancelled count is noticed.
const CANCEL_TIME: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LaunchCounts {
    pub kernel: String,
    #[serde(flatten)]
    pub shape: Shape,
    pub counters: Counters,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Counts {
    pub launches: Vec<LaunchCounts>,
    /// Whether the program was ended after these.
    pub stopped: bool,
    /// How the program ended, if that was in failure.
    pub failure: Option<Exit>,
    pub report: Report,
}

/// Runs a build for the emulator, with no input and its output dropped.
pub fn count(
    request: &RunRequest,
    settings: &EmulatorSettings,
    cancel: &Cancel,
) -> Result<Counts, Error> {
    let counts = trace(request, settings, cancel);
    cancel.check()?;
    counts.map_err(Error::io("emulate", &request.artifact))
}

fn trace(request: &RunRequest, settings: &EmulatorSettings, cancel: &Cancel) -> io::Result<Counts> {
    let options = TraceOptions {
        settings: TraceSettings::default(),
        check_level: CheckLevel::Basic,
        stop_after: Some(MOST_LAUNCHES - 1),
        detail: Detail::Counters,
    };
    let tracing = Tracing::new(settings, options)?;
    let mut command = tracing.command(&request.artifact, &request.arguments);
    command
        .current_dir(&request.folder)
        .env_clear()
        .envs(request.environment.variables());
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut launches = Vec::new();
    let mut list = |Launch {
                        kernel,
                        shape,
                        counters,
                        ..
                    }| {
        launches.push(LaunchCounts {
            kernel,
            shape,
            counters,
        });
    };
    let outcome = std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        let tracing = &tracing;
        scope.spawn(move || {
            while ended.recv_timeout(CANCEL_TIME) == Err(RecvTimeoutError::Timeout) {
                if cancel.check().is_err() {
                    tracing.stop();
                }
            }
        });
        execution::trace(tracing, command, request.time_limit, &mut list)
    })?;
    let is_enough = outcome.stopped && outcome.launches >= MOST_LAUNCHES;
    Ok(Counts {
        failure: (!outcome.status.success() && !is_enough).then(|| outcome.status.into()),
        launches,
        stopped: outcome.stopped,
        report: outcome.report,
    })
}
