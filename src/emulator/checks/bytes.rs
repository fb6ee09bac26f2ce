//! A set of one allocation's bytes. A page that is wholly in or out takes a few bits.

#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::emulator::memory::Allocation;

/// The bytes that one word of a set stands for.
pub const WORD: u64 = 64;
pub const PAGE: u64 = WORD * WORDS as u64;
const WORDS: usize = 64;

const EMPTY: u32 = 0;
const FULL: u32 = u32::MAX;

/// The words of a bitmap that these bits are in, each with its mask.
#[inline(always)]
pub fn words_of(bits: Range<u64>) -> impl Iterator<Item = (u64, u64)> {
    let (first, last) = (bits.start / WORD, bits.end.wrapping_sub(1) / WORD);
    let words = first..if bits.is_empty() { first } else { last + 1 };
    words.map(move |word| {
        let low = if word == first { bits.start % WORD } else { 0 };
        let high = if word == last {
            !(bits.end - 1) % WORD
        } else {
            0
        };
        (word, u64::MAX << low & u64::MAX >> high)
    })
}

#[derive(Debug, Clone)]
struct Partial {
    /// A bit for each word that is full, whatever `words` says.
    full: u64,
    /// The same for each that has had a member.
    begun: u64,
    words: [u64; WORDS],
}

impl Partial {
    #[inline(always)]
    fn word(&self, index: usize) -> u64 {
        self.words[index] | (self.full >> index & 1).wrapping_neg()
    }

    /// Like each way of adding, it returns whether some of the bytes were there already.
    #[inline(always)]
    fn add(&mut self, index: usize, mask: u64) -> bool {
        let had = self.word(index) & mask != 0;
        self.words[index] |= mask;
        self.full |= u64::from(self.words[index] == u64::MAX) << index;
        self.begun |= 1 << index;
        had
    }

    /// These bytes of the page, of which there are some.
    #[inline(always)]
    fn add_range(&mut self, bytes: Range<u64>) -> bool {
        let (first, last) = (
            (bytes.start / WORD) as usize % WORDS,
            ((bytes.end - 1) / WORD) as usize % WORDS,
        );
        let (low, high) = (
            u64::MAX << (bytes.start % WORD),
            u64::MAX >> (!(bytes.end - 1) % WORD),
        );
        if first == last {
            return self.add(first, low & high);
        }
        let between = (1 << last) - (2 << first);
        let had = self.begun & between != 0;
        (self.full, self.begun) = (self.full | between, self.begun | between);
        had | self.add(first, low) | self.add(last, high)
    }
}

/// Bytes are named by their addresses.
#[derive(Debug, Clone)]
pub struct ByteSet {
    /// The bytes of the first and last pages that lie outside count as members, so that those fill.
    bounds: Range<u64>,
    page_count: usize,
    /// The tables are a window that starts here, so that a piece of a large buffer costs little.
    first_page: u64,
    /// [`EMPTY`], [`FULL`], or one more than an index of `partials`.
    pages: Vec<u32>,
    partials: Vec<Partial>,
    spare: Vec<u32>,
    /// A bit for each page.
    full: Vec<u64>,
    full_pages: usize,
    /// No page outside these has a member.
    used: Range<usize>,
}

