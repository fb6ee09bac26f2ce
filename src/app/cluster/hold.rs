//! Holds one allocation across runs, until it is released or has idled.

use super::{Command, Effect, Event};
use crate::app::dialog::Choice;
use crate::app::workspace::Holding;
use crate::app::{Context, Signal, Timer};
use crate::host::scheduler::{Allocation, JobMode, QueueState};

const IDLE: Timer = Timer("held allocation");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HoldId(u32);

#[derive(Default)]
pub(super) struct Holder {
    /// News of any other is late.
    id: HoldId,
}

impl Holder {
    pub fn request(&mut self, cx: &mut Context) {
        let Some(job_request) = cx.job_request(JobMode::Interactive) else {
            let key = cx.keymap.hint(Command::Form);
            return cx.warn(format!(
                "Only a scheduler can hold a GPU. {key} chooses one."
            ));
        };
        let effect = Effect::Hold(self.id, job_request, cx.environment().clone());
        cx.effect(effect);
        set(Holding::Waiting(QueueState::Submitted), cx);
    }

    pub fn waits(&self, id: HoldId, state: QueueState, cx: &mut Context) {
        if id == self.id && matches!(cx.holding, Holding::Waiting(_)) {
            cx.inform(format!("To hold a GPU, {state}."));
            set(Holding::Waiting(state), cx);
        }
    }

    pub fn granted(&self, id: HoldId, allocation: Allocation, cx: &mut Context) {
        if id == self.id {
            let (time, idle) = (cx.settings.scheduler.time, cx.settings.scheduler.hold_idle);
            cx.inform(format!(
                "Job {} is held for {time}, or until {idle} pass with no run.",
                allocation.id
            ));
            set(Holding::Granted(allocation), cx);
            self.compare(cx);
            self.rest(cx);
        }
    }

    pub fn ended(&mut self, id: HoldId, refusal: Option<String>, cx: &mut Context) {
        if id != self.id {
            return;
        }
        match refusal {
            Some(words) => {
                cx.ask(
                    words
                        .lines()
                        .fold(Choice::new("No GPU is held"), Choice::text),
                );
                self.forget(cx);
            }
            None => self.release("The held job has ended. Runs wait in the queue again.", cx),
        }
    }

    /// Says so if the settings no longer describe what is held.
    pub fn compare(&self, cx: &mut Context) {
        if let Holding::Granted(held) = &cx.holding
            && held.request != cx.settings.scheduler.request()
        {
            let warning = format!(
                "Runs stay in job {}, which has {}. Release it to use the new settings.",
                held.id, held.request
            );
            cx.warn(warning);
        }
    }

    pub fn busy(&self, cx: &mut Context) {
        self.compare(cx);
        cx.stop_timer(IDLE);
    }

    pub fn rest(&self, cx: &mut Context) {
        if matches!(cx.holding, Holding::Granted(_)) {
            let idle = cx.settings.scheduler.hold_idle.duration();
            cx.after(IDLE, idle, Event::HoldIdle);
        }
    }

    pub fn idled(&mut self, cx: &mut Context) {
        // A sweep or a profile uses the GPU too.
        if cx.is_busy {
            return self.rest(cx);
        }
        let idle = cx.settings.scheduler.hold_idle;
        self.release(
            &format!("The held GPU is released, after {idle} with no run."),
            cx,
        );
    }

    pub fn release(&mut self, message: &str, cx: &mut Context) {
        cx.inform(message);
        self.forget(cx);
    }

    fn forget(&mut self, cx: &mut Context) {
        self.id.0 += 1;
        cx.stop_timer(IDLE);
        cx.effect(Effect::Release);
        set(Holding::Nothing, cx);
    }
}

fn set(holding: Holding, cx: &mut Context) {
    cx.holding = holding;
    cx.signal(Signal::HoldChanged);
}
