//! A set of a buffer's elements, a bit for each.

/// It grows as far as its highest element.
#[derive(Clone, Default)]
pub struct Bits(Vec<u64>);

/// Some elements, counted from the lowest, in a form that is quick to add at any place.
#[derive(Default)]
pub struct ElementMask(Vec<(u32, u64)>);

impl ElementMask {
    /// They must come in order.
    pub fn push(&mut self, element: u32) {
        match self.0.last_mut() {
            Some((first, bits)) if element - *first < 64 => *bits |= 1 << (element - *first),
            _ => self.0.push((element, 1)),
        }
    }
}

impl Bits {
    /// The word that holds an element, and the next.
    #[inline(always)]
    fn words(&mut self, element: u32) -> &mut [u64] {
        let word = element as usize / 64;
        if self.0.len() < word + 2 {
            self.grow(word + 2);
        }
        &mut self.0[word..word + 2]
    }

    #[cold]
    fn grow(&mut self, words: usize) {
        self.0.resize(words.next_multiple_of(64), 0);
    }

    #[inline(always)]
    pub fn insert(&mut self, element: u32) {
        self.words(element)[0] |= 1 << (element % 64);
    }

    /// Adds the elements from `first` on for which `bits` has a bit.
    #[inline(always)]
    pub fn insert_word(&mut self, first: u32, bits: u64) {
        let (words, moved) = (self.words(first), u128::from(bits) << (first % 64));
        words[0] |= moved as u64;
        if moved >> 64 != 0 {
            words[1] |= (moved >> 64) as u64;
        }
    }

    /// Whether it has any of the same.
    #[inline(always)]
    pub fn meets_word(&mut self, first: u32, bits: u64) -> bool {
        let (words, moved) = (self.words(first), u128::from(bits) << (first % 64));
        words[0] & moved as u64 | words[1] & (moved >> 64) as u64 != 0
    }

    #[inline]
    pub fn insert_mask(&mut self, first: u32, mask: &ElementMask) {
        (mask.0.iter()).for_each(|&(further, bits)| self.insert_word(first + further, bits));
    }

    #[inline]
    pub fn meets(&mut self, first: u32, mask: &ElementMask) -> bool {
        (mask.0.iter()).any(|&(further, bits)| self.meets_word(first + further, bits))
    }

    pub fn absorb(&mut self, mut other: Self) {
        if self.0.len() < other.0.len() {
            std::mem::swap(self, &mut other);
        }
        (self.0.iter_mut().zip(other.0)).for_each(|(own, more)| *own |= more);
    }

    pub fn without(mut self, other: &Self) -> Self {
        (self.0.iter_mut().zip(&other.0)).for_each(|(own, less)| *own &= !less);
        self
    }

    pub fn in_common(&self, other: &Self) -> Self {
        let common = self.0.iter().zip(&other.0).map(|(a, b)| a & b);
        let length = common
            .clone()
            .rposition(|it| it != 0)
            .map_or(0, |it| it + 1);
        Self(common.take(length).collect())
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|it| u64::from(it.count_ones())).sum()
    }
}
