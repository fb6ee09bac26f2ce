//! Just enough of a terminal for logs and progress bars. Every other sequence is dropped.

use std::collections::VecDeque;
use std::sync::Arc;

use super::live::LiveLine;
use super::{CHUNK_LINES, Chunk, Pen, Transcript};

/// How far up a program can move its cursor to rewrite a line.
const LIVE_LINES: usize = 50;
/// A longer line goes on in the next.
const LONGEST_LINE: usize = 4096;
/// The scrollback's other limit, for output with long lines.
const MOST_BYTES: usize = 32 << 20;
const TAB_STOP: usize = 8;

pub struct Recorder {
    parser: vte::Parser,
    page: Page,
    /// Bytes since the last character or sequence took effect.
    undigested: usize,
}

struct Page {
    scrollback: usize,
    kept: Transcript,
    kept_bytes: usize,
    filling: Chunk,
    /// Never empty.
    live: VecDeque<LiveLine>,
    row: usize,
    column: usize,
    /// None for the default one.
    pen: Option<Pen>,
    advanced: bool,
}

impl Recorder {
    pub fn new(scrollback: usize) -> Self {
        let page = Page {
            scrollback,
            kept: Transcript::default(),
            kept_bytes: 0,
            filling: Chunk::default(),
            live: VecDeque::from([LiveLine::default()]),
            row: 0,
            column: 0,
            pen: None,
            advanced: false,
        };
        Self {
            parser: vte::Parser::new(),
            page,
            undigested: 0,
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.parser.advance(&mut self.page, bytes);
        self.undigested = if std::mem::take(&mut self.page.advanced) {
            0
        } else {
            self.undigested + bytes.len()
        };
        // A string sequence that never ends would swallow the output, and memory with it.
        if self.undigested > LONGEST_LINE {
            self.parser = vte::Parser::new();
            self.undigested = 0;
        }
    }

    pub fn transcript(&self) -> Transcript {
        let Page {
            kept,
            filling,
            live,
            ..
        } = &self.page;
        let mut tail = filling.clone();
        let unstarted = usize::from(live.back().is_some_and(LiveLine::is_empty));
        live.iter()
            .take(live.len() - unstarted)
            .for_each(|line| line.copy_to(&mut tail));
        Transcript {
            tail: Arc::new(tail),
            ..kept.clone()
        }
    }
}

impl Page {
    fn new_line(&mut self) {
        self.column = 0;
        if self.row + 1 < self.live.len() {
            self.row += 1;
        } else if self.live.len() < LIVE_LINES {
            self.live.push_back(LiveLine::default());
            self.row += 1;
        } else {
            self.live[0].copy_to(&mut self.filling);
            self.live[0].clear();
            self.live.rotate_left(1);
            if self.filling.ends.len() == CHUNK_LINES {
                self.keep_chunk();
            }
        }
    }

    fn keep_chunk(&mut self) {
        self.filling.text.shrink_to_fit();
        self.kept_bytes += self.filling.bytes();
        self.kept
            .full
            .push_back(Arc::new(std::mem::take(&mut self.filling)));
        while (self.kept.full.len().saturating_sub(1) * CHUNK_LINES >= self.scrollback
            || self.kept_bytes > MOST_BYTES)
            && let Some(oldest) = self.kept.full.pop_front()
        {
            self.kept_bytes -= oldest.bytes();
            self.kept.dropped += CHUNK_LINES;
        }
    }

    fn erase_in_line(&mut self, which: usize) {
        let line = self.live[self.row].cells();
        match which {
            0 => line.truncate(self.column),
            1 => line
                .iter_mut()
                .take(self.column + 1)
                .for_each(|cell| *cell = (' ', Pen::default())),
            _ => line.clear(),
        }
    }
}

impl vte::Perform for Page {
    #[inline]
    fn print(&mut self, character: char) {
        self.advanced = true;
        if character.is_control() {
            return;
        }
        if self.column >= LONGEST_LINE {
            self.new_line();
        }
        let line = &mut self.live[self.row];
        match self.pen {
            Some(pen) => line.put(self.column, character, pen),
            None => line.put_plain(self.column, character),
        }
        self.column += 1;
    }

    fn execute(&mut self, byte: u8) {
        self.advanced = true;
        match byte {
            b'\n' | 0x0b | 0x0c => self.new_line(),
            b'\r' => self.column = 0,
            b'\t' => self.column = (self.column + 1).next_multiple_of(TAB_STOP),
            0x08 => self.column = self.column.saturating_sub(1),
            _ => {}
        }
    }

    fn csi_dispatch(
        &mut self,
        parameters: &vte::Params,
        intermediates: &[u8],
        _ignore: bool,
        action: char,
    ) {
        self.advanced = true;
        let first = parameters
            .iter()
            .next()
            .map_or(0, |group| usize::from(group[0]));
        let count = first.max(1);
        match action {
            _ if !intermediates.is_empty() => {}
            'm' => {
                let mut pen = self.pen.unwrap_or_default();
                pen.apply(parameters);
                self.pen = Some(pen).filter(|pen| *pen != Pen::default());
            }
            'K' => self.erase_in_line(first),
            'J' if first == 0 => {
                self.erase_in_line(0);
                self.live.truncate(self.row + 1);
            }
            'A' | 'F' => self.row = self.row.saturating_sub(count),
            'B' | 'E' => self.row = (self.row + count).min(self.live.len() - 1),
            'C' => self.column += count,
            'D' => self.column = self.column.saturating_sub(count),
            'G' => self.column = count - 1,
            _ => {}
        }
        if matches!(action, 'E' | 'F') {
            self.column = 0;
        }
    }
}
