//! Adds an access that has no shape to a set of bytes.

use super::bytes::{ByteSet, WORD};
use crate::emulator::exec::{Access, LANES, lanes_of};

/// So many adjacent lanes are taken at once.
const GROUP: usize = 8;

/// For elements of 1, 2, 4 and 8 bytes, the bytes of each set of a group's lanes.
static BYTES: [[u64; 1 << GROUP]; 4] = {
    let (mut all, mut index) = ([[0; _]; _], 0);
    while index < 4 << GROUP {
        let (power, lanes) = (index >> GROUP, index % (1 << GROUP));
        let size = 1 << power;
        all[power][lanes] =
            (all[power][lanes / 2] << size) | ((lanes as u64 & 1) * ((1 << size) - 1));
        index += 1;
    }
    all
};

#[inline(always)]
pub fn word_of(address: u64, size: u32) -> (u64, u64) {
    (address / WORD, ((1 << size) - 1) << (address % WORD))
}

/// Gathers the bytes of one word before it adds them, since neighbouring threads mostly share one.
struct Adder<'a> {
    set: &'a mut ByteSet,
    word: u64,
    mask: u64,
    has_repeated: bool,
}

impl Adder<'_> {
    #[inline(always)]
    fn add(&mut self, (word, mask): (u64, u64)) {
        if word != self.word {
            self.flush();
            self.word = word;
        }
        self.has_repeated |= self.mask & mask != 0;
        self.mask |= mask;
    }

    #[inline(always)]
    fn flush(&mut self) {
        if self.mask != 0 {
            self.has_repeated |= self.set.add_word(self.word, std::mem::take(&mut self.mask));
        }
    }
}

/// Returns whether some byte was there already, or came twice.
#[inline(never)]
pub fn add(set: &mut ByteSet, access: &Access) -> bool {
    let mut adder = Adder {
        set,
        word: 0,
        mask: 0,
        has_repeated: false,
    };
    let (base, size) = (access.base, access.size);
    let table = BYTES.get(size.trailing_zeros() as usize);
    for (warp, lanes) in access.lanes.by_warp() {
        let offsets = &access.offsets[warp * LANES..][..LANES];
        let address = |lane: usize| base.wrapping_add_signed(offsets[lane % LANES].into());
        let is_adjacent = access.pattern.is_some_and(|it| it.is_adjacent(warp, size));
        let Some(table) = table.filter(|_| is_adjacent) else {
            for lane in lanes_of(lanes) {
                adder.add(word_of(address(lane), size));
            }
            continue;
        };
        for first in (0..LANES).step_by(GROUP) {
            let (start, bytes) = (address(first), table[usize::from((lanes >> first) as u8)]);
            let skew = (start % WORD) as u32;
            adder.add((start / WORD, bytes << skew));
            if skew + GROUP as u32 * size > WORD as u32 {
                adder.add((start / WORD + 1, bytes >> (WORD as u32 - skew)));
            }
        }
    }
    adder.flush();
    adder.has_repeated
}
