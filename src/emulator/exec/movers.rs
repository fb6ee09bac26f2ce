//! The loops that move values between rows and memory, and the one that checks their addresses.
//!
//! A racy kernel races on the host too: it reads stale or torn values, as on a GPU, but never bytes
//! that were not checked.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

use super::lanes::Lanes;
use super::pattern::Pattern;
use crate::emulator::ir::{self, AccessKind, Row, Scope, Space, Update, Value, Word};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{
    Compiled, HALF, Isa, LANES, Loop, Mask, Vectors, by_lane, lanes_of, prefetch,
};

/// Where a checked access lies. Every lane of its warps has a good offset, idle or not.
#[derive(Clone, Copy)]
pub struct Spread {
    pub host: *mut u8,
    pub offsets: *const i32,
    /// A bit for each half of a warp in which each lane is just after the last.
    pub adjacent: u64,
    /// The same, where all lanes are at one address.
    pub same: u64,
    /// As a [`Pattern`] has them, or null.
    pub runs: *const (i32, u16),
    /// How much further on the next access is likely to be, or 0.
    pub ahead: isize,
}

pub struct Move {
    pub spread: Spread,
    pub lanes: *const Lanes,
    /// What a store writes, or an atomic's operands.
    pub sources: [*const Row; 4],
    /// The rows that a load fills. An atomic puts old values in the first, and new in the wide second.
    pub results: [*mut u8; 4],
    pub space: Space,
}

/// Finds the lanes whose addresses are aligned, and at most `span` bytes after `origin`.
pub struct Survey {
    pub addresses: Row,
    pub origin: u64,
    pub span: u32,
    pub size: u32,
    /// Added to each lane's offset, for memory of which lanes have their own copies.
    pub copies: *const i32,
    pub wanted: *const Lanes,
    pub found: Lanes,
    /// All but its host is filled in, and its offsets must be writable.
    pub spread: Spread,
}

pub fn surveyor(vectors: Vectors, width: Width) -> Compiled<Survey> {
    match width {
        Width::Wide => vectors.compile(Surveyor::<u64>(PhantomData)),
        _ => vectors.compile(Surveyor::<u32>(PhantomData)),
    }
}

pub fn mover(vectors: Vectors, access: &ir::Transfer) -> Compiled<Move> {
    fn of<T: Value, const N: usize>(vectors: Vectors, kind: AccessKind) -> Compiled<Move> {
        match kind {
            AccessKind::Load => vectors.compile(Load::<T, N>(PhantomData)),
            _ => vectors.compile(Store::<T, N>(PhantomData)),
        }
    }
    if let Some(update) = access.update.clone() {
        let is_for_host = access.scope == Scope::System;
        return match access.element.bytes() {
            2 => vectors.compile(Atomic::<u16>(update, is_for_host, PhantomData)),
            4 => vectors.compile(Atomic::<u32>(update, is_for_host, PhantomData)),
            _ => vectors.compile(Atomic::<u64>(update, is_for_host, PhantomData)),
        };
    }
    let compile = match (access.element.bytes(), access.elements) {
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
    compile(vectors, access.kind)
}

struct Surveyor<W>(PhantomData<W>);

impl<W: Word> Loop<Survey> for Surveyor<W> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, survey: &mut Survey) {
        let (span, size, copies) = (W::truncate(survey.span.into()), survey.size, survey.copies);
        let addresses = Row {
            base: survey.addresses.base.wrapping_sub(survey.origin),
            ..survey.addresses
        };
        let steps = by_lane(|lane| (lane % HALF) as u32 * size);
        let offsets = survey.spread.offsets.cast::<[u32; LANES]>().cast_mut();
        let (mut adjacent, mut same) = (u64::MAX, u64::MAX);
        // SAFETY: the rows have every warp of the block.
        unsafe {
            for (warp, wanted) in (*survey.wanted).by_warp() {
                let distances = W::warp::<I>(addresses, warp);
                let low = by_lane(|lane| W::lane(&distances, lane).into() as u32);
                let is_near = I::signs(by_lane(|lane| {
                    (W::lane(&distances, lane) <= span).to_word()
                }));
                let is_aligned = I::signs(by_lane(|lane| (low[lane] & (size - 1) == 0).to_word()));
                let good = is_near & is_aligned;
                survey.found.set(warp, wanted & good);
                let (kept, copies) = (I::spread(good), &*copies.cast::<[u32; LANES]>().add(warp));
                let found = by_lane(|lane| low[lane].wrapping_add(copies[lane]) & kept[lane]);
                *offsets.add(warp) = found;
                let apart = by_lane(|lane| found[lane].wrapping_sub(found[lane & HALF]));
                let follows = I::signs(by_lane(|lane| (apart[lane] == steps[lane]).to_word()));
                let stays = I::signs(by_lane(|lane| (apart[lane] == 0).to_word()));
                adjacent &= !(broken_halves(follows) << (2 * warp));
                same &= !(broken_halves(stays) << (2 * warp));
            }
        }
        (survey.spread.adjacent, survey.spread.same) = (adjacent, same);
    }
}

