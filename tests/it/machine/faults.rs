//! Each fault is found at its line and its thread, and is counted.

use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock};

use warpdeck::emulator::exec::{AccessKind, Fault, FaultKind, MemoryFault, Problem, Space, Wait};
use warpdeck::emulator::memory::{FreeError, Kind};
use warpdeck::emulator::ptx::Module;

use super::{Machine, compile, data, line_of};
use crate::support::wait_until;

pub fn machine() -> Machine {
    static MODULE: LazyLock<Arc<Module>> = LazyLock::new(|| compile(&data("faulty.cu"), &[]));
    Machine::new(std::slice::from_ref(&MODULE))
}

/// The first fault, which must be at the marked line, in that block and thread, so many times.
#[track_caller]
fn check(faults: Vec<Fault>, marker: &str, [block, thread, count]: [u32; 3]) -> FaultKind {
    let fault = faults.into_iter().next().expect("a fault");
    let location = fault.location.as_ref().unwrap();
    assert!(location.file.ends_with("faulty.cu"), "{fault:?}");
    assert_eq!(
        location.line,
        line_of(&data("faulty.cu"), &format!("// {marker}")),
        "{fault:?}"
    );
    assert_eq!(
        (fault.block[0], fault.thread[0], fault.threads),
        (block, thread, count.into()),
        "{fault:?}"
    );
    fault.kind
}

