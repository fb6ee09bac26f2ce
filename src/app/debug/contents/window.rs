//! The numbers around the selected one, exactly, on both sides of the launch.

use super::source::difference;
use super::{Reader, Source, Stage, Tally};
use crate::emulator::trace::{Pieces, When};
use crate::emulator::tracing::ReplayError;

/// A region starts at a multiple of these many rows and numbers, and reaches two more each way.
const TILE: (u64, u64) = (32, 256);
const FLAT_TILE: u64 = 4096;

/// Some rows and columns of a buffer that has `width` numbers in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    width: u64,
    first: (u64, u64),
    extent: (u64, u64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sample {
    /// With all of its digits.
    Number(f64, String),
    Unwritten,
}

#[derive(Debug)]
pub struct Window {
    pub source: Source,
    region: Region,
    /// By [`When`].
    bytes: [Vec<u8>; 2],
}

impl Region {
    pub fn around(number: u64, width: u64, count: u64) -> Self {
        let rows = count.div_ceil(width);
        let along = |at: u64, tile: u64, all: u64| {
            let first = (at / tile).saturating_sub(2) * tile;
            (first, (5 * tile).min(all.saturating_sub(first)))
        };
        let down = along(number / width, TILE.0, rows);
        let across = along(
            number % width,
            if rows == 1 { FLAT_TILE } else { TILE.1 },
            width,
        );
        Self {
            width,
            first: (down.0, across.0),
            extent: (down.1, across.1),
        }
    }
}

impl Window {
    pub fn read(source: &Source, region: Region, read: Reader) -> Result<Self, ReplayError> {
        let pieces = Pieces {
            start: region.first.0 * region.width + region.first.1,
            length: region.extent.1,
            stride: region.width,
            count: region.extent.0,
        };
        let side = |when| source.bytes(when, pieces, read);
        let bytes = [side(When::Before)?, side(When::After)?];
        Ok(Self {
            source: source.clone(),
            region,
            bytes,
        })
    }

    /// None outside the region.
    fn place(&self, number: u64) -> Option<usize> {
        let Region {
            width,
            first,
            extent,
        } = self.region;
        let (row, column) = (
            (number / width).checked_sub(first.0)?,
            (number % width).checked_sub(first.1)?,
        );
        let is_inside = row < extent.0 && column < extent.1 && number < self.source.layout.count;
        is_inside.then(|| ((row * extent.1 + column) * self.source.size()) as usize)
    }

    /// The inner None is unwritten.
    fn number(&self, number: u64, stage: Stage) -> Option<Option<f64>> {
        let (place, element) = (self.place(number)?, self.source.layout.element);
        let [before, after] = self.bytes.each_ref().map(|it| &it[place..]);
        let hole = self.source.unwritten_from(number, stage.when());
        Some(
            hole.is_none_or(|it| number < it.start)
                .then(|| match stage {
                    Stage::Before => element.get(before).real(),
                    Stage::After => element.get(after).real(),
                    Stage::Difference => difference(element, before, after),
                }),
        )
    }

    pub fn get(&self, number: u64, stage: Stage) -> Option<Sample> {
        let Some(value) = self.number(number, stage)? else {
            return Some(Sample::Unwritten);
        };
        let element = self.source.layout.element;
        let text = match stage {
            _ if value.is_nan() => "nan".to_owned(),
            Stage::Difference if element.is_real() && element.bytes() < 8 => {
                format!("{:?}", value as f32)
            }
            Stage::Difference => format!("{value:?}"),
            _ => element.show(&self.bytes[stage.when() as usize][self.place(number)?..]),
        };
        Some(Sample::Number(
            value,
            text.trim_end_matches(".0").to_owned(),
        ))
    }

    /// Of `channels` numbers from this one on.
    pub fn tally(&self, first: u64, channels: u64) -> Tally {
        let mut all = Tally::default();
        for channel in 0..channels {
            all.add(&match self.number(first + channel, self.source.stage) {
                Some(Some(value)) => Tally::of(&[value], channel as usize, channels as usize),
                Some(None) => Tally::of_unwritten(1),
                None => Tally::default(),
            });
        }
        all
    }
}
