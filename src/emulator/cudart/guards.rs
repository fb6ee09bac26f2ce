//! Catches the host using memory that pending work uses, at the host's own line.
//!
//! The pages that hold such bytes are protected. A fault on one of the bytes is a finding. A fault on
//! a neighbour is let through for one instruction, by the processor's single step.

mod pages;

use std::cell::Cell;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use pages::{Allowed, Pages, common, merged, pages_under, set};

use super::imports::PAGE;
use super::origins::describe;
use super::stack::Stack;
use super::{error, report, runtime};
use crate::emulator::checks::{Footprint, Use};
use crate::emulator::streams::Mark;
use crate::emulator::{Finding, FindingKind};
use crate::locks::lock;

/// A step costs two signals. After this many, a page stays open until the next task or wait.
const MOST_STEPS: u32 = 100_000;
/// With more, it is quicker to protect everything anew.
const FEW_RANGES: usize = 8;

/// Given how the pending work uses the byte, ends a sentence such as "the host read x ...".
pub type Describe = Arc<dyn Fn(Use) -> String + Send + Sync>;

struct Guard {
    mark: Arc<Mark>,
    describe: Describe,
    footprint: Arc<Footprint>,
    pages: Pages,
}

struct Guards {
    pending: Vec<Guard>,
    /// The pages of all of those.
    wanted: Pages,
    /// For each task that is running, the pages that it needs.
    open: Vec<Arc<Pages>>,
    /// Whether one of them has needed more.
    has_strayed: bool,
    lifts: usize,
    steps: u32,
    /// How often the pages have been protected anew.
    renewals: u64,
}

static GUARDS: Mutex<Guards> = Mutex::new(Guards {
    pending: Vec::new(),
    wanted: Vec::new(),
    open: Vec::new(),
    has_strayed: false,
    lifts: 0,
    steps: 0,
    renewals: 0,
});
/// Spares the lock where nothing was ever guarded.
static IS_USED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The pages that this thread has opened for a step. One instruction can need several.
    static OPENED: Cell<[u64; 4]> = const { Cell::new([0; 4]) };
    /// The address of its last fault on an open page, and the renewals by then.
    static RETRIED: Cell<[u64; 2]> = const { Cell::new([0; 2]) };
}

pub fn add(mark: &Arc<Mark>, describe: Describe, footprint: &Arc<Footprint>) {
    let pages = pages_under(footprint);
    if pages.is_empty() {
        return;
    }
    IS_USED.store(true, SeqCst);
    let mut guards = lock(&GUARDS);
    guards.wanted = merged([&guards.wanted[..], &pages].concat());
    guards.renew(&pages);
    guards.pending.push(Guard {
        mark: Arc::clone(mark),
        describe,
        footprint: Arc::clone(footprint),
        pages,
    });
}

/// Lets go of what the host has waited for.
pub fn retire() {
    if IS_USED.load(SeqCst) {
        let (known, mut guards) = (runtime().device.known(), lock(&GUARDS));
        guards.forget(|it| it.mark.is_before(&known));
    }
}

/// While one of these lives, its holder may use what is protected.
pub enum Lifted {
    Nothing,
    Everything,
    Pages(Arc<Pages>),
}

pub fn lift() -> Lifted {
    if runtime().checks.is_none() {
        return Lifted::Nothing;
    }
    lock(&GUARDS).change(|it| it.lifts += 1);
    Lifted::Everything
}

/// For a task that should use no other memory of the host's. If it does, its fault lifts the rest.
pub fn lift_under(footprint: Option<&Footprint>) -> Lifted {
    match runtime().checks {
        Some(_) => open(footprint.map(pages_under).unwrap_or_default()),
        None => Lifted::Nothing,
    }
}

/// For a use of these bytes alone.
pub fn lift_at(bytes: Range<u64>) -> Lifted {
    let pages = bytes.start - bytes.start % *PAGE..bytes.end.next_multiple_of(*PAGE);
    match may_cover(bytes.start) {
        true => open(vec![(Allowed::All, pages)]),
        false => Lifted::Nothing,
    }
}

fn open(pages: Pages) -> Lifted {
    let pages = Arc::new(pages);
    let mut guards = lock(&GUARDS);
    guards.open.push(Arc::clone(&pages));
    guards.renew(&pages);
    Lifted::Pages(pages)
}

