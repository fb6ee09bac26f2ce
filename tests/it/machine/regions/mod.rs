//! Compiled regions give what the interpreter gives. Their arithmetic needs an optimised build.

mod random;
mod structures;

use std::sync::Arc;

use fastrand::Rng;
use warpdeck::emulator::exec::{Access, At, Launch, Observer, Options, Values};
use warpdeck::emulator::ptx;
use warpdeck::emulator::simd::{Tier, Vectors};

use super::digest::Digest;
use super::{Machine, eager};

const KERNELS: u64 = if cfg!(debug_assertions) { 60 } else { 3000 };
const BLOCKS: u32 = 6;
/// Each block has so many bytes of the output to itself.
const AREA: u32 = 1 << 15;
const INPUT_BYTES: u32 = 1 << 15;

fn has_arithmetic() -> bool {
    !cfg!(debug_assertions) && Vectors::widest().tier().is_some()
}

#[derive(PartialEq)]
struct Outcome {
    bytes: Vec<u8>,
    faults: Vec<String>,
    heard: u64,
}

/// In `body`, `%in` is the input, `%out` the block's area, and `%t` the thread's number in its block.
fn module(body: &str) -> Arc<ptx::Module> {
    let text = format!(
        ".version 8.0
        .entry k(.param .u64 in, .param .u64 out) {{
        .reg .b32 %r<400>, %v<4>, %x, %y, %t, %block; .reg .b64 %d<400>, %w<2>, %in, %out, %tile, %own;
        .reg .pred %p<400>; .shared .align 16 .b8 tile[1024]; .local .align 16 .b8 own[96];
        mov.u64 %own, own; cvta.local.u64 %own, %own;
        ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; mov.u64 %tile, tile; cvta.shared.u64 %tile, %tile;
        mov.u32 %x, %tid.x; mov.u32 %y, %tid.y; mov.u32 %t, %ntid.x; mad.lo.s32 %t, %y, %t, %x;
        mov.u32 %block, %ctaid.x; mad.wide.u32 %out, %block, {AREA}, %out;
        {body} }}"
    );
    Arc::new(ptx::parse(&text).unwrap())
}

/// Launches twice, so that what the first launch saw is planned for in the second.
fn run(
    body: &str,
    block: [u32; 3],
    options: Options,
    observed: Option<Values>,
) -> (Outcome, Vec<String>) {
    let machine = Machine::with(&[module(body)], options);
    let sizes = [INPUT_BYTES, BLOCKS * AREA].map(u64::from);
    let (buffers, mut rng) = (sizes.map(|it| machine.allocate(it)), Rng::with_seed(1));
    // One word in eight is a NaN.
    let words =
        (0..INPUT_BYTES / 4).map(|_| rng.u32(..) | if rng.u8(..8) == 0 { 0xff << 23 } else { 0 });
    let input: Vec<_> = words.flat_map(u32::to_le_bytes).collect();
    (machine.memory.span(buffers[0], sizes[0]).unwrap()).write(&input);
    let (mut observers, mut faults) = ([Digest::new(observed.unwrap_or(Values::None))], Vec::new());
    for _ in 0..2 {
        let found = machine.launch("k", [BLOCKS, 0], &buffers, |launch| match observed {
            Some(_) => Launch { block, ..launch }.run_observed(&mut observers),
            None => Launch { block, ..launch }.run(1),
        });
        faults.extend(found.iter().map(|it| format!("{it:?}")));
    }
    faults.sort();
    let outcome = Outcome {
        bytes: machine.read(buffers[1], sizes[1] as usize),
        faults,
        heard: observers[0].finish(),
    };
    (outcome, machine.program.kernel(0, "k").unwrap().regions())
}

