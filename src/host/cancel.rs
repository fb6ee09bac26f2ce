//! Stopping work from another thread.

use std::sync::{Arc, Mutex};

use nix::sys::signal::Signal;

use super::Control;
use super::error::Error;
use crate::locks::lock;

/// Stops the work that was given a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Mutex<State>>);

/// How a child is ended when its work is cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopping {
    AtOnce,
    /// It has time to tidy up, unless it is cancelled again.
    Gently,
}

#[derive(Clone, Copy, Debug)]
enum Cause {
    Cancel,
    Signal(Signal),
}

#[derive(Debug, Default)]
struct State {
    cause: Option<Cause>,
    children: Vec<(u64, Control, Stopping)>,
    adopted: u64,
}

/// The child is within the cancel's reach until this is dropped.
pub struct Adoption<'a>(&'a Cancel, u64);

impl Cancel {
    pub fn cancel(&self) {
        self.trigger(Cause::Cancel);
    }

    /// Cancels, but a program gets this signal, and decides for itself what to do.
    pub fn pass_on(&self, signal: Signal) {
        self.trigger(Cause::Signal(signal));
    }

    pub fn check(&self) -> Result<(), Error> {
        lock(&self.0)
            .cause
            .map_or(Ok(()), |_| Err(Error::Cancelled))
    }

    pub fn adopt(&self, child: &Control, stopping: Stopping) -> Adoption<'_> {
        let mut state = lock(&self.0);
        state.cause.inspect(|cause| cause.reach(child, stopping));
        state.adopted += 1;
        let number = state.adopted;
        state.children.push((number, child.clone(), stopping));
        Adoption(self, number)
    }

    fn trigger(&self, cause: Cause) {
        let mut state = lock(&self.0);
        let before = state.cause.replace(cause);
        for (_, child, stopping) in &state.children {
            match (before, cause) {
                (Some(_), Cause::Cancel) => child.kill(),
                _ => cause.reach(child, *stopping),
            }
        }
    }
}

impl Cause {
    fn reach(self, child: &Control, stopping: Stopping) {
        match self {
            Self::Signal(signal) if stopping == Stopping::Gently => child.signal(signal),
            _ => stopping.apply(child),
        }
    }
}

impl Stopping {
    pub fn apply(self, child: &Control) {
        match self {
            Self::AtOnce => child.kill(),
            Self::Gently => child.stop(),
        }
    }
}

impl Drop for Adoption<'_> {
    fn drop(&mut self) {
        let Self(cancel, number) = self;
        lock(&cancel.0).children.retain(|child| child.0 != *number);
    }
}
