//! What a feature may do while it handles an event.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use super::{Effect, Event, Signal, Workspace};

/// Names a timer, so that starting it again replaces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Timer(pub &'static str);

/// The workspace, plus a place to leave effects and further events.
pub struct Context<'a> {
    workspace: &'a mut Workspace,
    pub(super) effects: Vec<Effect>,
    pub(super) queue: VecDeque<Event>,
}

impl<'a> Context<'a> {
    pub(super) fn new(workspace: &'a mut Workspace) -> Self {
        Self {
            workspace,
            effects: Vec::new(),
            queue: VecDeque::new(),
        }
    }

    pub fn effect(&mut self, effect: impl Into<Effect>) {
        self.effects.push(effect.into());
    }

    /// Tells every feature, this one included, before the update returns.
    pub fn signal(&mut self, signal: Signal) {
        self.send(signal);
    }

    /// Handles another event before the update returns.
    pub fn send(&mut self, event: impl Into<Event>) {
        self.queue.push_back(event.into());
    }

    pub fn after(&mut self, timer: Timer, delay: Duration, event: impl Into<Event>) {
        self.effect(Effect::StartTimer(timer, delay, Box::new(event.into())));
    }

    pub fn stop_timer(&mut self, timer: Timer) {
        self.effect(Effect::StopTimer(timer));
    }

    /// Copies to our own clipboard and to the terminal's.
    pub fn copy(&mut self, text: String) {
        self.clipboard.clone_from(&text);
        self.effect(Effect::Copy(text));
    }
}

impl Deref for Context<'_> {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        self.workspace
    }
}

impl DerefMut for Context<'_> {
    fn deref_mut(&mut self) -> &mut Workspace {
        self.workspace
    }
}
