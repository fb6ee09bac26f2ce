//! Finds an older host compiler when nvcc refuses the usual one.

use super::{Build, Builder};
use crate::compile::{Diagnostic, Severity};
use crate::host::modules::{Family, Modules, numbers};

const REFUSAL: &str = "gcc versions later than ";
/// How the note about the choice starts.
pub const HOST_NOTE: &str = "the usual g++ is too new for this CUDA toolkit";

impl Builder {
    /// If `failed` was refused for its gcc, and the user chose none: a builder with the newest one
    /// that fits, or else with the toolkit that `setup` installed, and a note that says so.
    pub fn with_fitting_host(&self, failed: &Build) -> Option<(Self, Diagnostic)> {
        let newest = *numbers(failed.log.split_once(REFUSAL)?.1).first()?;
        if self.settings.host_compiler.is_some() {
            return None;
        }
        let (builder, name) = (self.with_gcc_on_path(newest))
            .or_else(|| self.with_gcc_module(newest))
            .or_else(|| self.with_spare_toolkit())?;
        let note = format!("{HOST_NOTE}, so {name} was used");
        Some((builder, Diagnostic::new(Severity::Note, note)))
    }

    fn with_gcc_on_path(&self, newest: u32) -> Option<(Self, String)> {
        let named = |major| self.environment.which(format!("g++-{major}"));
        let compiler = (1..=newest).rev().find_map(named)?;
        let (mut builder, name) = (self.clone(), compiler.display().to_string());
        builder.settings.host_compiler = Some(compiler);
        Some((builder, name))
    }

    fn with_gcc_module(&self, newest: u32) -> Option<(Self, String)> {
        let modules = Modules::find(&self.environment)?;
        let fits = |name: &String| {
            Family::of(name) == Some(Family::Gcc)
                && numbers(name).first().is_some_and(|major| *major <= newest)
        };
        let name = modules.available().ok()?.into_iter().find(fits)?;
        let mut builder = self.clone();
        builder.environment = (modules.load(std::slice::from_ref(&name)).ok()?).into_environment();
        builder.settings.host_compiler = Some(builder.environment.which("g++")?);
        Some((builder, format!("the module {name}")))
    }

    fn with_spare_toolkit(&self) -> Option<(Self, String)> {
        let root = self.toolkit().ok()?.spare(&self.settings, &self.folders)?;
        let (mut builder, name) = (self.clone(), format!("the one in {}", root.display()));
        builder.settings.nvcc = Some(root);
        Some((builder, name))
    }
}
