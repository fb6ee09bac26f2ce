//! Catches the host using memory that pending work uses, at the host's own line.
//!
//! The pages that hold such bytes are protected. A fault on one of the bytes is a finding. A fault on
//! a neighbour is let through for one instruction, by the processor's single step.

use std::cell::Cell;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};

use super::origins::describe;
use super::stack::Stack;
use super::{report, runtime};
use crate::emulator::checks::{Footprint, Touched, Use};
use crate::emulator::memory::Kind;
use crate::emulator::streams::Mark;
use crate::emulator::{Finding, FindingKind};
use crate::locks::lock;

/// A step costs two signals. After this many, a page stays open until the next task or wait.
const MOST_STEPS: u32 = 100_000;

/// Given how the pending work uses the byte, ends a sentence such as "the host read x ...".
pub type Describe = Arc<dyn Fn(Use) -> String + Send + Sync>;

/// What the host may still do with a page. The stricter comes later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Allowed {
    All,
    Reading,
    Nothing,
}

type Pages = Vec<(Allowed, Range<u64>)>;

struct Guard {
    mark: Arc<Mark>,
    describe: Describe,
    footprint: Arc<Footprint>,
    pages: Pages,
}

struct Guards {
    pending: Vec<Guard>,
    protected: Pages,
    lifts: usize,
    steps: u32,
}

static GUARDS: Mutex<Guards> = Mutex::new(Guards {
    pending: Vec::new(),
    protected: Vec::new(),
    lifts: 0,
    steps: 0,
});
/// Spares the lock where nothing was ever guarded.
static IS_USED: AtomicBool = AtomicBool::new(false);
// SAFETY: it takes no pointers.
static PAGE: LazyLock<u64> = LazyLock::new(|| unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64);

thread_local! {
    /// The pages that this thread has opened for a step. One instruction can need several.
    static OPENED: Cell<[u64; 4]> = const { Cell::new([0; 4]) };
    static RETRIED: Cell<u64> = const { Cell::new(0) };
}

pub fn add(mark: &Arc<Mark>, describe: Describe, footprint: &Arc<Footprint>) {
    let visible = footprint
        .allocations()
        .filter(|it| it.allocation.kind.host_visible());
    let pages = merged(visible.flat_map(pages_of).collect());
    if pages.is_empty() {
        return;
    }
    IS_USED.store(true, SeqCst);
    let mut guards = lock(&GUARDS);
    guards.pending.push(Guard {
        mark: Arc::clone(mark),
        describe,
        footprint: Arc::clone(footprint),
        pages,
    });
    guards.protect();
}

/// Lets go of what the host has waited for.
pub fn retire() {
    if IS_USED.load(SeqCst) {
        let (known, mut guards) = (runtime().device.known(), lock(&GUARDS));
        guards.pending.retain(|it| !it.mark.is_before(&known));
        guards.protect();
    }
}

/// Nothing is protected while one of these lives.
pub struct Lifted(bool);

pub fn lift() -> Lifted {
    let is_checking = runtime().checks.is_some();
    if is_checking {
        let mut guards = lock(&GUARDS);
        guards.lifts += 1;
        guards.protect();
    }
    Lifted(is_checking)
}

impl Drop for Lifted {
    fn drop(&mut self) {
        if self.0 {
            let mut guards = lock(&GUARDS);
            guards.lifts -= 1;
            guards.protect();
        }
    }
}

/// Whether a buffer that starts here may have a protected page.
pub fn may_cover(address: u64) -> bool {
    IS_USED.load(SeqCst) && runtime().memory.find(address).is_some()
}

/// Reports the host's use of these bytes if it is too early, and says whether it was.
pub fn check(bytes: Range<u64>, how: Use) -> bool {
    let found = IS_USED
        .load(SeqCst)
        .then(|| runtime().memory.find(bytes.start));
    let Some(allocation) = found.flatten() else {
        return false;
    };
    let mut guards = lock(&GUARDS);
    let conflict_of = |it: &Guard| {
        it.footprint
            .first_conflict_in(allocation.id, bytes.clone(), how)
    };
    let latest = guards
        .pending
        .iter()
        .rev()
        .find_map(|it| Some((conflict_of(it)?, it.describe.clone())));
    let Some((conflict, describe_work)) = latest else {
        return false;
    };
    guards.pending.retain(|it| conflict_of(it).is_none());
    guards.protect();
    drop(guards);
    let name = describe(&allocation);
    let place = match conflict.address - allocation.address {
        0 if !name.contains(' ') => format!("*{name}"),
        offset => format!("byte {offset} of {name}"),
    };
    let verb = if how.writes() { "wrote" } else { "read" };
    let message = format!(
        "the host {verb} {place} {}. Wait for it first, as cudaStreamSynchronize or \
         cudaDeviceSynchronize does.",
        describe_work(conflict.ours)
    );
    report(Finding::new(
        FindingKind::MissingSync,
        Stack::here().line(),
        message,
    ));
    true
}

