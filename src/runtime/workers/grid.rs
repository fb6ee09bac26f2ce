//! Runs the grid feature's effects.

use super::{Host, Worker};
use crate::app::grid::Effect;

#[derive(Default)]
pub struct Grid {}

impl Worker for Grid {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, _host: &Host) {
        match effect {}
    }
}