#[track_caller]
fn in_memory(kind: FaultKind) -> MemoryFault {
    match kind {
        FaultKind::Memory(fault) => *fault,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_write_past_the_end_names_its_allocation_and_spares_the_rest() {
    let machine = machine();
    let (out, next) = (machine.allocate(126 * 4), machine.allocate(4096));
    let faults = machine.run("writes", [40, 64], &[out]);
    assert!(faults.len() == 1 && faults[0].counted_all);
    let fault = in_memory(check(faults, "WRITES", [1, 62, 40 * 64 - 126]));
    assert_eq!(
        (fault.problem, fault.access, fault.size),
        (Problem::OutOfBounds, AccessKind::Store, 4)
    );
    assert_eq!(
        (fault.address, fault.region.unwrap().address),
        (out + 126 * 4, out)
    );
    assert_eq!(machine.read(out + 125 * 4, 4), [1, 0, 0, 0]);
    assert_eq!(machine.read(next, 4096), [0; 4096]);
}

#[test]
fn each_kind_of_bad_pointer_is_told_apart() {
    let machine = machine();
    let (good, host) = (machine.allocate(24), [0u128; 2]);
    let freed = [Kind::Device, Kind::Managed]
        .map(|kind| machine.memory.allocate(kind, 64).unwrap().address);
    freed
        .iter()
        .for_each(|&address| drop(machine.memory.free(address).unwrap()));
    for (pointer, problem) in [
        (good + 4, Problem::Misaligned),
        (good + 16, Problem::OutOfBounds),
        (good - 16, Problem::OutOfBounds),
        (u64::MAX - 15, Problem::OutOfBounds),
        (freed[0], Problem::Freed),
        (freed[1] + 16, Problem::Freed),
        (32, Problem::Null),
        (host.as_ptr() as u64, Problem::HostPointer),
    ] {
        let fault = in_memory(check(
            machine.run("reads_wide", [1, 32], &[pointer, good]),
            "WIDE",
            [0, 0, 32],
        ));
        assert_eq!(
            (fault.problem, fault.address, fault.size),
            (problem, pointer, 16)
        );
    }
}

#[test]
fn a_fault_in_a_header_is_at_the_users_line() {
    let machine = machine();
    let fault = in_memory(check(
        machine.run("adds", [1, 32], &[machine.allocate(120)]),
        "INLINED",
        [0, 30, 2],
    ));
    assert_eq!(fault.access, AccessKind::Atomic);
}

#[test]
fn every_space_has_bounds() {
    let machine = machine();
    let run = |kernel, threads| machine.run(kernel, [1, threads], &[machine.allocate(16)]);
    let shared = in_memory(check(run("overruns_shared", 64), "SHARED", [0, 63, 1]));
    let array = shared.region.unwrap();
    assert_eq!(
        (shared.space, shared.address - array.address, array.size),
        (Space::Shared, 256, 256)
    );
    assert!(array.name.unwrap().contains("first"));
    assert_eq!(
        in_memory(check(run("overruns_local", 3), "LOCAL", [0, 1, 2])).space,
        Space::Local
    );
    assert_eq!(
        in_memory(check(run("writes_constant", 1), "CONSTANT", [0, 0, 1])).problem,
        Problem::ReadOnly
    );
    assert_eq!(
        in_memory(check(run("uses_freed_heap", 2), "HEAP", [0, 0, 2])).problem,
        Problem::Freed
    );
}

#[test]
fn an_assertion_prints_cudas_line_for_each_thread() {
    let machine = machine();
    let expression = "threadIdx.x % 40 != 3".to_owned();
    assert_eq!(
        check(machine.run("asserts", [1, 64], &[]), "ASSERTS", [0, 3, 2]),
        FaultKind::Assert { expression }
    );
    let printed = machine.printed.into_inner().unwrap();
    assert_eq!(printed.lines().count(), 2);
    assert!(printed.ends_with(": void asserts(): block: [0,0,0], thread: [43,0,0] Assertion `threadIdx.x % 40 != 3` failed.\n"));
}

#[test]
fn bad_calls_stop_their_threads() {
    let machine = machine();
    let address = machine.allocate(4);
    let run = |kernel| machine.run(kernel, [1, 2], &[address]);
    assert_eq!(check(run("traps"), "TRAPS", [0, 0, 2]), FaultKind::Trap);
    assert_eq!(
        check(run("calls"), "CALLS", [0, 0, 2]),
        FaultKind::BadCall { address }
    );
    assert_eq!(
        check(run("recurses"), "DESCENDS", [0, 0, 2]),
        FaultKind::StackOverflow
    );
    let error = FreeError::Unknown;
    assert_eq!(
        check(run("frees"), "FREES", [0, 0, 2]),
        FaultKind::BadFree { address, error }
    );
}

#[test]
fn an_unsupported_instruction_faults_only_when_reached() {
    let machine = machine();
    let out = machine.allocate(4);
    assert_eq!(machine.run("fetches", [1, 1], &[0, out]), []);
    let name = "txq.width.b32".to_owned();
    assert_eq!(
        check(
            machine.run("fetches", [1, 1], &[1, out]),
            "TEXTURE",
            [0, 0, 1]
        ),
        FaultKind::Unsupported { name }
    );
}

#[test]
fn deadlocks_say_what_is_waited_for() {
    let machine = machine();
    let run = |kernel, shape| machine.run(kernel, shape, &[machine.allocate(4)]);
    assert_eq!(
        check(run("misses_a_warp_sync", [1, 64]), "WARP", [0, 0, 16]),
        FaultKind::Deadlock(Wait::WarpSync)
    );
    assert_eq!(
        check(run("waits_at_two_barriers", [1, 64]), "BARRIER", [0, 0, 32]),
        FaultKind::Deadlock(Wait::Barrier)
    );
    assert_eq!(
        check(run("never_unlocks", [1, 64]), "SPINS", [0, 1, 63]),
        FaultKind::Deadlock(Wait::Spin)
    );
    let across_blocks = run("never_unlocks", [9, 32]);
    assert!(
        matches!(
            across_blocks[..],
            [Fault {
                kind: FaultKind::Deadlock(Wait::Spin),
                ..
            }]
        ),
        "{across_blocks:?}"
    );
}

#[test]
fn threads_that_wait_for_a_faulted_one_are_not_a_second_fault() {
    let machine = machine();
    let faults = machine.run("waits_for_a_dead_thread", [2, 1], &[machine.allocate(4), 0]);
    assert_eq!(faults.len(), 1);
    assert_eq!(
        in_memory(check(faults, "DIES", [1, 0, 1])).problem,
        Problem::Null
    );
}

#[test]
fn an_endless_kernel_stops_when_asked_and_says_where_it_was() {
    let machine = machine();
    let counter = machine.allocate(4);
    let faults = std::thread::scope(|scope| {
        let kernel = scope.spawn(|| machine.run("never_ends", [1, 64], &[counter]));
        wait_until("the kernel runs", || machine.read(counter, 4) != [0; 4]);
        machine.cancel.store(true, Ordering::Relaxed);
        kernel.join().unwrap()
    });
    assert_eq!(check(faults, "ENDLESS", [0, 0, 64]), FaultKind::Cancelled);
    let faults = machine.run("writes", [1 << 30, 1], &[machine.allocate(4096)]);
    assert_eq!(faults.last().unwrap().kind, FaultKind::Cancelled);
}
