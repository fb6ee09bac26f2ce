//! Notices a clock that is read on both sides of a launch, with no wait between.

use std::cell::Cell;
use std::sync::{Arc, Mutex};

use super::stack::Stack;
use super::{report, runtime};
use crate::emulator::findings::bare_name;
use crate::emulator::streams::Mark;
use crate::emulator::{Finding, FindingKind};
use crate::locks::lock;

thread_local! {
    static READS: Cell<u64> = const { Cell::new(0) };
}

struct Timing {
    /// The last launch since a clock was read, with its kernel's symbol.
    launch: Option<(Arc<Mark>, Arc<str>)>,
    /// A read after such a launch that may only have started the timing of the host's own work.
    doubtful: Option<(Arc<Mark>, Finding)>,
}

static TIMING: Mutex<Timing> = Mutex::new(Timing {
    launch: None,
    doubtful: None,
});

pub fn launched(mark: &Arc<Mark>, symbol: &str) {
    if READS.get() > 0 {
        lock(&TIMING).launch = Some((Arc::clone(mark), symbol.into()));
    }
}

/// Whoever puts an event after a launch knows what a clock can time.
pub fn event_recorded() {
    if READS.get() > 0 {
        lock(&TIMING).launch = None;
    }
}

pub fn clock_read() {
    // Reads mostly come in pairs, and the second of a pair ends what is timed.
    let ends_pair = READS.replace(READS.get() + 1) % 2 == 1;
    let is_pending = |mark: &Mark| !mark.is_before(&runtime().device.known());
    let mut timing = lock(&TIMING);
    if let Some((_, finding)) = timing.doubtful.take().filter(|(mark, _)| !is_pending(mark)) {
        report(finding);
    }
    if let Some((mark, symbol)) = timing.launch.take().filter(|(mark, _)| is_pending(mark)) {
        let kernel = bare_name(&symbol);
        let message = format!(
            "the clock was read before and after the launch of {kernel} with no wait, so on a GPU it \
             times only the launch call. Call cudaDeviceSynchronize() before this, or time it with events."
        );
        let finding = Finding::new(FindingKind::UnwaitedTimer, Stack::here().line(), message);
        match ends_pair {
            true => report(finding.in_kernel(&kernel)),
            false => timing.doubtful = Some((mark, finding.in_kernel(&kernel))),
        }
    }
}

pub fn program_ended() {
    if let Some((_, finding)) = lock(&TIMING).doubtful.take() {
        report(finding);
    }
}
