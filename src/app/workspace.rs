//! The state that all features share.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Buffers;
use super::commands::Keymap;
use super::dialog::{Dialog, PendingDialogs};
use super::layout::Layout;
use crate::gpu;
use crate::host::Environment;
use crate::host::scheduler::{Allocation, JobMode, JobRequest, QueueState, Scheduler};
use crate::settings::Settings;
use crate::theme::{ColourDepth, Role, Theme};

const MOST_NOTICES: usize = 3;

/// A message for the user. It stays until their next key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub role: Role,
    pub text: String,
}

/// The login whose terminal is attached, or was last.
#[derive(Clone, Debug)]
pub struct Login {
    pub environment: Environment,
    pub colours: ColourDepth,
}

/// What builds and runs find their tools in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tools {
    Login,
    /// Builds wait for `Signal::ToolsReady`.
    Loading,
    WithModules(Environment),
}

/// An allocation that is held across runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holding {
    Nothing,
    Waiting(QueueState),
    Granted(Allocation),
}

/// What a running job sees. Its process ids are another machine's.
#[derive(Clone, Debug, PartialEq)]
pub struct JobGpus {
    pub node: String,
    pub reading: gpu::Reading,
}

/// What the user last did, which decides how a dialog may appear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Attention {
    /// Their key is being handled right now.
    Acting,
    /// They gave a command, and have pressed nothing since.
    Waiting,
    /// They are typing, reading or gone.
    Elsewhere,
}

pub struct Workspace {
    /// The folder that was opened, or that holds the first file opened. Absolute.
    pub folder: PathBuf,
    pub buffers: Buffers,
    pub layout: Layout,
    pub settings: Settings,
    pub keymap: Keymap,
    pub theme: Theme,
    pub login: Login,
    /// False while the session is detached: nobody can see the screen.
    pub attached: bool,
    /// The newest reading; `None` until the driver has been asked.
    pub gpus: Option<gpu::Reading>,
    /// The screen is on a projector: draw large, and name no other user or their processes.
    pub presenting: bool,
    /// A demo's captions do the explaining.
    pub in_demo: bool,
    /// The number of the launch that the debugger has selected.
    pub debugged_launch: Option<u64>,
    pub job_gpus: Option<JobGpus>,
    pub tools: Tools,
    pub holding: Holding,
    /// For every run of the program.
    pub arguments: Vec<std::ffi::OsString>,
    /// The solutions' files, while a course is open.
    pub exercises: Vec<PathBuf>,
    pub clipboard: String,
    pub notices: Vec<Notice>,
    /// The first is on screen and takes every key, and the others wait their turn.
    pub dialogs: VecDeque<Dialog>,
    pub pending_dialogs: PendingDialogs,
    pub(super) attention: Attention,
    /// Time since the session began, as of the event being handled.
    pub now: Duration,
    /// Whether any feature had work under way, as of that event too.
    pub is_busy: bool,
}

impl Workspace {
    pub fn new(folder: PathBuf, login: Login) -> Self {
        Self {
            folder,
            buffers: Buffers::default(),
            layout: Layout::default(),
            settings: Settings::default(),
            keymap: Keymap::default(),
            theme: Theme::default(),
            login,
            attached: true,
            presenting: false,
            in_demo: false,
            debugged_launch: None,
            gpus: None,
            job_gpus: None,
            tools: Tools::Login,
            holding: Holding::Nothing,
            arguments: Vec::new(),
            exercises: Vec::new(),
            clipboard: String::new(),
            notices: Vec::new(),
            dialogs: VecDeque::new(),
            pending_dialogs: PendingDialogs::default(),
            attention: Attention::Waiting,
            now: Duration::ZERO,
            is_busy: false,
        }
    }

    /// The login's variables, with the project's modules loaded: for whatever builds or runs.
    pub fn environment(&self) -> &Environment {
        match &self.tools {
            Tools::WithModules(environment) => environment,
            Tools::Login | Tools::Loading => &self.login.environment,
        }
    }

    /// The scheduler that programs are set to run with.
    pub fn scheduler(&self) -> Option<Scheduler> {
        self.settings.run.on(&self.login.environment).scheduler()
    }

    pub fn job_request(&self, mode: JobMode) -> Option<JobRequest> {
        Some(JobRequest {
            scheduler: self.scheduler()?,
            settings: self.settings.scheduler.clone(),
            mode,
        })
    }

    /// The GPUs to show: the job's while one runs, and otherwise this machine's.
    pub fn gpus_shown(&self) -> Option<&gpu::Reading> {
        self.job_gpus
            .as_ref()
            .map(|job| &job.reading)
            .or(self.gpus.as_ref())
    }

    pub fn inform(&mut self, text: impl Into<String>) {
        self.notify(Role::Info, text.into());
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.notify(Role::Warning, text.into());
    }

    pub fn error(&mut self, text: impl Into<String>) {
        self.notify(Role::Error, text.into());
    }

    /// Only a dialog that is the direct answer to a key takes the keys at once.
    pub fn ask(&mut self, dialog: impl Into<Dialog>) {
        let dialog = dialog.into();
        match self.attention {
            Attention::Acting => {
                self.pending_dialogs.withdraw(dialog.title());
                self.dialogs.push_back(dialog);
            }
            Attention::Waiting if self.dialogs.is_empty() => self.pending_dialogs.preview(dialog),
            Attention::Waiting | Attention::Elsewhere => self.ask_in_footer(dialog),
        }
    }

    /// For a list that was the whole point of the user's command, and had to be fetched.
    pub fn ask_as_requested(&mut self, dialog: impl Into<Dialog>) {
        match self.attention {
            Attention::Waiting if self.dialogs.is_empty() => self.dialogs.push_back(dialog.into()),
            _ => self.ask(dialog),
        }
    }

    /// For a question that no command led to. It never opens by itself.
    pub fn ask_in_footer(&mut self, dialog: impl Into<Dialog>) {
        let dialog = dialog.into();
        if self
            .dialogs
            .iter()
            .all(|open| open.title() != dialog.title())
        {
            self.pending_dialogs.list(dialog);
        }
    }

    pub(super) fn open_pending_dialog(&mut self) {
        self.dialogs.extend(self.pending_dialogs.take_first());
    }

    /// A path as the user should see it: from the open folder, where it is inside.
    pub fn shorten<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.folder).unwrap_or(path)
    }

    /// The path that a buffer is compiled under.
    pub fn path_of(&self, buffer: &super::Buffer) -> PathBuf {
        let untitled = || self.folder.join(buffer.name());
        buffer.path.clone().unwrap_or_else(untitled)
    }

    fn notify(&mut self, role: Role, text: String) {
        self.notices.retain(|notice| notice.text != text);
        if self.notices.len() == MOST_NOTICES {
            self.notices.remove(0);
        }
        self.notices.push(Notice { role, text });
    }
}
