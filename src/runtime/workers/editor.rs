//! Runs the editor feature's effects.

use super::{Host, Worker};
use crate::app::editor::Effect;

#[derive(Default)]
pub struct Editor {}

impl Worker for Editor {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, _host: &Host) {
        match effect {}
    }
}
