//! The attached terminal: what it shows, and when it may be sent more.

use std::time::Duration;

use tokio::time::Instant;

use super::link::Link;
use crate::app::{Event, Input, State};
use crate::session::protocol::ToClient;
use crate::session::screen::{self, Screen};
use crate::session::terminal::Terminal;
use crate::ui::{self, Frame};

/// The pace of changes that the user did not cause. A key's echo never waits.
const FRAME_TIME: Duration = Duration::from_millis(33);

pub(super) struct Viewer {
    pub link: Link,
    terminal: Terminal,
    screen: Screen,
    /// The frame that the user sees, for finding what a click hit.
    frame: Option<Frame>,
    drawn_at: Instant,
    due: Option<Instant>,
    /// A frame has been sent and not yet written. Changes meanwhile fold into the next one.
    in_flight: bool,
    copied: Option<String>,
}

impl Viewer {
    pub(super) fn new(link: Link, terminal: Terminal) -> Self {
        let now = Instant::now();
        Self {
            link,
            terminal,
            screen: Screen::default(),
            frame: None,
            drawn_at: now - FRAME_TIME,
            due: Some(now),
            in_flight: false,
            copied: None,
        }
    }

    pub(super) fn events(&mut self, input: Input) -> Vec<Event> {
        self.hurry();
        match &self.frame {
            Some(frame) => frame.events(input),
            None => vec![Event::Input(input)],
        }
    }

    pub(super) fn state_changed(&mut self) {
        self.due.get_or_insert(self.drawn_at + FRAME_TIME);
    }

    fn hurry(&mut self) {
        self.due = Some(Instant::now());
    }

    pub(super) fn forget_screen(&mut self) {
        self.screen = Screen::default();
        self.hurry();
    }

    pub(super) fn frame_written(&mut self) {
        self.in_flight = false;
    }

    pub(super) fn copy(&mut self, text: &str) {
        self.copied = Some(screen::copy(text));
    }

    pub(super) fn next_frame(&self) -> Option<Instant> {
        self.due.filter(|_| !self.in_flight)
    }

    pub(super) fn draw(&mut self, state: &State) {
        let frame = ui::render(state);
        let mut bytes = self
            .screen
            .update(&frame, self.terminal.with(&state.workspace.settings.ui));
        bytes.extend(self.copied.take());
        (self.frame, self.due, self.drawn_at) = (Some(frame), None, Instant::now());
        if !bytes.is_empty() {
            self.in_flight = true;
            self.link.send(ToClient::Frame(bytes));
        }
    }
}
