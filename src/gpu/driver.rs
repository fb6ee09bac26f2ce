//! Joins NVML's and CUDA's answers, on a thread of their own so that a hung driver holds up nobody.

use std::env;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::nvml::Library;
use super::probe::{self, Question};
use super::{Platform, Reading, Snapshot, Unavailable, visibility};

/// Long enough for an idle driver to wake its GPUs.
const PATIENCE: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// NVML's figures. CUDA is asked only where NVML cannot tell which GPU a program gets.
    Figures,
    /// Also each GPU's launch limits, for which CUDA is asked once.
    Limits,
    /// Also the memory in use where NVML has no figure, which opens a context for a moment.
    Everything,
}

/// One quick reading.
pub fn look() -> Reading {
    look_in(Detail::Figures)
}

pub fn look_in(detail: Detail) -> Reading {
    Driver::start().read(detail, PATIENCE)
}

/// This machine's. The driver is asked only if it has not answered before.
pub fn platform() -> Platform {
    Platform::remembered(|| look().as_ref().map(Platform::of).unwrap_or_default())
}

pub struct Driver {
    questions: Sender<Detail>,
    answers: Receiver<Reading>,
    /// A question is unanswered, so there is no use in asking another.
    is_waiting: bool,
}

impl Driver {
    pub fn start() -> Self {
        let (questions, asked) = mpsc::channel();
        let (reply, answers) = mpsc::channel();
        thread::spawn(move || {
            let mut sources = Sources {
                nvml: Library::open(),
                cuda: None,
            };
            asked
                .iter()
                .try_for_each(|detail| reply.send(sources.read(detail)).ok())
        });
        Self {
            questions,
            answers,
            is_waiting: false,
        }
    }

    /// Waits no longer than `patience`. After [`Unavailable::Hung`], call it again to go on waiting.
    pub fn read(&mut self, detail: Detail, patience: Duration) -> Reading {
        if !self.is_waiting {
            self.is_waiting = self.questions.send(detail).is_ok();
        }
        match self.answers.recv_timeout(patience) {
            Ok(reading) => {
                self.is_waiting = false;
                reading
            }
            Err(RecvTimeoutError::Timeout) => Err(Unavailable::Hung),
            Err(RecvTimeoutError::Disconnected) => {
                Err(Unavailable::Failed("its library gave up".into()))
            }
        }
    }
}

struct Sources {
    nvml: Result<Library, Unavailable>,
    cuda: Option<Reading>,
}

impl Sources {
    fn read(&mut self, detail: Detail) -> Reading {
        let visible_devices = env::var("CUDA_VISIBLE_DEVICES").ok();
        let snapshot = match &mut self.nvml {
            Ok(library) => {
                let mut snapshot = library.read()?;
                visibility::number(&mut snapshot.gpus, visible_devices.as_deref());
                self.complete(snapshot, detail)
            }
            Err(Unavailable::NoDriver) => match (self.cuda(detail).clone(), &visible_devices) {
                (Err(Unavailable::NoDevice), Some(value)) => {
                    Err(Unavailable::Hidden(value.clone()))
                }
                (reading, _) => reading,
            }?,
            Err(reason) => return Err(reason.clone()),
        };
        Platform::remembered(|| Platform::of(&snapshot));
        Ok(Snapshot {
            visible_devices,
            ..snapshot
        })
    }

    fn cuda(&mut self, detail: Detail) -> &Reading {
        match detail {
            Detail::Everything => self.cuda.insert(probe::ask(Question::Memory)),
            _ => self
                .cuda
                .get_or_insert_with(|| probe::ask(Question::Devices)),
        }
    }

    /// Adds to NVML's snapshot what only CUDA knows.
    fn complete(&mut self, mut snapshot: Snapshot, detail: Detail) -> Snapshot {
        let order_is_known = visibility::order_is_known(&snapshot.gpus);
        if detail == Detail::Figures && order_is_known && self.cuda.is_none() {
            return snapshot;
        }
        let mut whole = snapshot.gpus.iter().filter(|gpu| gpu.mig.is_none());
        let lacks_memory = whole.any(|gpu| gpu.memory.is_none() && gpu.ordinal.is_some());
        let detail = if lacks_memory { detail } else { Detail::Limits };
        let Ok(cuda) = self.cuda(detail) else {
            return snapshot;
        };
        let mut uuids = cuda.gpus.iter().map(|device| &device.uuid);
        let all_match = uuids.all(|uuid| snapshot.gpus.iter().any(|gpu| gpu.uuid == *uuid));
        for gpu in &mut snapshot.gpus {
            let device = cuda.gpus.iter().find(|device| device.uuid == gpu.uuid);
            if all_match {
                gpu.ordinal = device.and_then(|device| device.ordinal);
            }
            if let Some(device) = device.filter(|_| gpu.mig.is_none()) {
                gpu.limits = device.limits;
                gpu.memory = gpu.memory.or(device.memory);
            }
        }
        snapshot
    }
}
