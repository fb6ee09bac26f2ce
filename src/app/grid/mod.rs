//! The grid feature.

use super::commands::commands;
use super::{Context, Feature};

commands! {}

#[derive(Debug)]
pub enum Event {}

#[derive(Debug)]
pub enum Effect {}

#[derive(Default)]
pub struct Grid {}

impl Feature for Grid {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, _cx: &mut Context) {
        match command {}
    }

    fn event(&mut self, event: Event, _cx: &mut Context) {
        match event {}
    }
}