impl ByteSet {
    pub fn empty(allocation: &Allocation) -> Self {
        let bounds = allocation.address..allocation.address + allocation.size;
        Self {
            page_count: (bounds.end.div_ceil(PAGE) - bounds.start / PAGE) as usize,
            first_page: bounds.start / PAGE,
            bounds,
            pages: Vec::new(),
            partials: Vec::new(),
            spare: Vec::new(),
            full: Vec::new(),
            full_pages: 0,
            used: 0..0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.used.is_empty()
    }

    /// Whether it has every byte of the allocation.
    #[inline(always)]
    pub fn is_whole(&self) -> bool {
        self.full_pages == self.page_count && !self.is_empty()
    }

    /// True only if it has all of these bytes. It looks at whole pages, and so is quick.
    #[inline(always)]
    pub(super) fn surely_has(&self, bytes: &Range<u64>) -> bool {
        let (first, last) = (
            self.page_of(bytes.start) as u64,
            self.page_of(bytes.end - 1) as u64,
        );
        let is_full = |(word, mask): (u64, u64)| {
            self.full
                .get(word as usize)
                .is_some_and(|it| mask & !it == 0)
        };
        match first / 64 == last / 64 {
            true => is_full((
                first / 64,
                u64::MAX << (first % 64) & u64::MAX >> (!last % 64),
            )),
            false => {
                self.is_whole()
                    || first < last
                        && last < self.pages.len() as u64
                        && words_of(first..last + 1).all(is_full)
            }
        }
    }

    /// The members among the bytes from `word * WORD`.
    #[inline(always)]
    pub(super) fn word(&self, word: u64) -> u64 {
        match self.pages.get(self.page_of(word * WORD)) {
            None | Some(&EMPTY) => 0,
            Some(&FULL) => u64::MAX,
            Some(&slot) => self.partials[slot as usize - 1].word(word as usize % WORDS),
        }
    }

    /// Past the tables' end, if the address is outside the window.
    #[inline(always)]
    fn page_of(&self, address: u64) -> usize {
        (address / PAGE).wrapping_sub(self.first_page) as usize
    }

    /// The page of an address in the allocation. The window grows to hold it.
    #[inline(always)]
    fn page_for(&mut self, address: u64) -> usize {
        if self.page_of(address) >= self.pages.len() {
            self.widen(address / PAGE);
        }
        self.page_of(address)
    }

    /// At least doubles the window, by whole words of `full`.
    #[cold]
    fn widen(&mut self, page: u64) {
        let (least, length) = (self.bounds.start / PAGE, self.pages.len());
        let aligned = |page: u64| least + page.saturating_sub(least) / 64 * 64;
        if length == 0 {
            self.first_page = aligned(page);
        }
        if page < self.first_page {
            let first = aligned(page.min(self.first_page.saturating_sub(length as u64)));
            let added = (std::mem::replace(&mut self.first_page, first) - first) as usize;
            self.pages.splice(..0, vec![EMPTY; added]);
            self.full.splice(..0, vec![0; added / 64]);
            self.used = self.used.start + added..self.used.end + added;
        } else {
            let wanted = ((page - self.first_page) as usize + 1).max(2 * length);
            let most = self.page_count - (self.first_page - least) as usize;
            self.pages
                .resize(wanted.next_multiple_of(64).min(most), EMPTY);
            self.full.resize(self.pages.len().div_ceil(64), 0);
        }
    }

    /// None if the page is full.
    #[inline(always)]
    fn partial(&mut self, page: usize) -> Option<&mut Partial> {
        let slot = match self.pages.get(page) {
            Some(&FULL) => return None,
            None | Some(&EMPTY) => self.open(page),
            Some(&slot) => slot,
        };
        Some(&mut self.partials[slot as usize - 1])
    }

    #[inline(always)]
    fn add_in_page(&mut self, page: usize, add: impl FnOnce(&mut Partial) -> bool) -> bool {
        let Some(partial) = self.partial(page) else {
            return true;
        };
        let had = add(partial);
        if partial.full == u64::MAX {
            self.fill(page);
        }
        had
    }

    /// Returns whether some of the bytes were there already.
    #[inline(always)]
    pub(super) fn add_word(&mut self, word: u64, mask: u64) -> bool {
        let page = self.page_for(word * WORD);
        self.add_in_page(page, |it| it.add(word as usize % WORDS, mask))
    }

    /// The same for bytes that are all in the allocation.
    #[inline(always)]
    pub(super) fn add_inside(&mut self, Range { mut start, end }: Range<u64>) -> bool {
        let mut had = false;
        while start < end {
            let (next, page) = ((start | (PAGE - 1)) + 1, self.page_for(start));
            if next.min(end) - start == PAGE {
                had |= self.pages.get(page).is_some_and(|&it| it != EMPTY);
                self.fill(page);
            } else {
                had |= self.add_in_page(page, |it| it.add_range(start..next.min(end)));
            }
            start = next;
        }
        had
    }

    fn reach(&mut self, page: usize) {
        if self.is_empty() {
            self.used = page..page + 1;
        }
        self.used = self.used.start.min(page)..self.used.end.max(page + 1);
    }

    #[inline(never)]
    fn open(&mut self, page: usize) -> u32 {
        self.reach(page);
        let (start, mut partial) = (
            self.start_of(page),
            Partial {
                full: 0,
                begun: 0,
                words: [0; WORDS],
            },
        );
        let outside = [
            0..self.bounds.start.saturating_sub(start),
            self.bounds.end - start..PAGE,
        ];
        (outside.into_iter().filter(|it| !it.is_empty())).for_each(|it| _ = partial.add_range(it));
        self.pages[page] = match self.spare.pop() {
            Some(slot) => {
                self.partials[slot as usize - 1] = partial;
                slot
            }
            None => {
                self.partials.push(partial);
                self.partials.len() as u32
            }
        };
        self.pages[page]
    }

    #[inline(never)]
    fn fill(&mut self, page: usize) {
        self.reach(page);
        match std::mem::replace(&mut self.pages[page], FULL) {
            FULL => return,
            EMPTY => {}
            slot => self.spare.push(slot),
        }
        self.full[page / 64] |= 1 << (page % 64);
        self.full_pages += 1;
    }

    fn start_of(&self, page: usize) -> u64 {
        (self.first_page + page as u64) * PAGE
    }

    fn clip(&self, bytes: Range<u64>) -> Range<u64> {
        bytes.start.max(self.bounds.start)..bytes.end.min(self.bounds.end)
    }

    /// Bytes outside the allocation are ignored.
    pub fn add(&mut self, bytes: Range<u64>) {
        self.add_inside(self.clip(bytes));
    }

    pub fn remove(&mut self, bytes: Range<u64>) {
        for (word, mask) in words_of(self.clip(bytes)) {
            if self.word(word) & mask == 0 {
                continue;
            }
            let page = self.page_of(word * WORD);
            if self.pages[page] == FULL {
                let slot = self.open(page) as usize - 1;
                (self.partials[slot].full, self.partials[slot].begun) = (u64::MAX, u64::MAX);
                self.full[page / 64] &= !(1 << (page % 64));
                self.full_pages -= 1;
            }
            let partial = &mut self.partials[self.pages[page] as usize - 1];
            let index = word as usize % WORDS;
            partial.words[index] = partial.word(index) & !mask;
            partial.full &= !(1 << index);
        }
    }

    /// Both sets are of the same allocation.
    pub fn add_all(&mut self, other: &Self) {
        for theirs in other.used.clone().filter(|&it| other.pages[it] != EMPTY) {
            let page = self.page_for(other.start_of(theirs));
            match other.pages[theirs] {
                _ if self.pages.get(page) == Some(&FULL) => {}
                FULL => self.fill(page),
                _ => (self.start_of(page) / WORD..self.start_of(page + 1) / WORD)
                    .for_each(|word| _ = self.add_word(word, other.word(word))),
            }
        }
    }

    /// The first of these bytes that is in the set, or the first that is not.
    fn first(&self, bytes: Range<u64>, is_member: bool) -> Option<u64> {
        let Range { mut start, mut end } = self.clip(bytes);
        let (dull, flip) = if is_member {
            (EMPTY, 0)
        } else {
            (FULL, u64::MAX)
        };
        if is_member {
            start = start.max(self.start_of(self.used.start));
            end = end.min(self.start_of(self.used.end));
        }
        while start < end {
            let next = (start + 1).next_multiple_of(PAGE).min(end);
            if self.pages.get(self.page_of(start)) != Some(&dull) {
                for (word, mask) in words_of(start..next) {
                    let found = (self.word(word) ^ flip) & mask;
                    if found != 0 {
                        return Some(word * WORD + u64::from(found.trailing_zeros()));
                    }
                }
            }
            start = next;
        }
        None
    }

    /// Whole pages, outside which it has no member.
    pub fn hull(&self) -> Range<u64> {
        self.start_of(self.used.start)..self.start_of(self.used.end)
    }

    pub fn first_in(&self, bytes: Range<u64>) -> Option<u64> {
        self.first(bytes, true)
    }

    /// The first byte that is in both sets, which are of the same allocation.
    pub fn first_common(&self, other: &Self) -> Option<u64> {
        let (ours, theirs) = (self.hull(), other.hull());
        let starts =
            (ours.start.max(theirs.start)..ours.end.min(theirs.end)).step_by(PAGE as usize);
        let has_any = |set: &Self, start: u64| set.pages[set.page_of(start)] != EMPTY;
        let starts = starts.filter(|&start| has_any(self, start) && has_any(other, start));
        let bytes = starts.map(|start| self.clip(start..start + PAGE));
        bytes.flat_map(words_of).find_map(|(word, mask)| {
            let both = self.word(word) & other.word(word) & mask;
            (both != 0).then(|| word * WORD + u64::from(both.trailing_zeros()))
        })
    }

    fn stretches(&self, bytes: Range<u64>, is_member: bool) -> impl Iterator<Item = Range<u64>> {
        let mut rest = self.clip(bytes);
        std::iter::from_fn(move || {
            let start = self.first(rest.clone(), is_member)?;
            rest.start = self.first(start..rest.end, !is_member).unwrap_or(rest.end);
            Some(start..rest.start)
        })
    }

    /// In order, and each as long as it can be.
    pub fn ranges(&self) -> impl Iterator<Item = Range<u64>> {
        self.stretches(self.bounds.clone(), true)
    }

    /// The parts of these bytes that are not in the set.
    pub fn gaps(&self, bytes: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        self.stretches(bytes, false)
    }
}

impl PartialEq for ByteSet {
    fn eq(&self, other: &Self) -> bool {
        self.ranges().eq(other.ranges())
    }
}
