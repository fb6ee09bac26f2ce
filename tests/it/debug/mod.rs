//! The debugger's engine on real programs: `warpdeck debug`, and what the IDE asks of it.

mod command;
mod history;
mod recorded;
mod stepping;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use warpdeck::compile::{BuildRequest, Target};
use warpdeck::emulator::CheckLevel;
use warpdeck::emulator::debug::{
    DebugCode, DebugError, Debugger, Go, Position, Query, Stop, Traced,
};
use warpdeck::emulator::findings::SourceLine;
use warpdeck::emulator::trace::{Detail, Launch, Listed, TraceOptions, TraceSettings};
use warpdeck::emulator::tracing::Tracing;
use warpdeck::host::Cancel;

use crate::cpu_run::data;
use crate::support::toolkit::builder;
use crate::support::traced::TracedRun;

const SCENES: &str = "debug/scenes.cu";
static GO_ON: AtomicBool = AtomicBool::new(false);

fn home() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

/// The line of the scenes with this name.
fn line(name: &str) -> SourceLine {
    let (file, ending) = (data(SCENES), format!("// @{name}"));
    let text = std::fs::read_to_string(&file).unwrap();
    let line = text.lines().position(|it| it.ends_with(&ending)).unwrap() as u32 + 1;
    SourceLine { file, line }
}

fn build(source: &Path) -> (PathBuf, DebugCode) {
    let (builder, cancel) = (builder(home()), Cancel::default());
    let request = BuildRequest::new(source, Target::Emulator);
    let build = builder.build(&request, &cancel).unwrap();
    let code = builder.debug_code(&build, &cancel).unwrap();
    (build.artifact.unwrap(), code)
}

fn built() -> &'static (PathBuf, DebugCode) {
    static BUILT: LazyLock<(PathBuf, DebugCode)> = LazyLock::new(|| build(&data(SCENES)));
    &BUILT
}

fn start(library: &Path, scene: &str, settings: TraceSettings, detail: Detail) -> Arc<Run> {
    let options = TraceOptions {
        settings,
        check_level: CheckLevel::Basic,
        stop_after: None,
        detail,
        listed: Listed::Kernels,
    };
    let quiet = |it: &mut Command| _ = it.stdout(Stdio::null());
    Arc::new(Run(TracedRun::start(library, &[scene], options, quiet)))
}

struct Run(TracedRun);

impl Traced for Run {
    fn tracing(&self) -> Option<&Tracing> {
        Some(&self.0)
    }
}

struct Session {
    debugger: Debugger,
    run: Arc<Run>,
    launches: Vec<Launch>,
    at: Position,
    frame: usize,
}

impl Session {
    fn of(scene: &'static str) -> Self {
        Self::with(scene, TraceSettings::default())
    }

    fn with(scene: &'static str, settings: TraceSettings) -> Self {
        let start = move |detail| start(&built().0, scene, settings, detail);
        let (run, mut launches) = (start(Detail::Blocks), Vec::new());
        run.0.wait(&mut |it| launches.push(it));
        let again = Box::new(move || Ok(start(Detail::Paused) as Arc<dyn Traced>));
        Self {
            debugger: Debugger::new(built().1.clone(), settings, Some(run.clone()), again),
            run,
            launches,
            at: Position::default(),
            frame: 0,
        }
    }

    fn ask(&mut self, go: Go, expressions: &[&str]) -> Result<Stop, DebugError> {
        let query = Query {
            from: self.at,
            go,
            frame: self.frame,
            expressions: expressions.iter().map(|&it| it.into()).collect(),
        };
        let stop = self.debugger.ask(&query, &GO_ON)?;
        self.at = stop.position;
        Ok(stop)
    }

    #[track_caller]
    fn go(&mut self, go: Go) -> Stop {
        self.ask(go, &[]).unwrap()
    }

    #[track_caller]
    fn visit(&mut self, (launch, block, thread): (u64, u64, u32), name: &str, hit: u32) -> Stop {
        self.at = Position::start(launch, block, thread);
        let at = line(name);
        self.go(Go::Line { at, hit })
    }

    /// As the selected thread sees it.
    #[track_caller]
    fn value(&mut self, expression: &str) -> String {
        let stop = self.ask(Go::Stay, &[expression]).unwrap();
        let column = stop.expressions[0].as_ref().unwrap();
        column.get(self.at.thread as usize).unwrap().to_string()
    }
}
