//! Runs the output feature's effects.

use super::{Host, Worker};
use crate::app::output::Effect;

#[derive(Default)]
pub struct Output {}

impl Worker for Output {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, _host: &Host) {
        match effect {}
    }
}
