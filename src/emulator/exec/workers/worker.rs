//! One thread's share of a launch.
//!
//! A worker holds one block at a time, so memory does not grow with the grid. Only when all that it
//! holds seem to be waiting does it take on more, up to its share of what a GPU keeps resident.

use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

use super::crowding::Crowding;
use super::runner::Runner;
use crate::emulator::exec::block::{Block, Headway};
use crate::emulator::exec::context::Context;
use crate::emulator::exec::grid::Grid;
use crate::emulator::exec::replay::{Place, Replays};
use crate::emulator::exec::{Fault, FaultKind, Observer, Wait, coordinates};
use crate::emulator::simd::finish_streaming;

/// How long the other threads run on after a fault, to be counted.
const GRACE: Duration = Duration::from_secs(2);
/// How long blocks may be stuck before more are started, and how long if they also do some work.
const STUCK_PATIENCE: Duration = Duration::from_micros(300);
const WAITING_PATIENCE: Duration = Duration::from_millis(50);
/// How long they may work with none finishing. A wait on plain loads looks like work.
const WORKING_PATIENCE: Duration = Duration::from_secs(2);
/// A stuck worker looks at its threads this many times before it calls a deadlock.
const DEADLOCK_LOOKS: u32 = 8;

/// Runs blocks until none is left, and calls `before_round` as it goes.
pub fn work<'a, 'o: 'a>(
    grid: &'a Grid<'a>,
    runner: &'a Runner,
    observer: Option<&'a mut (dyn Observer + 'o)>,
    before_round: &mut dyn FnMut(),
) {
    grid.tallies.moving.fetch_add(1, SeqCst);
    grid.join();
    let (space, mut kept) = runner.take(grid.gang);
    let mut context = Context::new(grid, space, observer.map(|observer| observer as _));
    kept.iter_mut()
        .for_each(|block| block.prepare(&mut context));
    let mut worker = Worker {
        runner,
        context,
        claimed: 0..0,
        next: [0; 3],
        done: 0,
        resident: Vec::new(),
        spare: kept.into_iter().collect(),
        replays: Replays::default(),
        crowding: Crowding::default(),
        stall: None,
        working_since: None,
    };
    worker.run(before_round);
    finish_streaming();
    worker.end_stall();
    grid.tallies.moving.fetch_sub(1, SeqCst);
    runner.keep((worker.context.space, worker.spare.pop()));
}

struct Worker<'a> {
    runner: &'a Runner,
    context: Context<'a>,
    claimed: Range<u64>,
    /// The coordinates of the first of those.
    next: [u32; 3],
    /// Finished blocks that the meter has not been told of.
    done: u64,
    #[expect(
        clippy::vec_box,
        reason = "blocks move between the two lists all the time"
    )]
    resident: Vec<Box<Block>>,
    #[expect(clippy::vec_box, reason = "as above")]
    spare: Vec<Box<Block>>,
    replays: Replays,
    crowding: Crowding,
    stall: Option<Stall>,
    working_since: Option<Instant>,
}

/// A time in which no block of a worker's has finished, and all have been spinning.
struct Stall {
    since: Instant,
    stuck_since: Instant,
    looked: Instant,
    state: u64,
    /// For how many looks the state has been the same, and for how many no worker has moved.
    frozen_looks: u32,
    all_frozen_looks: u32,
}

