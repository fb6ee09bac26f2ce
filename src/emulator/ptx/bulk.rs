//! Spells out sm_90's copy of a run of bytes as a loop of loads and stores, so that each is checked.
//!
//! Thrust and libcu++ use it unasked. The thread that starts the copy makes all of it at once.

use super::Operand::{self, Integer, Offset, Register, Targets};
use super::{Function, Instruction, Width};

/// What the hardware moves at a time, and so what addresses and sizes are multiples of.
const STEP: u64 = 16;

/// Appends the loop and returns true, if this is such a copy.
pub fn expand(copy: &Instruction, function: &mut Function) -> bool {
    let Some(form) = copy.name.strip_prefix("cp.async.bulk.") else {
        return false;
    };
    let form = form.trim_end_matches(".L2::cache_hint");
    let (to_space, from_space, barrier) = match form.split('.').collect::<Vec<_>>()[..] {
        ["shared::cluster" | "shared::cta", "global", _] => {
            ("shared", "global", copy.operands.get(3))
        }
        ["global", "shared::cta", "bulk_group"] => ("global", "shared", None),
        _ => return false,
    };
    let [
        Offset(to_base, to_offset),
        Offset(from_base, from_offset),
        size,
        ..,
    ] = &copy.operands[..]
    else {
        return false;
    };
    let mut register = |width| {
        function.registers.push(width);
        Register(function.registers.len() - 1)
    };
    let [to, from] = [Width::Wide; 2].map(&mut register);
    let (left, is_done) = (register(Width::Narrow), register(Width::Predicate));
    let words = Operand::Vector([Width::Narrow; 4].map(&mut register).into());
    let body = &mut function.body;
    let mut push = |guard: Option<&Operand>, name: &str, operands: &[&Operand]| {
        body.push(Instruction {
            guard: guard.cloned(),
            name: name.into(),
            operands: operands.iter().copied().cloned().collect(),
            position: copy.position,
        });
        body.len() - 1
    };
    let skip = (copy.guard.as_ref()).map(|guard| push(Some(&negated(guard)), "bra", &[]));
    push(None, "mov.u64", &[&to, to_base]);
    push(None, "mov.u64", &[&from, from_base]);
    push(None, "mov.u32", &[&left, size]);
    let top = push(None, "setp.le.s32", &[&is_done, &left, &Integer(0)]);
    let leave = push(Some(&is_done), "bra", &[]);
    let source = Offset(from.clone().into(), *from_offset);
    push(None, &format!("ld.{from_space}.v4.u32"), &[&words, &source]);
    let target = Offset(to.clone().into(), *to_offset);
    push(None, &format!("st.{to_space}.v4.u32"), &[&target, &words]);
    push(None, "add.u64", &[&to, &to, &Integer(STEP)]);
    push(None, "add.u64", &[&from, &from, &Integer(STEP)]);
    push(None, "sub.u32", &[&left, &left, &Integer(STEP)]);
    let after = push(None, "bra", &[&Targets(vec![top])]) + 1;
    if let Some(barrier) = barrier {
        push(
            None,
            "mbarrier.complete_tx.release.cta.shared.b64",
            &[barrier, size],
        );
    }
    body[leave].operands.push(Targets(vec![after]));
    if let Some(skip) = skip {
        let end = body.len();
        body[skip].operands.push(Targets(vec![end]));
    }
    true
}

fn negated(guard: &Operand) -> Operand {
    match guard {
        Operand::Not(inner) => (**inner).clone(),
        _ => Operand::Not(guard.clone().into()),
    }
}
