//! Branches and calls, and the functions that the driver provides.

use std::ops::Range;

use crate::emulator::exec::code::{Call, Control, Effect};
use crate::emulator::exec::context::{Context, Lanes};
use crate::emulator::exec::fault::Trap;
use crate::emulator::exec::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::exec::{FaultKind, Stream, cell, coordinates, printf};
use crate::emulator::memory::{FreeError, Kind};
use crate::emulator::ptx::Operand;

pub fn jump(d: &mut Decoder) -> Decoded {
    d.ignore(|modifier| matches!(modifier, "uni" | "idx" | "u32"));
    match (d.opcode(), d.targets) {
        ("bra", &[target]) => d.emit_effect(Effect::Branch(target)),
        ("brx", targets @ [_, ..]) => {
            let (selector, targets) = (d.input(0)?, targets.to_vec());
            d.emit_control(Control::Switch { selector, targets });
        }
        ("ret", _) if !d.in_kernel() => d.emit_control(Control::Return),
        ("ret" | "exit", _) => d.emit_control(Control::Exit),
        ("trap" | "brkpt", _) => d.emit_fault(FaultKind::Trap),
        // A sleep may be as short as zero, but it does show that the thread is waiting.
        ("nanosleep", _) => d.emit(Box::new(|lanes, _, _| {
            lanes.polls.any = true;
            Ok(())
        })),
        _ => return Err(Unsupported::Instruction),
    }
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
    match (d.callee(target)?, target) {
        (Some(callee), _) => d.emit_control(Control::Call(Call {
            callee,
            arguments,
            results,
        })),
        (None, Operand::Symbol(name)) => call_driver(d, name, arguments, results)?,
        (None, _) => return Err(Unsupported::Instruction),
    }
    Ok(())
}

/// One thread's call of a function of the driver's.
struct Caller<'a, 'c> {
    lane: usize,
    lanes: &'a mut Lanes,
    context: &'a mut Context<'c>,
}

type DriverFunction = fn(&mut Caller, [u64; 4]) -> Result<u64, FaultKind>;

fn call_driver(
    d: &mut Decoder,
    name: &str,
    arguments: Vec<Range<u32>>,
    results: Vec<Range<u32>>,
) -> Decoded {
    let function: DriverFunction = match name {
        "vprintf" => print,
        "__assertfail" => fail_assertion,
        "malloc" | "__nv_aligned_device_malloc" => allocate,
        "free" => free,
        _ => return Err(Unsupported::Name(name.to_owned())),
    };
    if name == "vprintf" {
        d.note_printing();
    }
    d.emit(Box::new(move |lanes, context, mask| {
        let start = lanes.frame.start as usize;
        let bytes = |range: &Range<u32>| {
            start + range.start as usize..start + range.start as usize + range.len().min(8)
        };
        Trap::each_lane(mask, |lane| {
            let mut values = [[0; 8]; 4];
            for (value, range) in values.iter_mut().zip(&arguments) {
                value[..bytes(range).len()].copy_from_slice(&lanes.local.stack(lane)[bytes(range)]);
            }
            let mut caller = Caller {
                lane,
                lanes,
                context,
            };
            let result = function(&mut caller, values.map(u64::from_le_bytes))?.to_le_bytes();
            for range in &results {
                lanes.local.stack(lane)[bytes(range)]
                    .copy_from_slice(&result[..bytes(range).len()]);
            }
            Ok(())
        })
    }));
    Ok(())
}

impl Caller<'_, '_> {
    fn read(&mut self, address: u64, size: u32) -> Result<u64, FaultKind> {
        cell::read(address, size, self.lane, self.lanes, self.context)
    }

    fn string(&mut self, address: u64) -> Result<String, FaultKind> {
        let bytes = printf::c_string(address, usize::MAX, &mut |at, size| self.read(at, size))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

fn print(caller: &mut Caller, [format, arguments, ..]: [u64; 4]) -> Result<u64, FaultKind> {
    if format == 0 {
        return Ok(u64::MAX);
    }
    let mut text = Vec::new();
    let used = printf::format(
        format,
        arguments,
        &mut |at, size| caller.read(at, size),
        &mut text,
    )?;
    (caller.context.grid.launch.print)(Stream::Stdout, &text);
    Ok(used.into())
}

fn fail_assertion(
    caller: &mut Caller,
    [expression, file, line, function]: [u64; 4],
) -> Result<u64, FaultKind> {
    let (expression, file, function) = (
        caller.string(expression)?,
        caller.string(file)?,
        caller.string(function)?,
    );
    let launch = caller.context.grid.launch;
    let thread = coordinates(caller.lanes.thread(caller.lane), launch.block);
    let [block, thread] =
        [caller.context.block_coordinates, thread].map(|[x, y, z]| format!("[{x},{y},{z}]"));
    let text = format!(
        "{file}:{line}: {function}: block: {block}, thread: {thread} Assertion `{expression}` failed.\n"
    );
    if caller.context.grid.prints_assertion() {
        (launch.print)(Stream::Stderr, text.as_bytes());
    }
    Err(FaultKind::Assert { expression })
}

fn allocate(caller: &mut Caller, [size, ..]: [u64; 4]) -> Result<u64, FaultKind> {
    let allocation = caller.context.grid.launch.memory.allocate(Kind::Heap, size);
    Ok(allocation.map_or(0, |allocation| allocation.address))
}

fn free(caller: &mut Caller, [address, ..]: [u64; 4]) -> Result<u64, FaultKind> {
    let memory = caller.context.grid.launch.memory;
    let freed = match memory.find(address) {
        None if address == 0 => return Ok(0),
        Some(found) if found.kind != Kind::Heap => Err(FreeError::Unknown),
        _ => memory.free(address),
    };
    caller.context.forget_freed();
    freed
        .map(|_| 0)
        .map_err(|error| FaultKind::BadFree { address, error })
}
