//! The screen and its scrollback, and what each order does to them. It does no I/O.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::grid::{Dimensions, Scroll};
use alacritty_terminal::index::{Column, Line, Point, Side};
use alacritty_terminal::selection::{Selection, SelectionType};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::{Config, Term, TermMode, viewport_to_point};
use alacritty_terminal::vi_mode::ViMotion;
use alacritty_terminal::vte::ansi::{self, CursorShape, Processor};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEventKind};
use ratatui::layout::{Position, Size};
use ratatui::style::{Color, Modifier, Style};

use super::{Mouse, Order, Picture, Run, encode};

const SCROLLBACK: usize = 5000;
const WHEEL_ROWS: i32 = 3;

/// What the emulator leaves for its thread to do.
pub(super) enum Request {
    Write(Vec<u8>),
    Copy(String),
    /// These lines, the newest first.
    ListLinks(Vec<String>),
    /// At this byte of this line.
    FollowLink(String, usize),
}

struct Listener(Sender<Request>);

impl EventListener for Listener {
    fn send_event(&self, event: Event) {
        let _ = self.0.send(match event {
            Event::PtyWrite(reply) => Request::Write(reply.into()),
            Event::ClipboardStore(_, text) => Request::Copy(text),
            _ => return,
        });
    }
}

struct Bounds(Size);

impl Dimensions for Bounds {
    fn total_lines(&self) -> usize {
        self.screen_lines()
    }

    fn screen_lines(&self) -> usize {
        self.0.height.max(1).into()
    }

    /// A wide character must fit.
    fn columns(&self) -> usize {
        self.0.width.max(2).into()
    }
}

pub(super) struct Emulator {
    term: Term<Listener>,
    parser: Processor,
    requests: Sender<Request>,
    /// Where the left button went down, until it is dragged.
    pressed: Option<Point>,
}

impl Emulator {
    pub fn new(size: Size) -> (Self, Receiver<Request>) {
        let (requests, receiver) = channel();
        let config = Config {
            scrolling_history: SCROLLBACK,
            ..Config::default()
        };
        let emulator = Self {
            term: Term::new(config, &Bounds(size), Listener(requests.clone())),
            parser: Processor::new(),
            requests,
            pressed: None,
        };
        (emulator, receiver)
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.parser.advance(&mut self.term, bytes);
    }

    /// When to stop waiting for the rest of an update that the program wants shown whole.
    pub fn held_until(&self) -> Option<Instant> {
        self.parser.sync_timeout().sync_timeout()
    }

    pub fn release(&mut self) {
        self.parser.stop_sync(&mut self.term);
    }

    pub fn obey(&mut self, order: Order) {
        let mode = *self.term.mode();
        match order {
            Order::Key(key) if mode.contains(TermMode::VI) => self.browse(key),
            Order::Key(key) => self.type_in(encode::key(key, mode).unwrap_or_default()),
            Order::Paste(text) => self.type_in(encode::paste(&text, mode)),
            Order::Mouse(mouse) => self.mouse(mouse, mode),
            Order::Show(Some(size)) => self.term.resize(Bounds(size)),
            Order::Show(None) => {}
            Order::ScrollPages(pages) => self.scroll_pages(pages as i32),
            Order::Browse(wanted) => {
                if wanted != mode.contains(TermMode::VI) {
                    self.term.toggle_vi_mode();
                }
                self.term.selection = None;
                if !wanted {
                    self.term.scroll_display(Scroll::Bottom);
                }
            }
            Order::Select if self.term.selection.take().is_some() => {}
            Order::Select => self.select(SelectionType::Simple, self.term.vi_mode_cursor.point),
            Order::Copy => {
                if self.term.selection.is_none() {
                    self.select(SelectionType::Lines, self.term.vi_mode_cursor.point);
                }
                self.copy();
            }
            Order::ListLinks => self.request(Request::ListLinks(self.lines())),
        }
    }

    fn request(&self, request: Request) {
        let _ = self.requests.send(request);
    }