/// A bit for each half of the mask that lacks a lane.
#[inline(always)]
fn broken_halves(mask: Mask) -> u64 {
    u64::from(mask & 0xffff != 0xffff) | u64::from(mask >> HALF != 0xffff) << 1
}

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

struct Load<T, const N: usize>(PhantomData<T>);

impl<T: Value, const N: usize> Load<T, N> {
    /// # Safety
    /// The rows must have this half, and `value` must be safe for each of its lanes.
    #[inline(always)]
    unsafe fn fill(results: &[*mut u8; 4], half: usize, value: impl Fn(usize, usize) -> T) {
        each!(element < N => {
            let mut words = [T::Word::default(); HALF];
            each!(lane < HALF => words[lane] = value(lane, element).to_word());
            // SAFETY: the caller's promise.
            unsafe { *results[element].cast::<[T::Word; HALF]>().add(half) = words };
        });
    }

    /// # Safety
    /// As for `fill`, and the half's lanes must be adjacent.
    #[inline(always)]
    unsafe fn adjacent(spread: &Spread, results: &[*mut u8; 4], half: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            spread.look_ahead::<[T; N]>(half);
            let values = spread.at::<[[T; N]; HALF]>(half * HALF).read_unaligned();
            Self::fill(results, half, |lane, element| values[lane][element]);
        }
    }

    /// # Safety
    /// As for `fill`.
    #[inline(always)]
    unsafe fn same(spread: &Spread, results: &[*mut u8; 4], half: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            let values = spread.at::<[T; N]>(half * HALF).read_unaligned();
            Self::fill(results, half, |_, element| values[element]);
        }
    }
}

impl Spread {
    pub const NONE: Self = Self {
        host: std::ptr::null_mut(),
        offsets: std::ptr::null(),
        adjacent: 0,
        same: 0,
        runs: std::ptr::null(),
        ahead: 0,
    };

    pub fn of(pattern: &Pattern, host: *mut u8, size: u32) -> Self {
        Self {
            host,
            offsets: pattern.offsets().as_ptr(),
            adjacent: pattern.adjacent[size.trailing_zeros() as usize],
            same: pattern.same,
            runs: pattern.runs.as_ptr(),
            ahead: 0,
        }
    }

    /// Visits each run of adjacent lanes in a half: its lanes, and where lane 0 would be.
    ///
    /// # Safety
    /// The half must have runs.
    #[inline(always)]
    unsafe fn by_runs<T>(&self, half: usize, mut visit: impl FnMut(u16, *mut T)) {
        // SAFETY: the caller's promise.
        unsafe {
            let mut starts = u32::from((*self.runs.add(half)).1) | 1 << HALF;
            while starts != 1 << HALF {
                let (first, rest) = (starts.trailing_zeros() as usize, starts & (starts - 1));
                let lanes = (rest & rest.wrapping_neg()) - (1 << first);
                let start = self.at::<T>(half * HALF + first);
                prefetch(start.cast::<u8>().wrapping_offset(self.ahead));
                visit(lanes as u16, start.wrapping_sub(first));
                starts = rest;
            }
        }
    }

    /// # Safety
    /// The half must be in one of the warps that were checked.
    #[inline(always)]
    unsafe fn has_runs<I: Isa, T>(&self, half: usize) -> bool {
        // SAFETY: the caller's promise.
        I::HAS_MASKS
            && !self.runs.is_null()
            && unsafe { *self.runs.add(half) }.0 == size_of::<T>() as i32
    }

