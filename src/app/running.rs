//! What the features that run the user's program have in common.

use std::path::{Path, PathBuf};

use super::{Buffer, Holding, Pane, PaneInput, Workspace};
use crate::compile::is_source;
use crate::emulator::CheckLevel;
use crate::gpu::Unavailable;
use crate::host::scheduler::JobMode;
use crate::run::execution::{Place, RunRequest};
use crate::run::instrument::Instrument;
use crate::text::{Language, Snapshot};

impl Workspace {
    /// The GPU that the settings lead to, here or in a job. `None` until the driver has answered.
    pub fn gpu_place(&self) -> Option<Result<Place, Unavailable>> {
        if let Some(job_request) = self.job_request(self.job_mode()) {
            return Some(Ok(Place::Job(job_request)));
        }
        let gpus = self.gpus.as_ref()?.as_ref().map_err(Clone::clone);
        Some(gpus.and_then(|gpus| gpus.in_use().map(|_| Place::gpu_of(Some(gpus)))))
    }

    /// In the held allocation, if there is one.
    pub fn job_mode(&self) -> JobMode {
        match &self.holding {
            Holding::Granted(held) if Some(held.scheduler) == self.scheduler() => {
                JobMode::Within(held.clone().into())
            }
            _ => JobMode::Interactive,
        }
    }

    pub fn cpu_place(&self) -> Place {
        Place::Cpu(self.settings.emulator.clone(), CheckLevel::Basic)
    }

    /// The sources and headers that are open, the most recently used first. The first is built.
    pub fn code(&self) -> impl Iterator<Item = &Buffer> {
        let buffers = self.buffers.iter();
        buffers.filter(|buffer| Language::of(buffer.path.as_deref()) == Language::Cuda)
    }

    /// The texts that differ from their files. Buffers with no file share a name.
    pub fn unsaved(&self) -> impl DoubleEndedIterator<Item = (PathBuf, Snapshot)> {
        let buffers = self.buffers.iter();
        buffers
            .filter(|buffer| buffer.document.is_modified() || buffer.path.is_none())
            .map(|buffer| (self.path_of(buffer), buffer.document.snapshot()))
    }

    /// Whether the code on screen is an exercise that needs its checker's `main`.
    pub fn is_in_exercise(&self) -> bool {
        self.buffers.active().is_some_and(|buffer| {
            self.exercises.contains(&self.path_of(buffer))
                && !buffer.document.text().to_string().contains(" main(")
        })
    }

    /// The source file that is on screen, or was last.
    pub fn source(&self) -> Option<&Path> {
        let mut paths = self
            .buffers
            .iter()
            .filter_map(|buffer| buffer.path.as_deref());
        paths.find(|path| is_source(path))
    }

    /// A run beside that file, with the arguments that the user has set.
    pub fn run_request(&self, place: Place, artifact: PathBuf) -> RunRequest {
        RunRequest {
            place,
            artifact,
            arguments: self.arguments.clone(),
            folder: self
                .source()
                .and_then(Path::parent)
                .unwrap_or(&self.folder)
                .to_owned(),
            environment: self.environment().clone(),
            instrument: Instrument::None,
            time_limit: self.settings.run.time_limit,
        }
    }

    /// How far down this input moves in a pane that is paged by its height.
    pub fn rows_moved(&self, pane: Pane, input: &PaneInput) -> isize {
        let page = self
            .layout
            .area(pane)
            .map_or(1, |area| area.height.max(2) - 1);
        input.rows_moved(page as isize)
    }
}
