//! Times two launches on a GPU, turn and turn about.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::launch::devices::{Device, Gpu, Rates};
use crate::launch::loaded::Loaded;

/// An idle GPU takes a while to raise its clock.
const WARM_UP: Duration = Duration::from_millis(100);
const BUDGET: Duration = Duration::from_millis(1500);
const ROUNDS: std::ops::RangeInclusive<usize> = 5..=60;
/// Short launches are timed in a row of about this length, so that the events' own cost is small.
const ROW: Duration = Duration::from_micros(500);
const LONGEST_ROW: u32 = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timings {
    pub gpu: Rates,
    /// For each launch, its time in each round.
    pub ns: [Vec<f64>; 2],
    /// Whether inputs were put back before each launch, because one changes its own.
    pub is_restored: bool,
}

struct Runner<'a, 'b> {
    loaded: &'a mut Loaded<'b, Gpu>,
    /// The address of each buffer that it changes, and what that starts with.
    inputs: Vec<(u64, Vec<u8>)>,
    /// Whether a second launch leaves what the first did.
    is_repeatable: bool,
}

impl Timings {
    /// Both have been launched once.
    pub(super) fn of(a: &mut Loaded<Gpu>, b: &mut Loaded<Gpu>) -> anyhow::Result<Self> {
        let gpu = a.device.rates()?;
        let (mut a, mut b) = (Runner::new(a)?, Runner::new(b)?);
        let is_restored = !(a.is_repeatable && b.is_repeatable);
        let (started, mut rows) = (Instant::now(), [1; 2]);
        while started.elapsed() < WARM_UP {
            let times = [a.time(rows[0], is_restored)?, b.time(rows[1], is_restored)?];
            rows = times.map(|ns| ((ROW.as_nanos() as f64 / ns) as u32).clamp(1, LONGEST_ROW));
        }
        let mut ns = [Vec::new(), Vec::new()];
        for round in 0..*ROUNDS.end() {
            if round >= *ROUNDS.start() && started.elapsed() > BUDGET {
                break;
            }
            // Neither always goes first.
            for side in [round % 2, 1 - round % 2] {
                ns[side].push(match side {
                    0 => a.time(rows[0], is_restored)?,
                    _ => b.time(rows[1], is_restored)?,
                });
            }
        }
        Ok(Self {
            gpu,
            ns,
            is_restored,
        })
    }
}

impl<'a, 'b> Runner<'a, 'b> {
    fn new(loaded: &'a mut Loaded<'b, Gpu>) -> anyhow::Result<Self> {
        let (mut inputs, mut results) = (Vec::new(), Vec::new());
        for index in 0..loaded.addresses.len() {
            let (before, after) = (loaded.first_contents(index)?, loaded.read(index)?.bytes);
            if before != after {
                inputs.push((loaded.addresses[index], before));
                results.push((index, blake3::hash(&after)));
            }
        }
        // A sort gives the same again, and yet does other work the second time.
        let mut is_repeatable = (inputs.iter()).all(|it| it.1.iter().all(|byte| *byte == 0));
        if is_repeatable {
            loaded.launch()?;
            for (index, hash) in results {
                is_repeatable &= blake3::hash(&loaded.read(index)?.bytes) == hash;
            }
        }
        Ok(Self {
            loaded,
            inputs,
            is_repeatable,
        })
    }

    /// The nanoseconds of one launch.
    fn time(&mut self, row: u32, restores: bool) -> anyhow::Result<f64> {
        let row = if restores { 1 } else { row };
        // An untimed launch first brings its data back to the cache, which the other's displaced.
        self.restore(restores)?;
        self.loaded.launch()?;
        self.restore(restores)?;
        let loaded = &*self.loaded;
        let time = loaded.device.time(loaded.setup, &loaded.arguments, row)?;
        Ok(time.as_nanos().max(1) as f64 / f64::from(row))
    }

    fn restore(&mut self, is_needed: bool) -> anyhow::Result<()> {
        let mut inputs = self.inputs.iter().filter(|_| is_needed);
        inputs.try_for_each(|(address, bytes)| self.loaded.device.write(*address, bytes))
    }
}
