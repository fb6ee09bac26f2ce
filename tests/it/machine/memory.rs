//! The emulated device's allocator.

use warpdeck::emulator::memory::{
    AlreadyMapped, BadAccess, FreeError, Kind, Memory, OutOfMemory, is_device_address,
};

#[test]
fn the_cap_counts_what_is_live() {
    let memory = Memory::new(1000);
    let first = memory.allocate(Kind::Device, 600).unwrap();
    assert_eq!(memory.allocate(Kind::Managed, 401), Err(OutOfMemory));
    assert_eq!(memory.allocate(Kind::Device, u64::MAX), Err(OutOfMemory));
    memory.free(first.address).unwrap();
    let second = memory.allocate(Kind::Device, 1000).unwrap();
    assert_ne!(second.address, first.address);
    assert_eq!((memory.used(), memory.live()), (1000, vec![second]));
}

#[test]
fn a_bad_free_says_why() {
    let memory = Memory::new(1000);
    for kind in [Kind::Device, Kind::Pinned] {
        let block = memory.allocate(kind, 100).unwrap();
        assert_eq!(is_device_address(block.address), kind == Kind::Device);
        assert_eq!(
            memory.free(block.address + 4),
            Err(FreeError::Interior(block.clone()))
        );
        assert_eq!(memory.free(block.address + 100), Err(FreeError::Unknown));
        let freed = memory.free(block.address).unwrap();
        assert_eq!(
            memory.free(block.address),
            Err(FreeError::AlreadyFreed(freed))
        );
    }
}

#[test]
fn registered_memory_is_the_programs_own() {
    let (memory, mut bytes) = (Memory::new(0), [0u8; 8]);
    let address = bytes.as_mut_ptr() as u64;
    assert_eq!(memory.span(address, 8).unwrap_err(), BadAccess::HostPointer);
    // SAFETY: `bytes` outlives every use of `memory`.
    let [first, again] =
        [0, 4].map(|offset| unsafe { memory.register(address + offset, 8 - offset) });
    assert_eq!(
        (first.unwrap().kind, again),
        (Kind::Registered, Err(AlreadyMapped))
    );
    memory.span(address + 6, 2).unwrap().fill(9);
    assert_eq!(std::hint::black_box(&bytes)[5..], [0, 9, 9]);
}

#[test]
fn addresses_never_run_out_or_collide() {
    let memory = Memory::new(1 << 40);
    let kept = memory.allocate(Kind::Device, 8).unwrap();
    // Untouched memory costs nothing, and this much of it goes round the address range.
    for _ in 0..25_000 {
        let block = memory.allocate(Kind::Device, 1 << 29).unwrap();
        assert!(is_device_address(block.address) && block.distance(kept.address) > 0);
        memory.free(block.address).unwrap();
    }
}