impl Drop for Lifted {
    fn drop(&mut self) {
        match self {
            Self::Nothing => {}
            Self::Everything => lock(&GUARDS).change(|it| it.lifts -= 1),
            Self::Pages(pages) => {
                let mut guards = lock(&GUARDS);
                guards.open.retain(|it| !Arc::ptr_eq(it, pages));
                match guards.has_strayed && guards.open.is_empty() {
                    true => guards.change(|it| it.has_strayed = false),
                    false => guards.renew(pages),
                }
            }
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
    guards.forget(|it| conflict_of(it).is_some());
    drop(guards);
    // After a fault a wait fails at once and retires nothing, so the program may well have made one.
    if error::sticky().is_some() {
        return true;
    }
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
    let mut guards = lock(&GUARDS);
    let Some(allowed) = guards.allowed(address) else {
        // Another thread may have opened the page since the fault.
        let fault = [address, guards.renewals];
        return RETRIED.replace(fault) != fault;
    };
    RETRIED.take();
    if !guards.open.is_empty() {
        guards.change(|it| it.has_strayed = true);
        return true;
    }
    drop(guards);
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
    fn is_lifted(&self) -> bool {
        self.lifts > 0 || self.has_strayed
    }

    /// Makes a change that may bear on any page.
    fn change(&mut self, change: impl FnOnce(&mut Self)) {
        if !self.is_lifted() {
            self.wanted.iter().for_each(|it| set(Allowed::All, &it.1));
        }
        change(self);
        if !self.is_lifted() {
            self.wanted
                .iter()
                .for_each(|it| self.protect(it.0, it.1.clone()));
        }
        (self.steps, self.renewals) = (0, self.renewals + 1);
    }

    /// After a change that bears on these pages alone. It does not cost more for the work that is pending.
    fn renew(&mut self, pages: &Pages) {
        let may_be_left_open = self.steps >= MOST_STEPS || !processor::CAN_STEP;
        if may_be_left_open || pages.len() > FEW_RANGES {
            return self.change(|_| {});
        }
        for (_, range) in pages.iter().filter(|_| !self.is_lifted()) {
            for (allowed, wanted) in &self.wanted {
                self.protect(*allowed, common(range, wanted));
            }
        }
        (self.steps, self.renewals) = (0, self.renewals + 1);
    }

    /// What a task needs stays open all the while, since it may be running.
    fn protect(&self, allowed: Allowed, mut pages: Range<u64>) {
        while !pages.is_empty() {
            let open = self.open_pages().map(|it| common(it, &pages));
            let open = open.filter(|it| !it.is_empty()).min_by_key(|it| it.start);
            let open = open.unwrap_or(pages.end..pages.end);
            set(allowed, &(pages.start..open.start));
            set(Allowed::All, &open);
            pages.start = open.end;
        }
    }

    fn forget(&mut self, is_over: impl Fn(&Guard) -> bool) {
        let count = self.pending.len();
        self.pending.retain(|it| !is_over(it));
        if self.pending.len() < count {
            let pages = self.pending.iter().flat_map(|it| it.pages.iter().cloned());
            let wanted = merged(pages.collect());
            if wanted != self.wanted {
                self.change(|it| it.wanted = wanted);
            }
        }
    }

    fn open_pages(&self) -> impl Iterator<Item = &Range<u64>> {
        self.open.iter().flat_map(|it| it.iter()).map(|it| &it.1)
    }

    /// None if its page is not protected.
    fn allowed(&self, address: u64) -> Option<Allowed> {
        let is_open = self.is_lifted() || self.open_pages().any(|it| it.contains(&address));
        let holder = self.wanted.iter().rfind(|it| it.1.contains(&address));
        holder.filter(|_| !is_open).map(|it| it.0)
    }
}

#[cfg(target_arch = "x86_64")]
mod processor {
    use std::ffi::c_void;

    pub const CAN_STEP: bool = true;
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
    pub const CAN_STEP: bool = false;

    pub unsafe fn is_write(_: *mut std::ffi::c_void) -> bool {
        false
    }

    pub unsafe fn step(_: *mut std::ffi::c_void, _: bool) -> bool {
        false
    }
}
