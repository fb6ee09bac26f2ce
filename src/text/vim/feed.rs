//! The way in: typed keys, and the keys that macros and `:normal` lead to.

use std::ops::Range;

use super::key::{self, Key};
use super::parse::{Parser, Stop};
use super::state::{Input, PastSelection, Register, Selected};
use super::{
    Document, Engine, Extent, Failed, FileId, Mode, Outcome, Output, Place, Request, Vim, Window,
    ensure,
};

/// The most keys that one typed key may lead to. It ends a macro that calls itself for ever.
const MOST_STEPS: usize = 2_000_000;
const DEEPEST: usize = 20;

impl Vim {
    pub fn mode(&self) -> Mode {
        match (&self.input, self.selected) {
            (Input::Insert, _) if self.memory.insertion.replaces => Mode::Replace,
            (Input::Insert, _) => Mode::Insert,
            (Input::Prompt(_) | Input::Confirm(_), _) => Mode::Prompt,
            (_, Some(selected)) => Mode::Visual(selected.extent),
            (_, None) => Mode::Normal,
        }
    }

    /// The keys of a command that is not yet whole.
    pub fn pending(&self) -> String {
        key::spell(self.pending.iter().copied())
    }

    pub fn recording(&self) -> Option<char> {
        self.memory.recording.as_ref().map(|(name, _)| *name)
    }

    /// Whether a command of the shell is running, for which keys wait.
    pub fn is_waiting(&self) -> bool {
        matches!(self.input, Input::Shell(_))
    }

    /// Goes back to Normal mode, and drops every key that is not yet obeyed.
    pub fn reset(&mut self) {
        (self.input, self.selected, self.memory.suspended) = (Input::Command, None, None);
        self.pending.clear();
        self.queued.clear();
        self.held.clear();
    }

    /// Keeps a key for when the engine resumes.
    pub fn hold(&mut self, key: Key) {
        self.held.push_back(key);
    }

    pub fn keep_files(&mut self, is_open: impl Fn(FileId) -> bool) {
        self.files.retain(|file, _| is_open(*file));
        let memory = &mut self.memory;
        let passed = memory.jumps.iter().take(memory.jump);
        memory.jump = passed.filter(|(file, _)| is_open(*file)).count();
        memory.jumps.retain(|(file, _)| is_open(*file));
        memory.tags.retain(|(file, _)| is_open(*file));
    }

    /// Joins a document whose cursor is at a character offset, wherever the last key left it.
    pub fn on<'a>(
        &'a mut self,
        (file, name): (FileId, &'a str),
        document: &'a mut Document,
        cursor: usize,
        window: Window,
    ) -> Engine<'a> {
        let left = self.file.replace(file).filter(|last| *last != file);
        let left = left.and_then(|last| Some((last, self.files.get(&last)?.cursor)));
        let mut engine = Engine {
            local: self.files.remove(&file).unwrap_or_default(),
            vim: self,
            text: document.text().clone(),
            unsent: Vec::new(),
            unsent_end: 0,
            document,
            file,
            name,
            cursor: Place::default(),
            window,
            requests: Vec::new(),
            cache: Default::default(),
            visiting: None,
            batch: 0..0,
            printed: Vec::new(),

            depth: 0,
        };
        engine.catch_up(cursor, left);
        engine
    }
}

