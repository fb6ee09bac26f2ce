//! Runs the files feature's effects.

use super::{Host, Worker};
use crate::app::files::Effect;

#[derive(Default)]
pub struct Files {}

impl Worker for Files {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, _host: &Host) {
        match effect {}
    }
}
