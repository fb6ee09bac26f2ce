//! An atomic's function, compiled into a loop over one thread after another.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

use super::Space;
use super::value::{Row, Value};
use crate::emulator::simd::{Compiled, Isa, LANES, Loop, Mask, Unaligned, Vectors, lanes_of};

/// What an atomic's loop works on. Each active thread's bytes are writable, and each row has it.
pub struct Cells {
    pub host: *mut u8,
    pub offsets: *const i32,
    pub warps: Mask,
    pub lanes: *const [Mask; LANES],
    pub operands: [*const Row; 2],
    /// Rows for what was there, and for what is left. The second is wide, or null if neither is wanted.
    pub olds: *mut u8,
    pub news: *mut u64,
    pub space: Space,
    /// Other workers are kept out by a lock, but the host is not. If true, the bytes are aligned.
    pub is_shared_with_host: bool,
}

/// `update` gives the new value from the old one and the thread's two operands.
pub fn compile<T: Cell>(
    vectors: Vectors,
    update: impl Fn(u64, [u64; 2], Space) -> u64 + Copy + Send + Sync + 'static,
) -> Compiled<Cells> {
    vectors.compile(Atomic::<T, _>(update, PhantomData))
}

pub trait Cell: Value + Eq {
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

struct Atomic<T, F>(F, PhantomData<T>);

impl<T: Cell, F> Loop<Cells> for Atomic<T, F>
where
    F: Fn(u64, [u64; 2], Space) -> u64 + Copy + Send + Sync + 'static,
{
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, cells: &mut Cells) {
        let Cells {
            host,
            offsets,
            news,
            space,
            is_shared_with_host,
            ..
        } = *cells;
        let (olds, update) = (cells.olds.cast::<T::Word>(), self.0);
        // SAFETY: all is as `Cells` says.
        unsafe {
            for warp in lanes_of(cells.warps) {
                let b = T::warp::<I>(*cells.operands[0], warp);
                let c = T::warp::<I>(*cells.operands[1], warp);
                let (lanes, first) = ((*cells.lanes)[warp], warp * LANES);
                let apply = |lane: usize, is_shared_with_host: bool| {
                    let (b, c) = (T::lane(&b, lane).to_scalar(), T::lane(&c, lane).to_scalar());
                    let at = host
                        .wrapping_offset(*offsets.add(first + lane) as isize)
                        .cast::<Unaligned<T>>();
                    loop {
                        let old = at.read_volatile().0;
                        let new = T::from_scalar(update(old.to_scalar(), [b, c], space));
                        // A failed compare-and-swap must not undo a plain store that frees a lock.
                        if new == old {
                            break (old, new);
                        } else if !is_shared_with_host {
                            at.write_volatile(Unaligned(new));
                            break (old, new);
                        } else if T::exchange(at.cast(), old, new) {
                            break (old, new);
                        }
                    }
                };
                // As in a histogram.
                if lanes == Mask::MAX && news.is_null() && !is_shared_with_host {
                    (0..LANES).for_each(|lane| _ = apply(lane, false));
                    continue;
                }
                for lane in lanes_of(lanes) {
                    let (old, new) = apply(lane, is_shared_with_host);
                    if !news.is_null() {
                        *olds.add(first + lane) = old.to_word();
                        *news.add(first + lane) = new.to_scalar();
                    }
                }
            }
        }
    }
}
