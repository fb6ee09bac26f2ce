//! The IDE in this process: keys in, screen out.
//!
//! By default nothing does any I/O, and effects pile up for the test to inspect. After
//! [`Ide::live`] the real workers run them.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Size;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use unicode_width::UnicodeWidthStr;
use warpdeck::app::{Effect, Event, Input, Login, Signal, State, Timer, Workspace};
use warpdeck::folders::Folders;
use warpdeck::host::Environment;
use warpdeck::runtime::{Host, Workers};
use warpdeck::text::Document;
use warpdeck::theme::ColourDepth;
use warpdeck::ui::{self, Frame};

use super::{PATIENCE, keys};

pub const PROJECT: &str = "/project";
/// On screen while a dialog shows and takes no keys yet.
pub const PREVIEW: &str = "Opens in a moment";

struct Live {
    workers: Workers,
    host: Host,
    events: UnboundedReceiver<Event>,
    runs: fn(&Effect) -> bool,
}

pub struct Ide {
    pub state: State,
    /// Effects that nothing has run.
    pub effects: Vec<Effect>,
    timers: Vec<(Timer, Duration, Event)>,
    now: Duration,
    live: Option<Live>,
}

impl Ide {
    pub fn new(width: u16, height: u16) -> Self {
        let login = Login {
            environment: Environment::default(),
            colours: ColourDepth::Palette,
        };
        let state = State::new(Workspace::new(PROJECT.into(), login));
        let mut ide = Self {
            state,
            effects: Vec::new(),
            timers: Vec::new(),
            now: Duration::ZERO,
            live: None,
        };
        ide.resize(width, height);
        ide
    }

    /// Opens a buffer with this text, as if it had been read from the project's folder.
    pub fn with_file(mut self, name: &str, text: &str) -> Self {
        let path = self.state.workspace.folder.join(name);
        self.state
            .workspace
            .buffers
            .open(Some(path), Document::new(text));
        self.send(Signal::SettingsChanged);
        self
    }

    /// Starts the real workers, with `home` as both the home and the open folder.
    pub fn live(mut self, home: &Path, environment: Environment, files: &[&str]) -> Self {
        let (sender, events) = unbounded_channel();
        self.live = Some(Live {
            workers: Workers::default(),
            host: Host::new(Folders::under(home), sender),
            events,
            runs: |_| true,
        });
        self.state.workspace.folder = home.to_owned();
        self.state.workspace.login.environment = environment;
        self.send(Signal::Attached(
            files
                .iter()
                .map(|file| home.join(file))
                .collect::<Vec<PathBuf>>(),
        ));
        self
    }

    pub fn send(&mut self, event: impl Into<Event>) -> &mut Self {
        for effect in self.state.update(event.into(), self.now) {
            let effect = match &mut self.live {
                Some(live) if (live.runs)(&effect) => live.workers.perform(effect, &live.host),
                _ => Some(effect),
            };
            if let Some(Effect::StartTimer(timer, ..) | Effect::StopTimer(timer)) = &effect {
                self.timers.retain(|(pending, ..)| pending != timer);
            }
            match effect {
                Some(Effect::StartTimer(timer, delay, event)) => {
                    self.timers.push((timer, self.now + delay, *event))
                }
                Some(Effect::StopTimer(_)) | None => {}
                Some(other) => self.effects.push(other),
            }
        }
        self
    }

    /// From now on the workers get only these effects.
    pub fn runs_only(&mut self, runs: fn(&Effect) -> bool) {
        self.live
            .as_mut()
            .expect("only a live IDE has workers")
            .runs = runs;
    }

    /// Handles what the workers have sent so far.
    pub fn take_answers(&mut self) -> &mut Self {
        while let Some(event) = self
            .live
            .as_mut()
            .and_then(|live| live.events.try_recv().ok())
        {
            self.send(event);
        }
        self
    }

    /// Hands an effect straight to its real worker.
    pub fn perform(&mut self, effect: impl Into<Effect>) -> &mut Self {
        let live = self.live.as_mut().expect("only a live IDE has workers");
        live.workers.perform(effect.into(), &live.host);
        self
    }

    pub fn input(&mut self, input: Input) -> &mut Self {
        let events = match input {
            Input::Mouse(_) => self.frame().events(input),
            _ => vec![Event::Input(input)],
        };
        events.into_iter().fold(self, |ide, event| ide.send(event))
    }

