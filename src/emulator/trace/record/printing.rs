//! Keeps what a launch's threads print.

use crate::emulator::findings::SourceLine;
use crate::emulator::trace::{Print, Printed};

/// The most that is kept of one launch's output.
const MOST_BYTES: u64 = 2 << 20;

/// What one worker heard. Its calls number their lines as that worker does.
pub struct Printing {
    heard: Printed,
    room: usize,
}

impl Printing {
    pub fn new(room: u64) -> Self {
        Self {
            heard: Printed::default(),
            room: room.min(MOST_BYTES) as usize,
        }
    }

    pub fn add(&mut self, thread: u64, line: usize, text: &[u8]) {
        self.heard.total += 1;
        // Once one is refused all are, so that a thread's calls have no gaps.
        self.room = self.room.saturating_sub(size_of::<Print>() + text.len());
        if self.room > 0 {
            let text = String::from_utf8_lossy(text).into_owned();
            self.heard.calls.push(Print { thread, line, text });
        }
    }

    /// Joins the workers' calls, each given with that worker's lines. `lines` are the launch's.
    pub fn join(
        workers: Vec<(Self, Vec<Option<SourceLine>>)>,
        lines: &[Option<SourceLine>],
        (threads, room): (u64, u64),
    ) -> Printed {
        let mut all = Printed::default();
        for (Self { heard, .. }, own) in workers {
            all.total += heard.total;
            all.calls.extend(heard.calls.into_iter().filter_map(|call| {
                let line = lines.binary_search(&own[call.line]).ok()?;
                Some(Print { line, ..call })
            }));
        }
        all.calls.sort_by_key(|it| it.thread / threads);
        let mut room = Self::new(room).room;
        all.calls.retain(|it| {
            room = room.saturating_sub(it.bytes());
            room > 0
        });
        all
    }
}
