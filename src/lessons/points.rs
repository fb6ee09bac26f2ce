//! What an exercise and its cases are worth.

use std::fmt;
use std::iter::Sum;

use serde::{Deserialize, Serialize, Serializer};

use super::{Status, Verdict};
use crate::words::counted;

const MOST: f64 = 1e6;

/// In hundredths, so that sums are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "f64")]
pub struct Points(u64);

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(
    untagged,
    expecting = "expected points from 0 to 1000000, such as 10, or a list with those of each case"
)]
pub enum Worth {
    /// Shared evenly among the cases.
    InAll(Points),
    ByCase(Vec<Points>),
}

impl TryFrom<f64> for Points {
    type Error = &'static str;

    fn try_from(points: f64) -> Result<Self, Self::Error> {
        let is_fit = (0.0..=MOST).contains(&points);
        (is_fit.then(|| Self((points * 100.0).round() as u64))).ok_or("out of range")
    }
}

impl fmt::Display for Points {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0 as f64 / 100.0).fmt(out)
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.0 as f64 / 100.0)
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        Self(all.map(|it| it.0).sum())
    }
}

impl Default for Worth {
    fn default() -> Self {
        Self::InAll(Points(1000))
    }
}

impl Worth {
    pub fn total(&self) -> Points {
        match self {
            Self::InAll(points) => *points,
            Self::ByCase(each) => each.iter().copied().sum(),
        }
    }

    /// They add up to the total.
    pub fn of_cases(&self, count: usize) -> Result<Vec<Points>, String> {
        let share = |all: u64, cases: usize| all * cases as u64 / count as u64;
        match self {
            Self::InAll(Points(all)) => Ok(Vec::from_iter(
                (0..count).map(|it| Points(share(*all, it + 1) - share(*all, it))),
            )),
            Self::ByCase(each) if each.len() == count => Ok(each.clone()),
            Self::ByCase(each) => Err(format!(
                "it has {}, and exercise.toml gives points for {}",
                counted(count, "case"),
                each.len()
            )),
        }
    }

    /// For each of the verdict's cases: what it earned, and what it is worth.
    pub fn shares(&self, verdict: &Verdict) -> Vec<(Points, Points)> {
        let worth = self.of_cases(verdict.cases.len()).unwrap_or_default();
        let earned = |status, worth| match status {
            Status::Passed => worth,
            _ => Points::default(),
        };
        let cases = verdict.cases.iter().zip(worth);
        Vec::from_iter(cases.map(|(case, worth)| (earned(case.status, worth), worth)))
    }

    pub fn earned(&self, verdict: &Verdict) -> Points {
        self.shares(verdict).iter().map(|it| it.0).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_shares_add_up() {
        let shares = Worth::default().of_cases(3).unwrap();
        assert_eq!(shares, [333, 333, 334].map(Points));
    }
}
