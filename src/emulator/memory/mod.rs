//! The emulated device's global memory.
//!
//! A device address is made up: it lies in a range that Linux leaves unmapped, so host code that
//! dereferences one faults. Addresses are handed out in order with gaps between them, which tells
//! an overrun and a use after free from a good access by the address alone.

mod allocation;
mod backing;
mod span;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub use allocation::{Allocation, AlreadyMapped, BadAccess, FreeError, Kind, OutOfMemory};
use backing::Backing;
use span::Live;
pub use span::Span;

const DEVICE_ADDRESSES: Range<u64> = 0x2000_0000_0000..0x4000_0000_0000;
/// Where Linux puts a program's heap, stack and mappings.
const HOST_ADDRESSES: Range<u64> = DEVICE_ADDRESSES.end..1 << 48;
/// What indexing a null pointer gives.
const NULL_ADDRESSES: Range<u64> = 0..1 << 32;
const DEFAULT_HEAP_LIMIT: u64 = 8 << 20;
/// How many freed allocations are remembered. A host-visible one holds a mapping meanwhile.
const REMEMBERED_HIDDEN: usize = 65_536;
const REMEMBERED_VISIBLE: usize = 1024;

/// Whether this is an address that only a kernel may dereference. Safe in a signal handler.
pub fn is_device_address(address: u64) -> bool {
    DEVICE_ADDRESSES.contains(&address)
}

#[derive(Debug)]
pub struct Memory {
    capacity: u64,
    frees: AtomicU64,
    table: RwLock<Table>,
}

#[derive(Debug, Default)]
struct Table {
    live: BTreeMap<u64, Arc<Live>>,
    freed: BTreeMap<u64, Allocation>,
    freed_hidden: VecDeque<u64>,
    freed_visible: VecDeque<(u64, Backing)>,
    next_id: u64,
    next_address: u64,
    used: u64,
    heap_used: u64,
    heap_limit: u64,
}

impl Memory {
    /// `capacity` caps the live bytes of every kind but registered memory.
    pub fn new(capacity: u64) -> Self {
        Self {
            capacity,
            frees: AtomicU64::new(0),
            table: RwLock::new(Table {
                next_address: DEVICE_ADDRESSES.start,
                heap_limit: DEFAULT_HEAP_LIMIT,
                ..Table::default()
            }),
        }
    }

    fn read(&self) -> RwLockReadGuard<'_, Table> {
        self.table.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Table> {
        self.table.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Zero-filled memory, aligned to 256 bytes or more.
    pub fn allocate(&self, kind: Kind, size: u64) -> Result<Allocation, OutOfMemory> {
        self.allocate_named(kind, size, None)
    }

    pub(super) fn allocate_named(
        &self,
        kind: Kind,
        size: u64,
        name: Option<Arc<str>>,
    ) -> Result<Allocation, OutOfMemory> {
        let mut table = self.write();
        let heap_room = table.heap_limit.saturating_sub(table.heap_used);
        if size > self.capacity - table.used || kind == Kind::Heap && size > heap_room {
            return Err(OutOfMemory);
        }
        let (address, backing) = if kind.host_visible() {
            let backing = Backing::visible(size, kind.margin(size)).ok_or(OutOfMemory)?;
            (backing.start().expose_provenance() as u64, backing)
        } else {
            let backing = Backing::hidden(size).ok_or(OutOfMemory)?;
            (table.claim_addresses(kind, size)?, backing)
        };
        Ok(table.insert(kind, address, size, name, backing))
    }

    /// Lets kernels use memory of the program's own.
    ///
    /// # Safety
    /// The range must stay readable and writable until it is freed here.
    pub unsafe fn register(&self, address: u64, size: u64) -> Result<Allocation, AlreadyMapped> {
        let mut table = self.write();
        let end = address.checked_add(size).ok_or(AlreadyMapped)?;
        if table.overlapping(address..end).is_some() {
            return Err(AlreadyMapped);
        }
        let backing = Backing::borrowed(address);
        Ok(table.insert(Kind::Registered, address, size, None, backing))
    }

    pub fn free(&self, address: u64) -> Result<Allocation, FreeError> {
        let mut table = self.write();
        let Some(live) = table.live.remove(&address) else {
            return Err(match table.nearest(address) {
                Some(found) if found.distance(address) > 0 => FreeError::Unknown,
                Some(found) if found.freed => FreeError::AlreadyFreed(found),
                Some(found) => FreeError::Interior(found),
                None => FreeError::Unknown,
            });
        };
        self.frees.fetch_add(1, Ordering::Release);
        Ok(table.retire(live))
    }

    /// The live allocation that holds the address.
    pub fn find(&self, address: u64) -> Option<Allocation> {
        let table = self.read();
        let found = &table.at_or_before(address)?.allocation;
        (found.distance(address) == 0).then(|| found.clone())
    }

    /// The allocation, live or freed, that holds the address or that it most likely strayed from.
    pub fn nearest(&self, address: u64) -> Option<Allocation> {
        self.read().nearest(address)
    }

    pub fn span(&self, address: u64, len: u64) -> Result<Span, BadAccess> {
        let table = self.read();
        let span = (table.at_or_before(address)).and_then(|live| Span::new(live, address, len));
        span.ok_or_else(|| match table.nearest(address) {
            Some(found) if found.freed => BadAccess::Freed(found),
            None if NULL_ADDRESSES.contains(&address) => BadAccess::Null,
            None if HOST_ADDRESSES.contains(&address) => BadAccess::HostPointer,
            nearest => BadAccess::OutOfBounds(nearest),
        })
    }

    /// Every live allocation, oldest first.
    pub fn live(&self) -> Vec<Allocation> {
        let table = self.read();
        let mut live: Vec<_> = (table.live.values().map(|live| live.allocation.clone())).collect();
        live.sort_by_key(|allocation| allocation.id);
        live
    }

    pub fn used(&self) -> u64 {
        self.read().used
    }

    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    /// The cap on what kernels get from `malloc`.
    pub fn heap_limit(&self) -> u64 {
        self.read().heap_limit
    }

    pub fn set_heap_limit(&self, bytes: u64) {
        self.write().heap_limit = bytes;
    }

    /// Changes whenever something is freed, which makes remembered spans stale.
    pub(super) fn generation(&self) -> u64 {
        self.frees.load(Ordering::Acquire)
    }
}

impl Table {
    fn at_or_before(&self, address: u64) -> Option<&Arc<Live>> {
        self.live
            .range(..=address)
            .next_back()
            .map(|(_, live)| live)
    }

