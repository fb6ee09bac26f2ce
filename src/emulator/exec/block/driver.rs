//! The functions that the driver provides.

use std::ops::Range;

use super::Block;
use super::runtime::Caller;
use crate::emulator::exec::context::Context;

use crate::emulator::exec::{FaultKind, Stream, printf};
use crate::emulator::ir::{AccessKind, Call, DriverFunction};
use crate::emulator::memory::{FreeError, Kind};

impl Block {
    pub(super) fn call_driver(&mut self, function: DriverFunction, call: &Call, cx: &mut Context) {
        let frame = self.memory.frame.start;
        let bytes = |range: &Range<u32>| frame + range.start..frame + range.end;
        for thread in self.path.lanes.threads().collect::<Vec<_>>() {
            let mut values = [[0; 8]; 4];
            for (value, range) in values.iter_mut().zip(call.arguments.iter().map(bytes)) {
                for (byte, address) in value.iter_mut().zip(range) {
                    *byte = *self.memory.local.byte(thread, address);
                }
            }
            let (block, cx) = (&mut *self, &mut *cx);
            let (mut caller, values) = (
                Caller {
                    thread,
                    call,
                    block,
                    cx,
                },
                values.map(u64::from_le_bytes),
            );
            let answer = match function {
                DriverFunction::Print => caller.print(values),
                DriverFunction::FailAssertion => caller.fail_assertion(values),
                DriverFunction::Allocate => caller.allocate(values),
                DriverFunction::Free => caller.free(values),
                DriverFunction::Runtime(call) => caller.call_runtime(call),
            };
            match answer {
                Ok(result) => {
                    for range in call.results.iter().map(bytes) {
                        for (byte, address) in result.to_le_bytes().into_iter().zip(range) {
                            *self.memory.local.byte(thread, address) = byte;
                        }
                    }
                }
                Err(kind) => _ = self.trap(thread, |_| kind),
            }
        }
    }
}

type Answer = Result<u64, FaultKind>;

impl Caller<'_, '_> {
    /// Reads up to 8 aligned bytes at a generic address.
    fn read(&mut self, address: u64, size: u32) -> Answer {
        let places = self.locate(AccessKind::Load, address, size)?;
        // SAFETY: they have just been located.
        let bytes = places.rev().map(|it| unsafe { *it });
        Ok(bytes.fold(0, |value, byte| value << 8 | u64::from(byte)))
    }

    fn string(&mut self, address: u64) -> Result<String, FaultKind> {
        let bytes = printf::c_string(address, usize::MAX, &mut |at, size| self.read(at, size))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn print(&mut self, [format, arguments, ..]: [u64; 4]) -> Answer {
        if format == 0 {
            return Ok(u64::MAX);
        }
        let mut text = Vec::new();
        let used = printf::format(
            format,
            arguments,
            &mut |at, size| self.read(at, size),
            &mut text,
        )?;
        (self.cx.grid.launch.print)(Stream::Stdout, &text);
        let (at, thread) = (self.block.here(self.cx), self.thread);
        self.cx.tell(|observer| observer.printed(at, thread, &text));
        Ok(used.into())
    }

    fn fail_assertion(&mut self, [expression, file, line, function]: [u64; 4]) -> Answer {
        let (expression, file) = (self.string(expression)?, self.string(file)?);
        let function = self.string(function)?;
        let [block, thread] =
            (self.block.identify(self.thread, self.cx)).map(|[x, y, z]| format!("[{x},{y},{z}]"));
        let text = format!(
            "{file}:{line}: {function}: block: {block}, thread: {thread} Assertion `{expression}` failed.\n"
        );
        if self.cx.grid.prints_assertion() {
            (self.cx.grid.launch.print)(Stream::Stderr, text.as_bytes());
        }
        Err(FaultKind::Assert { expression })
    }

    fn allocate(&mut self, [size, ..]: [u64; 4]) -> Answer {
        let allocation = self.cx.grid.launch.memory.allocate(Kind::Heap, size);
        Ok(allocation.map_or(0, |allocation| allocation.address))
    }

    fn free(&mut self, [address, ..]: [u64; 4]) -> Answer {
        let memory = self.cx.grid.launch.memory;
        let freed = match memory.find(address) {
            None if address == 0 => return Ok(0),
            Some(found) if found.kind != Kind::Heap => Err(FreeError::Unknown),
            _ => memory.free(address),
        };
        self.cx.forget_freed();
        freed
            .map(|_| 0)
            .map_err(|error| FaultKind::BadFree { address, error })
    }
}
