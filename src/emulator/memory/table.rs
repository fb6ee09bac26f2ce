//! Which addresses are in use, and which were freed lately.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use super::backing::Backing;
use super::span::Live;
use super::{
    Allocation, DEVICE_ADDRESSES, DeviceId, Kind, OutOfMemory, Owner, Pool, is_device_address,
};

const DEFAULT_HEAP_LIMIT: u64 = 8 << 20;
/// How many freed allocations are remembered. A host-visible one holds a mapping meanwhile.
const REMEMBERED_HIDDEN: usize = 65_536;
const REMEMBERED_VISIBLE: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Table {
    pub live: BTreeMap<u64, Arc<Live>>,
    freed: BTreeMap<u64, Allocation>,
    freed_hidden: VecDeque<u64>,
    freed_visible: VecDeque<(u64, Backing)>,
    next_id: u64,
    next_address: u64,
    pub usage: [Usage; DeviceId::MOST],
    /// The live bytes of each.
    pub pools: HashMap<Pool, u64>,
    /// Each device that has been given access to memory that is not its own.
    pub peers: HashSet<(DeviceId, Owner)>,
}

/// One device's bytes.
#[derive(Debug)]
pub(super) struct Usage {
    pub used: u64,
    pub heap_used: u64,
    pub heap_limit: u64,
}

impl Default for Usage {
    fn default() -> Self {
        Self {
            used: 0,
            heap_used: 0,
            heap_limit: DEFAULT_HEAP_LIMIT,
        }
    }
}

impl Table {
    pub fn new() -> Self {
        Self {
            next_address: DEVICE_ADDRESSES.start,
            ..Self::default()
        }
    }

    pub fn at_or_before(&self, address: u64) -> Option<&Arc<Live>> {
        self.live
            .range(..=address)
            .next_back()
            .map(|(_, live)| live)
    }

    pub fn overlapping(&self, range: Range<u64>) -> Option<&Allocation> {
        let last = &self.at_or_before(range.end.saturating_sub(1))?.allocation;
        (last.address + last.size.max(1) > range.start).then_some(last)
    }

    pub fn nearest(&self, address: u64) -> Option<Allocation> {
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
    pub fn claim_addresses(&mut self, kind: Kind, size: u64) -> Result<u64, OutOfMemory> {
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

    /// It gets the next id.
    pub fn insert(&mut self, mut allocation: Allocation, backing: Backing) -> Allocation {
        allocation.id = self.next_id;
        self.next_id += 1;
        let live = Live {
            allocation: allocation.clone(),
            backing,
            version: 0.into(),
        };
        self.admit(Arc::new(live));
        allocation
    }

    pub fn admit(&mut self, live: Arc<Live>) {
        let allocation = &live.allocation;
        let (kind, address, size) = (allocation.kind, allocation.address, allocation.size);
        let usage = &mut self.usage[allocation.device.index()];
        usage.used += if kind == Kind::Registered { 0 } else { size };
        usage.heap_used += if kind == Kind::Heap { size } else { 0 };
        if let Some(pool) = allocation.pool {
            *self.pools.entry(pool).or_default() += size;
        }
        self.freed.remove(&address);
        self.live.insert(address, live);
    }

    /// Remembers a freed allocation for as long as nothing else can have its address.
    pub fn retire(&mut self, live: Arc<Live>) -> Allocation {
        let freed = Allocation {
            freed: true,
            ..live.allocation.clone()
        };
        let (kind, size) = (freed.kind, freed.size);
        let usage = &mut self.usage[freed.device.index()];
        usage.used -= if kind == Kind::Registered { 0 } else { size };
        usage.heap_used -= if kind == Kind::Heap { size } else { 0 };
        if let Some(pool) = freed.pool {
            *self.pools.entry(pool).or_default() -= size;
        }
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
