//! Profiling a program: with Nsight Compute, or with what stands in for it where it cannot run.

mod counts;
mod history;

pub use counts::{Counts, Extent, LaunchCounts, count};
pub use history::{Compared, compare};

use super::launches::{Depth, Recording, Unrecorded};
use super::ncu::{self, Choice, NoCounters, Profile};
use super::{Ending, Execution, Instrument, Measured, RunRequest};
use crate::compile::{Diagnostic, Error};
use crate::emulator::Report;
use crate::folders::Folders;
use crate::host::{Cancel, Exit};

pub type Timings = Result<Recording, Unrecorded>;

#[derive(Clone, Debug, PartialEq)]
pub struct Profiled {
    pub counters: Result<Vec<Profile>, NoCounters>,
    /// Of a second run, which is made only if there are no counters.
    pub timings: Option<Timings>,
    pub report: Report,
    pub exit: Exit,
    /// What the program printed.
    pub output: String,
    /// The errors in that, if it is a command.
    pub printed: Vec<Diagnostic>,
    /// In words, that a job's node had no GPU for the program.
    pub no_gpu: Option<String>,
}

/// Profiles a program that is built for a GPU. The request's own instrument is not used.
pub fn run(
    request: &RunRequest,
    choice: &Choice,
    folders: &Folders,
    cancel: &Cancel,
) -> Result<Profiled, Error> {
    let with = |instrument| {
        let request = request.clone().watched_by(instrument);
        let (ended, output) = Execution::capture(&request, folders, cancel, &mut drop)?;
        match ended.ending {
            Ending::TimeUp(limit) => Err(Error::Refused(limit.reached())),
            _ => Ok((ended.exit, ended.observed, output)),
        }
    };
    let mut why = NoCounters::Missing;
    if let Some(ncu) = ncu::find(&request.context.builder(folders)) {
        let (exit, observed, output) = with(Instrument::Profiler(ncu, choice.clone()))?;
        match observed.measured {
            Measured::Profile(Ok(profiles)) => {
                return Ok(Profiled {
                    counters: Ok(profiles),
                    timings: None,
                    report: observed.report,
                    printed: observed.printed,
                    exit,
                    output,
                    no_gpu: None,
                });
            }
            Measured::Profile(Err(cause)) => why = cause,
            _ => {}
        }
    }
    let (exit, observed, output) = with(Instrument::Recorder(Depth::List))?;
    Ok(Profiled {
        counters: Err(why),
        timings: observed.measured.launches(),
        report: observed.report,
        printed: observed.printed,
        exit,
        output,
        no_gpu: observed.no_gpu,
    })
}
