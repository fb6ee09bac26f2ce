//! `warpdeck debug`: expressions at a kernel's line, for every thread of a block.

mod report;

use std::io::{self, Write};
use std::num::{NonZeroU32, NonZeroU64};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use anyhow::{Context, bail, ensure};

use super::emulate::print_report;
use super::execute::Runnable;
use super::program::print_diagnostics;
use super::{interrupts, say};
use crate::compile::{Error, Outcome, Target};
use crate::emulator::debug::{
    DebugCode, DebugError, Debugger, Table, TableQuery, Traced, find_line,
};
use crate::emulator::findings::SourceLine;
use crate::emulator::trace::Listed;
use crate::emulator::trace::TraceSettings;
use crate::folders::Folders;
use crate::geometry::Dim3;
use crate::host::Cancel;
use crate::run::{self, Ending, Execution, Io, RunRequest, Update};
use crate::words::{counted, without_controls};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    what: Runnable,
    /// The line, in a kernel or a device function. Values are those just before it runs
    #[arg(long, value_name = "FILE:LINE", value_parser = source_line)]
    at: SourceLine,
    /// Which of the program's launches, from 1. The default is the first that reaches the line
    #[arg(long, value_name = "N", value_parser = from_one::<NonZeroU64>)]
    launch: Option<NonZeroU64>,
    /// Which block
    #[arg(long, value_name = "X[,Y,Z]", default_value = "0", value_parser = block)]
    block: Dim3,
    /// Which of each thread's runs of the line, from 1
    #[arg(long, value_name = "N", default_value = "1", value_parser = from_one::<NonZeroU32>)]
    hit: NonZeroU32,
    /// C expressions, such as i or 'tile[y][x] > 0'. Write --print=-x for one that starts with a sign
    #[arg(long, short, value_name = "EXPR", required = true, num_args = 1..)]
    print: Vec<String>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

fn source_line(text: &str) -> Result<SourceLine, &'static str> {
    let parts = text.rsplit_once(':').filter(|it| !it.0.is_empty());
    let line = parts.and_then(|it| it.1.trim().parse::<NonZeroU32>().ok());
    let ((file, _), line) = parts
        .zip(line)
        .ok_or("write a file and a line from 1, such as scan.cu:12")?;
    let (file, line) = (file.into(), line.get());
    Ok(SourceLine { file, line })
}

fn from_one<T: std::str::FromStr>(text: &str) -> Result<T, &'static str> {
    text.parse()
        .map_err(|_| "write a whole number: the first is 1")
}

fn block(text: &str) -> Result<Dim3, &'static str> {
    let numbers: Result<Vec<u32>, _> = text.split(',').map(|it| it.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[x]) => Ok(Dim3::new(x, 0, 0)),
        Ok(&[x, y]) => Ok(Dim3::new(x, y, 0)),
        Ok(&[x, y, z]) => Ok(Dim3::new(x, y, z)),
        _ => Err("write one to three whole numbers from 0, such as 3 or 3,1"),
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (what, program) = (&args.what, &args.what.program);
    ensure!(
        what.command()?.is_none(),
        "a command's kernels do not run on the CPU. Save one with `warpdeck capture`, and debug its launch file"
    );
    let build = program.build(Target::Emulator)?;
    print_diagnostics(&mut io::stderr(), &build.diagnostics)?;
    if build.outcome == Outcome::Failed {
        super::json::fail("the program does not compile, so it was not debugged");
        return Ok(ExitCode::FAILURE);
    }
    let code = program.with_tools(|builder, cancel| builder.debug_code(&build, cancel))?;
    let query = TableQuery {
        at: find_line(&code, &args.at)?,
        launch: args.launch.map(|it| it.get() - 1),
        block: args.block,
        hit: args.hit.get(),
        expressions: args.print,
    };
    let (context, settings) = (what.context()?, program.settings().trace);
    let (place, artifact) = (context.cpu(), build.artifact.ok_or(Error::NothingMade)?);
    let request = context.request(place, artifact, build.folder);
    let table = look(
        &request.watched_by(run::paused(settings, Listed::Kernels)),
        code,
        settings,
        &query,
    )?;

    if args.json {
        super::json::print(&report::document(&table, &query))?;
    } else {
        write!(
            io::stdout(),
            "{}",
            without_controls(&report::text(&table, &query))
        )?;
    }
    match table.most_hits {
        0 => say(format!(
            "no thread of this block runs {}: --block chooses another",
            query.at
        )),
        most if most < query.hit => say(format!(
            "no thread of this block runs {} more than {}: try --hit {most}",
            query.at,
            counted(most, "time")
        )),
        _ => {}
    }
    table
        .fault
        .iter()
        .for_each(|it| say(format!("some threads stopped before that: {it}")));
    Ok(ExitCode::SUCCESS)
}

/// Runs the program as far as the launch, and ends it there.
fn look(
    request: &RunRequest,
    code: DebugCode,
    settings: TraceSettings,
    query: &TableQuery,
) -> anyhow::Result<Table> {
    let execution = Arc::new(Execution::start(
        request,
        &Folders::of_user(),
        Io::OursButStdout,
    )?);
    let running: Arc<dyn Traced> = execution.clone();
    let mut debugger = Debugger::new(
        code,
        settings,
        None,
        Box::new(move || Ok(Arc::clone(&running))),
    );
    let (cancel, is_over) = (Cancel::default(), Arc::new(AtomicBool::new(false)));
    let interrupted = Arc::clone(&is_over);
    let (table, ended) = std::thread::scope(|scope| {
        let waiter = scope.spawn(|| {
            let mut show = super::foreground::progress_lines();
            let ended = execution.wait(&cancel, &mut |update| {
                if let Update::Progress(progress) = update {
                    show(progress);
                }
            });
            let is_late = ended
                .as_ref()
                .is_ok_and(|it| matches!(it.ending, Ending::TimeUp(_)));
            is_over.fetch_or(is_late, SeqCst);
            ended
        });
        let interrupt = move |_| interrupted.store(true, SeqCst);
        let table = interrupts::handling(interrupt, || debugger.table(query, &is_over));
        // The second kills it.
        (0..2).for_each(|_| cancel.cancel());
        (table, waiter.join().ok())
    });
    let ended = ended.context("the run was lost")??;
    match (table, ended.ending) {
        (Ok(table), _) => Ok(table),
        (Err(_), Ending::TimeUp(limit)) => bail!(limit.reached()),
        (Err(DebugError::Cancelled), _) => Err(Error::Cancelled.into()),
        (Err(error), _) => {
            print_report(&mut io::stderr(), &ended.observed.report)?;
            Err(error.into())
        }
    }
}
