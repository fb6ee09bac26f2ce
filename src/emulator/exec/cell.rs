//! One lane's access to memory, which is atomic on the host wherever another worker can see it.

use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering as Host};

use super::address::{Addressing, Request};
use super::context::{Context, Lanes};
use super::{AccessKind, FaultKind, Space};

/// The checked bytes of one lane's access.
pub struct Cell {
    host: *mut u8,
    size: usize,
    pub space: Space,
}

/// Evaluates `$body` with `$atomic` as the cell's bytes, if another worker can see them.
macro_rules! if_contended {
    ($cell:expr, |$atomic:ident| $body:expr) => {
        if_contended!($cell, $atomic, $body, 1 AtomicU8, 2 AtomicU16, 4 AtomicU32, 8 AtomicU64)
    };
    ($cell:expr, $atomic:ident, $body:expr, $($size:literal $ty:ty),*) => {
        match ($cell.space, $cell.size) {
            $((Space::Global, $size) => {
                // SAFETY: the bytes were checked, and global ones are as aligned as their address.
                let $atomic = unsafe { <$ty>::from_ptr($cell.host.cast()) };
                Some($body)
            })*
            _ => None,
        }
    };
}

impl Cell {
    #[inline(always)]
    pub fn find(
        request: Request,
        lane: usize,
        lanes: &mut Lanes,
        context: &mut Context,
    ) -> Result<Self, FaultKind> {
        let (host, space) = context.locate(request, lane, lanes)?;
        let size = request.size as usize;
        Ok(Self { host, size, space })
    }

    #[inline(always)]
    pub fn load(&self) -> u128 {
        if_contended!(self, |atomic| atomic.load(Host::SeqCst).into()).unwrap_or_else(|| {
            // SAFETY: the bytes were checked.
            unsafe {
                match self.size {
                    1 => self.host.read().into(),
                    2 => self.host.cast::<u16>().read_unaligned().into(),
                    4 => self.host.cast::<u32>().read_unaligned().into(),
                    8 => self.host.cast::<u64>().read_unaligned().into(),
                    _ => self.host.cast::<u128>().read_unaligned(),
                }
            }
        })
    }

    #[inline(always)]
    pub fn store(&self, bits: u128) {
        if_contended!(self, |atomic| atomic.store(bits as _, Host::Release)).unwrap_or_else(|| {
            // SAFETY: the bytes were checked, and are writable.
            unsafe {
                match self.size {
                    1 => self.host.write(bits as u8),
                    2 => self.host.cast::<u16>().write_unaligned(bits as u16),
                    4 => self.host.cast::<u32>().write_unaligned(bits as u32),
                    8 => self.host.cast::<u64>().write_unaligned(bits as u64),
                    _ => self.host.cast::<u128>().write_unaligned(bits),
                }
            }
        });
    }

    /// Returns the old value and the new.
    #[inline(always)]
    pub fn update(&self, update: impl Fn(u64) -> u64) -> (u64, u64) {
        loop {
            let old = self.load();
            let new = u128::from(update(old as u64));
            let swapped = if_contended!(self, |atomic| {
                let exchange =
                    atomic.compare_exchange(old as _, new as _, Host::SeqCst, Host::SeqCst);
                exchange.is_ok()
            });
            match swapped {
                Some(false) => continue,
                Some(true) => {}
                None => self.store(new),
            }
            return (old as u64, new as u64);
        }
    }
}

/// Reads up to 8 aligned bytes at a generic address, as one lane.
pub fn read(
    address: u64,
    size: u32,
    lane: usize,
    lanes: &mut Lanes,
    context: &mut Context,
) -> Result<u64, FaultKind> {
    let request = Request {
        addressing: Addressing::Generic,
        hint: 0,
        kind: AccessKind::Load,
        address,
        size,
    };
    Cell::find(request, lane, lanes, context).map(|cell| cell.load() as u64)
}