impl Engine<'_> {
    /// Takes in what has happened since the last key: edits, moves, another file.
    fn catch_up(&mut self, cursor: usize, left: Option<(FileId, Place)>) {
        let edited = self.local.revision != self.document.revision();
        if edited {
            self.follow_edits(self.local.revision);
        }
        let arrival = self.vim.memory.arrival.take_if(|(to, _)| *to == self.file);
        self.cursor = self.within(arrival.map_or(self.place(cursor), |(_, place)| place));
        if let (Some((file, place)), None) = (left, arrival) {
            self.push_jump(file, place);
        }
        // A command of the editor, or a click, that goes to another line is a jump.
        if left.is_none()
            && !edited
            && arrival.is_none()
            && self.cursor.line != self.local.cursor.line
        {
            self.local.marks.insert('\'', self.local.cursor);
            self.push_jump(self.file, self.local.cursor);
        }
        if left.is_some() || edited || self.cursor != self.local.cursor {
            self.forget_goal();
            self.vim.pending.clear();
            if let Some(Selected { extent, anchor }) =
                self.vim.selected.take().filter(|_| left.is_none())
            {
                let (cursor, goal) = (self.local.cursor, 0);
                self.local.selection = Some(PastSelection {
                    extent,
                    anchor,
                    cursor,
                    goal,
                });
            }
            match self.vim.input {
                Input::Insert => self.interrupt_typing(),
                Input::Confirm(_) => self.vim.input = Input::Command,
                _ => {}
            }
            self.settle();
        }
    }

    /// Takes over a selection that was made by other means, such as the mouse.
    pub fn select(&mut self, anchor: usize, head: usize) {
        let (mut anchor, mut head) = (self.place(anchor), self.place(head));
        self.step_back(if anchor < head {
            &mut head
        } else {
            &mut anchor
        });
        let extent = Extent::Characters;
        self.vim.reset();
        self.vim.selected = Some(Selected { extent, anchor });
        self.cursor = head;
    }

    pub fn press(&mut self, key: Key) {
        self.vim.held.push_back(key);
        self.resume();
    }

    /// Goes on with the keys that had to wait for a request to be carried out.
    pub fn resume(&mut self) {
        let is_message = |it: &Request| {
            matches!(
                it,
                Request::Inform(_) | Request::Complain(_) | Request::Copy(_)
            )
        };
        while !self.vim.is_waiting() && self.requests.iter().all(is_message) {
            if let Some(key) = self.vim.queued.pop_front() {
                self.obey(key);
            } else if let Some(key) = self.vim.held.pop_front() {
                if let Some((_, keys)) = &mut self.vim.memory.recording {
                    keys.push(key);
                }
                let has_moved = matches!(self.vim.input, Input::Insert) && self.insertion().moved;
                if has_moved || matches!(self.vim.input, Input::Command) {
                    self.close_step();
                }
                self.vim.steps = 0;
                self.obey(key);
            } else {
                break;
            }
        }
    }

    pub fn finish(mut self) -> Output {
        self.send_edits();
        if !self.printed.is_empty() {
            self.requests
                .push(Request::List("Lines", std::mem::take(&mut self.printed)));
        }
        let output = Output {
            cursor: self.offset(self.cursor),
            selected: self.shown_selection(),
            top: self.window.top,
            has_more: !self.vim.is_waiting() && self.vim.queued.len() + self.vim.held.len() > 0,
            requests: std::mem::take(&mut self.requests),
        };
        (self.local.revision, self.local.cursor) = (self.document.revision(), self.cursor);
        self.vim.files.insert(self.file, self.local);
        output
    }

    fn shown_selection(&self) -> Vec<Range<usize>> {
        let places = match &self.vim.input {
            Input::Confirm(asking) => asking.next_match().into_iter().collect(),
            _ => self.selected_places(),
        };
        let offsets = |it: Range<Place>| self.offset(it.start)..self.offset(it.end);
        places.into_iter().map(offsets).collect()
    }

    fn obey(&mut self, key: Key) {
        let outcome = self.spend(1).and_then(|()| match self.vim.input {
            Input::Command => self.command_key(key),
            // A key that can do nothing there does not end a macro.
            Input::Insert => {
                self.vim.memory.suspended = None;
                self.insert_key(key).or(Ok(()))
            }
            Input::Prompt(_) => self.prompt_key(key),
            Input::Confirm(_) => self.confirm_key(key),
            Input::Shell(_) => Ok(()),
        });
        self.batch = 0..0;
        if outcome.is_err() {
            self.vim.queued.clear();
        }
        if self.vim.pending.is_empty() {
            self.settle();
        }
    }

    pub(super) fn spend(&mut self, steps: usize) -> Outcome {
        let had_some = self.vim.steps <= MOST_STEPS;
        self.vim.steps = self.vim.steps.saturating_add(steps);
        match self.vim.steps <= MOST_STEPS {
            false if had_some => self.complain("Stopped: that is over two million keys."),
            within => ensure(within),
        }
    }

    fn command_key(&mut self, key: Key) -> Outcome {
        self.vim.pending.push(key);
        let parser = Parser {
            keys: &self.vim.pending,
            visual: self.vim.selected.is_some(),
            recording: self.vim.memory.recording.is_some(),
        };
        let parsed = parser.command();
        if parsed == Err(Stop::Incomplete) {
            return Ok(());
        }
        self.vim.pending.clear();
        let outcome = match parsed {
            Ok(command) => self.run(command),
            Err(stop) => ensure(stop == Stop::Cancelled),
        };
        self.return_to_insert();
        outcome
    }

    /// Puts the cursor where the mode allows it, and on screen.
    pub(super) fn settle(&mut self) {
        self.cursor = self.within(self.cursor);
        if let Some(anchor) = self.vim.selected.map(|it| self.within(it.anchor)) {
            self.set_anchor(anchor);
        }
        if matches!(self.vim.input, Input::Command) {
            self.keep_on_text();
            self.settle_context();
        }
        self.refresh_goal();
        if !matches!(self.vim.input, Input::Prompt(_)) {
            self.show_line(self.cursor.line);
        }
    }

    pub(super) fn start_recording(&mut self, name: char) -> Outcome {
        ensure(name.is_ascii_alphanumeric() || name == '"')?;
        self.vim.memory.recording = Some((name, String::new()));
        Ok(())
    }

    pub(super) fn stop_recording(&mut self) {
        if let Some((name, mut keys)) = self.vim.memory.recording.take() {
            keys.pop();
            let unnamed = self.vim.memory.unnamed;
            let mut recorded = Register::from_text("");
            recorded.lines = vec![keys];
            self.store(name, recorded);
            self.vim.memory.unnamed = unnamed;
            self.vim.memory.recorded = Some(name);
        }
    }

    pub(super) fn play(&mut self, name: char, count: usize) -> Outcome {
        let name = match name {
            '@' => self.vim.memory.played.ok_or(Failed)?,
            _ => name,
        };
        self.vim.memory.played = Some(name);
        let keys = match (name, self.register(Some(name))?.text()) {
            (':', line) if self.vim.selected.is_some() => {
                format!(":{}\r", line.trim_start_matches("'<,'>"))
            }
            (':', line) => format!(":{line}\r"),
            (_, keys) => keys,
        };
        // A large count is the usual way to run a macro until it fails.
        let count = count.min(MOST_STEPS / keys.len().max(1) + 1);
        if self.vim.queued.len() > MOST_STEPS {
            return self.spend(MOST_STEPS);
        }
        for key in keys.repeat(count).chars().rev() {
            self.vim.queued.push_front(key);
        }
        Ok(())
    }

    /// Obeys keys at once, and ends whatever they leave unfinished.
    pub(super) fn run_keys(&mut self, keys: &str) -> Outcome {
        if self.depth == DEEPEST {
            return self.complain(":normal calls itself too deeply.");
        }
        self.depth += 1;
        let outer = std::mem::replace(&mut self.vim.queued, keys.chars().collect());
        let suspended = self.vim.memory.suspended.take();
        self.keep_on_text();
        self.refresh_goal();
        while let Some(key) = self.vim.queued.pop_front() {
            self.obey(key);
        }
        // One Esc may only end a Ctrl+R or a Ctrl+O.
        for _ in 0..3 {
            if !self.vim.pending.is_empty() || !matches!(self.vim.input, Input::Command) {
                self.obey(key::ESC);
            }
        }
        (self.vim.queued, self.vim.memory.suspended) = (outer, suspended);
        self.depth -= 1;
        self.spend(0)
    }
}
