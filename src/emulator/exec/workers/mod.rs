//! Spreads a launch's blocks over worker threads.

mod crowding;
mod helpers;
mod runner;
mod worker;

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::code::Code;
use super::grid::Grid;
use super::{Fault, Launch, Observer};
use crate::emulator::memory::Kind;
use helpers::Helpers;
pub use runner::Runner;
use worker::work;

/// How long the calling thread works before it starts others, which costs more than a small launch.
const ALONE: Duration = Duration::from_micros(250);
/// A launch with this many threads starts them at once, unless the kernel has proved quick.
const MANY_THREADS: u64 = 2048;
/// A launch this small runs on one worker where the order of its blocks would show.
const ORDERLY_THREADS: u64 = 16_384;

/// Children must be launched in the same order in every run. In a small launch, which block prints
/// first or comes last to an atomic must not change the output, a finding or a grade either.
fn needs_block_order(launch: &Launch, code: &Code, threads: u64, is_observed: bool) -> bool {
    let order_shows = code.prints || is_observed && launch.kernel.dependence().is_open;
    code.queues_work || order_shows && threads <= ORDERLY_THREADS
}

pub fn run(
    launch: &Launch,
    runner: &Runner,
    mut workers: Vec<Option<&mut dyn Observer>>,
) -> Vec<Fault> {
    let code = &runner.code;
    launch.runtime.inspect(|it| it.begin());
    let [x, y, z] = launch.grid.map(u64::from);
    let blocks = match launch.only_block.map(|block| block.map(u64::from)) {
        Some([bx, by, bz]) => (bz * y + by) * x + bx..(bz * y + by) * x + bx + 1,
        None => 0..x * y * z,
    };
    let (count, threads) = (blocks.end - blocks.start, launch.threads_per_block());
    let is_observed = workers.iter().any(Option::is_some);
    let all_threads = count.saturating_mul(threads.into());
    workers.truncate(
        match needs_block_order(launch, code, all_threads, is_observed) {
            true => 1,
            false => count as usize,
        },
    );
    if workers.is_empty() || threads == 0 {
        return Vec::new();
    }
    let workspace = launch
        .cooperative
        .then(|| launch.memory.allocate(Kind::Variable, 8).ok());
    let workspace = workspace
        .flatten()
        .map_or(0, |allocation| allocation.address);
    // Blocks that poll may order each other, which an observer must hear block by block.
    let is_apart = (workers[0].as_ref()).is_some_and(|it| code.polls || !it.takes_gangs());
    let gang = runner.gang(launch, count / workers.len() as u64, is_apart);
    (workers.iter_mut().flatten()).for_each(|it| it.gang_size(gang.threads()));
    let grid = Grid::new(launch, (code, gang), blocks, workers.len(), workspace);
    let started = Instant::now();
    let is_slow = runner.was_slow.load(Relaxed) && all_threads >= MANY_THREADS;
    Helpers::during(|helpers| {
        let mut workers = workers.into_iter();
        let (own, grid) = (workers.next().flatten(), &grid);
        work(grid, runner, own, &mut || {
            if workers.len() > 0 && (is_slow || started.elapsed() > ALONE) {
                for observer in workers.by_ref() {
                    helpers.offer(move || work(grid, runner, observer, &mut || ()));
                }
            }
        });
    });
    runner.was_slow.store(started.elapsed() > ALONE, Relaxed);
    if workspace != 0 {
        launch.memory.free(workspace).ok();
    }
    grid.into_faults()
}
