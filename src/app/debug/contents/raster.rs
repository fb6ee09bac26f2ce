//! Numbers in brief: a grid of cells that each stand for some.

use std::ops::Range;

/// What is known of some numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    /// Of the finite ones, by channel.
    pub sums: [f64; 4],
    pub least: f64,
    pub greatest: f64,
    pub finite: u64,
    pub zeros: u64,
    pub nans: u64,
    pub infinities: u64,
    pub unwritten: u64,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            sums: [0.0; 4],
            least: f64::INFINITY,
            greatest: f64::NEG_INFINITY,
            finite: 0,
            zeros: 0,
            nans: 0,
            infinities: 0,
            unwritten: 0,
        }
    }
}

impl Tally {
    /// `first` is the channel of the first.
    pub fn of(numbers: &[f64], first: usize, channels: usize) -> Self {
        let (mut tally, mut channel) = (Self::default(), first);
        for &number in numbers {
            if number.is_finite() {
                tally.sums[channel % 4] += number;
                tally.least = if number < tally.least {
                    number
                } else {
                    tally.least
                };
                tally.greatest = if number > tally.greatest {
                    number
                } else {
                    tally.greatest
                };
                tally.zeros += u64::from(number == 0.0);
            } else if number.is_nan() {
                tally.nans += 1;
            } else {
                tally.infinities += 1;
            }
            channel = if channel + 1 == channels {
                0
            } else {
                channel + 1
            };
        }
        tally.finite = numbers.len() as u64 - tally.nans - tally.infinities;
        tally
    }

    pub fn of_unwritten(unwritten: u64) -> Self {
        Self {
            unwritten,
            ..Self::default()
        }
    }

    pub fn add(&mut self, other: &Self) {
        (0..4).for_each(|channel| self.sums[channel] += other.sums[channel]);
        self.least = self.least.min(other.least);
        self.greatest = self.greatest.max(other.greatest);
        self.finite += other.finite;
        self.zeros += other.zeros;
        self.nans += other.nans;
        self.infinities += other.infinities;
        self.unwritten += other.unwritten;
    }

    pub fn mean(&self) -> Option<f64> {
        (self.finite > 0).then(|| self.sums.iter().sum::<f64>() / self.finite as f64)
    }

    pub fn has_flaws(&self) -> bool {
        self.nans + self.infinities + self.unwritten > 0
    }

    /// From 0 at the least to 1 at the greatest.
    pub fn share(&self, number: f64) -> f64 {
        match self.greatest / 2.0 - self.least / 2.0 {
            range if range > 0.0 => ((number / 2.0 - self.least / 2.0) / range).clamp(0.0, 1.0),
            _ => 0.5,
        }
    }

    /// As a level of an image. Numbers from 0 to 1 or to 255 keep their meaning, and others are stretched.
    pub fn level(&self, number: f64, is_real: bool) -> u8 {
        let share = match (self.least >= 0.0, self.greatest) {
            (true, ..=1.0) if is_real => number,
            (true, ..=255.0) => number / 255.0,
            _ => self.share(number),
        };
        (share * 255.0).round() as u8
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Raster {
    pub rows: usize,
    pub columns: usize,
    pub cells: Vec<Tally>,
}

impl Raster {
    pub fn from_fn(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> Tally) -> Self {
        let cells = (0..rows * columns)
            .map(|it| cell(it / columns, it % columns))
            .collect();
        Self {
            rows,
            columns,
            cells,
        }
    }

    pub fn within(&self, rows: Range<usize>, columns: Range<usize>) -> Tally {
        let mut all = Tally::default();
        for row in rows {
            let cells = &self.cells[row * self.columns..][columns.clone()];
            cells.iter().for_each(|it| all.add(it));
        }
        all
    }

    pub fn total(&self) -> Tally {
        self.within(0..self.rows, 0..self.columns)
    }
}
