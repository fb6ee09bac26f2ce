//! Neighbouring words, which a region moves at once.

use std::fmt::Write;

use fastrand::Rng;
use warpdeck::emulator::exec::{Launch, Options};
use warpdeck::emulator::simd::Vectors;

use super::{BLOCKS, KERNELS, Machine, compare, eager, has_arithmetic, module};

/// Each thread loads some neighbouring words and stores them in another order, as with a structure.
fn fields_body(rng: &mut Rng, guard: &str) -> String {
    let (size, ty, register) = rng
        .choice([
            (1, "u8", "%r"),
            (2, "u16", "%r"),
            (4, "u32", "%r"),
            (8, "u64", "%d"),
        ])
        .unwrap();
    let count = rng.usize(2..=5);
    let [from, to] = [(); 2].map(|()| size * rng.choice([count, count, count + 1, 17]).unwrap());
    let [mut loads, mut stores] = [(); 2].map(|()| Vec::from_iter(0..count));
    rng.shuffle(&mut loads);
    rng.shuffle(&mut stores);
    // In the later blocks the input is the output, which the plan did not foresee.
    let mut body = format!(
        "setp.lt.u32 %p0, %block, 4; selp.b64 %d0, %in, %out, %p0; mad.wide.u32 %d0, %t, {from}, %d0;
        mad.wide.u32 %d1, %t, {to}, %out; mad.wide.u32 %d2, %t, 4, %in; ld.u32 %r0, [%d2];
        st.u8 [%d1], %r0; st.u8 [%d1+{size}], %t; bar.red.or.pred %p2, 0, %p0; {guard}\n"
    );
    for (number, (load, store)) in (10..).zip(loads.iter().zip(&stores)) {
        let (load, store) = (load * size, store * size);
        writeln!(
            body,
            "ld.{ty} {register}{number}, [%d0+{load}]; st.{ty} [%d1+{store}], {register}{number};"
        )
        .unwrap();
    }
    body + "END: ret;"
}

#[test]
fn neighbouring_words_are_moved_as_if_one_by_one() {
    let mut rng = Rng::with_seed(13);
    for _ in 0..KERNELS / 2 {
        let guard = rng
            .choice(["", "", "setp.lt.s32 %p1, %r0, 0; @%p1 bra END;"])
            .unwrap();
        let threads = rng.choice([32, 64, 96, 50]).unwrap();
        let (faults, regions) = compare(&fields_body(&mut rng, guard), [threads, 1, 1], 0);
        assert_eq!(faults, [""; 0], "{regions:?}");
    }
}

#[test]
fn structures_that_pass_the_caches_by_arrive_whole() {
    const THREADS: u32 = 4096;
    let body = "mad.lo.s32 %r0, %block, 256, %t; ld.param.u64 %out, [out]; mad.wide.u32 %d0, %r0, 12, %out;
        mad.wide.u32 %d1, %r0, 4, %in; ld.u32 %r1, [%d1]; st.u32 [%d0+8], %r1; st.u32 [%d0], %r0; st.u32 [%d0+4], %t;";
    let machine = Machine::with(&[module(body)], eager());
    let [input, out] = [u64::from(4 * THREADS), 16 << 20].map(|it| machine.allocate(it));
    machine
        .memory
        .span(input, u64::from(4 * THREADS))
        .unwrap()
        .fill(7);
    // Lines are whole only at the first.
    for start in [out, out + (1 << 20) + 4] {
        assert_eq!(
            machine
                .run("k", [THREADS / 256, 256], &[input, start])
                .len(),
            0
        );
        let words = (0..THREADS)
            .flat_map(|it| [it, it % 256, 0x0707_0707])
            .chain([0]);
        assert!(
            words
                .flat_map(u32::to_le_bytes)
                .eq(machine.read(start, 12 * THREADS as usize + 4))
        );
    }
}

#[test]
fn structures_in_rows_that_start_within_a_line_arrive_whole() {
    // Each half starts a line and each row fills a vector, but the second row is not aligned.
    for (vectors, width) in Vectors::available().into_iter().zip([4, 4, 8]) {
        let body = format!(
            "ld.param.u64 %out, [out]; mad.wide.u32 %d0, %y, {}, %out; mad.wide.u32 %d0, %x, 8, %d0;
            mad.wide.u32 %d0, %block, 768, %d0; st.u32 [%d0], %t; st.u32 [%d0+4], %block;",
            12 * width
        );
        let machine = Machine::with(&[module(&body)], Options { vectors, ..eager() });
        let (out, block) = (machine.allocate(16 << 20), [width, 64 / width, 1]);
        let faults = machine.launch("k", [BLOCKS, 0], &[0, out], |it| {
            Launch { block, ..it }.run(1)
        });
        assert_eq!(faults.len(), 0);
        let word = |it: u32| match (it % 192 / (3 * width), it % (3 * width)) {
            (_, place) if place >= 2 * width => 0,
            (row, place) if place % 2 == 0 => row * width + place / 2,
            _ => it / 192,
        };
        let bytes = (0..BLOCKS * 192).map(word).flat_map(u32::to_le_bytes);
        assert!(bytes.eq(machine.read(out, 768 * BLOCKS as usize)));
    }
}

#[test]
fn a_structure_that_a_branch_skips_is_not_written_past_the_caches() {
    const THREADS: u32 = 16384;
    let body =
        "mad.lo.s32 %r0, %block, 256, %t; ld.param.u64 %out, [out]; mad.wide.u32 %d0, %r0, 8, %out;
        mad.wide.u32 %d1, %r0, 4, %in; ld.u32 %r1, [%d1]; setp.eq.u32 %p0, %r1, 0; @%p0 bra END;
        st.u32 [%d0], %r0; st.u32 [%d0+4], %r1; END: ret;";
    let options = Options {
        hot_after: 100,
        ..eager()
    };
    let machine = Machine::with(&[module(body)], options);
    let [input, out] = [u64::from(4 * THREADS), 16 << 20].map(|it| machine.allocate(it));
    let choices = Vec::from_iter((0..THREADS).flat_map(|it| (it % 3).to_le_bytes()));
    (machine.memory.span(input, choices.len() as u64).unwrap()).write(&choices);
    assert_eq!(
        machine.run("k", [THREADS / 256, 256], &[input, out]).len(),
        0
    );
    let words = (0..THREADS).flat_map(|it| [it * u32::from(it % 3 != 0), it % 3]);
    assert!((words.flat_map(u32::to_le_bytes)).eq(machine.read(out, 8 * THREADS as usize)));
    let regions = machine.program.kernel(0, "k").unwrap().regions();
    assert!(
        !has_arithmetic() || regions.concat().contains("bra st.u32 st.u32"),
        "{regions:#?}"
    );
}