    fn type_in(&mut self, text: String) {
        self.term.selection = None;
        self.term.scroll_display(Scroll::Bottom);
        self.request(Request::Write(text.into()));
    }

    fn scroll_pages(&mut self, down: i32) {
        let lines = -down * (self.term.screen_lines() as i32 - 1).max(1);
        self.term.vi_mode_cursor = self.term.vi_mode_cursor.scroll(&self.term, lines);
        self.term.scroll_display(Scroll::Delta(lines));
    }

    fn browse(&mut self, key: KeyEvent) {
        let motion = match key.code {
            KeyCode::Up | KeyCode::Char('k') => ViMotion::Up,
            KeyCode::Down | KeyCode::Char('j') => ViMotion::Down,
            KeyCode::Left | KeyCode::Char('h') => ViMotion::Left,
            KeyCode::Right | KeyCode::Char('l') => ViMotion::Right,
            KeyCode::Home | KeyCode::Char('0') => ViMotion::First,
            KeyCode::End | KeyCode::Char('$') => ViMotion::Last,
            KeyCode::Char('b') => ViMotion::WordLeft,
            KeyCode::Char('w') => ViMotion::WordRight,
            KeyCode::Char('e') => ViMotion::WordRightEnd,
            KeyCode::PageUp => return self.scroll_pages(-1),
            KeyCode::PageDown => return self.scroll_pages(1),
            KeyCode::Char('g') => {
                let top = Point::new(self.term.topmost_line(), Column(0));
                return self.term.vi_goto_point(top);
            }
            KeyCode::Char('G') => return self.term.vi_goto_point(self.term.grid().cursor.point),
            _ => return,
        };
        self.term.vi_motion(motion);
    }

    fn select(&mut self, kind: SelectionType, at: Point) {
        let mut selection = Selection::new(kind, at, Side::Left);
        selection.include_all();
        self.term.selection = Some(selection);
    }

    fn copy(&self) {
        if let Some(text) = self.term.selection_to_string() {
            self.request(Request::Copy(text));
        }
    }

    fn mouse(&mut self, mouse: Mouse, mode: TermMode) {
        let row = mouse.row.clamp(0, self.term.screen_lines() as i32 - 1);
        let column = mouse.column.clamp(0, self.term.columns() as i32 - 1) as usize;
        let is_ours = mouse.modifiers.contains(KeyModifiers::SHIFT) || mode.contains(TermMode::VI);
        if mode.intersects(TermMode::MOUSE_MODE) && !is_ours {
            let bytes = encode::mouse(mouse.kind, mouse.modifiers, [column, row as usize], mode);
            return self.request(Request::Write(bytes.unwrap_or_default()));
        }
        let offset = self.term.grid().display_offset();
        let at = viewport_to_point(offset, Point::new(row as usize, Column(column)));
        match mouse.kind {
            MouseEventKind::ScrollUp => self.wheel(KeyCode::Up, WHEEL_ROWS, mode),
            MouseEventKind::ScrollDown => self.wheel(KeyCode::Down, -WHEEL_ROWS, mode),
            MouseEventKind::Down(MouseButton::Left) => {
                (self.pressed, self.term.selection) = (Some(at), None);
            }
            MouseEventKind::Drag(MouseButton::Left) => {
                if let Some(start) = self.pressed.take() {
                    self.select(SelectionType::Simple, start);
                }
                if let Some(selection) = &mut self.term.selection {
                    selection.update(at, Side::Right);
                    selection.include_all();
                }
                let beyond = (row - mouse.row).signum();
                self.term.scroll_display(Scroll::Delta(beyond));
            }
            MouseEventKind::Up(MouseButton::Left) if self.pressed.take().is_some() => {
                let start = self.term.line_search_left(at);
                let before = self.term.bounds_to_string(start, at);
                let byte = before.len().saturating_sub(1);
                self.request(Request::FollowLink(self.line_at(at).1, byte));
            }
            MouseEventKind::Up(MouseButton::Left) => self.copy(),
            _ => {}
        }
    }

