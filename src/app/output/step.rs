//! The run as a demo's step names it.

use super::{Output, Phase, usual};
use crate::app::preparation::Where;
use crate::app::{Context, Pane, Signal};
use crate::demo::{Run, Screen, View};
use crate::host::On;
use crate::run::{Instrument, Place};

impl Output {
    pub(super) fn run_for_step(&mut self, run: Option<Run>, cx: &mut Context) {
        self.clear(cx);
        match run {
            Some(Run::Program) => self.prepare(Where::AsSet, usual(cx), cx),
            Some(Run::Cpu) => self.prepare(Where::Cpu, usual(cx), cx),
            Some(Run::Check) => self.prepare(Where::Cpu, Instrument::Checks, cx),
            None => {}
        }
    }

    pub(super) fn describe(&self, pane: Pane, cx: &mut Context) {
        let view = match pane {
            Pane::Output => View::Output,
            Pane::Problems => View::Problems,
            Pane::Launches => View::Streams,
            _ => return,
        };
        let is_on_cpu = matches!(self.run.place, Some(Place::Cpu(_)));
        let has_gpu = cx.gpus.as_ref().is_some_and(Result::is_ok) && cx.settings.run.on != On::Cpu;
        let run = match self.run.instrument {
            // Problems may list a trace's findings or a compiler's, and a check gives both.
            _ if self.run.phase == Phase::Idle => (view == View::Problems).then_some(Run::Check),
            Instrument::Checks => Some(Run::Check),
            _ if is_on_cpu && (has_gpu || view == View::Streams) => Some(Run::Cpu),
            _ => Some(Run::Program),
        };
        cx.signal(Signal::ScreenDescribed(Box::new(Screen {
            view: Some(view),
            run,
            ..Screen::default()
        })));
    }
}
