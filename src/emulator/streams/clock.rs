//! A point in the order of all streams.

use crate::emulator::memory::DeviceId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StreamId(pub(super) usize);

impl StreamId {
    /// A device's legacy default stream. These take the first places.
    pub fn legacy(device: DeviceId) -> Self {
        Self(device.index())
    }
}

/// For each stream, how many of its commands lie before the point.
#[derive(Clone, Debug, Default)]
pub struct Clock(Vec<u64>);

impl Clock {
    pub(super) fn of(&self, stream: StreamId) -> u64 {
        self.0.get(stream.0).copied().unwrap_or(0)
    }

    pub(super) fn raise(&mut self, stream: StreamId, count: u64) {
        if self.0.len() <= stream.0 {
            self.0.resize(stream.0 + 1, 0);
        }
        self.0[stream.0] = self.0[stream.0].max(count);
    }

    /// Moves on to the first point that follows both.
    pub(super) fn join(&mut self, other: &Self) {
        for (stream, &count) in other.0.iter().enumerate().rev() {
            self.raise(StreamId(stream), count);
        }
    }

    /// Moves back to the last point that precedes both.
    pub(super) fn meet(&mut self, other: &Self) {
        for (stream, count) in self.0.iter_mut().enumerate() {
            *count = other.of(StreamId(stream)).min(*count);
        }
    }

    pub(super) fn covers(&self, other: &Self) -> bool {
        (other.0.iter().enumerate()).all(|(stream, &count)| count <= self.of(StreamId(stream)))
    }
}
