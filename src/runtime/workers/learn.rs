//! Reads packs, hands out starters, keeps progress and runs the checker.

use std::path::Path;

use super::{Host, Worker};
use crate::app::learn::{Course, Effect, Event, Failure, Order};
use crate::compile::{Builder, Error};
use crate::host::Cancel;
use crate::lessons::{Checker, Pack, ProgressFile, Solution, Verdict, fresh_seed};
use crate::runtime::Lane;

#[derive(Default)]
pub struct Learn {
    files: Lane,
    checks: Lane,
    cancel: Cancel,
}

impl Worker for Learn {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        let host = host.clone();
        match effect {
            Effect::Load {
                pack,
                exercise,
                here,
            } => self.files.queue(move || {
                let course = load(pack.as_deref(), &here, &host).map_err(|why| format!("{why:#}"));
                host.send(Event::Loaded(course.map(Box::new), exercise));
            }),
            Effect::HandOut {
                pack,
                exercise,
                folder,
            } => self.files.queue(move || {
                let exercise = &pack.exercises[exercise];
                host.send(match exercise.hand_out(&folder) {
                    Ok(()) => Event::HandedOut(exercise.file_in(&folder)),
                    Err(why) => Event::Failed(format!(
                        "Cannot copy the starter to {}: {why}",
                        folder.display()
                    )),
                });
            }),
            Effect::Record(pack, progress) => self.files.queue(move || {
                if let Err(why) = ProgressFile::of(&pack, &host.folders).add(progress) {
                    host.send(Event::Failed(format!("{why:#}")));
                }
            }),
            Effect::Check(order) => {
                std::mem::take(&mut self.cancel).cancel();
                let cancel = self.cancel.clone();
                self.checks.replace(move || {
                    host.send(Event::Checked(order.id, check(*order, &host, &cancel)))
                });
            }
            Effect::Stop => self.cancel.cancel(),
        }
    }

    fn finish(&mut self) {
        self.cancel.cancel();
        self.checks.finish();
        self.files.finish();
    }
}

fn load(pack: Option<&Path>, here: &Path, host: &Host) -> anyhow::Result<Course> {
    let pack = Pack::open(pack)?;
    let progress = ProgressFile::of(&pack, &host.folders).read()?;
    let folder = progress.folder_from(here, &pack);
    Ok(Course::new(pack, progress, folder))
}

fn check(order: Order, host: &Host, cancel: &Cancel) -> Result<Box<Verdict>, Failure> {
    let builder = Builder {
        settings: order.build,
        environment: order.environment,
        folders: (*host.folders).clone(),
    };
    let checker = Checker {
        builder,
        emulator: order.emulator,
    };
    let solution = Solution {
        unsaved: [(order.file.clone(), order.text.to_string().into())].into(),
        file: order.file,
    };
    match checker.check(
        &order.pack.exercises[order.exercise],
        &solution,
        fresh_seed(),
        cancel,
    ) {
        Ok(verdict) => Ok(verdict.into()),
        Err(Error::Missing(crate::compile::Component::Compiler)) => Err(Failure::NoCompiler),
        Err(error) => Err(Failure::Other(error.to_string())),
    }
}
