//! The words for each of the engine's faults.

use super::names::demangle;
use super::{Finding, FindingKind, Scene, SourceLine};
use crate::emulator::exec::{AccessKind, Fault, FaultKind, MemoryFault, Problem, Space, Wait};
use crate::emulator::memory::FreeError;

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

/// The kind, what the thread did, and a question or advice that points to the usual cause.
type Words = (FindingKind, String, &'static str);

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
            FaultKind::Deadlock(wait) => deadlock(*wait),
            FaultKind::BadFree { error, .. } => bad_free(error),
            FaultKind::Assert { expression } => {
                let deed = format!("failed the assertion `{expression}`");
                (FindingKind::Assertion, deed, "")
            }
            FaultKind::Trap => (FindingKind::Trap, "aborted the kernel".into(), ""),
            FaultKind::StackOverflow => (
                FindingKind::StackOverflow,
                "ran out of stack".into(),
                "Does the recursion ever end?",
            ),
            FaultKind::BadCall { address } => (
                FindingKind::BadCall,
                format!("called {address:#x}, which is not a device function"),
                "Was the function pointer, or the object with virtual functions, made on the host?",
            ),
        };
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
        let element = (bad.region.as_ref()).map(|region| self.element(region, address, at));
        let place = (element.as_ref()).map_or(format!("address {address:#x}"), ToString::to_string);
        let through = |what: &str| match self.pointer_below(address) {
            Some(name) => format!("{verb} through {name}, which is {what}"),
            None => format!("{verb} through {what}"),
        };
        match bad.problem {
            Problem::OutOfBounds => {
                let deed = match &element {
                    // A description does not bear repeating as a name does.
                    Some(it) if it.buffer.contains(' ') => {
                        format!("{verb} {place}, which has {}", it.capacity())
                    }
                    Some(it) => format!("{verb} {place}; {} has {}", it.buffer, it.capacity()),
                    None => format!("{verb} {place}, which is outside every allocation"),
                };
                (FindingKind::OutOfBounds, deed, bounds_hint(bad))
            }
            Problem::Misaligned => {
                let (size, place) = (
                    bad.size,
                    element.map_or(place, |it| it.in_bytes().to_string()),
                );
                (
                    FindingKind::Misaligned,
                    format!("{verb} {size} bytes at {place}, which is not a multiple of {size}"),
                    "Was the pointer cast to a wider type?",
                )
            }
            Problem::Freed => (
                FindingKind::UseAfterFree,
                format!("{verb} {place} after it was freed"),
                "Does the free come too early?",
            ),
            Problem::Null => (
                FindingKind::OutOfBounds,
                through("a null pointer"),
                "Is its cudaMalloc missing, or did it fail?",
            ),
            Problem::HostPointer => (
                FindingKind::HostPointer,
                through("a pointer to host memory"),
                "A kernel needs memory from cudaMalloc or cudaMallocManaged.",
            ),
            Problem::ReadOnly => (
                FindingKind::ReadOnly,
                format!("{verb} {place}, which a kernel may only read"),
                "",
            ),
        }
    }
}

fn bounds_hint(bad: &MemoryFault) -> &'static str {
    match &bad.region {
        Some(region) if bad.space == Space::Shared && region.size == 0 => {
            "Its size in bytes must be the third value in <<< >>>."
        }
        Some(_) => "Is a bounds check missing?",
        None => "Was the pointer ever set?",
    }
}

fn deadlock(wait: Wait) -> Words {
    let (deed, hint) = match wait {
        Wait::Barrier => (
            "waits at a barrier that other threads never reach",
            "Is it inside an if or a loop that only some threads run?",
        ),
        Wait::WarpSync => (
            "waits for threads of its warp that never come",
            "Does the mask name exactly the threads that run this line?",
        ),
        Wait::Spin => (
            "loops, waiting for a change in memory that no thread can make",
            "Is a lock never released, or a flag never set?",
        ),
    };
    (FindingKind::Deadlock, format!("{deed}: a deadlock"), hint)
}

fn bad_free(error: &FreeError) -> Words {
    let what = match error {
        FreeError::AlreadyFreed(_) => "memory that was freed already",
        FreeError::Interior(_) => "a pointer into the middle of a buffer",
        FreeError::Unknown => "a pointer that no kernel got from malloc or new",
    };
    (FindingKind::BadFree, format!("freed {what}"), "")
}
