//! Copies the launch that the parent asked for, and ends the program after it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Mutex;

use super::stack::Stack;
use super::{give_up, runtime};
use crate::emulator::capture::{Capture, Region, Source, Taken, Wanted, may_use};
use crate::emulator::exec::{Kernel, Launch};
use crate::emulator::findings::{bare_name, users_line};
use crate::emulator::memory::{Allocation, Kind};
use crate::emulator::{Finding, FindingKind};
use crate::geometry::Shape;
use crate::locks::lock;

/// The launches so far, while the wanted one is awaited.
pub struct Search {
    wanted: Wanted,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    launches: u64,
    kernels: Vec<String>,
}

/// The wanted launch, in its queue.
pub struct Chosen {
    ptx: &'static str,
    variables: Vec<Allocation>,
    source: Option<PathBuf>,
    limit_bytes: u64,
}

impl Search {
    pub fn new(wanted: Wanted) -> Self {
        let seen = Mutex::default();
        Self { wanted, seen }
    }

    pub fn save_miss(&self) {
        let seen = lock(&self.seen);
        if seen.launches < self.wanted.nth {
            let (launches, kernels) = (seen.launches, seen.kernels.clone());
            let missed = Taken::Missed { launches, kernels };
            runtime().config.save_taken(&missed).ok();
        }
    }
}

/// Counts a launch as the program gives it.
pub fn begin(host: u64, kernel: &Kernel, site: &Stack) -> Option<Chosen> {
    let Search { wanted, seen } = runtime().capture.as_ref()?;
    let (mut seen, name) = (lock(seen), bare_name(kernel.name()));
    if !seen.kernels.contains(&name) {
        seen.kernels.push(name);
    }
    wanted.names(kernel.name()).then(|| seen.launches += 1)?;
    (seen.launches == wanted.nth).then_some(())?;
    drop(seen);
    let (ptx, mut variables) = lock(&runtime().registry).surroundings(host)?;
    variables.retain(|it| it.name.iter().any(|it| may_use(ptx, kernel.name(), it)));
    // A header may need what the source that includes it has declared.
    let own = users_line(kernel.location().as_ref()).into_iter();
    let callers = site.functions().into_iter().map(|(_, at)| at);
    let mut files = own.chain(callers).map(|at| at.file);
    Some(Chosen {
        ptx,
        variables,
        source: files.find(|file| file.extension() == Some("cu".as_ref())),
        limit_bytes: wanted.limit_bytes,
    })
}

impl Chosen {
    /// Just before it runs.
    pub fn copy(&self, launch: &Launch) -> Box<Capture> {
        let params = launch.kernel.params().iter();
        let arguments =
            Vec::from_iter(params.map(|it| launch.params[it.offset..][..it.size].to_vec()));
        let mut reached = self.variables.clone();
        let mut known = HashSet::from_iter(reached.iter().map(|it| it.id));
        arguments
            .iter()
            .for_each(|it| follow(it, &mut reached, &mut known));
        let (mut regions, mut bytes, mut followed) = (Vec::new(), 0, 0);
        while let Some(allocation) = reached.get(followed).cloned() {
            let before = contents(allocation.address, allocation.size).unwrap_or_default();
            follow(&before, &mut reached, &mut known);
            (bytes, followed) = (bytes + allocation.size, followed + 1);
            regions.extend((bytes <= self.limit_bytes).then(|| {
                Region {
                    address: allocation.address,
                    variable: allocation
                        .name
                        .as_deref()
                        .filter(|_| allocation.kind != Kind::Device)
                        .map(str::to_owned),
                    element: None,
                    before,
                    after: None,
                }
            }));
        }
        if bytes > self.limit_bytes {
            end_with(&Taken::TooLarge { bytes });
        }
        let capture = Box::new(Capture {
            symbol: launch.kernel.name().into(),
            ptx: self.ptx.into(),
            source: self.source.clone().map_or(Source::Unknown, Source::File),
            names: Vec::new(),
            segments: Vec::new(),
            flags: Vec::new(),
            shape: Shape {
                grid: launch.grid.into(),
                block: launch.block.into(),
            },
            shared_bytes: launch.dynamic_shared,
            is_cooperative: launch.cooperative,
            arguments,
            regions,
        });
        // A launch that never ends is worth having too.
        let taken = Taken::Whole(capture);
        save(&taken);
        match taken {
            Taken::Whole(capture) => capture,
            _ => unreachable!("just made"),
        }
    }
}

/// Just after it has run.
pub fn finish(mut capture: Box<Capture>, has_succeeded: bool) -> ! {
    for region in capture.regions.iter_mut().filter(|_| has_succeeded) {
        region.after = contents(region.address, region.before.len() as u64);
    }
    end_with(&Taken::Whole(capture))
}

/// Adds the allocations that words of `bytes` point into, or just past.
fn follow(bytes: &[u8], reached: &mut Vec<Allocation>, known: &mut HashSet<u64>) {
    const PLAUSIBLE: std::ops::Range<u64> = 1 << 32..1 << 48;
    let words = bytes.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it));
    for word in words.filter(|word| PLAUSIBLE.contains(word)) {
        let memory = &runtime().memory;
        let found = memory.find(word).or_else(|| memory.find(word - 1));
        reached.extend(found.filter(|it| known.insert(it.id)));
    }
}

fn contents(address: u64, size: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
    runtime().memory.span(address, size).ok()?.read(&mut bytes);
    Some(bytes)
}

fn save(taken: &Taken) {
    if let Err(cause) = runtime().config.save_taken(taken) {
        let message = format!("the capture could not be saved: {cause}. Make room, or set TMPDIR");
        give_up(Finding::new(FindingKind::Stopped, None, message));
    }
}

fn end_with(taken: &Taken) -> ! {
    save(taken);
    super::flush();
    // SAFETY: it takes no pointers.
    unsafe { libc::_exit(0) }
}