    /// Asks for the lines that this half is likely to use next time.
    ///
    /// # Safety
    /// The half must be in one of the warps that were checked.
    #[inline(always)]
    unsafe fn look_ahead<T>(&self, half: usize) {
        if self.ahead != 0 {
            // SAFETY: the caller's promise.
            let next = unsafe { self.at::<u8>(half * HALF) }.wrapping_offset(self.ahead);
            each!(line < size_of::<[T; HALF]>().div_ceil(64) => prefetch(next.wrapping_add(64 * line)));
        }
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

impl<T: Value, const N: usize> Loop<Move> for Load<T, N> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, work: &mut Move) {
        let (spread, results) = (work.spread, work.results);
        // SAFETY: each lane of these warps was checked, and the rows have them.
        unsafe {
            let lanes = &*work.lanes;
            if spread.adjacent == u64::MAX {
                for warp in lanes_of(lanes.warps()) {
                    Self::adjacent(&spread, &results, 2 * warp);
                    Self::adjacent(&spread, &results, 2 * warp + 1);
                }
                return;
            }
            if spread.same == u64::MAX {
                for warp in lanes_of(lanes.warps()) {
                    Self::same(&spread, &results, 2 * warp);
                    Self::same(&spread, &results, 2 * warp + 1);
                }
                return;
            }
            let gather = |thread: usize| {
                // Volatile, or the compiler would make a gather, which is slower than this.
                let values = spread.at::<Unaligned<[T; N]>>(thread).read_volatile().0;
                each!(it < N => *results[it].cast::<T::Word>().add(thread) = values[it].to_word());
            };
            for warp in lanes_of(lanes.warps()) {
                for half in 2 * warp..2 * warp + 2 {
                    let mask = lanes.mask(warp) >> (half % 2 * HALF) & 0xffff;
                    if spread.adjacent >> half & 1 == 1 {
                        Self::adjacent(&spread, &results, half);
                    } else if spread.same >> half & 1 == 1 {
                        Self::same(&spread, &results, half);
                    } else if N == 1 && spread.has_runs::<I, T>(half) {
                        let mut values = [T::from_scalar(0); HALF];
                        spread.by_runs(
                            half,
                            #[inline(always)]
                            |run, from| I::load_some(from, &mut values, run),
                        );
                        Self::fill(&results, half, |lane, _| values[lane]);
                    } else if mask == 0xffff {
                        each!(lane < HALF => gather(half * HALF + lane));
                    } else {
                        lanes_of(mask).for_each(|lane| gather(half * HALF + lane));
                    }
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Unaligned<T>(T);

struct Store<T, const N: usize>(PhantomData<T>);

impl<T: Value, const N: usize> Loop<Move> for Store<T, N> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, work: &mut Move) {
        let spread = work.spread;
        // SAFETY: each lane was checked, its bytes are writable, and the rows have it.
        unsafe {
            let mut rows = [*work.sources[0]; N];
            each!(element < N => rows[element] = *work.sources[element]);
            let lanes = &*work.lanes;
            for warp in lanes_of(lanes.warps()) {
                for half in [2 * warp, 2 * warp + 1] {
                    let mask = (lanes.mask(warp) >> (half % 2 * HALF)) as u16;
                    if mask == 0 {
                        continue;
                    }
                    if spread.adjacent >> half & 1 == 1 {
                        spread.look_ahead::<[T; N]>(half);
                        I::store_some(
                            spread.at(half * HALF),
                            &Self::values::<I>(&rows, half),
                            mask,
                        );
                    } else if N == 1 && spread.has_runs::<I, T>(half) {
                        let values = Self::values::<I>(&rows, half);
                        spread.by_runs(
                            half,
                            #[inline(always)]
                            |run, to| I::store_some(to, &values, run & mask),
                        );
                    } else {
                        Self::scatter(&spread, &rows, half, mask);
                    }
                }
            }
        }
    }
}

/// The lanes of two halves in turn.
#[inline(always)]
fn zip<I: Isa>(a: [u32; HALF], b: [u32; HALF]) -> [[u32; HALF]; 2] {
    let sources = by_lane(|lane| (lane / 2 + lane % 2 * HALF) as u32);
    // SAFETY: two halves are a warp.
    unsafe {
        let both = std::mem::transmute::<[[u32; HALF]; 2], [u32; LANES]>([a, b]);
        std::mem::transmute(I::permute(both, sources))
    }
}

impl<T: Value, const N: usize> Store<T, N> {
    /// A half's values as they will lie in memory.
    ///
    /// # Safety
    /// The rows must have this half.
    #[inline(always)]
    unsafe fn values<I: Isa>(rows: &[Row; N], half: usize) -> [[T; N]; HALF] {
        let mut parts = [[T::from_scalar(0); HALF]; N];
        each!(element < N => {
            // SAFETY: the caller's promise.
            let words = unsafe { *rows[element].words.cast::<[T::Word; HALF]>().add(half) };
            let base = T::Word::truncate(rows[element].base);
            each!(lane < HALF => parts[element][lane] = T::from_word(words[lane].plus(base)));
        });
        if I::HAS_MASKS && size_of::<T>() == 4 && N > 1 {
            // SAFETY: a `T` is a `u32`, and each result has `N` of them for each lane.
            unsafe {
                let part = |element: usize| std::mem::transmute_copy(&parts[element % N]);
                if N == 2 {
                    return std::mem::transmute_copy(&zip::<I>(part(0), part(1)));
                }
                let (even, odd) = (zip::<I>(part(0), part(2)), zip::<I>(part(1), part(3)));
                let all = [zip::<I>(even[0], odd[0]), zip::<I>(even[1], odd[1])];
                return std::mem::transmute_copy(&all);
            }
        }
        let mut values = [[T::from_scalar(0); N]; HALF];
        each!(lane < HALF => each!(element < N => values[lane][element] = parts[element][lane]));
        values
    }

    /// # Safety
    /// As for `run`.
    #[inline(always)]
    unsafe fn scatter(spread: &Spread, rows: &[Row; N], half: usize, mask: u16) {
        // SAFETY: the caller's promise.
        let write = |lane: usize| unsafe {
            let thread = half * HALF + lane;
            let mut values = [T::from_scalar(0); N];
            each!(it < N => values[it] = T::from_scalar(rows[it].get(T::WIDTH, thread)));
            // Volatile, or the compiler would make a scatter, which is slower than this.
            spread
                .at::<Unaligned<[T; N]>>(thread)
                .write_volatile(Unaligned(values));
        };
        match mask {
            u16::MAX => each!(lane < HALF => write(lane)),
            _ => lanes_of(mask.into()).for_each(write),
        }
    }
}

/// What an atomic works on.
trait Cell: Value + Eq {
    /// # Safety
    /// The bytes must be writable and aligned.
    unsafe fn exchange(at: *mut Self, old: Self, new: Self) -> bool;
}

macro_rules! cell {
    ($($value:ty: $atomic:ty),*) => {$(
        impl Cell for $value {
            #[inline(always)]
            unsafe fn exchange(at: *mut Self, old: Self, new: Self) -> bool {
                // SAFETY: the caller's promise.
                let cell = unsafe { <$atomic>::from_ptr(at) };
                cell.compare_exchange(old, new, SeqCst, SeqCst).is_ok()
            }
        }
    )*};
}
cell!(u16: AtomicU16, u32: AtomicU32, u64: AtomicU64);

/// Other workers are kept out by a lock. Only an atomic that the host may share needs the host's own.
struct Atomic<T>(Update, bool, PhantomData<T>);

impl<T: Cell> Loop<Move> for Atomic<T> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, work: &mut Move) {
        let (spread, space, update) = (work.spread, work.space, &*self.0);
        let (olds, news) = (
            work.results[0].cast::<T::Word>(),
            work.results[1].cast::<u64>(),
        );
        let is_shared_with_host = self.1 && space == Space::Global;
        // SAFETY: as for a store. Global bytes are as aligned as their addresses.
        unsafe {
            for (warp, mask) in (*work.lanes).by_warp() {
                let b = T::warp::<I>(*work.sources[0], warp);
                let c = T::warp::<I>(*work.sources[1], warp);
                for lane in lanes_of(mask) {
                    let thread = warp * LANES + lane;
                    let (b, c) = (T::lane(&b, lane).to_scalar(), T::lane(&c, lane).to_scalar());
                    let at = spread.at::<Unaligned<T>>(thread);
                    let (old, new) = loop {
                        let old = at.read_volatile().0;
                        let new = T::from_scalar(update(old.to_scalar(), b, c, space));
                        // A failed compare-and-swap must not undo a plain store that frees a lock.
                        if new == old {
                            break (old, new);
                        } else if !is_shared_with_host {
                            at.write_volatile(Unaligned(new));
                            break (old, new);
                        } else if T::exchange(at.cast(), old, new) {
                            break (old, new);
                        }
                    };
                    (*olds.add(thread), *news.add(thread)) = (old.to_word(), new.to_scalar());
                }
            }
        }
    }
}
