//! A thread's call of the CUDA runtime.

use std::ops::Range;

use super::Block;
use crate::emulator::exec::context::Context;
use crate::emulator::exec::runtime::CallingThread;
use crate::emulator::exec::window::Request;
use crate::emulator::exec::{At, FaultKind, Space};
use crate::emulator::ir::{AccessKind, Addressing, Call, LOCAL_BASE, RuntimeCall, SHARED_BASE};

/// One thread's call.
pub(super) struct Caller<'a, 'c> {
    pub thread: usize,
    pub call: &'a Call,
    pub block: &'a mut Block,
    pub cx: &'a mut Context<'c>,
}

impl Caller<'_, '_> {
    /// Where an access of `size` aligned bytes at a generic address finds each of them.
    pub fn locate(
        &mut self,
        kind: AccessKind,
        address: u64,
        size: u32,
    ) -> Result<impl DoubleEndedIterator<Item = *mut u8> + use<>, FaultKind> {
        let request = Request {
            addressing: Addressing::Generic,
            kind,
            address,
            size,
        };
        let window = self.cx.locate(request, &mut self.block.memory);
        let window = window.map_err(|window| self.cx.explain(request, window))?;
        let copy = self.cx.space.patterns.get(window.copies).offsets()[self.thread];
        let addresses = address..address + u64::from(size);
        Ok(addresses.map(move |it| window.pointer(it).wrapping_add(copy as usize)))
    }

    pub fn call_runtime(&mut self, call: RuntimeCall) -> Result<u64, FaultKind> {
        let Some(runtime) = self.cx.grid.launch.runtime else {
            let name = format!("cuda{} in a kernel here", call.function);
            return Err(FaultKind::Unsupported { name });
        };
        let (at, thread) = (self.block.here(self.cx), self.thread);
        self.cx.tell(|observer| observer.runtime_call(at, thread));
        let answer = runtime.call(call, self);
        self.cx.forget_freed();
        answer
    }
}

impl CallingThread for Caller<'_, '_> {
    fn at(&self) -> At<'_> {
        self.block.here(self.cx)
    }

    fn number(&self) -> usize {
        self.thread
    }

    fn coordinates(&self) -> [[u32; 3]; 2] {
        self.block.identify(self.thread, self.cx)
    }

    fn arguments(&mut self) -> Vec<[u8; 32]> {
        let memory = &mut self.block.memory;
        let values = self.call.arguments.iter().map(|range| {
            let mut value = [0; 32];
            for (byte, offset) in value.iter_mut().zip(range.clone()) {
                *byte = *memory.local.byte(self.thread, memory.frame.start + offset);
            }
            value
        });
        values.collect()
    }

    fn read(&mut self, address: u64, length: usize) -> Result<Vec<u8>, FaultKind> {
        let mut bytes = Vec::with_capacity(length);
        for offset in 0..length as u64 {
            let place = self.locate(AccessKind::Load, address.wrapping_add(offset), 1)?;
            // SAFETY: the byte has just been located.
            bytes.extend(place.map(|it| unsafe { *it }));
        }
        Ok(bytes)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), FaultKind> {
        for (offset, &byte) in (0..).zip(bytes) {
            let place = self.locate(AccessKind::Store, address.wrapping_add(offset), 1)?;
            // SAFETY: the byte has just been located.
            place.for_each(|it| unsafe { *it = byte });
        }
        Ok(())
    }

    fn launch_buffer(&self) -> Range<u64> {
        let buffer = &self.cx.grid.code.form().launch_buffer;
        LOCAL_BASE + u64::from(buffer.start)..LOCAL_BASE + u64::from(buffer.end)
    }

    fn private_space(&self, address: u64) -> Option<Space> {
        match address & !0xffff_ffff {
            SHARED_BASE => Some(Space::Shared),
            LOCAL_BASE => Some(Space::Local),
            _ => None,
        }
    }
}
