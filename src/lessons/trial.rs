//! One run of a built solution in the emulator, within its limits.

use std::fs;
use std::io::{self, BufReader, PipeReader, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::events::Events;
use super::watchdog::{Excess, Watchdog};
use crate::compile::Builder;
use crate::emulator::grading::{self, Orders};
use crate::emulator::trace::{Detail, Launch, Listed, TraceOptions, TraceSettings};
use crate::emulator::{CheckLevel, EmulatorSettings};
use crate::host::confine::Confinement;
use crate::host::{Cancel, TimeLimit};
use crate::run::{Ended, Execution, Instrument, Place, RunContext, StartIn, Update};

/// The harness launches this before each case, and prints a form feed.
pub const CASE_KERNEL: &str = "warpdeck_next_case";
const FORM_FEED: u8 = 0x0c;
/// Past this many, a budget could not be added up.
pub const MOST_LAUNCHES: u64 = 5000;
const PRINTED_BYTES: usize = 800;
/// No check has this many.
pub const ALL_CASES: usize = 1 << 30;

pub struct Trial {
    /// An error says what is wrong with the log.
    pub events: anyhow::Result<Events>,
    /// Those before the first case, and then each case's.
    pub launches: Vec<Vec<Launch>>,
    /// Divided in the same way.
    pub printed: Vec<Vec<u8>>,
    pub ended: Ended,
    pub excess: Option<Excess>,
}

#[derive(Clone)]
pub struct Setup<'a> {
    pub builder: &'a Builder,
    pub emulator: &'a EmulatorSettings,
    pub program: &'a Path,
    /// A cubin to run in place of the program's device code.
    pub device_code: Option<&'a Path>,
    /// With one, the program computes no expected values.
    pub feed: Option<&'a Path>,
    /// Whether to log what host code does with the data.
    pub logs_memory: bool,
    pub confinement: Option<Confinement>,
    pub seed: u32,
    pub cancel: &'a Cancel,
}

#[derive(Clone)]
pub struct Plan {
    pub cases: Range<usize>,
    /// The arrays then hold other numbers, and all else is the same.
    pub is_varied: bool,
    pub detail: Detail,
    pub time_limit: TimeLimit,
}

impl Plan {
    pub fn of(cases: Range<usize>, time_limit: TimeLimit) -> Self {
        Self {
            cases,
            is_varied: false,
            detail: Detail::Counters,
            time_limit,
        }
    }
}

impl Setup<'_> {
    pub fn run(&self, plan: &Plan) -> io::Result<Trial> {
        let options = TraceOptions {
            settings: TraceSettings {
                launches: MOST_LAUNCHES,
                ..TraceSettings::default()
            },
            check_level: CheckLevel::Full,
            stop_after: None,
            detail: plan.detail,
            listed: Listed::Kernels,
        };
        let scratch = tempfile::tempdir()?;
        let log = scratch.path().join("events");
        let place = Place::Cpu(self.emulator.clone());
        let request = (self.context(plan, scratch.path(), &log)?)
            .request(place, self.program.into(), None)
            .watched_by(Instrument::Trace(options));
        let (execution, output) = Execution::piped(&request, &self.builder.folders, Stdio::null())
            .map_err(io::Error::other)?;
        let (mut launches, mut count) = (vec![Vec::new()], 0);
        let mut note = |update| {
            let Update::Launched(launch) = update else {
                return;
            };
            count += 1;
            match launches.last_mut() {
                _ if count > MOST_LAUNCHES => {}
                Some(case) if launch.kernel != CASE_KERNEL => case.push(*launch),
                _ => launches.push(Vec::new()),
            }
        };
        let watchdog = Watchdog {
            time_limit: None,
            folders: [Some(scratch.path()), execution.shared_folder()]
                .into_iter()
                .flatten()
                .collect(),
            process: Some(execution.process_id()),
        };
        let ((ended, printed), excess) = watchdog.over(self.cancel, |stop| {
            execution.wait_reading(|| beginnings(output), stop, &mut note)
        });
        let log = log.is_file().then(|| fs::read(log).ok()).flatten();
        Ok(Trial {
            events: Events::parse(&log.unwrap_or_default()),
            launches,
            printed,
            // The solution may have spoilt what the emulator left for us.
            ended: ended.map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?,
            excess,
        })
    }

    fn context(&self, plan: &Plan, scratch: &Path, log: &Path) -> io::Result<RunContext> {
        let mut context = RunContext::bare(self.builder, StartIn::Folder(scratch.into()));
        let orders = serde_json::to_string(&Orders {
            log: log.into(),
            logs_memory: self.logs_memory,
            device_code: self.device_code.map(PathBuf::from),
        })?;
        let mut environment =
            (context.environment.with("WARPDECK_EVENTS", log)).with(grading::VARIABLE, orders);
        if let Some(mut confinement) = self.confinement.clone() {
            confinement.writable.push(scratch.into());
            environment = environment.confined(&confinement).with("TMPDIR", scratch);
        }
        context.environment = environment;
        let Range { start, end } = plan.cases;
        let words = format!(
            "{} -1 {start} {end} {}",
            self.seed,
            u8::from(plan.is_varied)
        );
        context.arguments = words.split(' ').map(Into::into).collect();
        context.arguments.extend(self.feed.map(Into::into));
        context.run.time_limit = Some(plan.time_limit);
        Ok(context)
    }
}

impl Trial {
    /// Those of the case that began as this one of the run, from 0.
    pub fn launches_of(&self, case: usize) -> &[Launch] {
        self.launches.get(case + 1).map_or(&[], Vec::as_slice)
    }

    pub fn printed_in(&self, case: usize) -> String {
        let printed = self.printed.get(case + 1).map_or(&[][..], Vec::as_slice);
        String::from_utf8_lossy(printed).trim_end().to_owned()
    }
}

/// The start of each case's output. The rest is read and dropped.
fn beginnings(output: PipeReader) -> Vec<Vec<u8>> {
    let mut cases = vec![Vec::new()];
    for byte in BufReader::new(output).bytes().map_while(Result::ok) {
        if byte == FORM_FEED && cases.len() < MOST_LAUNCHES as usize {
            cases.push(Vec::new());
        } else if let Some(case) = cases.last_mut().filter(|it| it.len() < PRINTED_BYTES) {
            case.push(byte);
        }
    }
    cases
}
