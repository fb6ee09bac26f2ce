//! What the features that run the user's program have in common.

use std::path::{Path, PathBuf};

use super::preparation::Preparation;
use super::{Buffer, Holding, Pane, PaneInput, Workspace};
use crate::compile::is_source;
use crate::compile::torch::is_extension;
use crate::host::python::is_script;
use crate::host::scheduler::{JobMode, QueueState};
use crate::launch::is_launch_file;
use crate::run::{CommandKind, RunContext, StartIn, UserCommand};
use crate::text::{Language, Snapshot, is_other_program};

impl Workspace {
    /// In the held allocation, if there is one.
    pub fn job_mode(&self) -> JobMode {
        match &self.holding {
            Holding::Granted(held) if Some(held.scheduler) == self.scheduler() => {
                JobMode::Within(held.clone().into())
            }
            _ => JobMode::Interactive,
        }
    }

    /// The sources and headers that are open, the most recently used first. The first is built.
    pub fn code(&self) -> impl Iterator<Item = &Buffer> {
        let buffers = self.buffers.iter();
        buffers.filter(|buffer| Language::of(buffer.path.as_deref()) == Language::Cuda)
    }

    /// The open launch file that is on screen, or that names the code which is.
    pub fn launch_to_run(&self) -> Option<&Buffer> {
        let is_launch = |buffer: &&Buffer| buffer.path.as_deref().is_some_and(is_launch_file);
        let can_run = |buffer: &&Buffer| {
            let path = buffer.path.as_deref();
            is_launch(buffer) || Language::of(path) == Language::Cuda || path.is_some_and(is_script)
        };
        let shown = self.buffers.iter().find(can_run)?;
        let name = shown.name();
        let names_it = |launch: &&Buffer| {
            let start = String::from_iter(launch.document.text().chars().take(2000));
            let ends = [
                ("\"", "\""),
                ("/", "\""),
                ("'", "'"),
                ("/", "'"),
                (" ", ":"),
            ];
            (ends.iter()).any(|(before, after)| start.contains(&format!("{before}{name}{after}")))
        };
        let mut launches = self.buffers.iter().filter(is_launch);
        launches.find(|it| it.id == shown.id || names_it(it))
    }

    /// What a build to run is of: a launch file, or the code that is on screen or was last, or the folder.
    pub fn path_to_run(&self) -> PathBuf {
        let buffer = self.launch_to_run().or_else(|| self.code().next());
        buffer.map_or_else(|| self.folder.clone(), |it| self.path_of(it))
    }

    /// The name of the file on screen, if it is a program in another language. Whoever presses Run
    /// there means that one, and not the code before it.
    pub fn script_on_screen(&self) -> Option<String> {
        let buffer = self.buffers.active()?;
        // A launch file may have its kernel in a Python string.
        let is_launched = |path: &&Path| is_script(path) && self.launch_to_run().is_some();
        let path = buffer.path.as_deref().filter(|it| !is_launched(it))?;
        let names_interpreter = buffer.document.text().chars().take(2).eq("#!".chars());
        (is_other_program(path) || names_interpreter).then(|| buffer.name())
    }

    /// What Run means, if that is not a program to build: the project's command, the Python file on
    /// screen, or the open Python file that calls the code on screen.
    pub fn command_to_run(&self) -> Option<UserCommand> {
        let is_python = |buffer: &&Buffer| buffer.path.as_deref().is_some_and(is_script);
        let is_code = |buffer: &&Buffer| Language::of(buffer.path.as_deref()) == Language::Cuda;
        let mut buffers = self.buffers.iter();
        let shown = buffers.find(|it| is_python(it) || is_code(it));
        let text = |buffer: &Buffer| buffer.document.text().to_string();
        let code = shown.filter(is_code).map(|it| (it.name(), text(it)));
        if self.launch_to_run().is_some() || code.iter().any(|it| has_main(&it.1)) {
            return None;
        }
        let is_its_caller = |script: &&Buffer| {
            (code.iter()).all(|(name, code)| is_extension(code) || text(script).contains(name))
        };
        let set = self.settings.run.command.as_ref();
        let kind = match set.filter(|text| !text.trim().is_empty()) {
            Some(text) => CommandKind::Shell(text.clone()),
            None => {
                let mut scripts = self.buffers.iter().filter(is_python);
                CommandKind::Python(scripts.find(is_its_caller)?.path.clone()?)
            }
        };
        let project = self.folder.clone();
        Some(UserCommand { kind, project })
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
                && !buffer
                    .document
                    .lines_from(0)
                    .any(|line| line.contains(" main("))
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

    /// For the code on screen, with the arguments that the user has set.
    pub fn run_context(&self) -> RunContext {
        let file = self.code().next().and_then(|buffer| buffer.path.as_deref());
        let beside = file.and_then(Path::parent).unwrap_or(&self.folder);
        let text = |buffer: &Buffer| (self.path_of(buffer), buffer.document.snapshot());
        let start_in = StartIn::OwnOr(beside.to_owned());
        RunContext {
            arguments: self.arguments.clone(),
            texts: self.code().map(text).collect(),
            ..self
                .settings
                .run_context(self.environment().clone(), start_in)
        }
    }

    /// Where a path that a tool has printed may start from.
    pub fn folders_in_use(&self) -> Vec<PathBuf> {
        let files = self
            .buffers
            .iter()
            .filter_map(|it| it.path.as_deref()?.parent());
        let mut folders = Vec::from_iter(files.chain([&*self.folder]).map(Path::to_owned));
        folders.dedup();
        folders
    }

    /// What a run waits for in a scheduler's queue, if it waits for an allocation to be held.
    pub fn awaited_hold(&self, preparation: &Preparation) -> Option<&QueueState> {
        match &self.holding {
            Holding::Waiting(state) if preparation.is_placing() && self.scheduler().is_some() => {
                Some(state)
            }
            _ => None,
        }
    }

    pub fn waits_for_gpu(&self, preparation: &Preparation) -> bool {
        preparation.waits_for_room() || self.awaited_hold(preparation).is_some()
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

fn has_main(code: &str) -> bool {
    let words = Vec::from_iter(crate::cxx::tokens(code).map(|token| token.text));
    words.windows(2).any(|pair| pair == ["main", "("])
}
