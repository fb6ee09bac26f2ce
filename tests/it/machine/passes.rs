//! The typed form and its passes: PTX in, the form's text out.

use std::sync::Arc;

use warpdeck::emulator::ir::passes::{Dependence, Pass};
use warpdeck::emulator::ir::{self, Operation};
use warpdeck::emulator::ptx;

use super::Machine;

fn with_kernel<T>(body: &str, look: impl FnOnce(&warpdeck::emulator::exec::Kernel) -> T) -> T {
    let text = format!(
        ".version 8.0\n.entry k(.param .u64 p) {{ .reg .b32 %r<8>; .reg .b64 %d<4>; .reg .pred %p<3>; {body} }}"
    );
    let machine = Machine::new(&[Arc::new(ptx::parse(&text).unwrap())]);
    look(&machine.program.kernel(0, "k").unwrap())
}

fn after(passes: &[Pass], body: &str) -> ir::Kernel {
    let mut form = with_kernel(body, |kernel| kernel.lower());
    passes.iter().for_each(|pass| pass.run(&mut form));
    assert_eq!(form.verify(), Ok(()));
    form
}

#[test]
fn lowering_makes_each_step_plain_and_puts_a_join_last() {
    let body = "setp.lt.s16 %p0, %r0, 3; @%p0 bra COLD; JOIN: ld.shared.s8 %r1, [%r1+4]; ret;
        COLD: @!%p1 tex.1d %r1; bra JOIN;";
    insta::assert_snapshot!(after(&[], body), @r"
    k:
    b0:
      r4 = extend r1
      p0 = setp.lt.s16 r4, 3
      @p0 jump b2
    b1:
      jump b4
    b2:
      @!p3 unsupported tex.1d
    b3:
      jump b4
    b4:
      r6 = load.shared.s8+4 r2
      r2 = extend r6
      exit
    ");
}

#[test]
fn a_copy_is_seen_through_until_its_source_changes_or_a_jump_lands() {
    let body = "mov.u32 %r0, %tid.x; mov.u32 %r1, %r2; add.s32 %r3, %r1, %r0;
        AGAIN: mov.u32 %r4, %r3; add.s32 %r3, %r4, %r1; add.s32 %r5, %r4, %r0; @%p0 bra AGAIN;";
    insta::assert_snapshot!(after(&[Pass::PropagateCopies], body), @r"
    k:
    b0:
      r0 = copy %tid.x
      r1 = copy r2
      r3 = add.s32 r2, %tid.x
    b1:
      r4 = copy r3
      r3 = add.s32 r3, r1
      r5 = add.s32 r4, %tid.x
      @p6 jump b1
    b2:
      exit
    ");
}

#[test]
fn only_what_is_the_same_in_every_block_is_hoisted() {
    let body = "mov.u32 %r0, %tid.x; shl.b32 %r1, %r0, 2; add.s32 %r2, %r1, %ctaid.x;
        AGAIN: add.s32 %r3, %r1, 1; xor.b32 %r3, %r3, 5; @%p0 bra AGAIN;";
    insta::assert_snapshot!(after(&[Pass::Hoist], body), @r"
    k:
    once:
      r10 = shl.b32 %tid.x, 2
      r11 = add.s32 r10, 1
    b0:
      r0 = copy %tid.x
      r1 = copy r10
      r2 = add.s32 r1, %ctaid.x
    b1:
      r3 = copy r11
      r3 = xor.b32 r3, 5
      @p4 jump b1
    b2:
      exit
    ");
}

#[test]
fn dead_arithmetic_goes_but_a_dead_load_stays() {
    let body =
        "mov.u32 %r0, 1; mov.u32 %r0, 2; @%p0 mov.u32 %r0, 3; add.s32 %r1, %r0, 1; @%p0 bra END;
        add.s32 %r2, %r1, 1; END: ld.shared.u32 %r3, [%r0];";
    insta::assert_snapshot!(after(&[Pass::RemoveDeadCode], body), @r"
    k:
    b0:
      r0 = copy 2
      @p1 r0 = copy 3
      @p1 jump b2
    b1:
    b2:
      r4 = load.shared.u32+0 r0
      exit
    ");
}

#[test]
fn a_slot_is_reused_but_not_while_a_loop_or_another_branch_needs_it() {
    let body =
        "mov.u32 %r0, 1; add.s32 %r1, %r0, 1; AGAIN: add.s32 %r2, %r1, 2; add.s32 %r3, %r2, 3;
        setp.eq.s32 %p0, %r3, 0; @%p0 bra AGAIN; ld.shared.u32 %r4, [%r3];";
    insta::assert_snapshot!(after(&[Pass::AllocateSlots], body), @r"
    k:
    b0:
      r0 = copy 1
      r0 = add.s32 r0, 1
    b1:
      r1 = add.s32 r0, 2
      r1 = add.s32 r1, 3
      p2 = setp.eq.s32 r1, 0
      @p2 jump b1
    b2:
      r0 = load.shared.u32+0 r1
      exit
    ");
}

#[test]
fn indexes_are_worked_out_before_the_rows_unless_an_earlier_access_needs_the_old_one() {
    let body = "shl.b32 %r0, %tid.x, 2; ld.shared.u32 %r1, [%r0]; not.b32 %r2, %r1;
        add.s32 %r3, %r0, 64; add.s32 %r0, %r0, 4; ld.shared.u32 %r4, [%r3]; st.shared.u32 [%r0], %r4;
        bar.sync 0; add.s32 %r5, %r3, 1;";
    insta::assert_snapshot!(after(&[Pass::Schedule], body), @r"
    k:
    b0:
      r0 = shl.b32 %tid.x, 2
      r3 = add.s32 r0, 64
      r1 = load.shared.u32+0 r0
      r2 = not.b32 r1
      r4 = load.shared.u32+0 r3
      r0 = add.s32 r0, 4
      store.shared.u32+0 r0, r4
      bar.sync 0
      r5 = add.s32 r3, 1
      exit
    ");
}

#[test]
fn a_result_may_be_any_nan_unless_its_bits_are_seen() {
    let body = "mul.f32 %r1, %r0, %r0; add.f32 %r2, %r1, %r0; setp.lt.f32 %p0, %r2, %r0;
        sub.f32 %r3, %r2, %r0; selp.b32 %r4, %r3, %r0, %p0; AGAIN: st.shared.f32 [%r0], %r4;
        neg.f32 %r5, %r4; fma.rn.f32 %r4, %r5, %r0, %r0; @%p0 bra AGAIN;
        abs.f32 %r6, %r4; copysign.f32 %r7, %r6, %r0;";
    insta::assert_snapshot!(after(&[Pass::RelaxNans], body), @r"
    k:
    b0:
      r0 = mul.f32.anynan r1, r1
      r2 = add.f32.anynan r0, r1
      p3 = setp.lt.f32 r2, r1
      r4 = sub.f32 r2, r1
      r5 = selp.b32 p3, r4, r1
    b1:
      store.shared.f32+0 r1, r5
      r6 = neg.f32.anynan r5
      r5 = fma.rn.f32 r6, r1, r1
      @p3 jump b1
    b2:
      r7 = abs.f32 r5
      r8 = copysign.f32 r7, r1
      exit
    ");
}

#[test]
fn each_value_is_uniform_or_patterned_or_varying() {
    let body = "ld.param.u64 %d0, [p]; mad.lo.s32 %r0, %ctaid.x, %ntid.x, %tid.x; mad.wide.s32 %d1, %r0, 4, %d0;
        ld.global.u32 %r1, [%d1]; ld.global.u32 %r2, [%d0]; shr.u32 %r3, %tid.x, 5; shr.u32 %r4, %r0, 5;
        mov.u32 %r5, 0; setp.eq.s32 %p0, %r3, 0; @%p0 bra END;
        mov.u32 %r5, 1; mov.u32 %r6, 0; AGAIN: add.s32 %r6, %r6, 1; setp.lt.s32 %p1, %r6, 9; @%p1 bra AGAIN;
        END: add.s32 %r7, %r5, 1;";
    insta::assert_snapshot!(format!("{:#}", after(&[], body)), @r"
    k:
    b0:
      d0 = copy %argument+0  ; uniform
      r1 = mad.lo.s32 %ctaid.x, %ntid.x, %tid.x  ; patterned, by block
      d2 = mad.wide.s32 r1, 4, d0  ; patterned, by block
      r3 = load.generic.u32+0 d2  ; varying, by block, by data
      r4 = load.generic.u32+0 d0  ; uniform, by data
      r5 = shr.u32 %tid.x, 5  ; patterned
      r6 = shr.u32 r1, 5  ; varying, by block
      r7 = copy 0  ; varying
      p8 = setp.eq.s32 r5, 0  ; patterned
      @p8 jump b3
    b1:
      r7 = copy 1  ; varying
      r9 = copy 0  ; uniform
    b2:
      r9 = add.s32 r9, 1  ; uniform
      p10 = setp.lt.s32 r9, 9  ; uniform
      @p10 jump b2
    b3:
      r11 = add.s32 r7, 1  ; varying
      exit
    ");
}

#[test]
fn what_a_launch_depends_on_is_found() {
    let dependence = |rest: &str| {
        let body = format!("ld.param.u64 %d0, [p]; ld.global.u32 %r0, [%d0]; {rest}");
        with_kernel(&body, |kernel| kernel.dependence())
    };
    let plain = Dependence::default();
    let is_steered_by_data = true;
    let steered = Dependence {
        is_steered_by_data,
        ..plain
    };
    let (open, updates) = (
        Dependence {
            is_open: true,
            ..plain
        },
        Dependence {
            updates_memory: true,
            ..plain
        },
    );
    for (rest, expected) in [
        ("st.global.u32 [%d0+4], %r0;", plain),
        (
            "setp.eq.s32 %p0, %r0, 0; selp.b32 %r1, 1, 2, %p0; st.global.u32 [%d0], %r1;",
            plain,
        ),
        (
            "setp.eq.s32 %p0, %r0, 0; @%p0 st.global.u32 [%d0], 1;",
            steered,
        ),
        (
            "shfl.sync.idx.b32 %r1, %r0, 0, 31, -1; st.shared.u32 [%r1], 1;",
            steered,
        ),
        (
            "AGAIN: st.shared.u32 [%r1], 1; mov.u32 %r1, %r0; bra AGAIN;",
            steered,
        ),
        ("atom.global.add.u32 %r1, [%d0], %r0;", updates),
        (
            "ld.volatile.global.u32 %r1, [%d0]; st.global.u32 [%d0], %r1;",
            open,
        ),
        ("st.global.u32 [%d0], %clock;", open),
    ] {
        assert_eq!(dependence(rest), expected, "{rest}");
    }
}

#[test]
fn the_verifier_names_what_is_wrong() {
    let problem = |spoil: fn(&mut ir::Routine)| {
        let mut form = after(&[], "add.s32 %r0, %r1, 1; ld.shared.u32 %r2, [%r0];");
        spoil(&mut form.routines[0]);
        form.verify().unwrap_err().to_string()
    };
    fn at(routine: &mut ir::Routine, place: usize) -> &mut ir::Instruction {
        &mut routine.blocks[0].instructions[place]
    }
    let problems = [
        problem(|it| _ = at(it, 0).inputs.pop()),
        problem(|it| at(it, 0).results[0].index = 99),
        problem(|it| at(it, 0).results[0] = it.invariants[0].0),
        problem(|it| at(it, 1).results[0] = at(it, 1).inputs[0]),
        problem(|it| at(it, 2).operation = Operation::Jump(7)),
        problem(|it| it.blocks[0].instructions.swap(1, 2)),
    ];
    insta::assert_snapshot!(problems.join("\n"), @r"
    in k: add.s32 has the wrong operands
    in k: add.s32 names a register that is not declared so
    in k: block 0 changes r3, which is fixed
    in k: ld.shared.u32 overwrites its own input
    in k: block 0 leads to no block
    in k: block 0 goes on after its end
    ");
}

#[test]
fn an_indexs_division_is_restored_unless_it_was_loaded_or_has_changed() {
    let body = "mov.u32 %r0, %tid.x; mul.hi.s32 %r1, %r0, 0x10624dd3; shr.u32 %r2, %r1, 31;
        shr.s32 %r1, %r1, 6; add.s32 %r3, %r1, %r2; ld.shared.u32 %r4, [%r3];
        mul.wide.u32 %d0, %r4, 0xaaaaaaab; shr.u64 %d0, %d0, 33; cvt.u32.u64 %r5, %d0;
        mul.wide.u32 %d1, %r0, 0xaaaaaaab; shr.u64 %d1, %d1, 33; cvt.u32.u64 %r6, %d1;
        add.s32 %r0, %r0, 1; cvt.u32.u64 %r7, %d1; st.shared.v4.u32 [%r0], {%r5, %r6, %r7, %r7};";
    insta::assert_snapshot!(after(&[Pass::RestoreDivisions, Pass::RemoveDeadCode], body), @r"
    k:
    b0:
      r0 = copy %tid.x
      r3 = divide r0, 1000
      r4 = load.shared.u32+0 r3
      d5 = mul.wide.u32 r4, 0xaaaaaaab
      d5 = shr.u64 d5, 33
      r6 = cvt.u32.u64 d5
      d7 = mul.wide.u32 r0, 0xaaaaaaab
      d7 = shr.u64 d7, 33
      r8 = divide r0, 3
      r0 = add.s32 r0, 1
      r9 = cvt.u32.u64 d7
      store.shared.u32+0 r0, r6, r8, r9, r9
      exit
    ");
}

#[test]
fn an_fma_is_shortened_only_for_a_saturated_value_and_a_large_addend() {
    let body = "ld.shared.f32 %r0, [0]; cvt.sat.f32.f32 %r1, %r0;
        fma.rm.f32 %r2, %r1, 0f437c0000, 0f4b400001; fma.rm.f32 %r3, %r0, 0f437c0000, 0f4b400001;
        fma.rm.f32 %r4, %r1, 0f437c0000, 0f437c0000; neg.f32 %r1, %r0; fma.rm.f32 %r5, %r1, 0f437c0000, 0f4b400001;
        st.shared.v4.f32 [0], {%r2, %r3, %r4, %r5};";
    insta::assert_snapshot!(after(&[Pass::Shorten], body), @r"
    k:
    b0:
      r0 = load.shared.f32+0 0
      r1 = cvt.sat.f32.f32 r0
      r1 = saturate r1
      r2 = fraction.fma.rm r1, 0x437c0000, 0x4b400001
      r3 = fma.rm.f32 r0, 0x437c0000, 0x4b400001
      r4 = fma.rm.f32 r1, 0x437c0000, 0x437c0000
      r1 = neg.f32 r0
      r5 = fma.rm.f32 r1, 0x437c0000, 0x4b400001
      store.shared.f32+0 0, r2, r3, r4, r5
      exit
    ");
}

#[test]
fn a_minimum_or_a_maximum_is_shortened_for_a_constant_that_one_comparison_serves() {
    let body = "ld.shared.f32 %r0, [0]; max.f32 %r1, 0f00000000, %r0; min.f32 %r2, %r0, 0f40c00000;
        max.f32 %r3, %r0, 0f80000000; min.f32 %r4, %r0, 0f7fc00000; st.shared.v4.f32 [0], {%r1, %r2, %r3, %r4};";
    insta::assert_snapshot!(after(&[Pass::Shorten], body), @r"
    k:
    b0:
      r0 = load.shared.f32+0 0
      r1 = at.least r0, 0
      r2 = at.most r0, 0x40c00000
      r3 = max.f32 r0, 0x80000000
      r4 = min.f32 r0, 0x7fc00000
      store.shared.f32+0 0, r1, r2, r3, r4
      exit
    ");
}

#[test]
fn an_address_is_narrowed_unless_its_upper_word_is_read() {
    let body = ".local .b8 own[16]; mov.u64 %d0, own; mul.wide.s32 %d1, %r0, 4; @%p0 add.s64 %d1, %d1, %d0; st.local.u32 [%d1], %r0;
        cvt.u64.u32 %d2, %r0; add.s64 %d3, %d2, 8; st.local.u32 [%d3], %r0; st.shared.u64 [0], %d2;";
    insta::assert_snapshot!(after(&[Pass::PropagateCopies, Pass::Narrow], body), @r"
    k:
    b0:
      r12 = truncate %frame+0
      r0 = copy r12
      r1 = multiply r2, 4
      r13 = truncate %frame+0
      @p3 r1 = add r1, r13
      r8 = copy r1
      store.local.u32+0 r8, r2
      d4 = cvt.u64.u32 r2
      d5 = add.s64 d4, 8
      r10 = truncate d5
      store.local.u32+0 r10, r2
      store.shared.u64+0 0, d4
      exit
    ");
}

#[test]
fn an_address_moves_ahead_of_a_branch_unless_a_side_makes_its_index() {
    let body = "mov.u32 %r6, %tid.x; ld.shared.u32 %r0, [%r6]; setp.eq.u32 %p0, %r0, 0; @%p0 bra END;
        add.s32 %r1, %tid.x, 64; ld.shared.u32 %r2, [%r1]; add.s32 %r3, %r2, 4; not.b32 %r4, %r0; st.shared.u32 [%r3], %r4;
        END: add.s32 %r5, %r0, 8; st.shared.u32 [%r5], %r0;";
    insta::assert_snapshot!(after(&[Pass::Speculate], body), @r"
    k:
    b0:
      r3 = add.s32 %tid.x, 64
      r0 = copy %tid.x
      r1 = load.shared.u32+0 r0
      r7 = add.s32 r1, 8
      p2 = setp.eq.u32 r1, 0
      @p2 jump b2
    b1:
      r4 = load.shared.u32+0 r3
      r5 = add.s32 r4, 4
      r6 = not.b32 r1
      store.shared.u32+0 r5, r6
    b2:
      store.shared.u32+0 r7, r1
      exit
    ");
}
