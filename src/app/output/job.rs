//! The steps of a run that goes to a scheduler.

use super::{Output, Phase, Where};
use crate::app::{Context, Holding, JobGpus, Origin, Signal};
use crate::host::Exit;
use crate::host::scheduler::{JobMode, JobUpdate, QueueState};
use crate::run::execution::Place;
use crate::theme::Role;

pub struct JobRun {
    pub state: QueueState,
    mode: JobMode,
    failure: Option<String>,
}

impl Output {
    /// What the run is waiting for in a queue, if it is.
    pub fn queue_state<'a>(&'a self, holding: &'a Holding) -> Option<&'a QueueState> {
        let state = match (&self.run.phase, holding) {
            (Phase::Placing(Where::Job), Holding::Waiting(state)) => state,
            (Phase::Starting | Phase::Running(_), _) => &self.run.job.as_ref()?.state,
            _ => return None,
        };
        (!matches!(state, QueueState::Running { .. })).then_some(state)
    }

    pub(super) fn submit(&mut self, cx: &mut Context) {
        match cx.scheduler() {
            Some(_) => self.begin(Where::Batch, cx),
            None => cx.warn(
                "A batch job needs a scheduler. \"Cluster\", among the commands, chooses one.",
            ),
        }
    }

    pub(super) fn place_job(&mut self, wanted: Where, cx: &mut Context) {
        let mode = match &cx.holding {
            _ if wanted == Where::Batch => JobMode::Batch,
            Holding::Waiting(_) => return,
            Holding::Granted(_) | Holding::Nothing => cx.job_mode(),
        };
        if mode == JobMode::Batch && cx.holding != Holding::Nothing {
            let warning = "▲ You hold a GPU, and this job may wait until that is released.";
            self.scrollback.introduce(Role::Warning, warning.to_owned());
        }
        let Some(job_request) = cx.job_request(mode) else {
            return self.stop(cx);
        };
        self.run.place_name = job_request.scheduler.to_string();
        let place = Place::Job(job_request);
        cx.signal(Signal::BuildWanted(Origin::Run, place.target()));
        self.run.phase = Phase::Building(place);
    }

    pub(super) fn begin_job(&mut self, place: &Place, cx: &mut Context) {
        if let Place::Job(job_request) = place {
            self.run.job = Some(JobRun {
                state: QueueState::Submitted,
                mode: job_request.mode.clone(),
                failure: None,
            });
            cx.signal(Signal::JobStarted);
        }
    }

    pub(super) fn hear(&mut self, news: JobUpdate, cx: &mut Context) {
        let Some(job) = &mut self.run.job else { return };
        match news {
            JobUpdate::QueueState(state) => {
                job.state = state.clone();
                if let QueueState::Running { id, node } = state {
                    self.run.place_name = format!("{node}, job {id}");
                    self.run.start_clock(cx);
                }
            }
            JobUpdate::Gpus(reading) => {
                if let QueueState::Running { node, .. } = &job.state {
                    cx.job_gpus = Some(JobGpus {
                        node: node.clone(),
                        reading: *reading,
                    });
                    cx.signal(Signal::JobGpusRead);
                }
            }
        }
    }

    pub(super) fn job_failed(&mut self, why: String) {
        if let Some(job) = &mut self.run.job {
            job.failure = Some(why);
        }
    }

    pub(super) fn end_job(&mut self, cx: &mut Context) -> Option<JobRun> {
        let job = self.run.job.take()?;
        cx.job_gpus = None;
        cx.signal(Signal::JobEnded);
        Some(job)
    }

    /// Gives the verdict where the exit code is the scheduler's, not the program's. Returns whether it did.
    pub(super) fn conclude_job(&mut self, job: JobRun, exit: Exit) -> bool {
        let (role, verdict, rest) = match job.failure {
            _ if job.mode == JobMode::Batch && exit == Exit::SUCCESS => (
                Role::Success,
                "✓ submitted",
                "it goes on after you quit. \"Batch jobs\", among the commands, opens its output"
                    .to_owned(),
            ),
            _ if self.run.phase == Phase::Stopping => (
                Role::Warning,
                "■ stopped",
                match job.mode {
                    JobMode::Within(_) => "the GPU is still held".to_owned(),
                    _ => "the job is cancelled".to_owned(),
                },
            ),
            Some(why) => (Role::Error, "✗ failed", why),
            None => return false,
        };
        self.scrollback.remark(role, format!("{verdict}: {rest}."));
        self.run.phase = Phase::Over(role, verdict.to_owned());
        true
    }
}