/// Returns the faults and the widest vectors' regions, having checked that no regions changed anything.
fn compare(body: &str, block: [u32; 3], hot_after: u64) -> (Vec<String>, Vec<String>) {
    let plain = Options {
        optimise: false,
        ..eager()
    };
    let mut all = Vectors::available();
    all.retain(|it| it.tier().is_some() || *it == Vectors::widest());
    let [checked, counted, silent] =
        [Some(Values::Stored), Some(Values::None), None].map(|observed| {
            let ((theirs, _), mut widest) = (run(body, block, plain, observed), Vec::new());
            for &vectors in &all {
                let options = Options {
                    hot_after,
                    vectors,
                    ..eager()
                };
                let (ours, regions) = run(body, block, options, observed);
                assert_eq!(ours.faults, theirs.faults, "{block:?}, {vectors:?}\n{body}");
                assert!(
                    ours == theirs,
                    "{block:?}, {vectors:?}, {observed:?}, {regions:#?}\n{body}"
                );
                widest = regions;
            }
            (theirs.faults, widest)
        });
    assert_eq!([&checked.0, &counted.0], [&silent.0; 2]);
    silent
}

/// Checks that the longest region of a kernel has these opcodes, on a build and a processor that can.
fn assert_longest(body: &str, opcodes: &str) -> Vec<String> {
    let (faults, regions) = compare(body, [128, 1, 1], 1);
    let longest = regions.iter().max_by_key(|it| it.split(' ').count());
    assert!(
        !has_arithmetic() || longest.is_some_and(|it| it == opcodes),
        "{regions:#?}"
    );
    faults
}

const OWN_WORDS: &str =
    "mad.wide.u32 %d0, %t, 4, %in; mad.wide.u32 %d1, %t, 4, %out; ld.u32 %r0, [%d0];";

/// It fails if a new compiler makes a common function's stencil in a way that cannot be copied.
#[test]
fn all_common_arithmetic_can_be_in_a_region() {
    let narrow =
        "add.s32 mul.lo.s32 mul.hi.s32 div.s32 rem.u32 min.s32 max.u32 and.b32 shl.b32 shr.s32
        add.f32 mul.f32 div.rn.f32 min.f32 max.f32 copysign.f32";
    let unary =
        "not.b32 abs.s32 popc.b32 clz.b32 neg.f32 sqrt.rn.f32 rsqrt.approx.f32 ex2.approx.f32
        lg2.approx.f32 cvt.rzi.s32.f32 cvt.rn.f32.u32 cvt.rmi.f32.f32";
    // With AVX2 a wide division is too long to gain from a region.
    let wide = match Vectors::widest().tier() {
        Some(Tier::Avx512) => "add.s64 mul.lo.s64 mul.hi.u64 div.s64 rem.u64 xor.b64",
        _ => "add.s64 mul.lo.s64 mul.hi.u64 xor.b64",
    };
    let mut lines = Vec::from_iter(
        narrow
            .split_whitespace()
            .map(|it| format!("{it} %r1, %r1, %r0")),
    );
    lines.extend(unary.split_whitespace().map(|it| format!("{it} %r1, %r1")));
    lines.push("mul.wide.s32 %d2, %r1, %r0".into());
    lines.push("cvt.s64.s32 %d3, %r0".into());
    lines.extend(
        wide.split_whitespace()
            .map(|it| format!("{it} %d2, %d2, %d3")),
    );
    let rest = "cvt.rn.f64.s64 %d2, %d2; fma.rn.f64 %d2, %d2, %d2, %d2; setp.gt.f64 %p0, %d2, 0d4000000000000000;
        cvt.rn.f32.f64 %r1, %d2; setp.lt.s32 %p1, %r1, %r0; or.pred %p0, %p0, %p1;
        selp.b32 %r1, %r1, %r0, %p0; st.u32 [%d1], %r1";
    lines.extend(rest.split(';').map(|it| it.trim().into()));
    let opcodes = Vec::from_iter(lines.iter().filter_map(|it| it.split(' ').next()));
    let body = format!("{OWN_WORDS} ld.u32 %r1, [%d0+4]; {};", lines.join(";"));
    assert_longest(&body, &format!("ld.u32 ld.u32 {}", opcodes.join(" ")));
}

