//! Checks the user's own solution: built whole with its check, so that any case can be seen again.

use std::path::PathBuf;

use super::judge::Judge;
use super::trial::Setup;
use super::{Exercise, Status, Verdict, cases, unit};
use crate::compile::{Builder, Error, Overlays, Target};
use crate::emulator::EmulatorSettings;
use crate::host::Cancel;
use crate::text::storage;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checker {
    pub builder: Builder,
    pub emulator: EmulatorSettings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    /// Absolute.
    pub file: PathBuf,
    pub unsaved: Overlays,
}

/// Short enough to type, for a check that is to be repeated.
pub fn fresh_seed() -> u32 {
    fastrand::u32(..1_000_000_000)
}

impl Checker {
    /// The seed decides the inputs. An error is the machine's, and says nothing of the solution.
    pub fn check(
        &self,
        exercise: &Exercise,
        solution: &Solution,
        seed: u32,
        cancel: &Cancel,
    ) -> Result<Verdict, Error> {
        let file = &solution.file;
        let Some((folder, name)) = file.parent().zip(unit::name_of(file)) else {
            let why = "A file of this name cannot be compiled: rename it.";
            return Ok(Verdict::new(Status::Error, why));
        };
        let text = match solution.unsaved.get(file) {
            Some(text) => text.to_string(),
            None => match storage::load(file, None) {
                Ok(loaded) => loaded.text,
                Err(why) => return Ok(Verdict::unreadable(&why)),
            },
        };
        let mut request = unit::request(folder, &exercise.check, Some(name), Target::Emulator);
        request.overlays.extend(solution.unsaved.clone());
        let build = match self.builder.build_exactly(&request, cancel) {
            // One unreadable header must not end the checking of the rest.
            Err(error @ (Error::TooLarge { .. } | Error::Io { action: "read", .. })) => {
                return Ok(Verdict::new(Status::Error, error.to_string()));
            }
            build => build?,
        };
        let Some(program) = &build.artifact else {
            return Ok(unit::unbuilt(build, file));
        };
        let judge = Judge {
            setup: Setup {
                builder: &self.builder,
                emulator: &self.emulator,
                program,
                device_code: None,
                feed: None,
                logs_memory: exercise.forbids_host_work,
                confinement: None,
                seed,
                cancel,
            },
            exercise,
            file,
            answers: None,
            build: Some(build.clone().into()),
            mentions_volatile: text.contains("volatile"),
        };
        let verdict = cases::verdict(&judge, &[]);
        cancel.check()?;
        verdict.map_err(Error::io("run", file))
    }
}
