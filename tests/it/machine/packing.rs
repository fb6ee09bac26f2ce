//! Threads that are packed into fewer warps do what they would have done in their own lanes.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use warpdeck::emulator::exec::{Fault, FaultKind, Launch, Options, Packing, Values};
use warpdeck::emulator::ptx;

use super::digest::Digest;
use super::{Machine, eager};

const THREADS: u32 = 500;
const BYTES: u64 = 8 * THREADS as u64;

/// In `body`, `%t` is the thread's number, `%turns` a hash of it from 0 to 63, and `%out` its 8 bytes of `%all`.
fn machine(body: &str, options: Options) -> Machine {
    let text = format!(
        ".version 8.0
        .entry k(.param .u64 all) {{
        .reg .b32 %r<8>, %t, %turns, %sum; .reg .b64 %d<8>, %all, %out; .reg .pred %p<4>; .local .align 4 .b8 own[4];
        ld.param.u64 %all, [all]; mov.u32 %t, %tid.x; mad.wide.u32 %out, %t, 8, %all;
        mul.lo.s32 %turns, %t, 0x9e3779b1; shr.u32 %turns, %turns, 26; mov.u32 %sum, 1;
        {body}
        st.global.u32 [%out], %sum; }}"
    );
    Machine::with(&[Arc::new(ptx::parse(&text).unwrap())], options)
}

fn packed_paths(machine: &Machine) -> u64 {
    let shortcuts = machine.program.kernel(0, "k").unwrap().shortcuts();
    shortcuts.iter().map(|it| it.packed_paths).sum()
}

/// Returns the faults, and how many paths were packed with no observer and with one.
fn compare(body: &str, packing: Packing) -> (Vec<Fault>, [u64; 2]) {
    let run = |optimise, hot_after, is_observed| {
        let machine = machine(
            body,
            Options {
                optimise,
                hot_after,
                packing,
                ..eager()
            },
        );
        let (all, mut digest) = (machine.allocate(BYTES), [Digest::new(Values::Stored)]);
        let faults = machine.launch(
            "k",
            [1, THREADS],
            &[all],
            |launch: Launch| match is_observed {
                true => launch.run_observed(&mut digest),
                false => launch.run(1),
            },
        );
        let outcome = (
            machine.read(all, BYTES as usize),
            format!("{faults:?}"),
            digest[0].finish(),
        );
        (outcome, faults, packed_paths(&machine))
    };
    let counts = [false, true].map(|is_observed| {
        let theirs = run(false, 0, is_observed).0;
        let [_, count] = [1 << 40, 0].map(|hot_after| {
            let (ours, _, count) = run(true, hot_after, is_observed);
            assert!(ours == theirs, "{}\n{}\n{body}", ours.1, theirs.1);
            count
        });
        count
    });
    (run(true, 0, false).1, counts)
}

fn in_loop(body: &str) -> String {
    format!(
        "AGAIN: {body} mad.lo.s32 %sum, %sum, 69069, %t; sub.s32 %turns, %turns, 1; setp.gt.s32 %p0, %turns, 0; @%p0 bra AGAIN;"
    )
}

#[test]
fn a_loop_that_threads_leave_one_by_one_is_packed_again_and_again() {
    let body = in_loop(&"mad.lo.s32 %sum, %sum, %sum, %turns;".repeat(8));
    let (faults, [silent, observed]) = compare(&body, Packing::WherePaying);
    assert!(
        faults.is_empty() && silent >= 2 && observed >= 2,
        "{silent}, {observed}"
    );
}

#[test]
fn threads_that_skip_a_packed_loop_keep_their_values() {
    let skip = "setp.gt.u32 %p1, %turns, 9; @%p1 bra END;";
    let (_, [packed, _]) = compare(&format!("{skip} {} END:", in_loop("")), Packing::Always);
    assert!(packed > 0);
}

#[test]
fn a_short_branch_is_not_packed() {
    let body = "setp.gt.u32 %p0, %turns, 9; @%p0 bra END; st.global.u32 [%out+4], %t; END:";
    assert_eq!(compare(body, Packing::WherePaying).1, [0, 0]);
}

