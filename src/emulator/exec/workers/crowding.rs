//! Notices a worker that mostly waits for the others' atomics, and so only slows them.

use std::time::{Duration, Instant};

/// The share of its time for which it must wait, in so many batches of blocks in a row.
const SHARE: f32 = 0.25;
const BATCHES: u32 = 3;

#[derive(Default)]
pub struct Crowding {
    /// When its batch began, if it had waited in the one before.
    since: Option<Instant>,
    batches: u32,
}

impl Crowding {
    /// Hears that a batch has ended, in which it waited for so long.
    #[inline]
    pub fn is_bad(&mut self, waited: Duration) -> bool {
        let now = (!waited.is_zero()).then(Instant::now);
        self.batches = match std::mem::replace(&mut self.since, now) {
            Some(since) if now.is_some() && waited > since.elapsed().mul_f32(SHARE) => {
                self.batches + 1
            }
            _ => 0,
        };
        self.batches >= BATCHES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_waits_in_a_row_are_bad() {
        let (mut crowding, long) = (Crowding::default(), Duration::from_secs(3600));
        let waits = [long, long, long, Duration::ZERO, long, long, long, long];
        let verdicts = waits.map(|it| crowding.is_bad(it));
        assert_eq!(verdicts.iter().position(|&it| it), Some(7));
    }
}
