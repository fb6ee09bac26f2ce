//! Explains a crash of the host code, and where a kernel was when it was stopped.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering::SeqCst};

use nix::errno::Errno;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use nix::unistd::alarm;

use super::stack::Stack;
use super::{guards, origins, runtime};
use crate::emulator::memory::{is_array_handle, is_device_address};
use crate::emulator::streams::Device;
use crate::emulator::{Finding, FindingKind};

/// Reading line tables needs room, and the crash may be a full stack.
const CRASH_STACK: usize = 4 << 20;
/// The crash may have left a lock held, and then the explanation never comes.
const CRASH_SECONDS: u32 = 10;
const NULL_PAGE: u64 = 4096;

static KERNELS_RUNNING: AtomicUsize = AtomicUsize::new(0);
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
    let always = |handler| {
        SigAction::new(
            SigHandler::SigAction(handler),
            SaFlags::SA_ONSTACK,
            SigSet::empty(),
        )
    };
    // SAFETY: the stack is never freed. `on_stop` uses only atomics. A guard's fault comes only from
    // code that holds none of the locks that its handler takes. What is done after a crash is not
    // safe in a handler, but the process is dying, and an alarm ends it if the handler hangs.
    unsafe {
        libc::sigaltstack(&stack, ptr::null_mut());
        // Rust ignores it, and a C program expects to die of it.
        sigaction(Signal::SIGPIPE, &action(SigHandler::SigDfl))?;
        for signal in [Signal::SIGSEGV, Signal::SIGBUS] {
            sigaction(signal, &always(on_fault))?;
        }
        sigaction(Signal::SIGTRAP, &always(on_trap))?;
        sigaction(Signal::SIGABRT, &action(SigHandler::Handler(on_abort)))?;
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
pub fn stoppable<T>(kernel: impl FnOnce(&AtomicBool) -> T) -> T {
    KERNELS_RUNNING.fetch_add(1, SeqCst);
    let result = kernel(&CANCEL);
    KERNELS_RUNNING.fetch_sub(1, SeqCst);
    if CANCEL.load(SeqCst) {
        super::flush();
        die_of(STOPPED_BY.load(SeqCst));
    }
    result
}

extern "C" fn on_stop(signal: c_int) {
    STOPPED_BY.store(signal, SeqCst);
    CANCEL.store(true, SeqCst);
    if KERNELS_RUNNING.load(SeqCst) == 0 {
        die_of(signal);
    }
}

fn die_of(signal: c_int) {
    // SAFETY: the default action runs no code of ours.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    let _ = Signal::try_from(signal).and_then(|it| SigSet::from(it).thread_unblock());
}

extern "C" fn on_trap(signal: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: this handler's context.
    if !unsafe { guards::on_step(context) } {
        die_of(signal);
    }
}

extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel fills in the address for these signals.
    let address = unsafe { (*info).si_addr() } as u64;
    let errno = Errno::last();
    // SAFETY: this handler's context.
    if unsafe { guards::on_fault(address, context) } {
        return errno.set();
    }
    die_soon(signal);
    let (kind, message) = explain_crash(address);
    super::report(Finding::new(kind, Stack::here().line(), message));
    super::flush();
    finish_work();
    die_of(signal);
}

/// A failed `assert` on the host is often the first sign of a kernel's fault, or of a missing wait.
extern "C" fn on_abort(signal: c_int) {
    die_soon(signal);
    finish_work();
    die_of(signal);
}

fn die_soon(signal: c_int) {
    extern "C" fn on_alarm(_: c_int) {
        die_of(STOPPED_BY.load(SeqCst));
    }
    STOPPED_BY.store(signal, SeqCst);
    // SAFETY: the handler makes only system calls.
    let _ = unsafe { nix::sys::signal::signal(Signal::SIGALRM, SigHandler::Handler(on_alarm)) };
    alarm::set(CRASH_SECONDS);
}

/// Runs what is still queued, for the sake of its findings and its trace.
fn finish_work() {
    if !Device::is_in_task() {
        runtime().is_exiting.store(true, SeqCst);
        runtime().device.hurry(&runtime().device.end_of_all());
        super::save();
    }
}

fn explain_crash(address: u64) -> (FindingKind, String) {
    let nearest = runtime().memory.nearest(address);
    let name = nearest.as_ref().map(origins::describe);
    if is_device_address(address) {
        let name = name.unwrap_or_else(|| "a device pointer".into());
        let message = format!(
            "host code used {name}, which is in the GPU's memory. Only kernels can read or write \
             it: copy it with cudaMemcpy, or allocate it with cudaMallocManaged."
        );
        return (FindingKind::DevicePointer, message);
    }
    if is_array_handle(address) {
        let message = "host code used a cudaArray_t as a pointer. Copy its texels with \
                       cudaMemcpy2DFromArray or cudaMemcpy2DToArray.";
        return (FindingKind::DevicePointer, message.into());
    }
    match name.zip(nearest) {
        Some((name, allocation)) if allocation.freed => (
            FindingKind::UseAfterFree,
            format!(
                "host code used {name} after it was freed{}.",
                origins::release(&allocation)
            ),
        ),
        _ if address < NULL_PAGE => (
            FindingKind::Crash,
            "host code crashed on a null or invalid pointer.".into(),
        ),
        _ => (
            FindingKind::Crash,
            format!("host code crashed at address {address:#x}."),
        ),
    }
}
