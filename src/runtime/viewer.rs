//! The attached terminal: what it shows, and when it may be sent more.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use tokio::time::Instant;

use super::link::Link;
use crate::app::{Event, Input, State};
use crate::session::protocol::ToClient;
use crate::session::screen::{self, Screen};
use crate::session::terminal::Terminal;
use crate::ui::{self, Frame, echo};

/// The pace of changes that the user did not cause. A key's echo never waits.
const FRAME_TIME: Duration = Duration::from_millis(33);
/// How long the rest of a frame stays out of the way of a typed character's echo.
const ECHO_LEAD: Duration = Duration::from_millis(5);
/// Where the echo is all that changes in the code, the footer and the panes wait for a pause in the
/// typing, but for no longer than the second of these.
const TYPING_PAUSE: Duration = Duration::from_millis(120);
const LONGEST_WAIT: Duration = Duration::from_millis(500);

pub(super) struct Viewer {
    pub link: Link,
    /// Takes an echo at once, which saves waking the client. None while that is suspended.
    tty: Option<File>,
    terminal: Terminal,
    screen: Screen,
    /// The frame that the user sees, for finding what a click hit.
    frame: Option<Frame>,
    drawn_at: Instant,
    due: Option<Instant>,
    /// When a character was typed that has not been echoed yet.
    typed_at: Option<Instant>,
    before_typing: Option<echo::Before>,
    /// The same for the next character, until something else changes.
    after_typing: Option<echo::Before>,
    /// How many events there have been whose changes are not drawn, or put off.
    changes: usize,
    /// When the frame that typing has put off is due, and when it is at the latest.
    put_off: Option<(Instant, Instant)>,
    /// A frame has been sent and not yet written. Changes meanwhile fold into the next one.
    in_flight: bool,
    is_hurried: bool,
    copied: Option<String>,
}

impl Viewer {
    pub(super) fn new(link: Link, terminal: Terminal) -> Self {
        let now = Instant::now();
        Self {
            tty: link.terminal(),
            link,
            terminal,
            screen: Screen::default(),
            frame: None,
            drawn_at: now - FRAME_TIME,
            due: Some(now),
            typed_at: None,
            before_typing: None,
            after_typing: None,
            changes: 0,
            put_off: None,
            in_flight: false,
            is_hurried: false,
            copied: None,
        }
    }

    pub(super) fn events(&mut self, input: Input, state: &State) -> Vec<Event> {
        if echo::is_typing(&input, state) {
            let now = Instant::now();
            self.typed_at = Some(now);
            self.before_typing = match self.due {
                Some(_) => None,
                None => self.after_typing.take().or_else(|| echo::Before::of(state)),
            };
            self.due
                .get_or_insert((self.drawn_at + FRAME_TIME).max(now + ECHO_LEAD));
        } else {
            self.hurry();
        }
        match &self.frame {
            Some(frame) => frame.events(input),
            None => vec![Event::Input(input)],
        }
    }

    pub(super) fn state_changed(&mut self) {
        (self.changes, self.after_typing) = (self.changes + 1, None);
        self.due.get_or_insert(self.drawn_at + FRAME_TIME);
    }

    pub(super) fn has_put_off_a_frame(&self) -> bool {
        self.put_off.is_some()
    }

    fn hurry(&mut self) {
        (self.due, self.typed_at) = (Some(Instant::now()), None);
        self.is_hurried = true;
    }

    pub(super) fn forget_screen(&mut self) {
        self.screen = Screen::default();
        self.hurry();
    }

    pub(super) fn suspend(&mut self) {
        self.tty = None;
        self.link.send(ToClient::Suspend);
    }

    pub(super) fn resume(&mut self) {
        self.tty = self.link.terminal();
        self.forget_screen();
    }

    pub(super) fn use_side_margins(&mut self) {
        self.terminal.has_side_margins = true;
    }

    pub(super) fn has_drawn(&self) -> bool {
        self.frame.is_some()
    }

    pub(super) fn frame_written(&mut self) {
        self.in_flight = false;
    }

    pub(super) fn copy(&mut self, text: &str) {
        self.copied = Some(screen::copy(text));
    }

    pub(super) fn next_frame(&self) -> Option<Instant> {
        let put_off = self.put_off.map(|(due, _)| due);
        self.typed_at
            .or(self.due)
            .or(put_off)
            .filter(|_| !self.in_flight)
    }

    pub(super) fn draw(&mut self, state: &State) {
        let terminal = self.terminal.with(&state.workspace.settings.ui);
        if let Some(row) = self.draw_echo(state, terminal) {
            let written = self
                .tty
                .as_ref()
                .and_then(|mut it| it.write(row.as_bytes()).ok());
            self.send(row.as_bytes()[written.unwrap_or(0)..].into());
            return self.put_off_the_rest(state);
        }
        let mut bytes = self.draw_whole(state, terminal);
        bytes.extend(self.copied.take());
        self.send(bytes.into());
    }

    fn send(&mut self, bytes: Vec<u8>) {
        if !bytes.is_empty() {
            self.in_flight = true;
            self.link.send(ToClient::Frame(bytes));
        }
    }

    fn draw_echo(&mut self, state: &State, terminal: Terminal) -> Option<String> {
        self.typed_at.take()?;
        // With a whole frame overdue, steady typing on a slow link would put it off for ever.
        self.due.filter(|due| *due > Instant::now())?;
        let (frame, row) = echo::draw(state, self.frame.take()?)?;
        Some((self.screen).update_rows(self.frame.insert(frame), &[row], terminal))
    }

    fn put_off_the_rest(&mut self, state: &State) {
        let before = self.before_typing.take().filter(|_| self.changes == 1);
        self.after_typing = before.and_then(|it| it.after_one_row_changed(state));
        if self.after_typing.is_some() {
            let now = Instant::now();
            let latest = (self.put_off).map_or(now + LONGEST_WAIT, |(_, latest)| latest);
            self.put_off = Some((latest.min(now + TYPING_PAUSE), latest));
            (self.due, self.changes) = (None, 0);
        }
    }

    fn draw_whole(&mut self, state: &State, terminal: Terminal) -> String {
        let now = Instant::now();
        let was_hurried = std::mem::take(&mut self.is_hurried);
        (self.due, self.put_off, self.changes) = (None, None, 0);
        let bytes = (self.screen).update(self.frame.insert(ui::render(state)), terminal);
        // A key for the shell changes nothing by itself, and its echo is not to wait a frame.
        self.drawn_at = match was_hurried && bytes.is_empty() {
            true => now - FRAME_TIME,
            false => now,
        };
        bytes
    }
}
