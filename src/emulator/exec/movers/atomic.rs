//! Atomics, one thread after another.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

use super::{Move, Unaligned};
use crate::emulator::ir::{Space, Update, Value};
use crate::emulator::simd::{Isa, LANES, Loop, lanes_of};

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
pub struct Atomic<T>(pub Update, pub bool, pub PhantomData<T>);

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
