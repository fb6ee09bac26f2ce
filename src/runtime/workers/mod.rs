//! One worker a feature. A worker does the I/O that its feature's effects ask for, off the event
//! loop, and answers with events.

mod assembly;
mod assist;
mod cluster;
mod compare;
mod debug;
mod doctor;
mod editor;
mod files;
mod follow;
mod git;
mod gpus;
mod grid;
mod launch;
mod launches;
mod learn;
mod output;
mod present;
mod problems;
mod profile;
mod search;
mod share;
mod shell;
mod sweep;
mod trace;
mod tree;
mod workbench;

pub use doctor::examine;

use super::host::Host;
use crate::app::Effect;

pub trait Worker: Default {
    type Effect;

    /// Must not block: it runs between a key and its echo.
    fn perform(&mut self, effect: Self::Effect, host: &Host);

    /// Runs once before the process exits: finishes writes and ends child processes.
    fn finish(&mut self) {}
}

macro_rules! workers {
    ($($module:ident: $name:ident;)*) => {
        #[derive(Default)]
        pub struct Workers { $($module: $module::$name),* }

        impl Workers {
            /// Starts a feature's effect, and hands back any other.
            pub fn perform(&mut self, effect: Effect, host: &Host) -> Option<Effect> {
                match effect {
                    $(Effect::$name(effect) => self.$module.perform(effect, host),)*
                    other => return Some(other),
                }
                None
            }

            pub fn finish(&mut self) {
                $(self.$module.finish();)*
            }
        }
    };
}

workers! {
    files: Files;
    workbench: Workbench;
    share: Share;
    follow: Follow;
    present: Present;
    editor: Editor;
    assist: Assist;
    git: Git;
    assembly: Assembly;
    tree: Tree;
    search: Search;
    problems: Problems;
    output: Output;
    grid: Grid;
    trace: Trace;
    debug: Debugger;
    learn: Learn;
    gpus: Gpus;
    cluster: Cluster;
    launch: Launch;
    launches: Launches;
    profile: Profiler;
    sweep: Sweeper;
    compare: Comparer;
    shell: Shell;
    doctor: Doctor;
}
