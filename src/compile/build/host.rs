//! Finds an older host compiler when nvcc refuses the usual one.

use super::{Build, Builder};
use crate::compile::{Diagnostic, Severity};
use crate::host::modules::{Family, Modules, numbers};

const REFUSAL: &str = "gcc versions later than ";
/// How the note about the choice starts.
pub const HOST_NOTE: &str = "the usual g++ is too new for this CUDA toolkit";

impl Builder {
    /// If `failed` was refused for its gcc, and the user chose none: a builder with the newest one
    /// that fits, and a note that says so.
    pub fn with_fitting_host(&self, failed: &Build) -> Option<(Self, Diagnostic)> {
        let newest = *numbers(failed.log.split_once(REFUSAL)?.1).first()?;
        if self.settings.host_compiler.is_some() {
            return None;
        }
        let mut builder = self.clone();
        let beside = (1..=newest)
            .rev()
            .find_map(|major| self.environment.which(format!("g++-{major}")));
        let (compiler, name) = match beside {
            Some(compiler) => (compiler.clone(), compiler.display().to_string()),
            None => {
                let modules = Modules::find(&self.environment)?;
                let fits = |name: &String| {
                    Family::of(name) == Some(Family::Gcc)
                        && numbers(name).first().is_some_and(|major| *major <= newest)
                };
                let name = modules.available().ok()?.into_iter().find(fits)?;
                builder.environment = modules
                    .load(std::slice::from_ref(&name))
                    .ok()?
                    .into_environment();
                (
                    builder.environment.which("g++")?,
                    format!("the module {name}"),
                )
            }
        };
        builder.settings.host_compiler = Some(compiler);
        Some((
            builder,
            Diagnostic::new(Severity::Note, format!("{HOST_NOTE}, so {name} was used")),
        ))
    }
}
