//! Making launch files: by a form for a kernel with no `main`, and by capturing a program's launch.

mod capturing;
mod form;

use std::path::PathBuf;

use super::commands::commands;
use super::preparation::IfFull;
use super::{Context, Feature, Location, Signal, StatusItem, Workspace};
use crate::compile::BuildRequest;
use crate::launch::KernelLaunch;
use crate::run::RunContext;
use crate::text::Snapshot;
use crate::theme::Role;
use capturing::Capturing;
pub use capturing::{Captured, Order};

commands! {
    Edit => "edit_launch", "Open or make this kernel's launch file", Global, [], Palette;
    Stop => "stop_capture", "Stop capturing", Global, ["ctrl+k"], Footer("Stop capture", 88);
}

/// Why a launch file is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A build waits for it.
    Run,
    Edit,
}

#[derive(Debug)]
pub enum Event {
    /// With nothing if the file has no kernel.
    Found(Option<KernelLaunch>),
    Filled(PathBuf, String, Purpose),
    Declined,
    Saved(PathBuf, Result<(), String>, Purpose),
    IfFull(IfFull),
    /// The user agrees to a capture of so many bytes.
    Allowed(u64),
    Captured(u32, Result<Captured, String>),
}

#[derive(Debug)]
pub enum Effect {
    /// For the kernel at this line of the request's source.
    Find(
        Box<(BuildRequest, RunContext)>,
        Vec<(PathBuf, Snapshot)>,
        usize,
    ),
    /// Never over a file that exists.
    Save(PathBuf, String, Purpose),
    Capture(Box<Order>),
    Stop,
}

#[derive(Default)]
pub struct Launch {
    capturing: Capturing,
}

impl Feature for Launch {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Edit => form::look_up(cx),
            Command::Stop => self.capturing.stop(cx),
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        match command {
            Command::Edit => workspace.code().next().is_some(),
            Command::Stop => self.is_busy(),
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Found(None) => cx.inform("This file has no kernel."),
            Event::Found(Some(KernelLaunch::Saved(path))) => open(path, cx),
            Event::Found(Some(KernelLaunch::Guessed(draft))) => {
                cx.ask_as_requested(form::form(*draft, Purpose::Edit))
            }
            Event::Filled(path, text, purpose) => cx.effect(Effect::Save(path, text, purpose)),
            Event::Declined => cx.signal(Signal::LaunchMade(false)),
            Event::Saved(path, saved, purpose) => form::saved(path, saved, purpose, cx),
            Event::IfFull(answer) => self.capturing.answer(answer, cx),
            Event::Allowed(bytes) => self.capturing.allow(bytes, cx),
            Event::Captured(id, result) => self.capturing.ended(id, result, cx),
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::LaunchWanted(draft) => {
                cx.ask_as_requested(form::form((**draft).clone(), Purpose::Run))
            }
            other => self.capturing.signal(other, cx),
        }
    }

    fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        // On a launch file itself, it goes without saying.
        let behind = workspace
            .launch_to_run()
            .filter(|it| Some(it.id) != workspace.buffers.active().map(|it| it.id));
        let items = [
            self.is_busy()
                .then(|| StatusItem::new("capturing…", Role::Accent, 85)),
            behind.map(|it| StatusItem::new(format!("runs {}", it.name()), Role::Accent, 79)),
        ];
        items.into_iter().flatten().collect()
    }

    fn is_busy(&self) -> bool {
        self.capturing.is_busy()
    }
}

fn open(path: PathBuf, cx: &mut Context) {
    cx.signal(Signal::Open(Location {
        path,
        position: None,
    }));
}