#[test]
fn a_region_ends_before_a_store_that_another_thread_could_see() {
    let body = format!(
        "{OWN_WORDS} st.u32 [%d1], %r0; ld.u32 %r1, [%d1]; not.b32 %r1, %r1; st.u32 [%d1+4], %r1;"
    );
    assert_longest(&body, "ld.u32 st.u32 ld.u32 not.b32");
}

#[test]
fn an_exchange_in_a_sort_is_one_region() {
    for (low, high) in [(0, 4), (0, 512)] {
        let body = format!(
            "{OWN_WORDS} mad.wide.u32 %d2, %t, {step}, %tile; st.u32 [%d2+{low}], %r0; not.b32 %r0, %r0; st.u32 [%d2+{high}], %r0;
            mov.u32 %r3, 0; AGAIN: bar.sync 0; ld.u32 %r0, [%d2+{low}]; ld.u32 %r1, [%d2+{high}]; shr.u32 %r2, %r0, %r3;
            and.b32 %r2, %r2, 1; setp.eq.u32 %p0, %r2, 0; @%p0 bra NEXT; st.u32 [%d2+{low}], %r1; st.u32 [%d2+{high}], %r0;
            NEXT: bar.sync 0; add.s32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 40; @%p1 bra AGAIN; ld.u32 %r0, [%d2]; st.u32 [%d1], %r0;",
            step = if high == 4 { 8 } else { 4 }
        );
        assert_longest(
            &body,
            "ld.u32 ld.u32 shr.u32 and.b32 setp.eq.u32 bra st.u32 st.u32",
        );
    }
}

#[test]
fn neighbouring_words_are_moved_together_only_for_the_same_threads() {
    for sides in [
        "st.u32 [%d2], %r1; NEXT: st.u32 [%d2+4], %r0;",
        "st.u32 [%d2], %r1; bra END; NEXT: st.u32 [%d2], %r0; st.u32 [%d2+4], %r1; END:",
        "ld.u32 %r1, [%d3]; NEXT: ld.u32 %r0, [%d3+4];",
    ] {
        let body = format!(
            "{OWN_WORDS} mad.wide.u32 %d2, %t, 8, %tile; mov.u32 %r3, 0; mov.u32 %r4, 0;
            AGAIN: and.b32 %r1, %r0, 4095; mad.wide.u32 %d3, %r1, 4, %in; mad.lo.s32 %r0, %r0, 69069, %r1;
            setp.lt.s32 %p0, %r0, 0; @%p0 bra NEXT; {sides} bar.sync 0;
            ld.v2.u32 {{%r5, %r6}}, [%d2]; mad.lo.s32 %r4, %r5, %r1, %r4; mad.lo.s32 %r4, %r6, 3, %r4; xor.b32 %r4, %r4, %r0; bar.sync 0;
            add.s32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 9; @%p1 bra AGAIN; st.u32 [%d1], %r4;"
        );
        let (faults, regions) = compare(&body, [128, 1, 1], 30);
        assert_eq!(faults, [""; 0]);
        assert!(
            !has_arithmetic() || regions.concat().contains("bra"),
            "{regions:#?}"
        );
    }
}

