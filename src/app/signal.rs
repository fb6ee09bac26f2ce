//! What features tell each other. Every feature hears every signal.

use std::path::PathBuf;
use std::sync::Arc;

use super::{BufferId, Command, Event, Key, Pane};
use crate::compile::{Build, Component, Diagnostic, KernelUsage, Target};
use crate::demo::{Run, Screen};
use crate::emulator::Progress;
use crate::emulator::streams::Schedule;
use crate::geometry::Shape;
use crate::host::links::Link;
use crate::lessons::KnownLaunch;
use crate::run::launches::{Recording, Unrecorded};
use crate::run::ncu::Choice;
use crate::settings::Change;
use crate::text::{Completion, Position};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub path: PathBuf,
    pub position: Option<Position>,
}

/// Who asked for a build or found some problems, so that each hears only its own answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Learn,
    Run,
    Assembly,
    Profile,
    Trace,
    Gdb,
    Capture,
}

/// What follows an exercise's check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterCheck {
    Judge,
    /// Shows the picture even of a solution that is right.
    Trace,
    /// Opens the debugger where it fails, if it still does.
    Debug,
}

/// What a subcommand opened the IDE for.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Intent {
    /// Follows this user's class.
    Watch(String),
    /// Presents the demo with this name, or in the file at this absolute path.
    Demo(std::ffi::OsString),
    /// Opens the pack at this absolute path, or else the built-in course.
    Learn {
        pack: Option<std::ffi::OsString>,
        exercise: Option<usize>,
    },
    /// Shows every pane but the editor, beside the user's own.
    NoEditor,
    /// Shows these files, some of them at a place.
    GoTo(Vec<(std::ffi::OsString, Option<Position>)>),
}

#[derive(Clone, Debug)]
pub enum Signal {
    // Sent by the state and the runtime.
    /// A terminal attached and named these files. The first one also starts the session.
    Attached(Vec<PathBuf>),
    /// Follows `Attached`.
    Intended(Intent),
    /// The terminal is gone: write the drafts now, and stop work that only feeds the screen.
    Detached,
    /// The last signal. Its effects are finished before the process exits.
    Closing,
    /// A buffer's text changed, or the buffer is new.
    Edited(BufferId),
    /// The marks or notes on some buffer's lines changed.
    Annotated,
    /// Another buffer, or none, is now the active one.
    Activated,
    CursorMoved,
    /// A click left of this line's number, in the active buffer.
    GutterClicked(usize),
    /// While presenting: this key is about to run this command.
    Pressed(Key, Command),
    /// Scrolls these lines of the active buffer into the middle of the editor.
    Reveal(std::ops::RangeInclusive<usize>),
    /// A pane appeared, went, changed size or took the focus.
    LayoutChanged,
    SettingsChanged,
    /// Asks for a settings file to be changed. `SettingsChanged` follows.
    ChangeSettings(Change),

    // Completion.
    /// The user asked for completions at the cursor.
    CompletionsWanted,
    /// More completions for the word at the cursor, as it is now.
    CompletionsFound(Vec<Completion>),

    // Files.
    /// Shows a file in the editor, and opens it first if need be.
    Open(Location),
    /// The user has chosen to see this buffer. One that merely comes next does not count.
    BroughtUp(BufferId),
    /// Opens a file and leaves the screen as it is. One `OpenedBehind` answers, on failure too.
    OpenBehind(PathBuf),
    OpenedBehind,
    /// Saves every changed buffer that has a file, but for those that a demo edits.
    SaveAll,
    Save(BufferId),
    /// Saves a buffer that has a file, in UTF-8 from now on.
    SaveAsUtf8(BufferId),
    Saved(BufferId),
    /// A command of Vim's on files, such as `:w`.
    Ex(crate::text::vim::ExRequest),
    /// A command has waited long enough for its files to be saved.
    SavesOverdue,

    /// Asks for the places in files that this pane's text names. `LinksFound` answers.
    LinksWanted(Pane),
    LinksFound(Vec<Link>),

    // Building.
    /// Builds what is on screen. `Built` answers.
    BuildWanted(Origin, Target),
    BuildUnwanted(Origin),
    /// Offers to install a tool that no build is waiting for.
    InstallWanted(Component),
    /// With nothing if the build was refused, replaced or cancelled.
    Built(Origin, Option<Build>),
    /// A build of this file for a GPU, whoever asked for it, gave its kernels' figures.
    KernelsBuilt(PathBuf, Vec<KernelUsage>),
    /// Replaces the rows that this origin has in Problems.
    Found(Origin, Vec<Diagnostic>),

    // Launch files.
    /// A build waits for the launch file of a kernel that no program launches. `LaunchMade` answers.
    LaunchWanted(Box<crate::launch::Draft>),
    /// With whether there now is one.
    LaunchMade(bool),
    /// Saves a launch of the last run: its kernel, its number among that kernel's, and where it ran.
    CaptureWanted(String, u64, crate::host::On),

    // GPUs.
    /// Asks for a fresh reading, even while the pane is hidden. `GpusRead` answers.
    GpusWanted,
    /// The workspace holds a new reading.
    GpusRead,

    // The Grid pane.
    /// Draws this shape for the kernel of this name.
    ShowLaunch(String, Shape),
    /// How code that is not in this buffer launches its kernels.
    LaunchesKnown(BufferId, Vec<KnownLaunch>),

    // Exercises.
    /// A key that would build or run the exercise on screen, which only its checker can.
    ExerciseRun(AfterCheck),

    // Clusters.
    /// Modules have finished loading, or are no longer wanted.
    ToolsReady,
    HoldChanged,
    /// A run has gone to a scheduler.
    JobStarted,
    /// The workspace holds a new reading from the job's node.
    JobGpusRead,
    JobEnded,

    // Tracing.
    /// Runs a program in the emulator, and shows a picture of it.
    TraceWanted(super::picture::Request),
    /// Shows a part of the trace that is there. It runs nothing.
    PictureWanted(super::picture::PictureFocus),
    /// The trace has begun, grown or ended.
    Traced(super::traced::Traced),
    /// Opens the debugger at a place. If this code has no trace, that runs the program.
    DebugWanted(super::traced::DebugFocus),

    // Demos.
    /// A step's code is in place, and has been traced if its view needs that.
    ScreenChosen(Box<Screen>),
    /// Asks what a pane shows. `ScreenDescribed` answers, unless no step can show it.
    ScreenWanted(Pane),
    ScreenDescribed(Box<Screen>),
    /// Ends the last step's run, and starts this one. It saves nothing.
    StepRun(Option<Run>),

    // Running.
    /// The user's program started, as the leader of this process group.
    RunStarted(u32),
    RunEnded,
    /// A demo has come to another program, so the last run's output no longer belongs.
    RunOutdated,
    /// All that has been typed to the program in this buffer during its run.
    RunInput(BufferId, String),
    /// A line for the Output pane about the run that just ended.
    RunRemark(String),
    /// What the run that just ended did on the GPU. With nothing if no recorder watched it.
    Recorded(Option<Result<Arc<Recording>, Unrecorded>>),
    /// In place of `Recorded`, for a run on the CPU.
    Scheduled(Arc<Schedule>),
    /// How far a long run on the CPU has got, whoever started it.
    Emulating(Option<Progress>),
    ProfileWanted(Choice),
}

impl From<Signal> for Event {
    fn from(signal: Signal) -> Self {
        Self::Signal(signal)
    }
}
