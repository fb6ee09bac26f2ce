//! Obeys the checker of exercises: runs a solution's device code, and logs what each task changes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex};

use super::{guards, runtime};
use crate::emulator::checks::{Footprint, Use};
use crate::emulator::exec::Launch;
use crate::emulator::grading::{Change, Orders, TASK, Task, VARIABLE};
use crate::emulator::memory::Allocation;
use crate::emulator::streams::Operation;
use crate::locks::lock;

const WORD: usize = 4;

struct Grading {
    logs_memory: bool,
    code: Option<DeviceCode>,
    log: Mutex<Log>,
}

pub struct DeviceCode {
    pub ptx: Vec<u8>,
    pub cubin: Vec<u8>,
}

struct Log {
    file: File,
    /// Each allocation as it was last logged.
    known: HashMap<u64, Vec<u8>>,
    running: usize,
}

/// It is first asked for when the program announces its kernels, before any of its own code runs.
static GRADING: LazyLock<Option<Grading>> = LazyLock::new(|| {
    let orders: Orders = serde_json::from_str(&std::env::var(VARIABLE).ok()?).ok()?;
    let file = File::options().create(true).append(true).open(orders.log);
    Some(Grading {
        logs_memory: orders.logs_memory,
        code: orders.device_code.map(|cubin| DeviceCode {
            ptx: fs::read(cubin.with_extension("ptx")).unwrap_or_default(),
            cubin: fs::read(cubin).unwrap_or_default(),
        }),
        log: Mutex::new(Log {
            file: file.ok()?,
            known: HashMap::new(),
            running: 0,
        }),
    })
});

thread_local! {
    static ARGUMENTS: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

pub fn device_code() -> Option<&'static DeviceCode> {
    GRADING.as_ref()?.code.as_ref()
}

/// Notes the arguments of the launch that this thread's task is running.
pub fn launching(launch: &Launch) {
    if GRADING.is_none() {
        return;
    }
    let mut bytes = launch.params.to_vec();
    for word in bytes.as_chunks_mut().0 {
        let address = u64::from_ne_bytes(*word);
        if let Some(it) = launch
            .memory
            .nearest(address)
            .filter(|it| it.distance(address) <= 1)
        {
            *word = (it.id << 40 ^ address.wrapping_sub(it.address)).to_ne_bytes();
        }
    }
    bytes.extend(launch.dynamic_shared.to_ne_bytes());
    ARGUMENTS.try_with(|it| it.borrow_mut().extend(bytes)).ok();
}

/// Runs a task, and logs it if that is wanted.
pub fn logged(
    operation: &Operation,
    (stream, step): (u32, u64),
    run: impl FnOnce() -> Option<Arc<Footprint>>,
) -> Option<Arc<Footprint>> {
    let Some(grading) = GRADING.as_ref() else {
        return run();
    };
    // The log reads memory that the task itself may leave alone.
    let _lifted = guards::lift();
    let before = {
        let mut log = lock(&grading.log);
        log.running += 1;
        // While another task runs, a change may be its doing.
        let is_wanted = grading.logs_memory && log.running == 1;
        log.changes(|it| is_wanted && it.kind.host_visible())
    };
    let footprint = run();
    let uses = |allocation: &Allocation, how: Use| {
        let touched = footprint.as_ref().and_then(|it| it.of(allocation.id));
        touched.is_some_and(|it| !it.bytes(how).is_empty())
    };
    let mut log = lock(&grading.log);
    log.running -= 1;
    let task = Task {
        operation: operation.clone(),
        stream,
        step,
        arguments: ARGUMENTS.try_with(RefCell::take).unwrap_or_default(),
        has_source: (footprint.iter().flat_map(|it| it.allocations()))
            .any(|it| uses(&it.allocation, Use::Read)),
        before,
        // The host may have been writing meanwhile, to what the task left alone.
        after: log.changes(|it| {
            grading.logs_memory
                && (!it.kind.host_visible() || uses(it, Use::Write) || uses(it, Use::StrongWrite))
        }),
    };
    let bytes = postcard::to_stdvec(&task).unwrap_or_default();
    let record = [format!("{TASK}\t{}\n", bytes.len()).into_bytes(), bytes].concat();
    // If there is no room, the program's own events are lost too, and the checker says so.
    log.file.write_all(&record).ok();
    footprint
}

impl Log {
    fn changes(&mut self, is_wanted: impl Fn(&Allocation) -> bool) -> Vec<Change> {
        let memory = &runtime().memory;
        let live = memory.live().into_iter().filter(is_wanted);
        live.filter_map(|allocation| {
            let span = memory.span(allocation.address, allocation.size).ok()?;
            let blank = || vec![0; allocation.size as usize];
            let known = self.known.entry(allocation.id).or_insert_with(blank);
            if span.holds_same(known) {
                return None;
            }
            let mut now = blank();
            span.read(&mut now);
            let differs = |(old, new): (&[u8], &[u8])| old != new;
            let words = || known.chunks(WORD).zip(now.chunks(WORD));
            let start = words().position(differs)? * WORD;
            let end = now.len().min((words().rposition(differs)? + 1) * WORD);
            *known = now;
            Some(Change {
                allocation: allocation.id,
                is_host_visible: allocation.kind.host_visible(),
                size: allocation.size as u32,
                offset: start as u32,
                bytes: known[start..end].to_vec(),
            })
        })
        .collect()
    }
}
