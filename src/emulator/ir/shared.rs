//! Where a kernel's `__shared__` arrays lie: among addresses, and in a block's memory.

use std::sync::Arc;

/// Each shared array has 1 MiB of addresses to itself, so that an overrun misses its neighbour.
pub const ARRAY_SHIFT: u32 = 20;
const ARRAY_START: u32 = 0x6_0000;
/// Shared memory that the toolkit's own headers use, as for tiles of several warps.
pub const RESERVED_SHARED_BYTES: u32 = 1024;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SharedArray {
    /// Its mangled name. None for the toolkit's reserved bytes.
    pub name: Option<Arc<str>>,
    /// What the kernel sees as its shared address.
    pub address: u32,
    /// Where it lies in the block's shared memory, which decides its banks.
    pub offset: u32,
    pub size: u32,
}

#[derive(Clone, Default)]
pub struct SharedLayout {
    arrays: Vec<SharedArray>,
    dynamic: Option<usize>,
    reserved: Option<usize>,
    static_bytes: u32,
}

impl SharedLayout {
    fn push(&mut self, name: Option<&str>, offset: u32, size: u32) -> usize {
        let number = self.arrays.len() as u32 + 1;
        self.arrays.push(SharedArray {
            name: name.map(Arc::from),
            address: number << ARRAY_SHIFT | ARRAY_START,
            offset,
            size,
        });
        self.arrays.len() - 1
    }

    /// Returns the new array's address.
    pub fn add(&mut self, name: &str, size: u64, align: u32) -> u32 {
        let size = size.min(u64::from(ARRAY_START)) as u32;
        let offset = self.static_bytes.next_multiple_of(align);
        self.static_bytes = offset + size;
        let index = self.push(Some(name), offset, size);
        self.arrays[index].address
    }

    /// Every `extern __shared__` array is the same one.
    pub fn dynamic(&mut self, name: &str) -> u32 {
        let index = self.dynamic.unwrap_or_else(|| self.push(Some(name), 0, 0));
        self.dynamic = Some(index);
        self.arrays[index].address
    }

    pub fn reserved(&mut self) -> u32 {
        let index = (self.reserved).unwrap_or_else(|| self.push(None, 0, RESERVED_SHARED_BYTES));
        self.reserved = Some(index);
        self.arrays[index].address
    }

    pub fn static_bytes(&self) -> u32 {
        self.static_bytes
    }

    pub fn for_launch(&self, dynamic_bytes: u32) -> Vec<SharedArray> {
        let mut arrays = self.arrays.clone();
        let mut end = self.static_bytes;
        let late = [
            (self.dynamic, dynamic_bytes.min(ARRAY_START)),
            (self.reserved, RESERVED_SHARED_BYTES),
        ];
        for (index, size) in late {
            if let Some(index) = index {
                let array = &mut arrays[index];
                (array.offset, array.size) = (end.next_multiple_of(16), size);
                end = array.offset + size;
            }
        }
        arrays
    }
}
