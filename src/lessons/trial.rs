//! One run of a built solution in the emulator, within a time limit.

use std::io::{self, BufReader, PipeReader, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::Checker;
use crate::emulator::CheckLevel;
use crate::emulator::trace::{Detail, Launch, Outcome, TraceOptions, TraceSettings, Tracing};
use crate::host::Cancel;

/// The harness launches this before each case, and prints a form feed.
const CASE_KERNEL: &str = "warpdeck_next_case";
const FORM_FEED: u8 = 0x0c;
/// Past this many, a budget could not be added up.
pub const MOST_LAUNCHES: u64 = 5000;
const PRINTED_BYTES: usize = 800;
/// How soon a cancelled check is noticed.
const GLANCE: Duration = Duration::from_millis(50);
/// How long a stopped program has to say where its kernel was.
const GRACE: Duration = Duration::from_secs(3);

pub struct Trial {
    /// What the harness wrote.
    pub events: String,
    /// Those before the first case, and then each case's.
    pub launches: Vec<Vec<Launch>>,
    /// Divided in the same way.
    pub printed: Vec<Vec<u8>>,
    pub outcome: Outcome,
}

pub struct Setup<'a> {
    pub checker: &'a Checker,
    pub artifact: &'a Path,
    pub time_limit: Duration,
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
        };
        let tracing = Tracing::new(&self.checker.emulator, options)?;
        let scratch = tempfile::tempdir()?;
        let events = scratch.path().join("events");
        let (reader, writer) = io::pipe()?;
        let mut command = tracing.command(self.artifact, arguments);
        command
            .env_clear()
            .envs(self.checker.builder.environment.variables());
        command
            .env("WARPDECK_EVENTS", &events)
            .current_dir(scratch.path())
            .process_group(0);
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer);

        let printed = thread::spawn(move || beginnings(reader));
        let mut launches = vec![Vec::new()];
        let outcome = thread::scope(|scope| {
            let (_running, ended) = mpsc::channel();
            scope.spawn(|| self.watch(&tracing, ended));
            tracing.run(command, &mut |launch| match launches.last_mut() {
                Some(case) if launch.kernel != CASE_KERNEL => case.push(launch),
                _ => launches.push(Vec::new()),
            })
        })?;
        // The copies that it keeps for replays hold the pipe open.
        drop(tracing);
        Ok(Trial {
            events: String::from_utf8_lossy(&fs::read(events).unwrap_or_default()).into_owned(),
            launches,
            printed: printed.join().unwrap_or_default(),
            outcome,
        })
    }

    fn watch(&self, tracing: &Tracing, ended: Receiver<()>) {
        let started = Instant::now();
        let runs_after = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
        while runs_after(GLANCE) {
            if started.elapsed() > self.time_limit || self.cancel.check().is_err() {
                tracing.stop();
                runs_after(GRACE);
            }
        }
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
