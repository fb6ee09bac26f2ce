//! Under a check, stands between the program and some functions of the C and C++ libraries.
//!
//! A clock may be timing a launch that nobody waited for. And a system call that is given protected
//! pages fails where an instruction would fault, so reads and writes of files are checked beforehand.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{guards, imports, stack, timers};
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

/// Points the calls of the file that holds `main` at us. All of its symbols must be bound.
pub fn install(main: usize) -> Option<()> {
    let (program, base) = stack::object_at(main)?;
    let ours = |name: &str, real| {
        let number = HOOKS.iter().position(|it| it.0 == name)?;
        let is_its_own = stack::in_program(real).is_some();
        (!is_its_own).then(|| {
            REAL[number].store(real, Relaxed);
            HOOKS[number].2 as usize
        })
    };
    // SAFETY: that is where the file is loaded, and a hook passes its arguments on as they are.
    unsafe { imports::redirect(program, base, ours) }
}
