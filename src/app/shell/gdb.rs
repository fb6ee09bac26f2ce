//! The steps from the command to cuda-gdb: a place, a debug build, and a terminal over the shell's.

use super::{Event, Program, Shell};
use crate::app::preparation::{Goal, IfFull, Preparation, Step, Where};
use crate::app::workspace::Attention;
use crate::app::{Context, Origin, Pane, Signal};
use crate::host::scheduler::gpu_advice;
use crate::run::Instrument;

pub(super) const NAME: &str = "cuda-gdb";
const ON_THE_CPU: &str = "The built-in debugger, in the same menu, needs none.";

#[derive(Default)]
pub(super) struct Start {
    preparation: Preparation,
    instrument: Instrument,
}

impl Start {
    pub fn is_busy(&self) -> bool {
        self.preparation.is_busy()
    }
}

impl Shell {
    pub(super) fn prepare_gdb(&mut self, cx: &mut Context) {
        if self
            .consoles
            .iter()
            .any(|it| it.is_gdb && it.ending.is_none())
        {
            cx.layout.focus(Pane::Shell);
            return cx.inform("cuda-gdb is running already. Its command `quit` ends it.");
        }
        let Some(buffer) = cx.buffers.active() else {
            return;
        };
        let Some(file) = buffer.path.clone() else {
            return cx.warn("Save this file first: cuda-gdb reads the source from the disk.");
        };
        let line = buffer.cursor().line + 1;
        self.gdb.instrument = Instrument::Gdb { file, line };
        cx.signal(Signal::SaveAll);
        let goal = Goal {
            wanted: Where::Gpu,
            build_for: Some(Origin::Gdb),
            if_full: |answer| Event::IfFull(answer).into(),
        };
        let step = self.gdb.preparation.begin(goal, cx);
        self.advance(step, cx);
    }

    pub(super) fn answer_for_gdb(&mut self, answer: IfFull, cx: &mut Context) {
        if answer == IfFull::UseCpu {
            self.gdb.preparation.abandon(cx);
            return cx.warn(format!("cuda-gdb needs a GPU. {ON_THE_CPU}"));
        }
        let step = self.gdb.preparation.answer(answer, cx);
        self.advance(step, cx);
    }

    pub(super) fn signal_gdb(&mut self, signal: &Signal, cx: &mut Context) {
        let step = self.gdb.preparation.signal(signal, cx);
        self.advance(step, cx);
    }

    fn advance(&mut self, step: Option<Step>, cx: &mut Context) {
        match step {
            Some(Step::Built(mut request)) => {
                request.instrument = std::mem::take(&mut self.gdb.instrument);
                // The program stands still for as long as the user thinks.
                request.context.run.time_limit = None;
                self.consoles.retain(|it| it.ending.is_none());
                // Keys that are on their way to the text must not become its commands.
                match cx.attention != Attention::Elsewhere {
                    true => cx.layout.focus(Pane::Shell),
                    false => cx.layout.show(Pane::Shell),
                }
                let place = request.place.to_string();
                self.start(Program::Gdb(request), Some(place), cx);
            }
            Some(Step::NoGpu(why)) => {
                let advice = gpu_advice(&why, &cx.login.environment);
                cx.warn(format!(
                    "cuda-gdb needs a GPU, and {why}. {advice} {ON_THE_CPU}"
                ));
            }
            _ => {}
        }
    }
}
