//! The Launches pane only shows what a run recorded, and so has no work of its own.

use super::{Host, Worker};
use crate::app::launches::Effect;

#[derive(Default)]
pub struct Launches;

impl Worker for Launches {
    type Effect = Effect;

    fn perform(&mut self, Effect(never): Effect, _host: &Host) {
        match never {}
    }
}