impl Worker<'_> {
    fn run(&mut self, before_round: &mut dyn FnMut()) {
        let grid = self.context.grid;
        while !self.resident.is_empty() || self.has_blocks() {
            before_round();
            let headway = match self.resident.is_empty() {
                true => self.run_next(),
                false => self.round(),
            };
            self.context.halt_if_heard_enough();
            let out_of_grace = (grid.first_fault.get()).is_some_and(|at| at.elapsed() > GRACE);
            if grid.must_stop() || out_of_grace {
                return self.stop();
            }
            match headway {
                None => {
                    self.working_since = None;
                    self.end_stall();
                }
                Some(Headway::Working) => self.keep_working(),
                Some(headway) => self.wait(headway),
            }
        }
    }

    /// Claims more if it has none left.
    fn has_blocks(&mut self) -> bool {
        let grid = self.context.grid;
        if self.claimed.is_empty() {
            if let Some(meter) = grid.launch.meter {
                (meter.blocks_done).fetch_add(std::mem::take(&mut self.done), Relaxed);
            }
            if self.resident.is_empty()
                && self.crowding.is_bad(self.context.waited.take())
                && grid.leave()
            {
                return false;
            }
            self.claimed = grid.claim();
            self.next = coordinates(self.claimed.start, grid.launch.grid);
        }
        !self.claimed.is_empty()
    }

    /// Takes a gang from the claimed blocks. Returns their numbers, and the coordinates of the first.
    fn take_gang(&mut self) -> (Range<u64>, [u32; 3]) {
        let grid = self.context.grid;
        let (first, at) = (self.claimed.start, self.next);
        let left_in_row = grid.launch.grid[0] - at[0];
        let count = (self.claimed.end - first)
            .min(grid.gang.blocks as u64)
            .min(left_in_row.into());
        self.claimed.start += count;
        self.next[0] += count as u32;
        if count == u64::from(left_in_row) {
            self.next = match at[1] + 1 {
                row if row < grid.launch.grid[1] => [0, row, at[2]],
                _ => [0, 0, at[2] + 1],
            };
        }
        (first..first + count, at)
    }

    /// With no other block resident, replays a claimed gang or gives it its first turn.
    fn run_next(&mut self) -> Option<Headway> {
        let ((numbers, coordinates), cx) = (self.take_gang(), &mut self.context);
        let (number, count, grid) = (numbers.start, numbers.end - numbers.start, cx.grid);
        let place = Place {
            number,
            coordinates,
        };
        let may_replay = count == grid.gang.blocks as u64 && cx.observer.is_none();
        cx.forget_freed();
        let epoch = cx.space.epoch;
        if may_replay && let Some((calls, gangs)) = self.replays.find(place, grid, epoch) {
            self.spare.iter_mut().for_each(|it| it.clear_shared());
            // SAFETY: every block that this worker has had is spare.
            unsafe { calls.make(gangs) };
            cx.space.shortcuts.replayed_gangs += 1;
            self.done += count;
            return None;
        }
        let mut block = self.start(numbers, coordinates);
        let is_recorded =
            may_replay && self.replays.record(place, grid, epoch, &mut block.recorder);
        let headway = block.run(&self.runner.interpreter, &mut self.context);
        if is_recorded {
            (self.replays).keep(place, grid, &mut block.recorder, headway.is_none());
        }
        self.put_back(block, headway);
        headway
    }

    /// After a block's turn.
    fn put_back(&mut self, block: Box<Block>, headway: Option<Headway>) {
        match headway {
            Some(_) => self.resident.push(block),
            None => {
                self.done += block.numbers.end - block.numbers.start;
                self.spare.push(block);
            }
        }
    }

    fn admit(&mut self) -> bool {
        let has_blocks = self.has_blocks();
        if has_blocks {
            let (numbers, at) = self.take_gang();
            let block = self.start(numbers, at);
            self.resident.push(block);
        }
        has_blocks
    }

    fn start(&mut self, numbers: Range<u64>, at: [u32; 3]) -> Box<Block> {
        let mut block = self.spare.pop().unwrap_or_else(|| {
            let mut block = Box::<Block>::default();
            block.prepare(&mut self.context);
            block
        });
        block.start(numbers, at, &mut self.context);
        block
    }

    /// Gives each resident block a turn. None means that one finished.
    fn round(&mut self) -> Option<Headway> {
        let mut best = Some(Headway::Stuck);
        for mut block in std::mem::take(&mut self.resident) {
            let headway = block.run(&self.runner.interpreter, &mut self.context);
            best = best.zip(headway).map(|(best, headway)| best.max(headway));
            self.put_back(block, headway);
        }
        best
    }

    fn keep_working(&mut self) {
        self.end_stall();
        if self
            .working_since
            .get_or_insert_with(Instant::now)
            .elapsed()
            > WORKING_PATIENCE
        {
            self.working_since = None;
            self.admit_more();
        }
    }

    fn stop(&mut self) {
        let grid = self.context.grid;
        if self.resident.is_empty() && !self.admit() {
            return;
        }
        grid.cut_short.store(true, Relaxed);
        if !grid.launch.cancel.load(Relaxed) {
            return;
        }
        // A block that has not run yet is nowhere. One turn takes it to a loop, or to its end.
        self.round();
        match self.resident.first_mut() {
            Some(block) => block.report_position(&FaultKind::Cancelled, &mut self.context),
            None => grid.record(Fault {
                kind: FaultKind::Cancelled,
                kernel: grid.launch.kernel.name().into(),
                location: grid.launch.kernel.location(),
                block: coordinates(
                    self.spare.last().map_or(0, |it| it.numbers.start),
                    grid.launch.grid,
                ),
                thread: [0; 3],
                threads: grid.launch.threads_per_block().into(),
                counted_all: false,
            }),
        }
    }

    fn end_stall(&mut self) {
        if self
            .stall
            .take()
            .is_some_and(|stall| stall.frozen_looks > 0)
        {
            self.context.grid.tallies.moving.fetch_add(1, SeqCst);
        }
    }

    /// Decides what to do when every resident block is spinning.
    fn wait(&mut self, headway: Headway) {
        let now = Instant::now();
        let stall = self.stall.get_or_insert(Stall {
            since: now,
            stuck_since: now,
            looked: now,
            state: 0,
            frozen_looks: 0,
            all_frozen_looks: 0,
        });
        if headway != Headway::Stuck {
            stall.stuck_since = now;
        }
        let (waited, stuck) = (now - stall.since, now - stall.stuck_since);
        let launch = self.context.grid.launch;
        let look_again = now - stall.looked > launch.deadlock_after / DEADLOCK_LOOKS;
        let impatient = launch.cooperative || stuck > STUCK_PATIENCE || waited > WAITING_PATIENCE;
        if impatient && self.admit_more() {
            return self.end_stall();
        }
        if waited > WAITING_PATIENCE && (launch.may_be_woken)() {
            self.stall.iter_mut().for_each(|it| it.all_frozen_looks = 0);
        }
        if look_again {
            self.look_for_deadlock(now);
        }
        if stuck > WAITING_PATIENCE {
            std::thread::sleep(STUCK_PATIENCE);
        } else if stuck > STUCK_PATIENCE {
            std::thread::yield_now();
        }
    }

    /// Doubles the resident blocks, so that a barrier across thousands fills in a few rounds.
    fn admit_more(&mut self) -> bool {
        let before = self.resident.len();
        let wanted = (2 * before).min(self.context.grid.resident_limit);
        while (self.resident.len() < wanted || !self.claimed.is_empty()) && self.admit() {}
        self.resident.len() > before
    }

    /// A deadlock is when no register of any spinning thread changes, on any worker.
    fn look_for_deadlock(&mut self, now: Instant) {
        let Some(stall) = &mut self.stall else { return };
        let moving = &self.context.grid.tallies.moving;
        let mut hasher = DefaultHasher::new();
        self.resident
            .iter()
            .for_each(|block| block.hash(&mut hasher));
        stall.looked = now;
        if std::mem::replace(&mut stall.state, hasher.finish()) != hasher.finish() {
            if std::mem::take(&mut stall.frozen_looks) > 0 {
                moving.fetch_add(1, SeqCst);
            }
            stall.all_frozen_looks = 0;
            return;
        }
        if stall.frozen_looks == 0 {
            moving.fetch_sub(1, SeqCst);
        }
        stall.frozen_looks += 1;
        let all_frozen = moving.load(SeqCst) == 0;
        stall.all_frozen_looks = if all_frozen {
            stall.all_frozen_looks + 1
        } else {
            0
        };
        if stall.all_frozen_looks >= DEADLOCK_LOOKS {
            for block in &mut self.resident {
                block.report_position(&FaultKind::Deadlock(Wait::Spin), &mut self.context);
            }
        }
    }
}