#[test]
fn a_count_in_a_local_array_is_made_once_even_if_a_later_index_is_bad() {
    // The second index is out of bounds for one thread, in the last turn.
    let body = format!(
        "{OWN_WORDS} st.v4.u32 [%own], {{%t, %t, %t, %t}}; mov.u32 %r3, 0; setp.eq.u32 %p2, %t, 99; selp.b32 %r4, 0x3c, 0, %p2;
        AGAIN: div.u32 %r5, %r3, 29; shr.u32 %r1, %r0, %r3; and.b32 %r1, %r1, 3; mad.wide.u32 %d2, %r1, 4, %own;
        ld.u32 %r2, [%d2]; add.s32 %r2, %r2, 1; st.u32 [%d2], %r2;
        mul.lo.s32 %r1, %r5, %r4; mad.wide.u32 %d3, %r1, 4, %d2; ld.u32 %r2, [%d3]; st.u32 [%d1], %r2;
        add.s32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 30; @%p1 bra AGAIN;"
    );
    let (faults, regions) = compare(&body, [128, 1, 1], 1);
    assert_eq!(faults.len(), 2, "one for each launch");
    assert!(
        !has_arithmetic()
            || regions
                .iter()
                .any(|it| it.contains("ld.u32 add.s32 st.u32")),
        "{regions:#?}"
    );
}

#[test]
fn no_store_is_made_once_an_observer_has_heard_enough() {
    struct Impatient(u32);
    impl Observer for Impatient {
        fn wants_values(&self, _: u64) -> Values {
            Values::None
        }
        fn before_store(&mut self, _: At, _: &Access) {
            self.0 += 1;
        }
        fn has_heard_enough(&self) -> bool {
            self.0 > 4
        }
    }
    let machine = Machine::with(
        &[module(&format!("{OWN_WORDS} st.u32 [%d1], %r0;"))],
        eager(),
    );
    let [input, out] = [INPUT_BYTES, BLOCKS * AREA].map(|it| machine.allocate(it.into()));
    (machine.memory.span(input, INPUT_BYTES.into()).unwrap()).fill(7);
    machine.launch("k", [BLOCKS, 64], &[input, out], |it| {
        it.run_observed(&mut [Impatient(0)])
    });
    let firsts = (0..BLOCKS).map(|it| machine.read(out + u64::from(it * AREA), 1)[0]);
    assert_eq!(Vec::from_iter(firsts), [7, 7, 7, 7, 0, 0]);
}

#[test]
fn a_bad_index_in_a_late_warp_is_found_and_the_other_threads_finish() {
    for bad in ["-1", "8192", "0x40000000"] {
        let body = format!(
            "mad.lo.s32 %r2, %block, 128, %t; setp.eq.u32 %p0, %r2, 700; selp.b32 %r2, {bad}, 0, %p0; mov.u32 %r3, 0;
            AGAIN: {OWN_WORDS} and.b32 %r0, %r0, 4095; setp.eq.u32 %p1, %r3, 2; selp.b32 %r4, %r2, 0, %p1;
            or.b32 %r0, %r0, %r4; mad.wide.s32 %d2, %r0, 4, %in; ld.u32 %r1, [%d2]; st.u32 [%d1], %r1;
            add.s32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 3; @%p1 bra AGAIN;"
        );
        let faults = assert_longest(&body, "ld.u32 and.b32 or.b32 mad.wide.s32 ld.u32 st.u32");
        assert_eq!(faults.len(), 2, "one for each launch");
    }
}

#[test]
fn a_lane_that_points_outside_a_shared_array_faults_only_once_it_is_active() {
    for (first_active, faults) in [("2", 0), ("%r3", 2)] {
        // The first load is good for every lane, and the second for all but two.
        let body = format!(
            "mad.wide.u32 %d0, %t, 4, %tile; mad.wide.u32 %d1, %t, 4, %out; st.u32 [%d0], %t; mov.u32 %r3, 4;
            AGAIN: setp.lt.u32 %p0, %t, {first_active}; @%p0 bra NEXT;
            ld.u32 %r0, [%d0]; ld.u32 %r1, [%d0+-8]; add.s32 %r0, %r0, %r1; st.u32 [%d1], %r0;
            NEXT: sub.s32 %r3, %r3, 1; setp.gt.s32 %p1, %r3, 0; @%p1 bra AGAIN;"
        );
        let found = assert_longest(&body, "ld.u32 ld.u32 add.s32 st.u32");
        assert_eq!(found.len(), faults, "{found:?}");
    }
}
