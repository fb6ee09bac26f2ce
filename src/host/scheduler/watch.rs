//! Follows a job. The scheduler is asked only while the job waits, and ever more rarely; all else
//! comes from files that the job writes.

use std::fmt;
use std::fs;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::script::{GPUS, STARTED};
use super::{Job, JobMode, Queued};
use crate::gpu::Reading;

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// A job that starts at once costs the scheduler no question at all.
const FIRST_QUESTION: Duration = Duration::from_secs(2);
const RAREST_QUESTION: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum QueueState {
    Submitted,
    Queued(Queued),
    Running { id: String, node: String },
}

impl fmt::Display for QueueState {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Submitted => out.write_str("the job is submitted"),
            Self::Queued(job) => write!(out, "job {} is {job}", job.id),
            Self::Running { id, node } => write!(out, "job {id} is running on {node}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum JobUpdate {
    QueueState(QueueState),
    /// What the job sees of its node's GPUs.
    Gpus(Box<Reading>),
}

/// The watch ends when this is dropped.
pub struct Watch {
    _alive: Sender<()>,
}

impl Watch {
    pub(super) fn start(job: &Job, tell: impl Fn(JobUpdate) + Send + 'static) -> Self {
        let (alive, dropped) = mpsc::channel();
        let (name, folder, environment) = (
            job.name.clone(),
            job.folder.clone(),
            job.environment.clone(),
        );
        let is_batch = job.job_request.mode == JobMode::Batch;
        let (scheduler, queues) = (
            job.job_request.scheduler,
            job.job_request.mode == JobMode::Interactive,
        );
        std::thread::spawn(move || {
            let goes_on =
                |pause| !is_batch && dropped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
            let (mut pause, mut asked, mut known) =
                (FIRST_QUESTION, Instant::now(), QueueState::Submitted);
            while !matches!(known, QueueState::Running { .. }) && goes_on(LOOK_EVERY) {
                let running = started(&folder).map(|(node, id)| QueueState::Running { id, node });
                let state = running.or_else(|| {
                    (queues && asked.elapsed() >= pause).then_some(())?;
                    let listed = scheduler.queue(&name, &environment);
                    (pause, asked) = (RAREST_QUESTION.min(pause * 2), Instant::now());
                    listed.ok()?.pop().map(QueueState::Queued)
                });
                if let Some(new) = state.filter(|new| *new != known && goes_on(Duration::ZERO)) {
                    known = new;
                    tell(JobUpdate::QueueState(known.clone()));
                }
            }
            let mut last = Vec::new();
            while goes_on(LOOK_EVERY) {
                let bytes = fs::read(folder.join(GPUS)).unwrap_or_default();
                // A file that is being written does not parse, and is read again soon.
                if bytes != last
                    && let Ok(reading) = serde_json::from_slice(&bytes)
                {
                    tell(JobUpdate::Gpus(reading));
                    last = bytes;
                }
            }
        });
        Self { _alive: alive }
    }
}

/// The node's name and the job's number, once it has started.
pub(super) fn started(folder: &Path) -> Option<(String, String)> {
    let line = fs::read_to_string(folder.join(STARTED)).ok()?;
    let (node, id) = line.strip_suffix('\n')?.split_once(' ')?;
    Some((node.to_owned(), id.to_owned()))
}