    /// A pager has no scrollback of ours, and takes the wheel as arrows.
    fn wheel(&mut self, arrow: KeyCode, up: i32, mode: TermMode) {
        if mode.contains(TermMode::ALT_SCREEN | TermMode::ALTERNATE_SCROLL) {
            let key = encode::key(arrow.into(), mode).unwrap_or_default();
            self.type_in(key.repeat(up.unsigned_abs() as usize));
        } else {
            self.term.scroll_display(Scroll::Delta(up));
        }
    }

    /// The first row and the text of a line that may wrap.
    fn line_at(&self, at: Point) -> (Line, String) {
        let (start, end) = (
            self.term.line_search_left(at),
            self.term.line_search_right(at),
        );
        (start.line, self.term.bounds_to_string(start, end))
    }

    /// From the bottom of the view up.
    fn lines(&self) -> Vec<String> {
        let mut row = self.term.bottommost_line() - self.term.grid().display_offset();
        let mut lines = Vec::new();
        while row >= self.term.topmost_line() {
            let (first, text) = self.line_at(Point::new(row, Column(0)));
            lines.push(text);
            row = first - 1;
        }
        lines
    }

    pub fn picture(&self) -> Picture {
        let content = self.term.renderable_content();
        let place = |point: Point| {
            let row = point.line.0 + content.display_offset as i32;
            Position::new(point.column.0 as u16, row as u16)
        };
        let cursor = place(content.cursor.point);
        let is_in_view = usize::from(cursor.y) < self.term.screen_lines();
        let mut picture = Picture {
            cursor: (content.cursor.shape != CursorShape::Hidden && is_in_view).then_some(cursor),
            scrolled_back: content.display_offset,
            ..Picture::default()
        };
        for cell in content.display_iter {
            let at = place(cell.point);
            if content.selection.is_some_and(|it| it.contains(cell.point)) {
                match picture.selected.last_mut() {
                    Some((row, columns)) if *row == at.y => columns.end = at.x + 1,
                    _ => picture.selected.push((at.y, at.x..at.x + 1)),
                }
            }
            if !cell.flags.contains(Flags::WIDE_CHAR_SPACER) {
                push(&mut picture.runs, at, cell.cell);
            }
        }
        picture
    }
}

/// Only ASCII joins a run, so that a dispute over a character's width moves nothing after it.
fn push(runs: &mut Vec<Run>, at: Position, cell: &Cell) {
    let (style, marks) = (style(cell), cell.zerowidth().unwrap_or_default());
    let is_blank = cell.flags.contains(Flags::HIDDEN) || cell.c == '\t';
    let character = if is_blank { ' ' } else { cell.c };
    let joins = |run: &Run| run.at.y == at.y && run.style == style && run.text.is_ascii();
    match runs.last_mut() {
        Some(run) if character.is_ascii() && marks.is_empty() && joins(run) => {
            run.text.push(character)
        }
        _ => {
            let text = std::iter::once(&character).chain(marks).collect();
            runs.push(Run { at, text, style });
        }
    }
}

fn style(cell: &Cell) -> Style {
    let colour = |colour| match colour {
        ansi::Color::Named(name) => ((name as usize) < 16).then_some(Color::Indexed(name as u8)),
        ansi::Color::Indexed(index) => Some(Color::Indexed(index)),
        ansi::Color::Spec(ansi::Rgb { r, g, b }) => Some(Color::Rgb(r, g, b)),
    };
    // Mosh drops the attribute for dim.
    let dim = cell.flags.contains(Flags::DIM).then_some(Color::DarkGray);
    let mut style = Style {
        fg: colour(cell.fg).or(dim),
        bg: colour(cell.bg),
        ..Style::new()
    };
    for (flags, modifier) in [
        (Flags::BOLD, Modifier::BOLD),
        (Flags::ITALIC, Modifier::ITALIC),
        (Flags::ALL_UNDERLINES, Modifier::UNDERLINED),
        (Flags::INVERSE, Modifier::REVERSED),
    ] {
        style
            .add_modifier
            .set(modifier, cell.flags.intersects(flags));
    }
    style
}
