//! Runs the gpus feature's effects.

use super::{Host, Worker};
use crate::app::gpus::Effect;

#[derive(Default)]
pub struct Gpus {}

impl Worker for Gpus {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, _host: &Host) {
        match effect {}
    }
}
