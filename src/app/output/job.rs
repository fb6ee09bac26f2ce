//! The steps of a run that goes to a scheduler.

use super::{JobRun, Output, Phase};
use crate::app::{Context, JobGpus, Signal, Workspace};
use crate::host::Exit;
use crate::host::scheduler::{JobMode, JobUpdate, QueueState};
use crate::run::{Ended, Ending, Place};
use crate::theme::Role;

impl Output {
    /// What the run is waiting for in a queue, if it is.
    pub fn queue_state<'a>(&'a self, workspace: &'a Workspace) -> Option<&'a QueueState> {
        let state = match self.run.phase {
            Phase::Preparing => workspace.awaited_hold(&self.run.preparation)?,
            Phase::Starting | Phase::Running(_) => &self.run.job.as_ref()?.state,
            _ => return None,
        };
        (!matches!(state, QueueState::Running { .. })).then_some(state)
    }

    pub(super) fn begin_job(&mut self, place: &Place, cx: &mut Context) {
        if let Place::Job(job_request) = place {
            self.run.job = Some(JobRun {
                state: QueueState::Submitted,
                mode: job_request.mode.clone(),
            });
            cx.signal(Signal::JobStarted);
        }
    }

    pub(super) fn job_updated(&mut self, update: JobUpdate, cx: &mut Context) {
        let Some(job) = &mut self.run.job else { return };
        match update {
            JobUpdate::QueueState(state) => {
                job.state = state.clone();
                if let QueueState::Running { id, node } = state {
                    self.run.place_name = format!("{node}, job {id}");
                    if self.run.is_running() {
                        self.run.phase = Phase::Running(cx.now);
                    }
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

    pub(super) fn end_job(&mut self, cx: &mut Context) -> Option<JobRun> {
        let job = self.run.job.take()?;
        cx.job_gpus = None;
        cx.signal(Signal::JobEnded);
        Some(job)
    }

    /// Gives the verdict where the exit code is the scheduler's, not the program's. Returns whether it did.
    pub(super) fn conclude_job(&mut self, job: &JobRun, ended: &Ended) -> bool {
        let (role, verdict, rest) = match (&job.mode, ended.ending) {
            (JobMode::Batch, _) if ended.exit == Exit::SUCCESS => (
                Role::Success,
                "✓ submitted",
                "it goes on after you quit. \"Batch jobs\", among the commands, opens its output",
            ),
            (_, Ending::ByItself) => return false,
            (JobMode::Within(_), _) => (Role::Warning, "■ stopped", "the GPU is still held"),
            _ => (Role::Warning, "■ stopped", "the job is cancelled"),
        };
        self.scrollback.remark(role, format!("{verdict}: {rest}."));
        self.run.phase = Phase::Over(role, verdict.to_owned());
        true
    }
}
