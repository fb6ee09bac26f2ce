//! The Debug pane, with the real engine.

mod buffers;
mod stories;
mod values;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use warpdeck::app::debug::contents::{Overview, Thoroughness, Window};
use warpdeck::app::debug::{Effect, Event};
use warpdeck::app::traced::Replayer;
use warpdeck::app::{self, Input, Pane};
use warpdeck::emulator::debug;
use warpdeck::emulator::trace::Buffer;
use warpdeck::emulator::tracing::Tracing;
use warpdeck::host::Cancel;

use super::{Traced, folder};
use crate::support::ide::Ide;
use crate::support::traced::TracedRun;
use crate::support::{keys, toolkit};

struct Run(TracedRun);

impl debug::Traced for Run {
    fn tracing(&self) -> Option<&Tracing> {
        Some(&self.0)
    }
}

/// As [`Traced`], with this process doing the debugger's worker's jobs too.
struct Debugged {
    traced: Traced,
    run: Option<Arc<Run>>,
    engine: Option<debug::Debugger>,
}

fn source(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/debugger");
    std::fs::read_to_string(format!("{folder}/{name}.cu")).unwrap()
}

fn open(name: &str, width: u16, height: u16) -> Debugged {
    let traced = super::open_text(name, &source(name), width, height);
    Debugged {
        traced,
        run: None,
        engine: None,
    }
}

/// With the pane open at the first line that holds this text.
fn debugged(name: &str, line: &str) -> Debugged {
    let mut ide = open(name, 80, 24);
    ide.at(line).press("<ctrl+f9>");
    ide
}

impl Debugged {
    fn press(&mut self, script: &str) -> &mut Self {
        for key in keys::parse(script) {
            self.input(Input::Key(key));
            self.work();
        }
        self
    }

    fn at(&mut self, text: &str) -> &mut Self {
        self.traced.at(text);
        self.work()
    }

    fn work(&mut self) -> &mut Self {
        loop {
            if let Some(run) = self.traced.work().tracing.take() {
                (self.run, self.engine) = (Some(Run(run).into()), None);
            }
            let Some(index) =
                (self.effects.iter()).position(|it| matches!(it, app::Effect::Debugger(_)))
            else {
                return self;
            };
            if let app::Effect::Debugger(effect) = self.effects.remove(index)
                && let Some(event) = self.perform(effect)
            {
                self.send(event);
            }
        }
    }

    fn perform(&mut self, effect: Effect) -> Option<Event> {
        let run = self.run.clone()?;
        let read = |buffer: &Buffer, when, pieces| run.0.read(buffer, when, pieces);
        Some(match effect {
            Effect::Ask(id, question, replayer) => {
                let engine = self.engine.get_or_insert_with(|| engine(&replayer, &run));
                let answer = question.answer(engine, &AtomicBool::new(false));
                Event::Answered(id, answer.map_err(|it| it.to_string()))
            }
            Effect::ReadOverview(source, _) => Event::Surveyed(
                Overview::read(&source, Thoroughness::Exact, &read)
                    .unwrap()
                    .into(),
            ),
            Effect::ReadWindow(source, region, _) => {
                Event::WindowRead(Window::read(&source, region, &read).unwrap().into())
            }
            _ => return None,
        })
    }

    #[track_caller]
    fn says(&mut self, text: &str) -> &mut Self {
        self.traced.pane_says(Pane::Debug, text);
        self
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        self.traced.shows(text);
        self
    }

    #[track_caller]
    fn lacks(&mut self, text: &str) -> &mut Self {
        self.traced.lacks(text);
        self
    }

    #[track_caller]
    fn is_at(&mut self, code: &str) -> &mut Self {
        assert!(
            self.traced.cursor_line().starts_with(code),
            "not at {code}:\n{}",
            self.screen()
        );
        self
    }
}

fn engine(replayer: &Replayer, run: &Arc<Run>) -> debug::Debugger {
    let code = toolkit::builder(&folder()).debug_code(&replayer.build, &Cancel::default());
    let never = Box::new(|| Err("each launch of these programs is kept".to_owned()));
    debug::Debugger::new(code.unwrap(), Default::default(), Some(run.clone()), never)
}

impl Deref for Debugged {
    type Target = Ide;

    fn deref(&self) -> &Ide {
        &self.traced
    }
}

impl DerefMut for Debugged {
    fn deref_mut(&mut self) -> &mut Ide {
        &mut self.traced
    }
}
