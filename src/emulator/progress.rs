//! How far the running launch has got, in a page that the child maps and its parent reads.

use std::fmt;
use std::fs::{self, File};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use nix::sys::mman::{MapFlags, ProtFlags, mmap};

use super::findings::bare_name;

const FILE: &str = "progress";
const NAME_BYTES: usize = 4096 - 5 * size_of::<u64>();

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Counts from 1.
    pub launch: u64,
    pub kernel: String,
    pub blocks_done: u64,
    pub blocks: u64,
    /// By how long the blocks that are done have taken.
    pub time_left: Option<Duration>,
}

#[repr(C)]
struct Page {
    /// Twice the launches that have begun, less one while the latest runs.
    turn: AtomicU64,
    blocks: AtomicU64,
    started_micros: AtomicU64,
    name_length: AtomicU64,
    blocks_done: AtomicU64,
    name: [AtomicU8; NAME_BYTES],
}

impl Progress {
    /// Its bytes are really written, so that a full disk cannot fail the child later.
    pub(super) fn create(folder: &Path) {
        fs::write(folder.join(FILE), [0; size_of::<Page>()]).ok();
    }

    pub(super) fn read(folder: &Path) -> Option<Self> {
        let read = || {
            let bytes = fs::read(folder.join(FILE)).ok()?;
            let (numbers, name) = bytes.split_at_checked(std::mem::offset_of!(Page, name))?;
            let numbers: [[u8; 8]; 5] = numbers.as_chunks().0.try_into().ok()?;
            Some((numbers.map(u64::from_ne_bytes), name.to_vec()))
        };
        let ([turn, blocks, started, length, blocks_done], name) = read()?;
        // If the same launch still runs, nothing of it was half written.
        if turn % 2 == 0 || read()?.0[0] != turn {
            return None;
        }
        let so_far = SystemTime::UNIX_EPOCH
            .elapsed()
            .ok()?
            .saturating_sub(Duration::from_micros(started));
        let share_left = blocks.saturating_sub(blocks_done) as f64 / blocks_done as f64;
        Some(Self {
            launch: turn.div_ceil(2),
            kernel: bare_name(str::from_utf8(name.get(..length as usize)?).ok()?),
            blocks_done: blocks_done.min(blocks),
            blocks,
            time_left: Duration::try_from_secs_f64(so_far.as_secs_f64() * share_left).ok(),
        })
    }
}

impl Progress {
    /// `launch 3: 40% of blocks, 12 s left`. With no kernel's name, it fits a narrow footer.
    pub fn brief(&self) -> String {
        let percent = u128::from(self.blocks_done) * 100 / u128::from(self.blocks.max(1));
        let left = match self.time_left.map(|left| left.as_secs().saturating_add(1)) {
            None => String::new(),
            Some(seconds @ ..120) => format!(", {seconds} s left"),
            Some(seconds @ ..7200) => format!(", {} min left", seconds / 60),
            Some(seconds) => format!(", {} h left", seconds / 3600),
        };
        format!("launch {}: {percent}% of blocks{left}", self.launch)
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.24}, {}", self.kernel, self.brief())
    }
}

/// The child's side. It costs a launch a few stores, and no system call.
pub(super) struct Publisher(&'static Page);

impl Publisher {
    /// If the page cannot be mapped, the run goes on and nobody hears of it.
    pub fn open(folder: &Path) -> Self {
        // SAFETY: zeros are valid atomics.
        static UNSEEN: Page = unsafe { std::mem::zeroed() };
        let map = || {
            let file = File::options()
                .read(true)
                .write(true)
                .open(folder.join(FILE))
                .ok()?;
            let length = NonZeroUsize::new(size_of::<Page>())?;
            (file.metadata().ok()?.len() == length.get() as u64).then_some(())?;
            let access = ProtFlags::PROT_READ | ProtFlags::PROT_WRITE;
            // SAFETY: a new mapping of a whole page, which is never unmapped.
            unsafe {
                let page = mmap(None, length, access, MapFlags::MAP_SHARED, file, 0).ok()?;
                Some(page.cast::<Page>().as_ref())
            }
        };
        Self(map().unwrap_or(&UNSEEN))
    }

    /// Returns the count of finished blocks, for the launch to add to.
    pub fn begin(&self, kernel: &str, blocks: u64) -> &AtomicU64 {
        let (page, now) = (self.0, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        for (to, byte) in page.name.iter().zip(kernel.bytes()) {
            to.store(byte, Ordering::Relaxed);
        }
        for (to, value) in [
            (&page.blocks, blocks),
            (&page.started_micros, now.as_micros() as u64),
            (&page.name_length, kernel.len().min(NAME_BYTES) as u64),
            (&page.blocks_done, 0),
            (&page.turn, page.turn.load(Ordering::Relaxed) | 1),
        ] {
            to.store(value, Ordering::Release);
        }
        &page.blocks_done
    }

    pub fn end(&self) {
        let turn = self.0.turn.load(Ordering::Relaxed);
        self.0
            .turn
            .store(turn.next_multiple_of(2), Ordering::Release);
    }
}
