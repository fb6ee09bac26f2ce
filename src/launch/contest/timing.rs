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
    /// Whether inputs were put back before each launch, because one may change its own.
    pub is_restored: bool,
}

struct Runner<'a, 'b> {
    loaded: &'a mut Loaded<'b, Gpu>,
    /// The address of each buffer that has to be put back, and what that starts with.
    inputs: Vec<(u64, Vec<u8>)>,
}

impl Timings {
    /// Both have been launched once.
    pub(super) fn of(
        a: &mut Loaded<Gpu>,
        b: &mut Loaded<Gpu>,
        is_restored: bool,
    ) -> anyhow::Result<Self> {
        let gpu = a.device.rates()?;
        let (mut a, mut b) = (Runner::new(a, is_restored)?, Runner::new(b, is_restored)?);
        let longest_row = if is_restored { 1 } else { LONGEST_ROW };
        let (started, mut rows) = (Instant::now(), [1; 2]);
        while started.elapsed() < WARM_UP {
            let times = [a.time(rows[0])?, b.time(rows[1])?];
            rows = times.map(|ns| ((ROW.as_nanos() as f64 / ns) as u32).clamp(1, longest_row));
        }
        let mut ns = [Vec::new(), Vec::new()];
        for round in 0..*ROUNDS.end() {
            if round >= *ROUNDS.start() && started.elapsed() > BUDGET {
                break;
            }
            // Neither always goes first.
            for side in [round % 2, 1 - round % 2] {
                ns[side].push(match side {
                    0 => a.time(rows[0])?,
                    _ => b.time(rows[1])?,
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
    fn new(loaded: &'a mut Loaded<'b, Gpu>, restores: bool) -> anyhow::Result<Self> {
        let mut inputs = Vec::new();
        for index in (0..loaded.addresses.len()).filter(|_| restores) {
            let before = loaded.first_contents(index)?;
            if before != loaded.read(index)?.bytes {
                inputs.push((loaded.addresses[index], before));
            }
        }
        Ok(Self { loaded, inputs })
    }

    /// The nanoseconds of one launch.
    fn time(&mut self, row: u32) -> anyhow::Result<f64> {
        // An untimed launch first brings its data back to the cache, which the other's displaced.
        self.restore()?;
        self.loaded.launch()?;
        self.restore()?;
        let loaded = &*self.loaded;
        let time = loaded.device.time(loaded.setup, &loaded.arguments, row)?;
        Ok(time.as_nanos().max(1) as f64 / f64::from(row))
    }

    fn restore(&mut self) -> anyhow::Result<()> {
        let mut inputs = self.inputs.iter();
        inputs.try_for_each(|(address, bytes)| self.loaded.device.write(*address, bytes))
    }
}
