//! The emulator's counts of memory traffic, for a machine with no GPU or no counters.

use serde::Serialize;

use crate::compile::Error;
use crate::emulator::trace::{Counters, Detail, Launch, Listed, TraceOptions, TraceSettings};
use crate::emulator::{CheckLevel, Progress, Report};
use crate::folders::Folders;
use crate::geometry::Shape;
use crate::host::{Cancel, Exit};
use crate::run::{Ended, Ending, Execution, Instrument, RunRequest, Update};

/// Counting is slow, and a long list helps nobody.
const MOST_COUNTED: u64 = 100;

/// How much of the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// This run gives the verdict.
    Whole,
    /// A GPU has run all of it, and a CPU might take hours.
    CountedLaunches,
}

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
    /// Those that ran, counted or not.
    pub launch_count: u64,
    /// Whether the program was ended after these.
    pub stopped: bool,
    /// How the program ended, if that was in failure.
    pub failure: Option<Exit>,
    pub report: Report,
}

impl Extent {
    pub fn instrument(self) -> Instrument {
        Instrument::Trace(TraceOptions {
            settings: TraceSettings {
                launches: MOST_COUNTED,
                ..TraceSettings::default()
            },
            check_level: CheckLevel::Basic,
            stop_after: (self == Self::CountedLaunches).then_some(MOST_COUNTED - 1),
            detail: Detail::Counters,
            listed: Listed::Kernels,
        })
    }
}

impl From<Launch> for LaunchCounts {
    fn from(launch: Launch) -> Self {
        Self {
            kernel: launch.kernel,
            shape: launch.shape,
            counters: launch.counters,
        }
    }
}

impl Counts {
    pub fn new(launches: Vec<LaunchCounts>, ended: &Ended) -> Self {
        let traced = ended.observed.measured.trace();
        Self {
            launches,
            launch_count: traced.launches,
            stopped: traced.stopped || ended.ending != Ending::ByItself,
            failure: Some(ended.exit).filter(|exit| *exit != Exit::SUCCESS),
            report: ended.observed.report.clone(),
        }
    }
}

/// Runs a build for the emulator, with no input and its output dropped.
pub fn count(
    request: RunRequest,
    extent: Extent,
    folders: &Folders,
    cancel: &Cancel,
    show: &mut dyn FnMut(Option<Progress>),
) -> Result<Counts, Error> {
    let (request, mut launches) = (request.watched_by(extent.instrument()), Vec::new());
    let (ended, _) = Execution::capture(&request, folders, cancel, &mut |update| match update {
        Update::Launched(launch) => launches.push((*launch).into()),
        Update::Progress(progress) => show(progress),
        Update::Job(_) => {}
    })?;
    Ok(Counts::new(launches, &ended))
}
