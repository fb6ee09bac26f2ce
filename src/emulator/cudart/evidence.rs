//! What the runtime can tell about the cause of a kernel's fault.

use super::{origins, runtime, stack, textures};
use crate::emulator::findings::Host;
use crate::emulator::memory::Allocation;
use crate::locks::lock;

/// How much of an allocation is searched for a pointer.
const SEARCHED_BYTES: u64 = 16 << 20;

pub struct Evidence;

impl Host for Evidence {
    fn allocation(&self, address: u64) -> Option<Allocation> {
        runtime().memory.find(address)
    }

    fn contents(&self, allocation: &Allocation) -> Vec<u8> {
        let size = allocation.size.min(SEARCHED_BYTES);
        let mut bytes = vec![0; size as usize];
        if let Ok(span) = runtime().memory.span(allocation.address, size) {
            span.read(&mut bytes);
        }
        bytes
    }

    fn pitch(&self, allocation: &Allocation) -> Option<u64> {
        lock(&runtime().origins).pitch(allocation)
    }

    fn release(&self, allocation: &Allocation) -> String {
        origins::release(allocation)
    }

    fn destruction(&self, handle: u64) -> Option<String> {
        textures::destruction(handle)
    }

    fn variable(&self, address: u64) -> Option<String> {
        lock(&runtime().registry).twin_at(address)
    }

    fn is_class_table(&self, address: u64) -> bool {
        stack::global_at(address).is_some_and(|it| it.name == stack::CLASS_TABLE)
    }

    fn is_code(&self, address: u64) -> bool {
        let tables = &mut lock(&runtime().symbols).tables;
        let found = stack::in_program(address as usize).zip(tables.binary(&runtime().library));
        found.is_some_and(|(address, binary)| binary.function_at(address).is_some())
    }
}
