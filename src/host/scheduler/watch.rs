//! Follows a job. The scheduler is asked only while the job waits, and ever more rarely; all else
//! comes from files that the job writes.

use std::fmt;
use std::fs;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::folder::{GPUS, started};
use super::{JobMode, JobRequest, Queued};
use crate::gpu::Reading;
use crate::host::Environment;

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
    pub(super) fn start(
        request: &JobRequest,
        name: String,
        folder: PathBuf,
        environment: Environment,
        tell: impl Fn(JobUpdate) + Send + 'static,
    ) -> Self {
        let (alive, dropped) = mpsc::channel();
        let is_batch = request.mode == JobMode::Batch;
        let (scheduler, queues) = (request.scheduler, request.mode == JobMode::Interactive);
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
