//! The debugger for a traced run, which starts the program again for a launch that was not kept.

use std::io::{self, Write};
use std::sync::Arc;
use std::thread;

use super::context::RunRequest;
use super::execution::Execution;
use super::instrument::Instrument;
use crate::compile::Error;
use crate::emulator::CheckLevel;
use crate::emulator::debug::{DebugCode, Debugger, Traced};
use crate::emulator::trace::{Detail, Listed, TraceOptions, TraceSettings};
use crate::emulator::tracing::Tracing;
use crate::folders::Folders;

impl Traced for Execution {
    fn tracing(&self) -> Option<&Tracing> {
        Execution::tracing(self)
    }
}

/// What makes a run on the CPU wait for the debugger before each launch.
pub fn paused(settings: TraceSettings, listed: Listed) -> Instrument {
    Instrument::Trace(TraceOptions {
        settings,
        check_level: CheckLevel::Basic,
        stop_after: None,
        detail: Detail::Paused,
        listed,
    })
}

/// `request` and `input` are those that `execution` was started with.
pub fn debugger(
    execution: Arc<Execution>,
    request: &RunRequest,
    folders: &Folders,
    input: &str,
    code: DebugCode,
) -> Debugger {
    let (settings, listed) = match request.instrument {
        Instrument::Trace(options) => (options.settings, options.listed),
        _ => (TraceSettings::default(), Listed::Kernels),
    };
    let request = request.clone().watched_by(paused(settings, listed));
    let (folders, input) = (folders.clone(), Arc::<str>::from(input));
    let start = move || match start_unseen(&request, &folders, Arc::clone(&input)) {
        Ok(execution) => Ok(Arc::new(execution) as Arc<dyn Traced>),
        Err(error) => Err(format!("the program cannot be run again: {error}")),
    };
    Debugger::new(code, settings, Some(execution), Box::new(start))
}

/// Its output has been shown once already.
fn start_unseen(
    request: &RunRequest,
    folders: &Folders,
    input: Arc<str>,
) -> Result<Execution, Error> {
    let (reader, mut writer) = io::pipe().map_err(Error::io("run in", &request.folder))?;
    let (execution, mut output) = Execution::piped(request, folders, reader.into())?;
    thread::spawn(move || writer.write_all(input.as_bytes()));
    thread::spawn(move || io::copy(&mut output, &mut io::sink()));
    Ok(execution)
}
