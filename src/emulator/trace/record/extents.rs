//! The shapes that a launch file gives its buffers.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::locks::lock;

/// By the allocation's address.
static EXTENTS: Mutex<BTreeMap<u64, Vec<u64>>> = Mutex::new(BTreeMap::new());

/// For any trace that this process makes.
pub fn declare_extents(address: u64, extents: &[u64]) {
    lock(&EXTENTS).insert(address, extents.to_vec());
}

pub(super) fn declared(address: u64) -> Vec<u64> {
    lock(&EXTENTS).get(&address).cloned().unwrap_or_default()
}