    fn overlapping(&self, range: Range<u64>) -> Option<&Allocation> {
        let last = &self.at_or_before(range.end.saturating_sub(1))?.allocation;
        (last.address + last.size.max(1) > range.start).then_some(last)
    }

    fn nearest(&self, address: u64) -> Option<Allocation> {
        let live = neighbours(&self.live, address).map(|live| &live.allocation);
        let near = live
            .chain(neighbours(&self.freed, address))
            .filter(|found| {
                let both_on_device = is_device_address(address) && !found.kind.host_visible();
                both_on_device || found.distance(address) <= found.kind.margin(found.size)
            });
        near.min_by_key(|found| found.distance(address)).cloned()
    }

    /// The next free device addresses. They are reused only once all have been used.
    fn claim_addresses(&mut self, kind: Kind, size: u64) -> Result<u64, OutOfMemory> {
        let margin = kind.margin(size.max(1));
        let length = size.next_multiple_of(4096) + 2 * margin;
        let (mut start, mut wrapped) = (self.next_address, false);
        loop {
            if start + length > DEVICE_ADDRESSES.end {
                if std::mem::replace(&mut wrapped, true) {
                    return Err(OutOfMemory);
                }
                start = DEVICE_ADDRESSES.start;
                self.freed.retain(|&address, _| !is_device_address(address));
                self.freed_hidden.clear();
            } else if let Some(taken) = self.overlapping(start..start + length) {
                start = (taken.address + taken.size + 1).next_multiple_of(4096);
            } else {
                self.next_address = start + length;
                return Ok(start + margin);
            }
        }
    }

    fn insert(
        &mut self,
        kind: Kind,
        address: u64,
        size: u64,
        name: Option<Arc<str>>,
        backing: Backing,
    ) -> Allocation {
        let allocation = Allocation {
            id: self.next_id,
            address,
            size,
            kind,
            name,
            freed: false,
        };
        self.next_id += 1;
        self.used += if kind == Kind::Registered { 0 } else { size };
        self.heap_used += if kind == Kind::Heap { size } else { 0 };
        let live = Live {
            allocation: allocation.clone(),
            backing,
        };
        self.live.insert(address, Arc::new(live));
        allocation
    }

    /// Remembers a freed allocation for as long as nothing else can have its address.
    fn retire(&mut self, live: Arc<Live>) -> Allocation {
        let freed = Allocation {
            freed: true,
            ..live.allocation.clone()
        };
        let (kind, size) = (freed.kind, freed.size);
        self.used -= if kind == Kind::Registered { 0 } else { size };
        self.heap_used -= if kind == Kind::Heap { size } else { 0 };
        let forgotten = if !kind.host_visible() {
            let queue = &mut self.freed_hidden;
            queue.push_back(freed.address);
            (queue.len() > REMEMBERED_HIDDEN).then(|| queue.pop_front())
        } else if let Some(pages) = Arc::into_inner(live).and_then(|live| live.backing.retire()) {
            let queue = &mut self.freed_visible;
            queue.push_back((freed.address, pages));
            (queue.len() > REMEMBERED_VISIBLE).then(|| queue.pop_front().map(|oldest| oldest.0))
        } else {
            return freed;
        };
        if let Some(address) = forgotten.flatten() {
            self.freed.remove(&address);
        }
        self.freed.insert(freed.address, freed.clone());
        freed
    }
}

fn neighbours<T>(map: &BTreeMap<u64, T>, address: u64) -> impl Iterator<Item = &T> {
    let sides = [
        map.range(..=address).next_back(),
        map.range(address..).next(),
    ];
    sides.into_iter().flatten().map(|(_, value)| value)
}
