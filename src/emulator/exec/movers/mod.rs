//! The loops that move values between rows and memory, and the one that checks their addresses.
//!
//! A racy kernel races on the host too: it reads stale or torn values, as on a GPU, but never bytes
//! outside the window that was checked.

/// Runs `$body` with `$lane` as each number below `$count`, in a loop that is quick unoptimised too.
macro_rules! each {
    ($lane:ident < $count:expr => $body:expr) => {{
        let mut $lane = 0;
        while $lane < $count {
            $body;
            $lane += 1;
        }
    }};
}

mod load;
mod store;
mod survey;
mod words;

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::grain::{Grain, Half};
use super::lanes::Lanes;
use super::pattern::Pattern;
use super::rows::MAX_THREADS;
use crate::emulator::ir::{self, AccessKind, Cells, Row, Scope, Space, Value};
use crate::emulator::simd::{Compiled, HALF, Isa, Loop, Mask, Vectors};
use load::Load;
use store::Store;
pub use survey::{Survey, surveyor};
use words::Words;

/// As many bytes as one permutation can pick words from.
pub const CLOSE_BYTES: u32 = 128;

/// Where a checked access lies. Every lane of its warps has an offset that can be read, idle or not.
#[derive(Clone, Copy)]
pub struct Spread {
    pub host: *mut u8,
    pub offsets: *const i32,
    /// A bit for each half of a warp in which each lane is just after the last.
    pub adjacent: u64,
    /// The same, where all lanes are at one address.
    pub same: u64,
    /// The same, where all are in [`CLOSE_BYTES`] from the first, and all of those are in bounds.
    pub close: u64,
    /// The same, where the half's shape has its `words`, or for smaller values its `bytes`.
    pub near: u64,
    /// The same, where it has runs of adjacent lanes.
    pub runs: u64,
    pub words: Words,
    /// Its pattern's, or null.
    pub grain: *const Grain,
    /// Whether stores of whole lines should pass the caches by, which saves reading their lines first.
    pub streams: bool,
}

pub struct Move {
    pub spread: Spread,
    pub lanes: *const Lanes,
    /// What a store writes, or an atomic's operands.
    pub sources: [*const Row; 4],
    /// The rows that a load fills. An atomic puts old values in the first, and new in the wide second,
    /// unless that is null.
    pub results: [*mut u8; 4],
    pub space: Space,
}

pub fn mover(vectors: Vectors, access: &ir::Transfer) -> Compiled<Move> {
    match access.update.clone() {
        Some(update) => vectors.compile(Atomic(update, access.scope)),
        None => plain_mover(
            vectors,
            access.kind,
            access.element.bytes(),
            access.elements,
        ),
    }
}

/// A load or a store of so many elements of so many bytes.
pub fn plain_mover(
    vectors: Vectors,
    kind: AccessKind,
    bytes: u32,
    elements: usize,
) -> Compiled<Move> {
    fn of<T: Value, const N: usize>(vectors: Vectors, kind: AccessKind) -> Compiled<Move> {
        match kind {
            AccessKind::Load => vectors.compile(Load::<T, N>(PhantomData)),
            _ => vectors.compile(Store::<T, N>(PhantomData)),
        }
    }
    let compile = match (bytes, elements) {
        (1, 1) => of::<u8, 1>,
        (1, 2) => of::<u8, 2>,
        (1, _) => of::<u8, 4>,
        (2, 1) => of::<u16, 1>,
        (2, 2) => of::<u16, 2>,
        (2, _) => of::<u16, 4>,
        (4, 1) => of::<u32, 1>,
        (4, 2) => of::<u32, 2>,
        (4, _) => of::<u32, 4>,
        (_, 1) => of::<u64, 1>,
        (_, _) => of::<u64, 2>,
    };
    compile(vectors, kind)
}

impl Spread {
    pub const NONE: Self = Self {
        host: std::ptr::null_mut(),
        offsets: std::ptr::null(),
        adjacent: 0,
        same: 0,
        grain: std::ptr::null(),
        streams: false,
        close: 0,
        near: 0,
        runs: 0,
        words: Words::NONE,
    };

    pub fn of(pattern: &Pattern, host: *mut u8, size: u32) -> Self {
        let grain = pattern.grain();
        Self {
            host,
            offsets: pattern.offsets().as_ptr(),
            adjacent: grain.adjacent[size.trailing_zeros() as usize],
            same: grain.same,
            near: grain.near[usize::from(size >= 4)],
            runs: grain.runs[size.trailing_zeros() as usize],
            grain,
            ..Self::NONE
        }
    }

    /// # Safety
    /// It must have a pattern, and that this half.
    #[inline(always)]
    unsafe fn half(&self, half: usize) -> &Half {
        // SAFETY: the caller's promise.
        unsafe { &*(*self.grain).halves.as_ptr().add(half) }
    }

