//! Branches and calls.

use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ir::{Call, Callee, DriverFunction, Operation, RuntimeCall, Stop};
use crate::emulator::ptx::Operand;

pub fn jump(d: &mut Decoder) -> Decoded {
    d.ignore(|modifier| matches!(modifier, "uni" | "idx" | "u32"));
    let targets = match d.operands().last() {
        Some(Operand::Targets(targets)) => &targets[..],
        _ => &[],
    };
    let (operation, selector) = match (d.opcode(), targets) {
        ("bra", &[target]) => (Operation::Jump(target), None),
        ("brx", [_, ..]) => {
            let selector = d.input::<u32>(0)?.register();
            (Operation::Switch(targets.to_vec()), Some(selector))
        }
        ("ret", _) if !d.in_kernel() => (Operation::Return, None),
        ("ret" | "exit", _) => (Operation::Exit, None),
        ("trap" | "brkpt", _) => (Operation::Stop(Stop::Trap), None),
        _ => return Err(Unsupported::Instruction),
    };
    d.emit(operation, &[], selector.as_slice());
    Ok(())
}

/// A sleep may be as short as zero, but it does show that the thread is waiting.
pub fn sleep(d: &mut Decoder) -> Decoded {
    d.flag("u32");
    d.emit(Operation::Sleep, &[], &[]);
    Ok(())
}

pub fn call(d: &mut Decoder) -> Decoded {
    d.flag("uni");
    let (results, rest) = match d.operands() {
        [Operand::List(results), rest @ ..] => (&results[..], rest),
        rest => (&[][..], rest),
    };
    let (target, arguments) = match rest {
        [target, Operand::List(arguments), ..] => (target, &arguments[..]),
        [target, ..] => (target, &[][..]),
        [] => return Err(Unsupported::Instruction),
    };
    let (arguments, results) = (d.frame_ranges(arguments)?, d.frame_ranges(results)?);
    let (callee, pointer) = match (d.callee(target)?, target) {
        (Some(found), _) => found,
        (None, Operand::Symbol(name)) => {
            let runtime = || RuntimeCall::of(name).map(DriverFunction::Runtime);
            let function = name.parse().ok().or_else(runtime);
            let function =
                function.ok_or_else(|| Unsupported::Name(name.replace("__cudaCDP2", "cuda")))?;
            (Callee::Driver(function), None)
        }
        (None, _) => return Err(Unsupported::Instruction),
    };
    let call = Call {
        callee,
        arguments,
        results,
    };
    d.emit(Operation::Call(call), &[], pointer.as_slice());
    Ok(())
}
