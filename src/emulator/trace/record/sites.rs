//! Gives the instructions and lines that one worker meets small numbers of its own.

use std::collections::HashMap;

use crate::emulator::exec::At;
use crate::emulator::findings::{SourceLine, users_line};

/// An instruction, at the line that it was reached from.
#[derive(Clone, Copy)]
pub struct Site {
    pub instruction: usize,
    /// An index into [`Sites::lines`].
    pub line: usize,
}

pub struct Sites {
    launched_at: Option<SourceLine>,
    pub sites: Vec<Site>,
    pub lines: Vec<Option<SourceLine>>,
    /// By instruction: the address of its latest location, and its index in `sites`.
    latest: Vec<Option<(usize, usize)>>,
    /// A library function that was not inlined has a location for each call.
    all: HashMap<(usize, usize), usize>,
}

impl Sites {
    pub fn new(launched_at: Option<&SourceLine>) -> Self {
        Self {
            launched_at: launched_at.cloned(),
            sites: Vec::new(),
            lines: Vec::new(),
            latest: Vec::new(),
            all: HashMap::new(),
        }
    }

    /// An index into `sites`.
    #[inline]
    pub fn number(&mut self, at: At) -> usize {
        let location = at.location.map_or(0, |it| std::ptr::from_ref(it).addr());
        match self.latest.get(at.site) {
            Some(&Some((known, number))) if known == location => number,
            _ => self.look_up(at, location),
        }
    }

    pub fn line(&mut self, at: At) -> usize {
        let number = self.number(at);
        self.sites[number].line
    }

    #[cold]
    fn look_up(&mut self, at: At, location: usize) -> usize {
        let number = *self.all.entry((at.site, location)).or_insert_with(|| {
            let source =
                users_line(at.location).or_else(|| at.location.and(self.launched_at.clone()));
            let line = self
                .lines
                .iter()
                .position(|it| *it == source)
                .unwrap_or_else(|| {
                    self.lines.push(source);
                    self.lines.len() - 1
                });
            self.sites.push(Site {
                instruction: at.site,
                line,
            });
            self.sites.len() - 1
        });
        self.latest.resize(self.latest.len().max(at.site + 1), None);
        self.latest[at.site] = Some((location, number));
        number
    }
}
