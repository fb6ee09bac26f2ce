//! Which shared accesses merge: PTX in, requests out. Each case is what ptxas 13.0 does for sm_90.

use warpdeck::emulator::exec::Program;
use warpdeck::emulator::ir::{AccessKind, Addressing, Operation};
use warpdeck::emulator::memory::Memory;
use warpdeck::emulator::ptx;
use warpdeck::emulator::trace::{Issue, Merges};

/// `%a` is 16 bytes into `s` for each thread, and `odd` starts 4 bytes past a multiple of 16.
const START: &str =
    ".version 8.0\n.entry k() { .reg .b32 %t, %a, %b, %s, %x; .reg .b64 %d; .reg .pred %p;
    .shared .align 4 .b8 s[1028]; .shared .align 4 .b8 odd[1024];
    mov.u32 %x, odd; mov.u32 %t, %tid.x; mov.u32 %s, s; mad.lo.s32 %a, %t, 16, %s; setp.eq.s32 %p, %t, 0;";

/// `L8` is a load of the word at `%a+8`, and `S%b+4` a store at `%b+4`. In `expected`, `L16@0` is
/// a load of 16 bytes at offset 0.
#[track_caller]
fn check(body: &str, expected: &str) {
    let spell_out = |word: &str| {
        let address = |rest: &str| match rest.starts_with('%') {
            true => rest.to_owned(),
            false => format!("%a+{rest}"),
        };
        match word.split_at(1) {
            ("L", rest) => format!("ld.shared.u32 %x, [{}];", address(rest)),
            ("S", rest) => format!("st.shared.u32 [{}], %x;", address(rest)),
            _ => word.to_owned(),
        }
    };
    let body: Vec<_> = body.split_whitespace().map(spell_out).collect();
    let module = ptx::parse(&format!("{START} {} }}", body.join(" "))).unwrap();
    let program = Program::link(&[module.into()], &Memory::new(1 << 20)).unwrap();
    let form = program.kernel(0, "k").unwrap().lower();
    let merges = Merges::of(&form);
    let requests = form.instructions().filter_map(|it| {
        let (Operation::Transfer(transfer), issue) = (&it.operation, merges.at(it.site)) else {
            return None;
        };
        let (before, size) = issue.reach(transfer.size());
        let letter = if transfer.kind == AccessKind::Load {
            'L'
        } else {
            'S'
        };
        (transfer.addressing == Addressing::Shared && issue != Issue::Absorbed)
            .then(|| format!("{letter}{size}@{}", transfer.offset - i64::from(before)))
    });
    assert_eq!(Vec::from_iter(requests).join(" "), expected);
}

#[test]
fn three_loads_of_four_are_enough_but_stores_must_fill_their_window() {
    check("L8 L0 L12 L4", "L16@0");
    check("L4 L8 L12 L16", "L16@0 L4@16");
    check("L0 L4 L16 L24", "L8@0 L4@16 L4@24");
    check("L4 L8", "L4@4 L4@8");
    check("S0 S8 S4 S12", "S16@0");
    check("S4 S8 S12", "S4@4 S8@8");
}

#[test]
fn a_window_has_at_most_four_equal_elements_and_no_bytes() {
    let all = |ty: &str, offsets: &[u32]| {
        let register = if ty == "u64" { "%d" } else { "%x" };
        let load = |it| format!("ld.shared.{ty} {register}, [%a+{it}]; ");
        offsets.iter().map(load).collect::<String>()
    };
    check(&all("u64", &[0, 8, 16, 24]), "L16@0 L16@16");
    check(&all("u16", &[0, 2, 4, 6, 8, 10]), "L8@0 L4@8");
    check(&all("u8", &[0, 1, 2, 3]), "L1@0 L1@1 L1@2 L1@3");
    check(&(all("u64", &[0]) + "L8 L12"), "L8@0 L8@8");
    check("ld.shared.v2.u32 {%x, %b}, [%a]; L8", "L16@0");
}

#[test]
fn the_alignment_must_be_proved() {
    let with = |b: &str, expected| check(&format!("{b} L%b+0 L%b+4 L%b+8 L%b+12"), expected);
    let apart = "L4@0 L4@4 L4@8 L4@12";
    with("mad.lo.s32 %b, %t, 24, %s;", "L8@0 L8@8");
    with("mad.lo.s32 %b, %t, 12, %s;", apart);
    with("mad.lo.s32 %b, %t, 16, odd;", apart);
    with("add.s32 %b, %a, 8;", "L8@0 L8@8");
    with("add.s32 %b, %a, 4;", "L16@-4 L4@12");
    with("and.b32 %b, %t, 48;", "L16@0");
    with("selp.b32 %b, %a, 32, %p;", "L16@0");
    with("min.s32 %b, %a, 32;", apart);
    with("mov.u32 %b, odd;", "L16@-4 L4@12");
}

#[test]
fn a_loop_keeps_only_the_alignment_that_its_start_and_its_step_share() {
    let looping = |start: u32, step: u32| {
        format!(
            "add.s32 %b, %a, {start}; top: L%b+0 L%b+4 L%b+8 L%b+12 add.s32 %b, %b, {step}; @%p bra top;"
        )
    };
    check(&looping(0, 16), "L16@0");
    check(&looping(8, 16), "L8@0 L8@8");
    check(&looping(0, 20), "L4@0 L4@4 L4@8 L4@12");
}

#[test]
fn loads_pass_branches_and_global_memory_but_no_obstacle() {
    let around = |middle: &str, expected| check(&format!("L0 L4 {middle} L8 L12"), expected);
    around("@%p bra on; st.global.u32 [%d], %x; on:", "L16@0");
    around("@%p ret;", "L16@0");
    around("shfl.sync.bfly.b32 %x, %x, 1, 31, -1;", "L16@0");
    around("@%p bra on; S512 on:", "L8@0 S4@512 L8@8");
    around("bar.sync 0;", "L8@0 L8@8");
    around("bar.warp.sync -1;", "L8@0 L8@8");
    around("div.rn.f32 %x, %x, %t;", "L8@0 L8@8");
    around("top: @%p bra top;", "L8@0 L8@8");
    check("@%p bra on; L0 L4 on: L8 L12", "L8@0 L8@8");
}

#[test]
fn stores_pass_no_branch_and_no_other_shared_access() {
    let around = |middle: &str, expected| check(&format!("S0 S4 {middle} S8 S12"), expected);
    around("ld.global.u32 %x, [%d];", "S16@0");
    around("@%p bra on; st.global.u32 [%d], %x; on:", "S8@0 S8@8");
    around("S512", "S8@0 S4@512 S8@8");
    around("L512", "S8@0 L4@512 S8@8");
}
