//! Under a check, stands between the program and some functions of the C and C++ libraries.
//!
//! A clock may be timing a launch that nobody waited for. And a system call that is given protected
//! pages fails where an instruction would fault, so reads and writes of files are checked beforehand.

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use object::{Object, ObjectSymbol, ObjectSymbolTable, RelocationTarget};

use super::{guards, timers};
use crate::emulator::checks::Use;

type Arguments = [usize; 5];
type Function = extern "C-unwind" fn(usize, usize, usize, usize, usize) -> usize;

#[derive(Clone, Copy)]
enum Hook {
    Clock,
    /// With what it does to the buffer, and the buffer's address and size among its arguments.
    Transfer(Use, fn(Arguments) -> (usize, usize)),
}

const ITEMS: fn(Arguments) -> (usize, usize) = |it| (it[0], it[1].saturating_mul(it[2]));
const BYTES: fn(Arguments) -> (usize, usize) = |it| (it[1], it[2]);

macro_rules! hooks {
    ($($number:literal: $name:literal => $hook:expr,)*) => {
        const HOOKS: &[(&str, Hook, Function)] = &[$(($name, $hook, stand_between::<$number>)),*];
    };
}

// All take and return only integers and pointers.
hooks! {
    0: "clock" => Hook::Clock,
    1: "clock_gettime" => Hook::Clock,
    2: "gettimeofday" => Hook::Clock,
    3: "_ZNSt6chrono3_V212steady_clock3nowEv" => Hook::Clock,
    4: "_ZNSt6chrono3_V212system_clock3nowEv" => Hook::Clock,
    5: "fread" => Hook::Transfer(Use::Write, ITEMS),
    6: "__fread_chk" => Hook::Transfer(Use::Write, |it| (it[0], it[2].saturating_mul(it[3]))),
    7: "fwrite" => Hook::Transfer(Use::Read, ITEMS),
    8: "read" => Hook::Transfer(Use::Write, BYTES),
    9: "__read_chk" => Hook::Transfer(Use::Write, BYTES),
    10: "pread" => Hook::Transfer(Use::Write, BYTES),
    11: "pread64" => Hook::Transfer(Use::Write, BYTES),
    12: "write" => Hook::Transfer(Use::Read, BYTES),
    13: "pwrite" => Hook::Transfer(Use::Read, BYTES),
    14: "pwrite64" => Hook::Transfer(Use::Read, BYTES),
    15: "_ZNSi4readEPcl" => Hook::Transfer(Use::Write, BYTES),
    16: "_ZNSo5writeEPKcl" => Hook::Transfer(Use::Read, BYTES),
}

static REAL: [AtomicUsize; HOOKS.len()] = [const { AtomicUsize::new(0) }; HOOKS.len()];

extern "C-unwind" fn stand_between<const N: usize>(
    a: usize,
    b: usize,
    c: usize,
    d: usize,
    e: usize,
) -> usize {
    // SAFETY: `install` stored the function that this stands for, and it ignores spare arguments.
    let real = unsafe { std::mem::transmute::<usize, Function>(REAL[N].load(Relaxed)) };
    let _lifted = match HOOKS[N].1 {
        Hook::Clock => {
            // Finding the line is slow, and must not be timed.
            let result = real(a, b, c, d, e);
            timers::clock_read();
            return result;
        }
        Hook::Transfer(how, buffer) => {
            let (address, size) = buffer([a, b, c, d, e]);
            let bytes = address as u64..address.saturating_add(size) as u64;
            guards::may_cover(bytes.start).then(|| {
                guards::check(bytes, how);
                guards::lift()
            })
        }
    };
    real(a, b, c, d, e)
}

/// Points the program's own calls of these functions at us.
///
/// # Safety
/// `image` must be loaded at `base`, with all of its symbols bound.
pub unsafe fn install(image: &object::File, base: usize) {
    let symbols = image.dynamic_symbol_table();
    for (offset, relocation) in image.dynamic_relocations().into_iter().flatten() {
        let RelocationTarget::Symbol(index) = relocation.target() else {
            continue;
        };
        let symbol = symbols
            .as_ref()
            .and_then(|it| it.symbol_by_index(index).ok());
        let name = symbol
            .filter(|it| it.is_undefined())
            .and_then(|it| it.name().ok());
        let Some(number) = HOOKS.iter().position(|it| Some(it.0) == name) else {
            continue;
        };
        let slot = base + offset as usize;
        // SAFETY: the slot is the loaded program's, and holds the address of the real function.
        unsafe {
            let page = slot - slot % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            if libc::mprotect(page as *mut c_void, 1, libc::PROT_READ | libc::PROT_WRITE) == 0 {
                REAL[number].store(
                    (slot as *mut usize).replace(HOOKS[number].2 as usize),
                    Relaxed,
                );
            }
        }
    }
}
