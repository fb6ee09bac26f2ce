//! The IDE's state and its one way of changing: [`State::update`], which does no I/O.

mod buffers;
pub mod commands;
mod context;
pub mod dialog;
mod empty;
mod feature;
mod input;
pub mod layout;
mod pane;
pub mod picture;
pub mod preparation;
mod running;
pub mod scene;
mod scroll;
pub mod scrollback;
pub mod severity;
mod signal;
mod state;
pub mod viewport;
mod workspace;

pub mod assembly;
pub mod assist;
pub mod cluster;
pub mod doctor;
pub mod editor;
pub mod files;
pub mod follow;
pub mod gpus;
pub mod grid;
pub mod launches;
pub mod learn;
pub mod output;
pub mod present;
pub mod problems;
pub mod profile;
pub mod search;
pub mod share;
pub mod sweep;
pub mod trace;
pub mod tree;
pub mod workbench;

pub use buffers::{Access, Buffer, BufferId, Buffers};
pub use commands::Key;
pub use context::{Context, Timer};
pub use feature::{Feature, StatusItem};
pub use input::{Input, Mouse, PaneInput};
pub use pane::{Dock, Pane, Presence};
pub use scroll::Scroll;
pub use signal::{AfterCheck, Intent, Location, Origin, Signal};
pub use state::State;
pub use workspace::{Holding, JobGpus, Login, Notice, Tools, Workspace};

feature::features! {
    workbench: Workbench, [];
    share: Share, [];
    follow: Follow, [Class];
    present: Present, [];
    files: Files, [];
    editor: Editor, [Editor];
    assist: Assist, [];
    assembly: Assembly, [Assembly];
    cluster: Cluster, [];
    tree: Tree, [Files];
    search: Search, [Search];
    problems: Problems, [Problems];
    output: Output, [Output];
    grid: Grid, [Grid];
    trace: Trace, [Trace];
    learn: Learn, [Learn];
    gpus: Gpus, [Gpus];
    launches: Launches, [Launches];
    profile: Profiler, [Profile];
    sweep: Sweeper, [Sweep];
    doctor: Doctor, [Doctor];
}