    /// Whether each half is the first one moved along.
    #[inline(always)]
    fn is_periodic(&self) -> bool {
        // SAFETY: a pattern outlives the spreads that are made of it.
        unsafe { self.grain.as_ref() }.is_some_and(|it| it.is_periodic)
    }

    /// Visits each run of adjacent lanes in a half: its lanes, and where lane 0 would be.
    ///
    /// # Safety
    /// The half must have runs.
    #[inline(always)]
    unsafe fn by_runs<T>(&self, half: usize, mut visit: impl FnMut(u16, *mut T)) {
        // SAFETY: the caller's promise.
        let runs = unsafe { &self.half(half).runs };
        each!(it < runs.len() => {
            if runs[it].lanes == 0 {
                break;
            }
            visit(runs[it].lanes, self.host.wrapping_offset(runs[it].origin as isize).cast());
        });
    }

    /// For a half whose lanes are at different words near each other.
    ///
    /// # Safety
    /// The half must be in one of the warps that were checked.
    #[inline(always)]
    unsafe fn owners<I: Isa, T>(&self, half: usize) -> Option<(&Half, &[u8; 64])> {
        if !I::HAS_MASKS || size_of::<T>() != 4 || self.grain.is_null() {
            return None;
        }
        // SAFETY: the caller's promise.
        let shape = unsafe { self.half(half) };
        Some((shape, shape.owners.as_deref()?))
    }

    /// # Safety
    /// The thread must be in one of the warps that were checked.
    #[inline(always)]
    unsafe fn at<T>(&self, thread: usize) -> *mut T {
        // SAFETY: the caller's promise.
        let offset = unsafe { *self.offsets.add(thread) };
        self.host.wrapping_offset(offset as isize).cast()
    }
}

/// Hands an access over to its atomic's own loop.
struct Atomic(Compiled<Cells>, Scope);

impl Loop<Move> for Atomic {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, work: &mut Move) {
        // SAFETY: a `Move` promises what `Cells` needs. Global bytes are as aligned as their addresses.
        unsafe {
            self.0.run(&mut Cells {
                host: work.spread.host,
                offsets: work.spread.offsets,
                warps: (*work.lanes).warps(),
                lanes: (*work.lanes).masks(),
                operands: [work.sources[0], work.sources[1]],
                olds: work.results[0],
                news: work.results[1].cast(),
                space: work.space,
                is_shared_with_host: self.1 == Scope::System && work.space == Space::Global,
            });
        }
    }
}

/// A set of a block's halves.
struct Halves(u64);

impl Halves {
    /// Both halves of each warp.
    #[inline(always)]
    fn of(warps: Mask) -> Self {
        let mut bits = u64::from(warps);
        each!(step < 5 => {
            let by = 16 >> step;
            bits = (bits | bits << by) & (u64::MAX / ((1 << by) + 1));
        });
        Self(bits * 3)
    }

    /// Visits those that are also in `which`, and removes them.
    #[inline(always)]
    fn take(&mut self, which: u64, mut visit: impl FnMut(usize)) {
        let mut rest = self.0 & which;
        self.0 &= !which;
        while rest != 0 {
            visit(rest.trailing_zeros() as usize);
            rest &= rest - 1;
        }
    }
}

/// Scattered threads, packed so that one loop serves them however few each warp has.
struct Packed<'a> {
    /// Borrowed, or the compiler would zero it with the count.
    threads: &'a mut [MaybeUninit<u32>; MAX_THREADS],
    count: usize,
}

impl<'a> Packed<'a> {
    #[inline(always)]
    fn new(threads: &'a mut [MaybeUninit<u32>; MAX_THREADS]) -> Self {
        Self { threads, count: 0 }
    }

    /// Halves must come in order.
    #[inline(always)]
    fn add<I: Isa>(&mut self, half: usize, mask: u16) {
        if let Some(room) = self.threads[self.count..].first_chunk_mut() {
            self.count += I::pack(mask, (half * HALF) as u32, room);
        }
    }

    #[inline(always)]
    fn drain(&mut self, mut visit: impl FnMut(usize)) {
        let count = std::mem::take(&mut self.count);
        // SAFETY: `add` wrote this many. Volatile, or the compiler would make slow gathers of the loop.
        each!(index < count => visit(unsafe { self.threads.as_ptr().cast::<u32>().add(index).read_volatile() } as usize));
    }
}

/// The lanes of a half.
#[inline(always)]
fn mask_of(lanes: &Lanes, half: usize) -> u16 {
    (lanes.mask(half / 2) >> (half % 2 * HALF)) as u16
}
