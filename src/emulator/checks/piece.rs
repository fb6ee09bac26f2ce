//! Cuts a warp's access into runs of neighbouring lanes, which are then checked whole.

use crate::emulator::exec::{AccessKind, LANES};
use crate::emulator::observing::WarpRequest;

/// Memory is remembered in lines of this many bytes, so that a set of them is a [`Bytes`].
pub const LINE: u64 = 128;

/// A bit for each byte of a line.
pub type Bytes = u128;

/// `count` is from 1 to a whole line.
pub fn bytes(first: u64, count: u64) -> Bytes {
    Bytes::MAX >> (LINE - count) << first
}

/// Lanes that lie side by side in one line of memory.
#[derive(Clone, Copy)]
pub struct Piece {
    pub address: u64,
    pub size: u32,
    pub first_lane: usize,
    pub lanes: usize,
}

impl Piece {
    pub fn bytes(&self) -> Bytes {
        bytes(
            self.address % LINE,
            self.lanes as u64 * u64::from(self.size),
        )
    }

    /// The first lane that has none of its bytes among these, with its address.
    pub fn first_outside(&self, bytes: Bytes) -> Option<(usize, u64)> {
        let size = u64::from(self.size);
        let mut lanes =
            (0..self.lanes).map(|n| (self.first_lane + n, self.address + n as u64 * size));
        lanes.find(|(_, address)| self::bytes(address % LINE, size) & bytes == 0)
    }

    /// Stands for what a store wrote. The same value all along gives the same, wherever it starts.
    pub fn fingerprint(&self, access: &WarpRequest) -> u32 {
        if access.kind != AccessKind::Store {
            return 0;
        }
        let mix = |hash: u64, value: u64| (hash.rotate_left(29) ^ value).wrapping_mul(MIXER);
        let of = |lane| {
            (0..access.elements)
                .map(|at| access.value(lane, at))
                .fold(1, mix)
        };
        let (first, last) = (of(self.first_lane), of(self.first_lane + self.lanes - 1));
        let middle = of(self.first_lane + self.lanes / 2);
        let hash = match [middle, last] == [first; 2] {
            true => first,
            false => [middle, last, self.address].into_iter().fold(first, mix),
        };
        (hash >> 32) as u32
    }
}

const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

/// Of lanes that all read one address, the first and the last stand for those between.
#[inline]
pub fn each_piece(
    (kind, size, mut rest): (AccessKind, u32, u32),
    addresses: &[u64; LANES],
    mut visit: impl FnMut(Piece),
) {
    let step = u64::from(size);
    while rest != 0 {
        let first_lane = rest.trailing_zeros() as usize;
        let active = &addresses[first_lane..][..(rest >> first_lane).trailing_ones() as usize];
        let address = active[0];
        // A shared array that is read as a wider type may leave one lane across two lines.
        let room = ((LINE - address % LINE) >> size.trailing_zeros()).max(1);
        let follows = |&(&next, n): &(&u64, u64)| next == address + n * step;
        let lanes = active.iter().zip(0..room).take_while(follows).count();
        visit(Piece {
            address,
            size,
            first_lane,
            lanes,
        });
        let mut done = lanes;
        if kind != AccessKind::Store {
            done = done.max(active.iter().take_while(|&&it| it == address).count() - 1);
        }
        rest &= (u64::MAX << (first_lane + done)) as u32;
    }
}
