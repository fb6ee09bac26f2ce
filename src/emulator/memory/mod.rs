//! The emulated devices' global memory.
//!
//! A device address is made up: it lies in a range that Linux leaves unmapped, so host code that
//! dereferences one faults. Addresses are handed out in order with gaps between them, which tells
//! an overrun and a use after free from a good access by the address alone.

mod allocation;
mod backing;
mod device;
mod span;
mod table;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub use allocation::{Allocation, AlreadyMapped, BadAccess, FreeError, Kind, OutOfMemory};
use backing::Backing;
pub use device::{DeviceId, Owner, Pool};
pub use span::Span;
use table::Table;

use super::texture::Objects;
use crate::locks::lock;

const DEVICE_ADDRESSES: Range<u64> = 0x2000_0000_0000..0x4000_0000_0000;
/// Where Linux puts a program's heap, stack and mappings.
const HOST_ADDRESSES: Range<u64> = DEVICE_ADDRESSES.end..1 << 48;
/// What indexing a null pointer gives.
const NULL_ADDRESSES: Range<u64> = 0..1 << 32;

/// Whether this is an address that only a kernel may dereference. Safe in a signal handler.
pub fn is_device_address(address: u64) -> bool {
    DEVICE_ADDRESSES.contains(&address)
}

/// A `cudaArray_t` is its allocation's address plus this, which makes it useless as a pointer.
pub const ARRAY_HANDLE_OFFSET: u64 = 0x2000_0000_0000;

/// Whether a pointer is a `cudaArray_t`, or was made from one. Linux puts programs above this range.
pub fn is_array_handle(pointer: u64) -> bool {
    (DEVICE_ADDRESSES.start + ARRAY_HANDLE_OFFSET..0x5000_0000_0000).contains(&pointer)
}

/// All devices share one space of addresses, and this is one device's view of it. What it allocates
/// is that device's. It finds any device's memory, and [`Self::reaches`] says what a kernel may use.
#[derive(Debug)]
pub struct Memory {
    device: DeviceId,
    pool: Option<Pool>,
    shared: Arc<Shared>,
}

#[derive(Debug)]
struct Shared {
    capacity: u64,
    has_several_devices: AtomicBool,
    frees: AtomicU64,
    table: RwLock<Table>,
    order: Order,
    objects: Objects,
}

/// On a cache line of its own, since workers take turns to write it.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Order(Mutex<()>);

impl Memory {
    /// The first device's. `capacity` caps each device's live bytes of every kind but registered memory.
    pub fn new(capacity: u64) -> Self {
        Self {
            device: DeviceId::FIRST,
            pool: None,
            shared: Arc::new(Shared {
                capacity,
                has_several_devices: AtomicBool::new(false),
                frees: AtomicU64::new(0),
                table: RwLock::new(Table::new()),
                order: Order::default(),
                objects: Objects::default(),
            }),
        }
    }

    /// Another device's view.
    pub fn of(&self, device: DeviceId) -> Self {
        (self.shared.has_several_devices).fetch_or(device != DeviceId::FIRST, Ordering::Relaxed);
        Self {
            device,
            pool: None,
            shared: Arc::clone(&self.shared),
        }
    }

    /// A view that allocates in a pool of this device.
    pub fn in_pool(&self, pool: Pool) -> Self {
        let pool = Some(pool);
        Self {
            pool,
            ..self.of(self.device)
        }
    }

    /// The textures and surfaces over it.
    pub fn objects(&self) -> &Objects {
        &self.shared.objects
    }

    pub fn device(&self) -> DeviceId {
        self.device
    }

    /// A device is worth naming only where there are several.
    pub fn named_device(&self) -> Option<DeviceId> {
        (self.shared.has_several_devices.load(Ordering::Relaxed)).then_some(self.device)
    }

    /// Whether a kernel on this device may use the allocation.
    pub fn reaches(&self, allocation: &Allocation) -> bool {
        allocation.device == self.device
            || allocation.kind.host_visible()
            || self.has_access(allocation.owner())
    }

    pub fn has_access(&self, owner: Owner) -> bool {
        self.read().peers.contains(&(self.device, owner))
    }

    pub fn set_access(&self, owner: Owner, is_allowed: bool) {
        let mut table = self.write();
        if is_allowed {
            table.peers.insert((self.device, owner));
        } else if table.peers.remove(&(self.device, owner)) {
            self.shared.frees.fetch_add(1, Ordering::Release);
        }
    }

