//! Our own CUDA runtime, and the process in which a user's program runs against it.
//!
//! The program is a shared library whose `cuda*` symbols are undefined. `loader` binds them to the
//! functions in `table`, and calls its `main`. A launch, a copy or a fill is checked at once, and
//! then queued through `work` on one of the [streams](super::streams).

mod allocate;
mod arrays;
mod blocks;
mod capture;
mod capturing;
mod channels;
mod copy;
mod device;
mod entry;
mod error;
mod events;
mod evidence;
mod fatbin;
mod floats;
mod function;
mod grading;
mod graphs;
mod guards;
mod guest;
mod handle;
mod heap;
mod hooks;
mod imports;
mod job;
mod launch;
mod layout;
mod libraries;
mod linking;
mod listing;
mod loader;
mod log;
mod managed;
mod nodes;
mod origins;
mod output;
mod peers;
mod pools;
mod properties;
mod reach;
mod registry;
mod repeats;
mod reserved;
mod reset;
mod resources;
mod signals;
mod sizes;
mod stack;
mod stand_in;
mod streams;
mod table;
mod textures;
mod timers;
mod transfer;
mod watch;
mod work;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock};

use super::checks::Checks;
use super::child::RunConfig;
use super::findings::SourceLine;
use super::memory::{DeviceId, Memory};
use super::progress::Publisher;
use super::streams::Device;
use super::trace::record::Session;
use super::{CheckLevel, Finding};
use crate::locks::lock;

pub use error::error_text;
pub use guest::{Guest, Reported};
pub use loader::host;

/// The exit code of a program that the emulator could not run to its end.
const GAVE_UP: i32 = 2;

/// CUDA's state belongs to the process, and C callers hand us no context.
static RUNTIME: OnceLock<Runtime> = OnceLock::new();

struct Runtime {
    config: RunConfig,
    /// The user's program.
    library: PathBuf,
    /// For a launch file, the line that stands for all host code.
    site: Option<SourceLine>,
    first_process: u32,
    workers: usize,
    /// It finds any device's memory. Allocate and launch with [`Self::memory_of`].
    memory: Memory,
    memories: Vec<Memory>,
    pools: Mutex<pools::Pools>,
    origins: Mutex<origins::Origins>,
    settings: Mutex<[device::Settings; DeviceId::MOST]>,
    device: Device,
    records: work::Records,
    listing: listing::Listing,
    is_exiting: AtomicBool,
    /// Whether the program can make a stream that is in no order with the legacy one.
    may_unblock_streams: AtomicBool,
    /// Whether the program can change device, and has work to give one.
    may_want_devices: AtomicBool,
    registry: Mutex<registry::Registry>,
    handles: Mutex<streams::Handles>,
    graphs: Mutex<capturing::State>,
    textures: Mutex<textures::Descriptions>,
    output: Mutex<output::Output>,
    symbols: Mutex<stack::Symbols>,
    log: Mutex<log::Log>,
    checks: Option<Checks>,
    trace: Option<Mutex<Session>>,
    repeats: Mutex<repeats::Repeats>,
    progress: Publisher,
    capture: Option<capture::Search>,
}

impl Runtime {
    fn new(config: RunConfig, library: &Path) -> Self {
        let memory = Memory::new(config.settings.memory_bytes());
        let devices = config.settings.devices.get();
        Self {
            memories: (DeviceId::all().take(devices).map(|it| memory.of(it))).collect(),
            memory,
            pools: Mutex::default(),
            log: Mutex::new(log::Log::new(&config.folder)),
            progress: Publisher::open(&config.folder),
            workers: config.settings.workers(),
            checks: (config.check_level == CheckLevel::Full).then(Checks::default),
            // SAFETY: the parent opened these sockets for this process, and this runs once.
            trace: (config.trace.as_ref())
                .map(|config| unsafe { Session::new(config, watch::SERVICES) }.into()),
            capture: config.wanted().map(capture::Search::new),
            config,
            library: library.to_owned(),
            site: None,
            first_process: std::process::id(),
            origins: Mutex::default(),
            settings: Mutex::default(),
            device: Device::new(devices),
            records: work::Records::default(),
            listing: listing::Listing::default(),
            is_exiting: AtomicBool::new(false),
            may_unblock_streams: AtomicBool::new(true),
            may_want_devices: AtomicBool::new(false),
            registry: Mutex::default(),
            handles: Mutex::default(),
            graphs: Mutex::default(),
            textures: Mutex::default(),
            output: Mutex::default(),
            symbols: Mutex::default(),
            repeats: Mutex::default(),
        }
    }

    fn memory_of(&self, device: DeviceId) -> &Memory {
        &self.memories[device.index()]
    }
}

fn runtime() -> &'static Runtime {
    RUNTIME.get().expect("set before the program is loaded")
}

fn report(finding: Finding) {
    lock(&runtime().log).add(finding);
}

/// Ends the program here, because whatever it computed from now on would be wrong.
fn give_up(finding: Finding) -> ! {
    report(finding);
    flush();
    // SAFETY: it takes no pointers. Unlike `exit`, it runs no destructor that could call us again.
    unsafe { libc::_exit(GAVE_UP) }
}

fn unsupported(what: &str) -> ! {
    give_up(Finding::unsupported(what, stack::Stack::here().line()))
}

fn save() {
    lock(&runtime().log).save();
    runtime()
        .capture
        .iter()
        .for_each(capture::Search::save_miss);
    if runtime().config.lists_schedule {
        runtime()
            .config
            .save_schedule(&runtime().listing.schedule());
    }
}

/// Saves the report and writes out what the program has printed, before the process ends.
fn flush() {
    save();
    output::deliver();
    // SAFETY: null means every open stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}
