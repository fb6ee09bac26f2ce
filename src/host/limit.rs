//! A length of time as people write one in a settings file.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::Deserialize;

const UNITS: [(char, u32); 4] = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

/// At least a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct TimeLimit(u32);

impl TimeLimit {
    pub const fn minutes(minutes: u32) -> Self {
        Self(minutes * 60)
    }

    pub const fn seconds(seconds: u32) -> Self {
        Self(seconds)
    }

    pub fn duration(self) -> Duration {
        Duration::from_secs(self.0.into())
    }

    /// What to tell the user whose program ran this long.
    pub fn reached(self) -> String {
        format!(
            "stopped at the time limit of {self}, which is time_limit under [run] in the settings"
        )
    }

    /// As both schedulers read it.
    pub fn clock(self) -> String {
        format!(
            "{}:{:02}:{:02}",
            self.0 / 3600,
            self.0 / 60 % 60,
            self.0 % 60
        )
    }
}

fn with_units(clock: &str) -> String {
    let parts = clock.split(':').zip(["h", "m", "s"]);
    parts.flat_map(|(count, unit)| [count, unit]).collect()
}

fn seconds(text: &str) -> Option<u32> {
    let spelt = match (text.split_once('-'), text.matches(':').count()) {
        // Slurm's forms with days: the hours come first, and the rest may be left out.
        (Some((days, clock)), ..=2) => format!("{days}d{}", with_units(clock)),
        (None, 2) => with_units(text),
        _ => text.to_owned(),
    };
    spelt
        .split_inclusive(char::is_alphabetic)
        .try_fold(0u32, |sum, part| {
            let (count, unit) = UNITS
                .iter()
                .find_map(|&(letter, unit)| Some((part.strip_suffix(letter)?, unit)))?;
            sum.checked_add(count.trim().parse::<u32>().ok()?.checked_mul(unit)?)
        })
}

impl FromStr for TimeLimit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let seconds = seconds(text.trim()).filter(|seconds| *seconds > 0);
        let lacks_unit = text.matches(':').count() < 2
            && text.trim().split(':').all(|it| it.parse::<u32>().is_ok());
        seconds.map(Self).ok_or(match lacks_unit {
            true => "this could be minutes or seconds: write it with its unit, such as 90m or 90s",
            false => "expected a time with its unit, such as 90s, 1h30m, 0:10:00 or 1-12:00:00",
        })
    }
}

impl TryFrom<String> for TimeLimit {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for TimeLimit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rest = self.0;
        for (letter, unit) in UNITS {
            if rest >= unit {
                write!(out, "{}{letter}", rest / unit)?;
            }
            rest %= unit;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_needs_its_unit() {
        let read = |text: &str| {
            text.parse()
                .ok()
                .map(|it: TimeLimit| (it.to_string(), it.clock()))
        };
        assert_eq!(read("90s"), Some(("1m30s".into(), "0:01:30".into())));
        assert_eq!(read(" 1d 2h "), Some(("1d2h".into(), "26:00:00".into())));
        assert_eq!(read("0:10:00"), Some(("10m".into(), "0:10:00".into())));
        for days in ["1-12", "1-12:00", "1-12:00:00"] {
            assert_eq!(read(days), Some(("1d12h".into(), "36:00:00".into())));
        }
        for unclear in [
            "",
            "10",
            "10:00",
            "0s",
            "-1m",
            "1-",
            "1-0:0:0:1",
            "99999999h",
            "1é",
        ] {
            assert_eq!(read(unclear), None, "{unclear}");
        }
    }
}