    fn read(&self) -> RwLockReadGuard<'_, Table> {
        (self.shared.table.read()).unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Table> {
        (self.shared.table.write()).unwrap_or_else(PoisonError::into_inner)
    }

    fn describe(&self, kind: Kind, address: u64, size: u64, name: Option<Arc<str>>) -> Allocation {
        Allocation {
            id: 0,
            address,
            size,
            kind,
            name,
            freed: false,
            device: self.device,
            pool: self.pool,
        }
    }

    /// Zero-filled memory, aligned to 256 bytes or more.
    pub fn allocate(&self, kind: Kind, size: u64) -> Result<Allocation, OutOfMemory> {
        self.allocate_named(kind, size, None)
    }

    pub fn allocate_named(
        &self,
        kind: Kind,
        size: u64,
        name: Option<Arc<str>>,
    ) -> Result<Allocation, OutOfMemory> {
        let mut table = self.write();
        let usage = &table.usage[self.device.index()];
        let heap_room = usage.heap_limit.saturating_sub(usage.heap_used);
        if size > self.capacity() - usage.used || kind == Kind::Heap && size > heap_room {
            return Err(OutOfMemory);
        }
        let (address, backing) = if kind.host_visible() {
            let backing = Backing::visible(size, kind.margin(size)).ok_or(OutOfMemory)?;
            (backing.start().expose_provenance() as u64, backing)
        } else {
            let backing = Backing::hidden(size).ok_or(OutOfMemory)?;
            (table.claim_addresses(kind, size)?, backing)
        };
        Ok(table.insert(self.describe(kind, address, size, name), backing))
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
        Ok(table.insert(
            self.describe(Kind::Registered, address, size, None),
            backing,
        ))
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
        self.shared.frees.fetch_add(1, Ordering::Release);
        Ok(table.retire(live))
    }

    /// Undoes the freeing of device memory that this span has kept, with its address and its id.
    pub fn revive(&self, span: &Span) {
        let mut table = self.write();
        if !table.live.contains_key(&span.allocation().address) {
            table.admit(Arc::clone(&span.live));
        }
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

    /// From the first live byte that the host can use too, to the last.
    pub fn host_span(&self) -> Range<u64> {
        let table = self.read();
        let low = table.live.range(..DEVICE_ADDRESSES.start);
        let mut visible = low.chain(table.live.range(DEVICE_ADDRESSES.end..));
        let first = visible.next();
        match (first, visible.next_back().or(first)) {
            (Some((start, _)), Some((last, live))) => *start..last + live.allocation.size,
            _ => 0..0,
        }
    }

    /// Every live allocation, oldest first.
    pub fn live(&self) -> Vec<Allocation> {
        let table = self.read();
        let mut live: Vec<_> = (table.live.values().map(|live| live.allocation.clone())).collect();
        live.sort_by_key(|allocation| allocation.id);
        live
    }

    /// On all devices.
    pub fn used(&self) -> u64 {
        self.read().usage.iter().map(|it| it.used).sum()
    }

    pub fn used_here(&self) -> u64 {
        self.read().usage[self.device.index()].used
    }

    pub fn used_in(&self, pool: Pool) -> u64 {
        self.read().pools.get(&pool).copied().unwrap_or(0)
    }

    pub fn capacity(&self) -> u64 {
        self.shared.capacity
    }

    /// The cap on what kernels get from `malloc`.
    pub fn heap_limit(&self) -> u64 {
        self.read().usage[self.device.index()].heap_limit
    }

    pub fn set_heap_limit(&self, bytes: u64) {
        self.write().usage[self.device.index()].heap_limit = bytes;
    }

    /// As [`Self::order`], if that would not wait.
    pub(super) fn try_order(&self) -> Option<MutexGuard<'_, ()>> {
        self.shared.order.0.try_lock().ok()
    }

    /// Held for each fence, and each atomic or volatile access, of a whole block.
    pub(super) fn order(&self) -> MutexGuard<'_, ()> {
        // It is held for a microsecond or two, which is less than a sleep would cost.
        for _ in 0..1024 {
            if let Some(guard) = self.try_order() {
                return guard;
            }
            (0..4).for_each(|_| std::hint::spin_loop());
        }
        lock(&self.shared.order.0)
    }

    /// Changes whenever something is freed or put out of reach, which makes remembered spans stale.
    pub(super) fn generation(&self) -> u64 {
        self.shared.frees.load(Ordering::Acquire)
    }
}