    pub fn keys(&mut self, script: &str) -> &mut Self {
        keys::parse(script)
            .into_iter()
            .fold(self, |ide, key| ide.input(Input::Key(key)))
    }

    /// Runs a command by its title, through the palette.
    pub fn palette(&mut self, title: &str) -> &mut Self {
        self.keys("<ctrl+p>")
            .input(Input::Paste(title.to_owned()))
            .keys("\n")
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.input(Input::Resize(Size::new(width, height)))
    }

    pub fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        self.input(Input::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }))
    }

    pub fn click(&mut self, column: u16, row: u16) -> &mut Self {
        self.mouse(MouseEventKind::Down(MouseButton::Left), column, row);
        self.mouse(MouseEventKind::Up(MouseButton::Left), column, row)
    }

    #[track_caller]
    pub fn click_on(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        let found = screen
            .lines()
            .zip(0..)
            .find_map(|(line, row)| Some((line[..line.find(text)?].width(), row)));
        let (column, row) = found.unwrap_or_else(|| panic!("{text:?} is not on screen:\n{screen}"));
        self.click(column as u16, row)
    }

    /// Moves the clock on, and fires the timers that fall due.
    pub fn pass(&mut self, time: Duration) -> &mut Self {
        let end = self.now + time;
        while let Some(next) = (0..self.timers.len())
            .filter(|i| self.timers[*i].1 <= end)
            .min_by_key(|i| self.timers[*i].1)
        {
            let (_, due, event) = self.timers.remove(next);
            self.now = due;
            self.send(event);
        }
        self.now = end;
        self
    }

    /// Lets the workers and the real clock run until `done`.
    #[track_caller]
    pub fn wait_until(&mut self, done: impl Fn(&Self) -> bool) -> &mut Self {
        const STEP: Duration = Duration::from_millis(20);
        let start = Instant::now();
        while !done(self) {
            assert!(
                start.elapsed() < PATIENCE,
                "waited in vain on:\n{}",
                self.screen()
            );
            match self
                .live
                .as_mut()
                .expect("only a live IDE can be waited on")
                .events
                .try_recv()
            {
                Ok(event) => self.send(event),
                Err(_) => {
                    std::thread::sleep(STEP);
                    self.pass(STEP)
                }
            };
        }
        self
    }

    /// As a user would, this also waits for a dialog that is opening.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(|ide| {
            let screen = ide.screen();
            screen.contains(text) && !screen.contains(PREVIEW)
        })
    }

    pub fn frame(&self) -> Frame {
        ui::render(&self.state)
    }

    pub fn screen(&self) -> String {
        let cells = self.frame().cells;
        let row = |y| {
            let mut line = String::new();
            let mut x = 0;
            while x < cells.area.width {
                line.push_str(cells[(x, y)].symbol());
                x += cells[(x, y)].symbol().width().clamp(1, 2) as u16;
            }
            line.trim_end().to_owned()
        };
        (0..cells.area.height)
            .map(row)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The screen without its footer, which changes with every feature: for snapshots.
    pub fn panes(&self) -> String {
        self.screen()
            .rsplit_once('\n')
            .map(|(panes, _)| panes.to_owned())
            .unwrap_or_default()
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(
            screen.contains(text),
            "{text:?} is not on screen:\n{screen}"
        );
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(text), "{text:?} is on screen:\n{screen}");
        self
    }

    /// Draws the present state at sizes from 1×1 up, and goes back to the size it had.
    pub fn draws_at_every_size(&mut self) -> &mut Self {
        let was = self.state.workspace.layout.size();
        for width in (1..=12).chain([20, 33, 47, 80, 100]) {
            for height in (1..=7).chain([11, 24]) {
                let frame = self.resize(width, height).frame();
                assert_eq!(frame.cells.area.as_size(), Size::new(width, height));
                assert!(
                    frame
                        .cells
                        .content
                        .iter()
                        .all(|cell| !cell.symbol().contains(char::is_control))
                );
            }
        }
        self.resize(was.width, was.height)
    }

    /// The active buffer's text.
    pub fn text(&self) -> String {
        self.state
            .workspace
            .buffers
            .active()
            .expect("a buffer is open")
            .document
            .text()
            .to_string()
    }
}

impl Drop for Ide {
    fn drop(&mut self) {
        if self.live.is_some() && !std::thread::panicking() {
            self.send(Signal::Closing);
        }
        if let Some(live) = &mut self.live {
            live.workers.finish();
        }
    }
}
