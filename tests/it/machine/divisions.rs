//! What nvcc makes of a division by a constant gives the same once it is a division again.

use std::sync::Arc;

use warpdeck::emulator::ptx;

use super::Machine;

const THREADS: u32 = 512;

/// The steps of nvcc's for a factor and a shift, and what they make of a dividend.
fn steps(is_signed: bool, factor: u32, shift: u32) -> (String, impl Fn(u32) -> u32) {
    let text = match is_signed {
        false => format!(
            "mul.wide.u32 %d1, %a, {factor}; shr.u64 %d2, %d1, {}; cvt.u32.u64 %q, %d2;",
            32 + shift
        ),
        true => format!(
            "mul.hi.s32 %r0, %a, {factor}; {} shr.u32 %r1, %r0, 31; shr.s32 %r2, %r0, {shift}; add.s32 %q, %r2, %r1;",
            if factor >> 31 == 1 {
                "add.s32 %r0, %r0, %a;"
            } else {
                ""
            }
        ),
    };
    let meaning = move |a: u32| {
        let a = if is_signed {
            i128::from(a.cast_signed())
        } else {
            a.into()
        };
        (((a * i128::from(factor)) >> (32 + shift)) + i128::from(a < 0)) as u32
    };
    (text, meaning)
}

#[test]
fn a_signed_index_is_halved_and_joined_to_a_row_rightly_on_both_sides_of_zero() {
    let text = ".version 8.0\n.entry k(.param .u64 out, .param .u64 first) { .reg .b32 %r<8>; .reg .b64 %d<1>;
        ld.param.u64 %d0, [out]; ld.param.u32 %r0, [first]; mov.u32 %r1, %ctaid.x; mov.u32 %r2, %tid.x;
        mad.lo.s32 %r1, %r1, 8, %r2; add.s32 %r0, %r0, %r1;
        shr.u32 %r3, %r0, 31; add.s32 %r3, %r0, %r3; shr.s32 %r3, %r3, 1;
        shl.b32 %r4, %r2, 9; or.b32 %r5, %r4, %r3; mad.wide.u32 %d0, %r1, 4, %d0; st.u32 [%d0], %r5; }";
    let machine = Machine::new(&[Arc::new(ptx::parse(text).unwrap())]);
    let (count, out) = (8 * THREADS, machine.allocate(32 * u64::from(THREADS)));
    for first in [0, -1000, -3000, 300, i32::MAX - 2000] {
        let faults = machine.run("k", [THREADS, 8], &[out, first.cast_unsigned().into()]);
        let wanted = (0..count as i32).map(|it| (it % 8) << 9 | (first.wrapping_add(it) / 2));
        let bytes = machine.read(out, 4 * count as usize);
        assert!(
            faults.is_empty() && wanted.flat_map(i32::to_le_bytes).eq(bytes),
            "from {first}"
        );
    }
}

#[test]
fn only_the_steps_of_a_true_division_are_replaced() {
    let (mut rng, mut restored) = (fastrand::Rng::with_seed(13), 0);
    for _ in 0..300 {
        let (is_signed, bits) = (rng.bool(), rng.u32(2..28));
        let divisor = rng.u32(3..=1 << bits);
        // Some factors are too coarse, and some are not reciprocals at all.
        let shift = (divisor - 1).ilog2().saturating_sub(rng.u32(..3));
        let factor = (((1_u64 << (32 + shift)) / u64::from(divisor)) as u32)
            .wrapping_add(rng.choice([0, 1, 1, 1, 1, 2]).unwrap());
        let (text, meaning) = steps(is_signed, factor, shift);
        let text = format!(
            ".version 8.0\n.entry k(.param .u64 out, .param .u64 first) {{ .reg .b32 %r<6>, %a, %q; .reg .b64 %d<3>;
            ld.param.u64 %d0, [out]; ld.param.u32 %r3, [first]; mov.u32 %r4, %ctaid.x; mov.u32 %r5, %tid.x;
            mad.lo.s32 %r4, %r4, 64, %r5; add.s32 %a, %r4, %r3; {text} mad.wide.u32 %d0, %r4, 4, %d0; st.u32 [%d0], %q; }}"
        );
        let machine = Machine::new(&[Arc::new(ptx::parse(&text).unwrap())]);
        let (out, form) = (
            machine.allocate(4 * u64::from(THREADS)),
            machine.program.kernel(0, "k").unwrap().form().to_string(),
        );
        restored += u32::from(form.contains("divide"));
        // A coarse factor is first wrong just below the greatest multiples.
        let greatest = [u32::MAX, i32::MAX as u32].map(|it| it - it % divisor);
        for middle in [
            0,
            divisor,
            1 << 31,
            greatest[0],
            greatest[1],
            greatest[1].wrapping_neg(),
        ] {
            let first = middle.wrapping_sub(THREADS / 2);
            assert_eq!(
                machine
                    .run("k", [THREADS / 64, 64], &[out, first.into()])
                    .len(),
                0
            );
            let wanted = (0..THREADS).flat_map(|it| meaning(first.wrapping_add(it)).to_le_bytes());
            assert!(
                wanted.eq(machine.read(out, 4 * THREADS as usize)),
                "from {first}:\n{text}\n{form}"
            );
        }
    }
    assert!((60..240).contains(&restored), "{restored}");
}
