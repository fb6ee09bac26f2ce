//! What a feature is, and the list that turns all of them into one state, event and effect type.

use super::{Context, Pane, PaneInput, Signal, Workspace};
use crate::theme::Role;

/// A piece of the footer's left side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatusItem {
    pub text: String,
    pub role: Role,
    /// On the same scale as the footer's keys: the lowest ranks are dropped when it is tight.
    pub rank: u8,
}

impl StatusItem {
    pub fn new(text: impl Into<String>, role: Role, rank: u8) -> Self {
        Self {
            text: text.into(),
            role,
            rank,
        }
    }
}

/// A feature owns its state, and reaches the others only through the workspace and signals.
pub trait Feature: Default {
    type Command;
    type Event;

    fn command(&mut self, command: Self::Command, cx: &mut Context);

    /// The result of one of its effects, timers or dialogs, or a click on its view.
    fn event(&mut self, event: Self::Event, cx: &mut Context);

    /// Whether a command can run now. One that cannot is not offered, and its key passes on.
    fn enabled(&self, _command: Self::Command, _workspace: &Workspace) -> bool {
        true
    }

    /// Input for one of its panes that no command took.
    fn input(&mut self, _pane: Pane, _input: &PaneInput, _cx: &mut Context) {}

    fn signal(&mut self, _signal: &Signal, _cx: &mut Context) {}

    fn status(&self, _workspace: &Workspace) -> Vec<StatusItem> {
        Vec::new()
    }

    /// Whether it has work under way that a detached session should stay alive for.
    fn is_busy(&self) -> bool {
        false
    }

    /// Whether it is about to change the whole screen, which a first frame briefly waits for.
    fn is_settling(&self) -> bool {
        false
    }
}

/// Takes one line a feature: `module: Type, [its panes];`. Each module exports that type,
/// `Command` and `COMMANDS`, `Event` and `Effect`.
macro_rules! features {
    ($($module:ident: $name:ident, [$($pane:ident),*];)*) => {
        #[derive(Default)]
        pub struct Features { $(pub $module: $module::$name),* }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Command { $($name($module::Command)),* }

        #[derive(Debug)]
        #[allow(clippy::large_enum_variant, reason = "events are moved once, not stored in bulk")]
        pub enum Event {
            Input(Input),
            Command(Command),
            Signal(Signal),
            /// A click on the open picker's match at this position.
            Picked(usize),
            $($name($module::Event)),*
        }

        /// Work for the runtime, as plain data.
        #[derive(Debug)]
        #[allow(clippy::large_enum_variant, reason = "effects are moved once, not stored in bulk")]
        pub enum Effect {
            /// Sends the event after the delay, in place of whatever this timer was to send.
            StartTimer(Timer, std::time::Duration, Box<Event>),
            StopTimer(Timer),
            /// Puts text on the clipboard of the user's own machine.
            Copy(String),
            Redraw,
            Suspend,
            Detach,
            Exit,
            $($name($module::Effect)),*
        }

        $(
            impl From<$module::Command> for Command {
                fn from(command: $module::Command) -> Self { Self::$name(command) }
            }
            impl From<$module::Command> for Event {
                fn from(command: $module::Command) -> Self { Self::Command(command.into()) }
            }
            impl From<$module::Event> for Event {
                fn from(event: $module::Event) -> Self { Self::$name(event) }
            }
            impl From<$module::Effect> for Effect {
                fn from(effect: $module::Effect) -> Self { Self::$name(effect) }
            }
        )*

        impl Command {
            fn rows() -> Vec<(Self, commands::Spec)> {
                let mut rows = Vec::new();
                $(rows.extend($module::COMMANDS.iter().map(|&(command, spec)| (Self::$name(command), spec)));)*
                rows
            }
        }

        impl Features {
            fn command(&mut self, command: Command, cx: &mut Context) {
                match command { $(Command::$name(command) => self.$module.command(command, cx)),* }
            }

            fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
                match command { $(Command::$name(command) => self.$module.enabled(command, workspace)),* }
            }

            fn event(&mut self, event: Event, cx: &mut Context) {
                match event {
                    $(Event::$name(event) => self.$module.event(event, cx),)*
                    other => cx.send(other),
                }
            }

            fn input(&mut self, pane: Pane, input: &PaneInput, cx: &mut Context) {
                match pane { $($(Pane::$pane => self.$module.input(pane, input, cx),)*)* }
            }

            fn signal(&mut self, signal: &Signal, cx: &mut Context) {
                $(self.$module.signal(signal, cx);)*
            }

            pub fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
                // A class covers the user's own files, and so what is said of them.
                if workspace.layout.focused() == Pane::Class {
                    let items = [self.workbench.status(workspace), self.share.status(workspace), self.follow.status(workspace), self.cluster.status(workspace)];
                    return items.into_iter().flatten().collect();
                }
                [$(self.$module.status(workspace)),*].into_iter().flatten().collect()
            }

            pub fn is_busy(&self) -> bool {
                $(self.$module.is_busy())||*
            }

            pub fn is_settling(&self) -> bool {
                $(self.$module.is_settling())||*
            }
        }
    };
}
pub(super) use features;
