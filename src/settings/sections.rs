//! The sections of a settings file. A module that has settings defines its own.

use serde::Deserialize;

use crate::clangd::ClangdSettings;
use crate::compile::BuildSettings;
use crate::emulator::EmulatorSettings;
use crate::emulator::trace::TraceSettings;
use crate::gpu::GpuSettings;
use crate::host::RunSettings;
use crate::host::modules::ModuleSettings;
use crate::host::scheduler::SchedulerSettings;
use crate::run::launches::LaunchSettings;
use crate::text::EditorSettings;
use crate::theme::{self, ColourDepth};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub ui: UiSettings,
    pub editor: EditorSettings,
    pub build: BuildSettings,
    pub modules: ModuleSettings,
    pub run: RunSettings,
    pub scheduler: SchedulerSettings,
    pub emulator: EmulatorSettings,
    pub trace: TraceSettings,
    pub clangd: ClangdSettings,
    pub launches: LaunchSettings,
    pub gpu: GpuSettings,
    pub output: OutputSettings,
    pub session: SessionSettings,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UiSettings {
    pub theme: String,
    /// The theme while presenting.
    pub projector_theme: String,
    /// Overrides what the terminal's variables suggest.
    pub colours: Option<ColourDepth>,
    /// Overrides what the locale suggests.
    pub glyphs: Option<Glyphs>,
    pub mouse: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Glyphs {
    Unicode,
    Ascii,
}

impl Default for UiSettings {
    fn default() -> Self {
        Self {
            theme: theme::DEFAULT.to_owned(),
            projector_theme: theme::HIGH_CONTRAST.to_owned(),
            colours: None,
            glyphs: None,
            mouse: true,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OutputSettings {
    /// Lines of a program's output that are kept.
    pub scrollback: usize,
}

impl Default for OutputSettings {
    fn default() -> Self {
        Self {
            scrollback: 100_000,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SessionSettings {
    /// How long a detached session with nothing running waits before it exits.
    pub idle_seconds: u32,
}

impl Default for SessionSettings {
    fn default() -> Self {
        Self {
            idle_seconds: 2 * 60 * 60,
        }
    }
}