#[test]
fn threads_that_leave_by_different_exits_keep_their_predicates_and_wide_values() {
    let body = format!(
        "setp.lt.u32 %p1, %t, 200; mov.u64 %d0, 5; mul.lo.s32 %sum, %t, 0x2545f491; {} @%p1 add.s32 %sum, %sum, 9;
        EARLY: @%p2 xor.b64 %d0, %d0, 77; shr.u64 %d0, %d0, 20; st.global.u32 [%out+4], %d0;",
        in_loop("mad.wide.u32 %d0, %sum, %t, %d0; setp.lt.u32 %p2, %sum, 0x08000000; xor.pred %p1, %p1, %p2; @%p2 bra EARLY;")
    );
    assert!(compare(&body, Packing::Always).1[0] > 3);
}

#[test]
fn stores_and_atomics_keep_their_order() {
    let body = in_loop(
        "and.b32 %r0, %sum, 15; mad.wide.u32 %d0, %r0, 8, %all; st.global.u32 [%d0+4], %t;
        red.global.add.u32 [%all+404], %sum; ld.global.u32 %r1, [%all+404]; add.s32 %sum, %sum, %r1;",
    );
    assert!(compare(&body, Packing::Always).1[0] > 3);
}

#[test]
fn a_generic_pointer_still_leads_to_the_threads_own_local_memory() {
    let count = in_loop("ld.u32 %r0, [%d0]; add.s32 %r0, %r0, %sum; st.u32 [%d0], %r0;");
    let body = format!(
        "mov.u64 %d0, own; cvta.local.u64 %d0, %d0; st.u32 [%d0], %t; {count} ld.u32 %sum, [%d0];"
    );
    assert_eq!(compare(&body, Packing::Always).0, []);
}

#[test]
fn a_packed_thread_that_faults_is_named_and_the_others_finish() {
    // Only threads with over 60 turns get as far as the bad address.
    let body = format!(
        "mov.u32 %r0, 0; {}",
        in_loop(
            "div.u32 %r1, %r0, 60; mad.wide.u32 %d0, %r1, 4000, %out; ld.global.u32 %r1, [%d0+4]; add.s32 %r0, %r0, 1; add.s32 %sum, %sum, %r1;"
        )
    );
    let (faults, [packed, _]) = compare(&body, Packing::Always);
    let mut late = (0..THREADS).filter(|it| it.wrapping_mul(0x9e37_79b1) >> 26 > 60);
    assert_eq!(faults[0].thread, [late.next().unwrap(), 0, 0]);
    assert_eq!(faults[0].threads, 1 + late.count() as u64);
    assert!(packed > 3);
}

#[test]
fn a_packed_thread_that_never_ends_can_be_cancelled() {
    // The loop is the kernel's last block.
    let endless = "setp.ne.u32 %p0, %turns, 7; @%p0 exit; AGAIN: mad.lo.s32 %sum, %sum, 5, 2; st.global.u32 [%out+4], %sum;
        setp.ne.u32 %p1, %sum, %t; @%p1 bra AGAIN; add.s32 %sum, %sum, 2; bra AGAIN;";
    let machine = machine(
        endless,
        Options {
            packing: Packing::Always,
            ..eager()
        },
    );
    let all = machine.allocate(BYTES);
    let first = (0..THREADS)
        .find(|it| it.wrapping_mul(0x9e37_79b1) >> 26 == 7)
        .unwrap();
    let faults = std::thread::scope(|scope| {
        let running = scope.spawn(|| machine.run("k", [1, THREADS], &[all]));
        let has_turned = || machine.read(all + 8 * u64::from(first) + 4, 4) != [0; 4];
        crate::support::wait_until("the loop to turn", has_turned);
        machine.cancel.store(true, Relaxed);
        running.join().unwrap()
    });
    assert_eq!(
        (&faults[0].kind, faults[0].thread),
        (&FaultKind::Cancelled, [first, 0, 0])
    );
    assert!(packed_paths(&machine) > 0);
}
