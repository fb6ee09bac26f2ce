//! The Trace pane, on what nvcc builds and the emulator runs.

mod debugger;
mod layout;
mod live;
mod pictures;
mod running;
mod views;

use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use warpdeck::app::trace::{self, BlockAnalysis, Order, Outcome, Recorded};
use warpdeck::app::{Effect, Pane, problems};
use warpdeck::compile::{BuildRequest, Target};
use warpdeck::host::Cancel;
use warpdeck::run::Instrument;
use warpdeck::text::Position;

use crate::support::ide::Ide;
use crate::support::toolkit;
use crate::support::traced::TracedRun;

/// The IDE, with this process doing its workers' jobs: the real ones start `/proc/self/exe`.
struct Traced {
    ide: Ide,
    tracing: Option<TracedRun>,
}

/// The same for every test, so that each program is compiled once.
fn folder() -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("trace_pane");
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn source(name: &str) -> String {
    let folder = match warpdeck::samples::find(name) {
        _ if name == "unpadded" => return source("transpose").replace("[TILE + 1]", "[TILE]"),
        Some(_) => "samples",
        None => "tests/data/views",
    };
    fs::read_to_string(format!("{}/{folder}/{name}.cu", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn open(name: &str, width: u16, height: u16) -> Traced {
    open_text(name, &source(name), width, height)
}

fn open_text(name: &str, text: &str, width: u16, height: u16) -> Traced {
    let mut ide = Ide::new(width, height);
    ide.state.workspace.folder = folder();
    let ide = ide.with_file(&format!("{name}.cu"), text);
    Traced { ide, tracing: None }
}

fn traced(name: &str, width: u16, height: u16) -> Traced {
    let mut ide = open(name, width, height);
    ide.press("<f9>");
    ide
}

impl Traced {
    fn press(&mut self, keys: &str) -> &mut Self {
        for key in crate::support::keys::parse(keys) {
            self.ide.input(warpdeck::app::Input::Key(key));
            self.work();
        }
        self
    }

    /// Puts the cursor on the first line that holds this text.
    fn at(&mut self, text: &str) -> &mut Self {
        let line = self
            .ide
            .text()
            .lines()
            .position(|it| it.contains(text))
            .expect(text);
        let buffer = self.ide.state.workspace.buffers.active_mut().unwrap();
        buffer.set_cursor(Position::new(line, 0));
        self.ide.send(warpdeck::app::Signal::CursorMoved);
        self.work()
    }

    fn cursor_line(&self) -> String {
        let buffer = self.ide.state.workspace.buffers.active().unwrap();
        buffer.document.line(buffer.cursor().line).trim().to_owned()
    }

    fn work(&mut self) -> &mut Self {
        let is_ours = |it: &Effect| {
            matches!(
                it,
                Effect::Problems(problems::Effect::Build(_))
                    | Effect::Trace(
                        trace::Effect::Start(_)
                            | trace::Effect::Analyse(_)
                            | trace::Effect::Replay(_)
                    )
            )
        };
        while let Some(index) = self.ide.effects.iter().position(is_ours) {
            match self.ide.effects.remove(index) {
                Effect::Problems(problems::Effect::Build(order))
                    if order.target == Target::Emulator =>
                {
                    self.build(&order)
                }
                Effect::Trace(trace::Effect::Start(order)) => self.run(&order),
                // Replays of edits are tested on the real binary.
                Effect::Trace(trace::Effect::Replay(Some(edit))) => {
                    self.ide.send(trace::Event::Replayed(edit.id, None));
                }
                Effect::Trace(trace::Effect::Analyse(blocks)) => {
                    blocks.into_iter().for_each(|it| self.analyse(it))
                }
                _ => {}
            }
        }
        self
    }

    fn build(&mut self, order: &problems::Order) {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock();
        let mut request = BuildRequest::new(&order.file, order.target);
        request
            .overlays
            .insert(order.file.clone(), self.ide.text().into());
        let build = toolkit::builder(&folder())
            .build(&request, &Cancel::default())
            .unwrap();
        self.ide
            .send(problems::Event::Finished(order.id, Ok(build)));
    }

    fn run(&mut self, order: &Order) {
        let request = &order.request;
        let Instrument::Trace(options) = request.instrument else {
            panic!("{request:?} is no trace");
        };
        let texts = request.context.texts.iter();
        let texts = texts
            .map(|(path, text)| (path.into(), text.to_string()))
            .collect();
        let tracing = TracedRun::start_with_texts(
            request.executable.path(),
            &request.context.arguments,
            options,
            &texts,
            |command| {
                command.stdout(Stdio::null()).stderr(Stdio::null());
            },
        );
        let ended = tracing.wait(&mut |launch| {
            let recorded = Recorded::new(launch, Arc::clone(&order.code));
            self.ide
                .send(trace::Event::Launched(order.id, recorded.into()));
        });
        let outcome = Ok(Outcome::new(ended, String::new()));
        self.ide.send(trace::Event::Ended(order.id, outcome));
        self.tracing = Some(tracing);
    }

    fn analyse(&mut self, (recorded, block): (Arc<Recorded>, u64)) {
        let trace =
            self.tracing
                .as_ref()
                .unwrap()
                .block(&recorded.launch, block, &AtomicBool::new(false));
        let analysis = trace.map(|it| BlockAnalysis::new(&recorded, it).into());
        self.ide.send(trace::Event::Studied(
            recorded,
            block,
            analysis.map_err(|it| it.to_string()),
        ));
    }

    #[track_caller]
    fn says(&mut self, text: &str) -> &mut Self {
        self.pane_says(Pane::Trace, text)
    }

    /// The words of a pane, however they are wrapped.
    #[track_caller]
    fn pane_says(&mut self, pane: Pane, text: &str) -> &mut Self {
        let area = self
            .ide
            .state
            .workspace
            .layout
            .area(pane)
            .expect("the pane is on screen");
        let cells = self.ide.frame().cells;
        let row = |row: ratatui::layout::Rect| {
            row.positions()
                .map(|at| cells[at].symbol())
                .collect::<String>()
        };
        let all = area.rows().map(row).collect::<Vec<_>>().join(" ");
        let words = all.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            words.contains(text),
            "{text:?} is not in the pane:\n{}",
            self.ide.screen()
        );
        self
    }
}

impl Deref for Traced {
    type Target = Ide;

    fn deref(&self) -> &Ide {
        &self.ide
    }
}

impl DerefMut for Traced {
    fn deref_mut(&mut self) -> &mut Ide {
        &mut self.ide
    }
}
