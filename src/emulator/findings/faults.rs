//! The words for each of the engine's faults.

use super::names::demangle;
use super::{Element, Finding, FindingKind, Scene, SourceLine};
use crate::emulator::exec::{
    AccessKind, Fault, FaultKind, MemoryFault, Problem, TensorMisuse, Wait,
};
use crate::emulator::memory::{Allocation, DeviceId, FreeError};
use crate::words::counted;

/// `thread (62,0,0) of block (1,0,0)`.
pub fn who([bx, by, bz]: [u32; 3], [x, y, z]: [u32; 3]) -> String {
    format!("thread ({x},{y},{z}) of block ({bx},{by},{bz})")
}

/// What a thread did to memory, in the past tense.
pub fn verb(access: AccessKind) -> &'static str {
    match access {
        AccessKind::Load => "read",
        AccessKind::Store => "wrote",
        AccessKind::Atomic => "atomically updated",
    }
}

/// The kind, what the thread did, and the cause if there is evidence of it.
type Words = (FindingKind, String, Option<String>);

impl Scene {
    pub fn explain(&self, fault: &Fault) -> Finding {
        let at = self.line(fault.location.as_ref());
        let (kind, deed, hint) = match &fault.kind {
            FaultKind::Unsupported { name } => {
                return Finding::unsupported(&demangle(name), at).in_kernel(&self.kernel);
            }
            FaultKind::Cancelled => {
                let message = format!("{} was running this line when it was stopped.", self.kernel);
                return Finding::new(FindingKind::Stopped, at, message).in_kernel(&self.kernel);
            }
            FaultKind::Memory(bad) => self.bad_access(bad, at.as_ref()),
            FaultKind::Object(bad) => self.misuse(bad),
            FaultKind::Tensor(misuse) => tensor_misuse(*misuse),
            FaultKind::Deadlock(wait) => deadlock(*wait),
            FaultKind::BadFree { error, .. } => bad_free(error),
            FaultKind::Assert { expression } => {
                let deed = format!("failed the assertion `{expression}`");
                (FindingKind::Assertion, deed, None)
            }
            FaultKind::Trap => (FindingKind::Trap, "aborted the kernel".into(), None),
            FaultKind::StackOverflow => (FindingKind::StackOverflow, "ran out of stack".into(), None),
            FaultKind::BadCall { address } => (
                FindingKind::BadCall,
                format!("called {address:#x}, which is not a device function"),
                (self.host.is_some_and(|host| host.is_code(*address))).then(|| {
                    "It is an address in the host's code. Take a function's address in device code.".into()
                }),
            ),
        };
        let hint = hint.unwrap_or_default();
        let others = match (fault.threads, fault.counted_all) {
            (..=1, _) => String::new(),
            (threads, true) => format!(" {threads} threads did this."),
            (threads, false) => format!(" At least {threads} threads did this."),
        };
        let message = format!("{} {deed}.{others} {hint}", who(fault.block, fault.thread));
        Finding::new(kind, at, message.trim_end())
            .in_kernel(&self.kernel)
            .by(fault.block, fault.thread)
    }

