//! A set of a buffer's elements, a bit for each.

/// It grows as far as its highest element.
#[derive(Default)]
pub struct Bits(Vec<u64>);

/// Some elements, counted from the lowest, in a form that is quick to add at any place.
#[derive(Default)]
pub struct Stencil(Vec<(u32, u64)>);

impl Stencil {
    /// They must come in order.
    pub fn push(&mut self, element: u32) {
        match self.0.last_mut() {
            Some((word, bits)) if *word == element / 64 => *bits |= 1 << (element % 64),
            _ => self.0.push((element / 64, 1 << (element % 64))),
        }
    }
}

impl Bits {
    #[inline]
    fn words(&mut self, count: usize) -> &mut [u64] {
        if self.0.len() < count {
            self.0.resize(count.next_multiple_of(64), 0);
        }
        &mut self.0
    }

    #[inline]
    pub fn insert(&mut self, element: usize) {
        self.words(element / 64 + 1)[element / 64] |= 1 << (element % 64);
    }

    /// Adds the elements from `first` on for which `bits` has a bit.
    #[inline]
    pub fn insert_word(&mut self, first: usize, bits: u64) {
        let (words, moved) = (self.words(first / 64 + 2), u128::from(bits) << (first % 64));
        words[first / 64] |= moved as u64;
        words[first / 64 + 1] |= (moved >> 64) as u64;
    }

    #[inline]
    pub fn insert_stencil(&mut self, first: usize, stencil: &Stencil) {
        for &(word, bits) in &stencil.0 {
            self.insert_word(first + word as usize * 64, bits);
        }
    }

    pub fn absorb(&mut self, mut other: Self) {
        if self.0.len() < other.0.len() {
            std::mem::swap(self, &mut other);
        }
        (self.0.iter_mut().zip(other.0)).for_each(|(own, more)| *own |= more);
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|it| u64::from(it.count_ones())).sum()
    }

    pub fn count_in_common(&self, other: &Self) -> u64 {
        let common = self.0.iter().zip(&other.0).map(|(a, b)| a & b);
        common.map(|it| u64::from(it.count_ones())).sum()
    }
}
