//! Explains a crash of the host code, and where a kernel was when it was stopped.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use nix::unistd::alarm;

use super::stack::Stack;
use super::{allocate, runtime};
use crate::emulator::memory::is_device_address;
use crate::emulator::{Finding, FindingKind};

/// Reading line tables needs room, and the crash may be a full stack.
const CRASH_STACK: usize = 4 << 20;
/// The crash may have left a lock held, and then the explanation never comes.
const CRASH_SECONDS: u32 = 10;
const NULL_PAGE: u64 = 4096;

static KERNEL_RUNNING: AtomicBool = AtomicBool::new(false);
static CANCEL: AtomicBool = AtomicBool::new(false);
static STOPPED_BY: AtomicI32 = AtomicI32::new(0);

pub fn install() -> nix::Result<()> {
    let stack = libc::stack_t {
        ss_sp: vec![0u8; CRASH_STACK].leak().as_mut_ptr().cast(),
        ss_flags: 0,
        ss_size: CRASH_STACK,
    };
    let once = SaFlags::SA_RESETHAND | SaFlags::SA_ONSTACK;
    let action = |handler| SigAction::new(handler, once, SigSet::empty());
    // SAFETY: the stack is never freed. `on_stop` uses only atomics. `on_crash` is not safe in a
    // handler, but the process is dying, and an alarm ends it if the handler hangs.
    unsafe {
        libc::sigaltstack(&stack, ptr::null_mut());
        // Rust ignores it, and a C program expects to die of it.
        sigaction(Signal::SIGPIPE, &action(SigHandler::SigDfl))?;
        for signal in [Signal::SIGSEGV, Signal::SIGBUS] {
            sigaction(signal, &action(SigHandler::SigAction(on_crash)))?;
        }
        for signal in [Signal::SIGINT, Signal::SIGTERM] {
            let before = sigaction(signal, &action(SigHandler::Handler(on_stop)))?;
            if matches!(before.handler(), SigHandler::SigIgn) {
                sigaction(signal, &before)?;
            }
        }
    }
    Ok(())
}

/// Runs a kernel, which must heed the flag. If a signal set it, the process then dies of that.
pub fn stoppable(kernel: impl FnOnce(&AtomicBool)) {
    KERNEL_RUNNING.store(true, SeqCst);
    kernel(&CANCEL);
    KERNEL_RUNNING.store(false, SeqCst);
    if CANCEL.load(SeqCst) {
        super::flush();
        die_of(STOPPED_BY.load(SeqCst));
    }
}

extern "C" fn on_stop(signal: c_int) {
    STOPPED_BY.store(signal, SeqCst);
    CANCEL.store(true, SeqCst);
    if !KERNEL_RUNNING.load(SeqCst) {
        die_of(signal);
    }
}

fn die_of(signal: c_int) {
    // SAFETY: it takes no pointers. The handler has been reset, so the default action follows.
    unsafe { libc::raise(signal) };
}

extern "C" fn on_crash(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    alarm::set(CRASH_SECONDS);
    // SAFETY: the kernel fills in the address for these signals.
    let address = unsafe { (*info).si_addr() } as u64;
    let (kind, message) = explain_crash(address);
    super::report(Finding::new(kind, Stack::here().line(), message));
    super::flush();
    die_of(signal);
}

fn explain_crash(address: u64) -> (FindingKind, String) {
    let nearest = runtime().memory.nearest(address);
    let name = nearest.as_ref().map(allocate::describe);
    if is_device_address(address) {
        let name = name.unwrap_or_else(|| "a device pointer".into());
        let message = format!(
            "host code used {name}, which is in the GPU's memory. Only kernels can read or write \
             it: copy it with cudaMemcpy, or allocate it with cudaMallocManaged."
        );
        return (FindingKind::DevicePointer, message);
    }
    match name.zip(nearest) {
        Some((name, allocation)) if allocation.freed => (
            FindingKind::UseAfterFree,
            format!("host code used {name} after it was freed."),
        ),
        _ if address < NULL_PAGE => (
            FindingKind::Crash,
            "host code crashed on a null or invalid pointer.".into(),
        ),
        _ => (
            FindingKind::Crash,
            format!(
                "host code crashed at address {address:#x}. Is an index out of range, or is a \
                 local array too large for the stack?"
            ),
        ),
    }
}
