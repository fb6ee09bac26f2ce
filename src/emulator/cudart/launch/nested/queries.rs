//! The calls of a kernel's that queue nothing.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::sync::Mutex;

use super::{Callee, Household};
use crate::emulator::cudart::entry::Out;
use crate::emulator::cudart::error::{Code, Failure};
use crate::emulator::cudart::{device, function, properties, runtime};
use crate::emulator::exec::{CallingThread, FaultKind};
use crate::emulator::ir::RuntimeFunction as Function;
use crate::emulator::memory::{DeviceId, Kind};
use crate::locks::lock;

pub fn callee(household: &Household, address: u64) -> Result<Callee, Failure> {
    (household.callee(address))
        .ok_or_else(|| Code::INVALID_FUNCTION.because("that is not a kernel"))
}

/// Writes a call's result where the thread wants it.
pub fn store(thread: &mut dyn CallingThread, address: u64, bytes: &[u8]) -> Result<(), FaultKind> {
    thread.write(address, bytes)?;
    let memory = &runtime().memory;
    if let Some((checks, allocation)) = runtime().checks.as_ref().zip(memory.find(address)) {
        checks.host_wrote(memory, &allocation, address..address + bytes.len() as u64);
    }
    Ok(())
}

/// The device's copy of a text of the runtime's, or null if there is no room for one.
pub fn text(household: &Household, text: *const c_char) -> u64 {
    static COPIES: Mutex<BTreeMap<(DeviceId, usize), u64>> = Mutex::new(BTreeMap::new());
    let (device, mut copies) = (household.first.device, lock(&COPIES));
    let (memory, copy) = (
        runtime().memory_of(device),
        copies.entry((device, text.addr())).or_default(),
    );
    if memory.find(*copy).is_none() {
        // SAFETY: the runtime's texts are C strings that last.
        let bytes = unsafe { CStr::from_ptr(text) }.to_bytes_with_nul();
        let made = memory.allocate(Kind::Variable, bytes.len() as u64);
        *copy = made.map_or(0, |it| it.address);
        (memory.span(*copy, bytes.len() as u64).iter()).for_each(|it| it.write(bytes));
    }
    *copy
}

/// The bytes that go where its first argument points.
pub fn answer(
    household: &Household,
    function: Function,
    [a, b, c, d, ..]: [u64; 8],
) -> Result<Vec<u8>, Failure> {
    let own = household.first.device;
    let memory = runtime().memory_of(own);
    let int = |value: i32| value.to_le_bytes().to_vec();
    device::as_current(own, || match function {
        Function::Malloc => {
            let made = memory.allocate(Kind::Heap, b).map_err(|_| {
                Code::OUT_OF_MEMORY
                    .because(format!("the device's heap has no room for {b} bytes"))
                    .advising(Some(
                        "Raise cudaLimitMallocHeapSize with cudaDeviceSetLimit.",
                    ))
            });
            Ok(made?.address.to_le_bytes().to_vec())
        }
        Function::Free => {
            let is_heap = memory.find(a).is_some_and(|it| it.kind == Kind::Heap);
            match a == 0 || is_heap && memory.free(a).is_ok() {
                true => Ok(Vec::new()),
                false => Err(Failure::invalid(
                    "no kernel allocated that, or it was freed already",
                )),
            }
        }
        Function::GraphSetConditional => {
            let value = memory
                .span(a, 4)
                .map_err(|_| Failure::invalid("that is no conditional handle"));
            value?.write(&(b as u32).to_le_bytes());
            Ok(Vec::new())
        }
        Function::GetDevice => Out::bytes(device::get),
        Function::GetDeviceCount => Out::bytes(device::count),
        Function::RuntimeGetVersion => Out::bytes(device::version),
        Function::DeviceGetCacheConfig => Out::bytes(device::cache_preference),
        Function::DeviceGetSharedMemConfig => Out::bytes(device::bank_size),
        Function::DeviceGetLimit => Out::bytes(|out| device::limit(out, b as u32)),
        Function::DeviceGetAttribute => {
            Out::bytes(|out| properties::attribute(out, b as u32, c as i32))
        }
        Function::FuncGetAttributes => {
            let host = callee(household, b)?.host;
            Out::bytes(|out| function::attributes(out, host))
        }
        _ => {
            let resources = callee(household, b)?.resources;
            let threads = function::block_size(c as i32)?;
            Ok(int(function::resident_blocks(&resources, threads, d) as i32))
        }
    })
}