    fn bad_access(&self, bad: &MemoryFault, at: Option<&SourceLine>) -> Words {
        let (verb, address) = (verb(bad.access), bad.address);
        let overrun = |it: &Element| match it.buffer.contains(' ') {
            // A description does not bear repeating as a name does.
            true => format!("{verb} {it}, which has {}", it.capacity()),
            false => format!("{verb} {it}; {} has {}", it.buffer, it.capacity()),
        };
        // Such an address is far from its own buffer, and may be near any other.
        if matches!(bad.problem, Problem::OutOfBounds | Problem::HostPointer)
            && let Some((allocation, pointer, cause)) = self.wrapped_index(address)
        {
            let deed = overrun(&Element::through(pointer, &allocation.into(), address));
            return (FindingKind::OutOfBounds, deed, Some(cause));
        }
        let element = (bad.region.as_ref()).map(|region| self.element(region, address, at));
        let place = (element.as_ref()).map_or(format!("address {address:#x}"), ToString::to_string);
        let through = |pointer: Option<&str>, what: &str| match pointer {
            Some(name) => format!("{verb} through {name}, which is {what}"),
            None => format!("{verb} through {what}"),
        };
        match bad.problem {
            Problem::OutOfBounds => {
                let nowhere = format!("{verb} {place}, which is outside every allocation");
                let deed = element.as_ref().map_or(nowhere, overrun);
                (FindingKind::OutOfBounds, deed, self.overrun_cause(bad, at))
            }
            Problem::Misaligned => {
                let size = u64::from(bad.size);
                let cast = element.as_ref().and_then(|it| {
                    let (name, own) = (&it.buffer, it.size().filter(|own| *own < size)?);
                    let own = counted(own, "byte");
                    Some(format!(
                        "An element of {name} has {own}, so it was cast to a wider type."
                    ))
                });
                let place = element.map_or(place, |it| it.in_bytes().to_string());
                let deed =
                    format!("{verb} {size} bytes at {place}, which is not a multiple of {size}");
                (FindingKind::Misaligned, deed, cast)
            }
            Problem::Freed => {
                let freed = bad.region.as_ref().and_then(|it| it.allocation.as_ref());
                let release = self.host.zip(freed).map(|(host, it)| host.release(it));
                let deed = format!(
                    "{verb} {place} after it was freed{}",
                    release.unwrap_or_default()
                );
                (FindingKind::UseAfterFree, deed, None)
            }
            Problem::Null => {
                let deed = through(self.pointer_below(address), "a null pointer");
                (FindingKind::OutOfBounds, deed, None)
            }
            Problem::HostPointer => {
                let rule = "A kernel needs memory from cudaMalloc or cudaMallocManaged.";
                let cause = self
                    .host_pointer_cause(address)
                    .unwrap_or_else(|| rule.into());
                let deed = through(self.pointer_below(address), "a pointer to host memory");
                (FindingKind::HostPointer, deed, Some(cause))
            }
            Problem::OtherDevice(own) => {
                let other = bad.region.as_ref().and_then(|it| it.allocation.as_ref());
                let home = other.map_or("another device".into(), |it| it.device.to_string());
                let deed = format!("{verb} {place}, which is on {home}, from {own}");
                (
                    FindingKind::OtherDevice,
                    deed,
                    other.map(|it| reach_advice(it, own)),
                )
            }
            Problem::ReadOnly => {
                let deed = format!("{verb} {place}, which a kernel may only read");
                (FindingKind::ReadOnly, deed, None)
            }
        }
    }
}

/// The ways for work on the device `own` to get at another's allocation.
pub fn reach_advice(allocation: &Allocation, own: DeviceId) -> String {
    let home = allocation.device.number();
    let access = match allocation.pool {
        Some(_) => format!("open its pool to {own} with cudaMemPoolSetAccess"),
        None => format!("call cudaDeviceEnablePeerAccess({home}, 0) on {own}"),
    };
    format!(
        "Do this work after cudaSetDevice({home}), copy the data with cudaMemcpyPeer, or {access}."
    )
}

fn tensor_misuse(misuse: TensorMisuse) -> Words {
    const ALIKE: &str = "A warp moves one tile together, so work it out from the warp's number, as in threadIdx.x / 32.";
    let (deed, rule) = match misuse {
        TensorMisuse::Lanes(count) => (
            format!("used the tensor cores with {count} of its warp's 32 lanes"),
            "All 32 must take part, so a block needs whole warps, and no test may divide one.",
        ),
        TensorMisuse::Pointer(lane) => (
            format!("gave a fragment another pointer than lane {lane} of its warp did"),
            ALIKE,
        ),
        TensorMisuse::Stride(lane) => (
            format!("gave a fragment another leading dimension than lane {lane} of its warp did"),
            "A warp moves one tile together.",
        ),
        TensorMisuse::Start { excess, alignment } => (
            format!(
                "used a tile that starts {} past a multiple of {alignment}",
                counted(u64::from(excess), "byte")
            ),
            "CUDA asks for a multiple of 32.",
        ),
        TensorMisuse::Padding { stride, multiple } => (
            format!(
                "gave a fragment the leading dimension {stride}, which is not a multiple of {multiple}"
            ),
            "CUDA asks for a multiple of 16 bytes.",
        ),
    };
    let kind = match misuse.is_misalignment() {
        true => FindingKind::Misaligned,
        false => FindingKind::TensorMisuse,
    };
    (kind, deed, Some(rule.into()))
}

fn deadlock(wait: Wait) -> Words {
    let deed = match wait {
        Wait::Barrier => "waits at a barrier that other threads never reach",
        Wait::WarpSync => "waits for threads that its mask names, and that never come",
        Wait::Spin => "loops, waiting for a change in memory that no thread can make",
    };
    (FindingKind::Deadlock, format!("{deed}: a deadlock"), None)
}

fn bad_free(error: &FreeError) -> Words {
    let what = match error {
        FreeError::AlreadyFreed(_) => "memory that was freed already",
        FreeError::Interior(_) => "a pointer into the middle of a buffer",
        FreeError::Unknown => "a pointer that no kernel got from malloc or new",
    };
    (FindingKind::BadFree, format!("freed {what}"), None)
}
