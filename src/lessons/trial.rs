//! One run of a built solution in the emulator, within a time limit.

use std::fs;
use std::io::{self, BufReader, PipeReader, Read};
use std::path::Path;
use std::process::Stdio;

use crate::compile::{Build, Builder};
use crate::emulator::trace::{Detail, Launch, Listed, TraceOptions, TraceSettings};
use crate::emulator::{CheckLevel, EmulatorSettings};
use crate::host::{Cancel, TimeLimit};
use crate::run::{Ended, Execution, Instrument, Place, RunContext, StartIn, Update};

/// The harness launches this before each case, and prints a form feed.
const CASE_KERNEL: &str = "warpdeck_next_case";
const FORM_FEED: u8 = 0x0c;
/// Past this many, a budget could not be added up.
pub const MOST_LAUNCHES: u64 = 5000;
const PRINTED_BYTES: usize = 800;

pub struct Trial {
    /// What the harness wrote.
    pub events: String,
    /// Those before the first case, and then each case's.
    pub launches: Vec<Vec<Launch>>,
    /// Divided in the same way.
    pub printed: Vec<Vec<u8>>,
    pub ended: Ended,
}

pub struct Setup<'a> {
    pub builder: &'a Builder,
    pub emulator: &'a EmulatorSettings,
    pub build: &'a Build,
    pub artifact: &'a Path,
    pub time_limit: TimeLimit,
    pub cancel: &'a Cancel,
}

impl Setup<'_> {
    pub fn run(&self, arguments: &[String], detail: Detail) -> io::Result<Trial> {
        let options = TraceOptions {
            settings: TraceSettings {
                launches: MOST_LAUNCHES,
                ..TraceSettings::default()
            },
            check_level: CheckLevel::Full,
            stop_after: None,
            detail,
            listed: Listed::Kernels,
        };
        let scratch = tempfile::tempdir()?;
        let events = scratch.path().join("events");
        let mut context = RunContext::bare(self.builder, StartIn::Folder(scratch.path().into()));
        context.environment = context.environment.with("WARPDECK_EVENTS", &events);
        context.arguments = arguments.iter().map(Into::into).collect();
        context.run.time_limit = Some(self.time_limit);
        let request = context
            .request(
                Place::Cpu(self.emulator.clone()),
                self.artifact.into(),
                None,
            )
            .watched_by(Instrument::Trace(options));
        let (execution, output) = Execution::piped(&request, &self.builder.folders, Stdio::null())
            .map_err(io::Error::other)?;
        let mut launches = vec![Vec::new()];
        let mut note = |update| match (update, launches.last_mut()) {
            (Update::Launched(launch), Some(case)) if launch.kernel != CASE_KERNEL => {
                case.push(*launch)
            }
            (Update::Launched(_), _) => launches.push(Vec::new()),
            _ => {}
        };
        let (ended, printed) =
            execution.wait_reading(|| beginnings(output), self.cancel, &mut note);
        Ok(Trial {
            events: String::from_utf8_lossy(&fs::read(events).unwrap_or_default()).into_owned(),
            launches,
            printed,
            ended: ended.map_err(io::Error::other)?,
        })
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
