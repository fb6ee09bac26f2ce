//! Gives the instructions, stretches and lines that one worker meets small numbers of its own.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use crate::emulator::exec::{At, Steps};
use crate::emulator::findings::{SourceLine, users_line};
use crate::emulator::ptx::Location;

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
    /// Each is indexes into `sites`, for those that count as running their lines.
    pub stretches: Vec<Vec<usize>>,
    site_numbers: Numbers,
    stretch_numbers: Numbers,
}

/// A library function that was not inlined has a location for each call, and so a number for each.
#[derive(Default)]
struct Numbers {
    /// By instruction: the address of its latest location, and the number for that.
    latest: Vec<Option<(usize, usize)>>,
    all: HashMap<(usize, usize), usize, FixedState>,
}

impl Numbers {
    /// A new pair gets the next number.
    #[inline]
    fn get(&mut self, instruction: usize, location: Option<&Location>) -> usize {
        let location = location.map_or(0, |it| std::ptr::from_ref(it).addr());
        match self.latest.get(instruction) {
            Some(&Some((known, number))) if known == location => number,
            _ => self.look_up(instruction, location),
        }
    }

    #[cold]
    fn look_up(&mut self, instruction: usize, location: usize) -> usize {
        let next = self.all.len();
        let number = *self.all.entry((instruction, location)).or_insert(next);
        (self.latest).resize(self.latest.len().max(instruction + 1), None);
        self.latest[instruction] = Some((location, number));
        number
    }
}

impl Sites {
    pub fn new(launched_at: Option<&SourceLine>) -> Self {
        Self {
            launched_at: launched_at.cloned(),
            sites: Vec::new(),
            lines: Vec::new(),
            stretches: Vec::new(),
            site_numbers: Numbers::default(),
            stretch_numbers: Numbers::default(),
        }
    }

    /// An index into `sites`.
    #[inline]
    pub fn number(&mut self, at: At) -> usize {
        let number = self.site_numbers.get(at.site, at.location);
        if number == self.sites.len() {
            self.add_site(at);
        }
        number
    }

    pub fn line(&mut self, at: At) -> usize {
        let number = self.number(at);
        self.sites[number].line
    }

    /// An index into `stretches`.
    #[inline]
    pub fn stretch(&mut self, steps: &Steps) -> usize {
        let number = self.stretch_numbers.get(steps.sites.start, steps.caller);
        if number == self.stretches.len() {
            self.add_stretch(steps);
        }
        number
    }

    #[cold]
    fn add_stretch(&mut self, steps: &Steps) {
        let sites = steps.each().map(|at| self.number(at)).collect();
        self.stretches.push(sites);
    }

    #[cold]
    fn add_site(&mut self, at: At) {
        let source = users_line(at.location).or_else(|| at.location.and(self.launched_at.clone()));
        let line = self.lines.iter().rposition(|it| *it == source);
        let line = line.unwrap_or_else(|| {
            self.lines.push(source);
            self.lines.len() - 1
        });
        self.sites.push(Site {
            instruction: at.site,
            line,
        });
    }
}