/// For the handler of SIGSEGV. Returns whether the fault was ours, and the instruction may run again.
///
/// # Safety
/// `context` must be the handler's.
pub unsafe fn on_fault(address: u64, context: *mut c_void) -> bool {
    if !IS_USED.load(SeqCst) {
        return false;
    }
    let Some(allowed) = lock(&GUARDS).allowed(address) else {
        // Another thread may have opened the page since the fault.
        return RETRIED.replace(address) != address;
    };
    RETRIED.set(0);
    // SAFETY: the caller's promise.
    let is_write = allowed == Allowed::Reading || unsafe { processor::is_write(context) };
    if check(
        address..address + 1,
        if is_write { Use::Write } else { Use::Read },
    ) {
        return true;
    }
    let (mut guards, page) = (lock(&GUARDS), address - address % *PAGE);
    set(Allowed::All, &(page..page + *PAGE));
    guards.steps += 1;
    // SAFETY: the caller's promise.
    if guards.steps < MOST_STEPS && unsafe { processor::step(context, true) } {
        let [a, b, c, _] = OPENED.get();
        OPENED.set([page, a, b, c]);
    }
    true
}

/// For the handler of SIGTRAP. Returns whether it ends a step of ours.
///
/// # Safety
/// `context` must be the handler's.
pub unsafe fn on_step(context: *mut c_void) -> bool {
    let opened = OPENED.take();
    if opened[0] == 0 {
        return false;
    }
    // SAFETY: the caller's promise.
    unsafe { processor::step(context, false) };
    let guards = lock(&GUARDS);
    for page in opened {
        guards
            .allowed(page)
            .inspect(|&it| set(it, &(page..page + *PAGE)));
    }
    true
}

impl Guards {
    fn protect(&mut self) {
        let wanted = match self.lifts {
            0 => merged(
                self.pending
                    .iter()
                    .flat_map(|it| it.pages.clone())
                    .collect(),
            ),
            _ => Pages::new(),
        };
        if wanted != self.protected {
            self.protected
                .iter()
                .for_each(|(_, pages)| set(Allowed::All, pages));
            wanted
                .iter()
                .for_each(|(allowed, pages)| set(*allowed, pages));
            (self.protected, self.steps) = (wanted, 0);
        }
    }

    fn allowed(&self, address: u64) -> Option<Allowed> {
        let holder = self.protected.iter().rfind(|it| it.1.contains(&address));
        holder.map(|it| it.0)
    }
}

fn pages_of(touched: &Touched) -> Pages {
    let (allocation, page) = (&touched.allocation, *PAGE);
    let (start, end) = (allocation.address, allocation.address + allocation.size);
    // The ends of registered memory share their pages with the program's other data, and with ours.
    let (least, most) = match allocation.kind {
        Kind::Registered => (start.next_multiple_of(page), end - end % page),
        _ => (0, u64::MAX),
    };
    let mut pages = Pages::new();
    for how in Use::ALL {
        let allowed = if how.writes() {
            Allowed::Nothing
        } else {
            Allowed::Reading
        };
        for bytes in touched.bytes(how).ranges() {
            let whole = least.max(bytes.start - bytes.start % page)
                ..most.min(bytes.end.next_multiple_of(page));
            extend(&mut pages, allowed, whole);
        }
    }
    pages
}

/// In order, the stricter last.
fn merged(mut pages: Pages) -> Pages {
    pages.sort_by_key(|(allowed, range)| (*allowed, range.start));
    pages
        .into_iter()
        .fold(Pages::new(), |mut all, (allowed, range)| {
            extend(&mut all, allowed, range);
            all
        })
}

fn extend(pages: &mut Pages, allowed: Allowed, more: Range<u64>) {
    match pages.last_mut() {
        _ if more.is_empty() => {}
        Some((same, last)) if *same == allowed && (last.start..=last.end).contains(&more.start) => {
            last.end = last.end.max(more.end)
        }
        _ => pages.push((allowed, more)),
    }
}

fn set(allowed: Allowed, pages: &Range<u64>) {
    let protection = match allowed {
        Allowed::All => libc::PROT_READ | libc::PROT_WRITE,
        Allowed::Reading => libc::PROT_READ,
        Allowed::Nothing => libc::PROT_NONE,
    };
    let (start, length) = (
        pages.start as *mut c_void,
        (pages.end - pages.start) as usize,
    );
    // SAFETY: whole pages of memory that the program has lent to CUDA, or has had from it.
    unsafe { libc::mprotect(start, length, protection) };
}

#[cfg(target_arch = "x86_64")]
mod processor {
    use std::ffi::c_void;

    const WRITE_FAULT: i64 = 2;
    const TRAP_FLAG: i64 = 0x100;

    unsafe fn register<'a>(context: *mut c_void, number: i32) -> &'a mut i64 {
        // SAFETY: the caller passes a signal handler's context.
        unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs[number as usize] }
    }

    pub unsafe fn is_write(context: *mut c_void) -> bool {
        // SAFETY: as above.
        unsafe { *register(context, libc::REG_ERR) & WRITE_FAULT != 0 }
    }

    /// Returns whether this processor can step.
    pub unsafe fn step(context: *mut c_void, is_on: bool) -> bool {
        // SAFETY: as above.
        let flags = unsafe { register(context, libc::REG_EFL) };
        *flags = *flags & !TRAP_FLAG | if is_on { TRAP_FLAG } else { 0 };
        true
    }
}

/// With no single step, a page stays open after the first use of a neighbour.
#[cfg(not(target_arch = "x86_64"))]
mod processor {
    pub unsafe fn is_write(_: *mut std::ffi::c_void) -> bool {
        false
    }

    pub unsafe fn step(_: *mut std::ffi::c_void, _: bool) -> bool {
        false
    }
}
