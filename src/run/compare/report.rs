//! What a comparison found, and what follows from it.

use super::contender::Contender;
use crate::emulator::estimate::{Bound, Estimate};
use crate::geometry::Shape;
use crate::launch::contest::{Agreement, Timings};
use crate::run::others_warning;

/// Two copies of one kernel can differ by nearly this, by where their buffers lie.
const LEAST_MEASURED: f64 = 1.03;
/// An estimate cannot tell closer times apart.
const LEAST_ESTIMATED: f64 = 1.15;
pub const NAMES: [&str; 2] = ["A", "B"];

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub sides: [Side; 2],
    pub agreement: Agreement,
    /// None if it ran on the CPU.
    pub timings: Option<Timings>,
    /// The most that were seen on the GPU.
    pub other_processes: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Side {
    pub contender: Contender,
    pub kernel: String,
    pub shape: Shape,
    pub origin: Origin,
    pub estimate: Option<Estimate>,
    /// Why there is none, which does not stop a comparison on a GPU.
    pub untraced: Option<String>,
}

/// Where a launch's shape and arguments come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    LaunchFile,
    /// The kernel's first launch in its program.
    Program,
    Guess,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Spread {
    pub least: f64,
    pub lower_quartile: f64,
    pub median: f64,
    pub upper_quartile: f64,
    pub most: f64,
}

/// Each is a share of the GPU's peak rate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shares {
    pub memory: Option<f64>,
    pub arithmetic: Option<f64>,
}

impl Spread {
    fn of(times: &[f64]) -> Option<Self> {
        let mut times = times.to_vec();
        times.sort_by(f64::total_cmp);
        let last = times.len().checked_sub(1)?;
        let [least, lower_quartile, median, upper_quartile, most] =
            [0, 1, 2, 3, 4].map(|quarter| times[(last * quarter + 2) / 4]);
        Some(Self {
            least,
            lower_quartile,
            median,
            upper_quartile,
            most,
        })
    }
}

impl Report {
    pub fn spread(&self, side: usize) -> Option<Spread> {
        Spread::of(&self.timings.as_ref()?.ns[side])
    }

    /// Measured on a GPU, and else estimated.
    pub fn ns(&self, side: usize) -> Option<f64> {
        match self.timings {
            Some(_) => Some(self.spread(side)?.median),
            None => Some(self.sides[side].estimate.as_ref()?.ns),
        }
    }

    /// The longer time over the shorter.
    pub fn ratio(&self) -> Option<f64> {
        let (a, b) = (self.ns(0)?, self.ns(1)?);
        Some(a.max(b) / a.min(b))
    }

    /// None if there is no difference.
    pub fn faster(&self) -> Option<usize> {
        let side = usize::from(self.ns(1)? < self.ns(0)?);
        let is_clear = match self.spread(side).zip(self.spread(1 - side)) {
            Some((fast, slow)) => {
                self.ratio()? >= LEAST_MEASURED && fast.upper_quartile < slow.lower_quartile
            }
            None => self.ratio()? >= LEAST_ESTIMATED,
        };
        is_clear.then_some(side)
    }

    pub fn why(&self) -> Option<String> {
        let (fast, slow) = self.faster().map(|it| (it, 1 - it))?;
        let [faster, slower] = [fast, slow].map(|it| self.sides[it].estimate.as_ref());
        slower?.why_slower_than(faster?, [NAMES[slow], NAMES[fast]])
    }

    /// Memory counts each byte that is read, and each that is written, once.
    pub fn shares(&self, side: usize) -> Shares {
        let (estimate, Some(ns)) = (self.sides[side].estimate.as_ref(), self.ns(side)) else {
            return Shares::default();
        };
        let peaks = match (&self.timings, estimate) {
            (Some(timings), _) => timings.gpu.peaks,
            (None, Some(estimate)) => estimate.gpu.sheet().peaks(),
            (None, None) => return Shares::default(),
        };
        let work = estimate.map(|it| &it.work);
        let bytes = work.map_or(self.agreement.bytes[side] as f64, |it| {
            it.read_bytes + it.written_bytes
        });
        let busy =
            work.map(|it| it.float_operations / peaks.float + it.double_operations / peaks.double);
        let share = |least_ns: f64| Some(least_ns / ns).filter(|it| it.is_finite());
        Shares {
            memory: share(bytes / peaks.memory),
            arithmetic: busy.and_then(share),
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        warnings.extend(others_warning(self.other_processes));
        if let [first, ..] = &self.agreement.unequal_inputs[..] {
            warnings.push(format!("A and B are given different inputs in {first}."));
        }
        if self.sides.iter().any(|it| it.origin == Origin::Guess) {
            warnings
                .push("The shape and the inputs are guessed. A launch file gives your own.".into());
        }
        for (side, name) in self.sides.iter().zip(NAMES) {
            let untraced = side.untraced.iter().map(|why| why.trim_end_matches('.'));
            warnings.extend(untraced.map(|why| {
                format!("{name} was not traced on the CPU, so no cause is given: {why}.")
            }));
        }
        warnings.extend(self.smallness());
        warnings
    }

    /// A launch's own cost can hide all that a small input would show.
    fn smallness(&self) -> Option<String> {
        let [Some(a), Some(b)] = self.sides.each_ref().map(|it| it.estimate.as_ref()) else {
            return None;
        };
        (a.bound == Bound::Launch && b.bound == Bound::Launch).then_some(())?;
        let (side, [a, b]) = (usize::from(b.ns < a.ns), [a, b].map(Estimate::busy_ns));
        let rest = match a.max(b) / a.min(b) {
            ratio @ LEAST_ESTIMATED.. => format!(
                " Without that, {} is an estimated {ratio:.1}× as fast.",
                NAMES[side]
            ),
            _ => String::new(),
        };
        Some(format!(
            "Launching takes most of both times, so try a larger input.{rest}"
        ))
    }
}
