//! Runs the problems feature's effects.

use super::{Host, Worker};
use crate::app::problems::Effect;

#[derive(Default)]
pub struct Problems {}

impl Worker for Problems {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, _host: &Host) {
        match effect {}
    }
}
