//! Which thread touched each element of a buffer, in pages that stay one run for as long as they can.

use std::borrow::Cow;

use super::bits::Bits;
use crate::emulator::simd::{LANES, Mask, lanes_of, mask_where};
use crate::emulator::trace::{Run, Runs};

const PAGE: usize = 1024;
/// A cell holds 0, or one more than the lowest thread, with this bit if there were others.
const SEVERAL: u32 = 1 << 31;
/// Threads past this cannot be told apart.
pub const MOST_THREADS: u64 = SEVERAL as u64 - 1;

#[derive(Default)]
enum Page {
    #[default]
    Untouched,
    Run(Run),
    Cells(Box<[u32]>),
}

/// It grows as far as its highest element.
#[derive(Default)]
pub struct Touches(Vec<Page>);

#[inline(always)]
fn joined(old: u32, new: u32) -> u32 {
    // Signed numbers, because only those can be compared in every vector unit.
    let [first, second] = [old & !SEVERAL, new & !SEVERAL].map(u32::cast_signed);
    match (first == 0) | (second == 0) | (first == second) {
        true => old | new,
        false => first.min(second).cast_unsigned() | SEVERAL,
    }
}

#[inline]
fn mark_cells(cells: &mut [u32], run: Run) {
    let (mut thread, several) = (run.thread + 1, if run.several { SEVERAL } else { 0 });
    for cell in &mut cells[run.start as usize % PAGE..][..run.length as usize] {
        *cell = joined(*cell, thread | several);
        thread = thread.wrapping_add_signed(run.step);
    }
}

impl Page {
    #[inline]
    fn mark(&mut self, run: Run) {
        match self {
            Self::Cells(cells) => mark_cells(cells, run),
            Self::Untouched => *self = Self::Run(run),
            Self::Run(own) => {
                if !own.extend(run) {
                    self.expand(run);
                }
            }
        }
    }

    #[cold]
    fn expand(&mut self, run: Run) {
        let mut cells = self.cells().into_owned();
        mark_cells(&mut cells, run);
        *self = Self::Cells(cells.into());
    }

    fn cells(&self) -> Cow<'_, [u32]> {
        match self {
            Self::Untouched => [0; PAGE][..].into(),
            Self::Cells(cells) => cells[..].into(),
            &Self::Run(run) => {
                let mut cells = vec![0; PAGE];
                mark_cells(&mut cells, run);
                cells.into()
            }
        }
    }

    fn absorb(&mut self, other: Self) {
        match (&mut *self, other) {
            (_, Self::Untouched) => {}
            (_, Self::Run(run)) => self.mark(run),
            (Self::Cells(own), Self::Cells(more)) => {
                (own.iter_mut().zip(more)).for_each(|(own, more)| *own = joined(*own, more));
            }
            (_, cells) => {
                let own = std::mem::replace(self, cells);
                self.absorb(own);
            }
        }
    }
}

impl Touches {
    #[inline]
    pub fn mark(&mut self, mut run: Run) {
        loop {
            let (page, within) = (run.start as usize / PAGE, run.start as usize % PAGE);
            if self.0.len() <= page {
                self.0.resize_with(page + 1, Page::default);
            }
            let length = run.length.min((PAGE - within) as u32);
            self.0[page].mark(Run { length, ..run });
            if length == run.length {
                return;
            }
            run.thread = run.thread_at(length) as u32;
            (run.start, run.length) = (run.start + length, run.length - length);
        }
    }

    /// For each of `lanes`, that many threads past `thread` touches that many elements past `element`.
    #[inline(always)]
    pub fn mark_row(&mut self, element: u32, thread: u32, lanes: Mask) {
        if lanes == Mask::MAX {
            return self.mark(Run {
                length: Mask::BITS,
                step: 1,
                ..Run::single(element, thread, false)
            });
        }
        for lane in lanes_of(lanes) {
            let (element, thread) = (element as usize + lane, thread + lane as u32);
            match self.0.get_mut(element / PAGE) {
                Some(Page::Cells(cells)) => {
                    let cell = &mut cells[element % PAGE];
                    *cell = joined(*cell, thread + 1);
                }
                _ => self.mark(Run::single(element as u32, thread, false)),
            }
        }
    }

    pub fn absorb(&mut self, mut other: Self) {
        if self.0.len() < other.0.len() {
            std::mem::swap(self, &mut other);
        }
        (self.0.iter_mut().zip(other.0)).for_each(|(own, more)| own.absorb(more));
    }

    /// Adds the elements that several threads touched.
    pub fn add_shared_to(&self, shared: &mut Bits) {
        for (first, page) in (0..).step_by(PAGE).zip(&self.0) {
            if matches!(page, Page::Cells(_) | Page::Run(Run { several: true, .. })) {
                let cells = page.cells();
                let (rows, _) = cells.as_chunks::<LANES>();
                for (first, row) in (first..).step_by(LANES).zip(rows) {
                    shared.insert_word(first, mask_where(|it| row[it] >= SEVERAL).into());
                }
            }
        }
    }

    /// Whether some element may have been touched by one block here, and by another in `other`.
    pub fn differs_in_block(&self, other: &Self, threads_per_block: u32) -> bool {
        let block = |cell: u32| (cell - 1) / threads_per_block;
        let differ = |(&a, &b): (&u32, &u32)| {
            a != 0 && b != 0 && ((a | b) & SEVERAL != 0 || a != b && block(a) != block(b))
        };
        self.0.iter().zip(&other.0).any(|pages| match pages {
            (Page::Untouched, _) | (_, Page::Untouched) => false,
            (Page::Run(a), Page::Run(b)) if a == b => a.several,
            (a, b) => a.cells().iter().zip(&*b.cells()).any(differ),
        })
    }

    /// At most `room` runs, which it then lessens.
    pub fn runs(&self, covered: usize, room: &mut usize) -> Runs {
        let mut runs = Vec::<Run>::new();
        let mut add = |run: Run| match runs.last_mut().is_some_and(|last| last.extend(run)) {
            true => Ok(()),
            false if runs.len() == *room => Err(run.start),
            false => {
                runs.push(run);
                Ok(())
            }
        };
        let mut pages = (0..).step_by(PAGE).zip(&self.0);
        let ending = pages.try_for_each(|(first, page)| match page {
            Page::Untouched => Ok(()),
            &Page::Run(run) => add(run),
            Page::Cells(cells) => {
                (first..)
                    .zip(cells)
                    .try_for_each(|(element, &cell)| match cell {
                        0 => Ok(()),
                        _ => add(Run::single(element, (cell & !SEVERAL) - 1, cell >= SEVERAL)),
                    })
            }
        });
        *room -= runs.len();
        Runs {
            runs,
            known: ending.map_or_else(u64::from, |()| covered as u64),
        }
    }
}
