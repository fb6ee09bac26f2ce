//! The GPUs that an estimate can be for, with the rates from their makers' data sheets.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::geometry::{Capability, Limits};

pub struct Sheet {
    /// What the user types.
    pub key: &'static str,
    pub name: &'static str,
    pub sm: u32,
    pub multiprocessors: u32,
    /// The boost clock.
    pub mhz: u32,
    pub memory_gb_per_s: u32,
    pub l2_kib: u32,
}

/// Bytes and operations in a nanosecond.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Peaks {
    pub memory: f64,
    pub float: f64,
    pub double: f64,
}

const fn sheet(key: &'static str, name: &'static str, rates: [u32; 5]) -> Sheet {
    let [sm, multiprocessors, mhz, memory_gb_per_s, l2_kib] = rates;
    Sheet {
        key,
        name,
        sm,
        multiprocessors,
        mhz,
        memory_gb_per_s,
        l2_kib,
    }
}

/// The first is the one that the model was measured on.
static SHEETS: [Sheet; 20] = [
    sheet("h100", "H100", [90, 132, 1980, 3350, 51200]),
    sheet("h100-pcie", "H100 PCIe", [90, 114, 1755, 2000, 51200]),
    sheet("h200", "H200", [90, 132, 1980, 4800, 51200]),
    sheet("a100", "A100 80GB", [80, 108, 1410, 2039, 40960]),
    sheet("a100-40gb", "A100 40GB", [80, 108, 1410, 1555, 40960]),
    sheet("a10", "A10", [86, 72, 1695, 600, 6144]),
    sheet("a40", "A40", [86, 84, 1740, 696, 6144]),
    sheet("a6000", "RTX A6000", [86, 84, 1800, 768, 6144]),
    sheet("l4", "L4", [89, 58, 2040, 300, 49152]),
    sheet("l40s", "L40S", [89, 142, 2520, 864, 98304]),
    sheet("v100", "V100", [70, 80, 1530, 900, 6144]),
    sheet("t4", "T4", [75, 40, 1590, 320, 4096]),
    sheet("rtx2080ti", "RTX 2080 Ti", [75, 68, 1545, 616, 5632]),
    sheet("rtx3060", "RTX 3060", [86, 28, 1777, 360, 3072]),
    sheet("rtx3080", "RTX 3080", [86, 68, 1710, 760, 5120]),
    sheet("rtx3090", "RTX 3090", [86, 82, 1695, 936, 6144]),
    sheet("rtx4060", "RTX 4060", [89, 24, 2460, 272, 24576]),
    sheet("rtx4070", "RTX 4070", [89, 46, 2475, 504, 36864]),
    sheet("rtx4090", "RTX 4090", [89, 128, 2520, 1008, 73728]),
    sheet("rtx5090", "RTX 5090", [120, 170, 2407, 1792, 98304]),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Card(usize);

impl Card {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..SHEETS.len()).map(Self)
    }

    /// The one that is most like a real GPU.
    pub fn nearest(sm: u32, multiprocessors: u32, memory_gb_per_s: u32) -> Self {
        let distance = |it: &Self| {
            let it = it.sheet();
            (
                it.sm.abs_diff(sm),
                it.multiprocessors.abs_diff(multiprocessors),
                it.memory_gb_per_s.abs_diff(memory_gb_per_s),
            )
        };
        Self::all().min_by_key(distance).unwrap_or_default()
    }

    pub fn sheet(self) -> &'static Sheet {
        &SHEETS[self.0]
    }

    /// Whether estimates for it were compared with its real times.
    pub fn is_validated(self) -> bool {
        self == Self::default()
    }

    pub fn label(self) -> String {
        match self.is_validated() {
            true => self.sheet().name.to_owned(),
            false => format!("{} (not validated)", self.sheet().name),
        }
    }
}

impl Sheet {
    pub fn limits(&self) -> Limits {
        Limits::of(Capability::from_sm(self.sm)).unwrap_or_default()
    }

    /// The `float` multiply-adds that a multiprocessor does in a cycle.
    pub fn float_lanes(&self) -> u32 {
        match self.sm {
            60 | 70..=80 => 64,
            _ => 128,
        }
    }

    pub fn double_lanes(&self) -> u32 {
        match self.sm {
            60 | 70 | 80 => 32,
            90 | 100 => 64,
            ..70 => 4,
            _ => 2,
        }
    }

    /// The same of halves on its tensor cores. An H100 has 2,048 only for `wgmma`.
    pub fn tensor_lanes(&self) -> u32 {
        match self.sm {
            80 => 1024,
            90 | 100 => 1240,
            _ => 512,
        }
    }

    pub fn peaks(&self) -> Peaks {
        let each_lane = 2. * f64::from(self.multiprocessors) * f64::from(self.mhz) / 1000.;
        Peaks {
            memory: self.memory_gb_per_s.into(),
            float: each_lane * f64::from(self.float_lanes()),
            double: each_lane * f64::from(self.double_lanes()),
        }
    }

    /// A multiprocessor's L1 cache and shared memory together.
    pub fn l1_bytes(&self) -> u32 {
        1024 * match self.sm {
            75 => 96,
            80 => 192,
            90 | 100 => 256,
            _ => 128,
        }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.sheet().key)
    }
}

impl FromStr for Card {
    type Err = String;

    /// Letter case, spaces and dashes do not matter.
    fn from_str(text: &str) -> Result<Self, String> {
        let plain = |text: &str| text.to_lowercase().replace([' ', '-', '_'], "");
        let is_named = |it: &Self| {
            [it.sheet().key, it.sheet().name]
                .map(plain)
                .contains(&plain(text))
        };
        Self::all().find(is_named).ok_or_else(|| {
            let keys: Vec<_> = SHEETS.iter().map(|it| it.key).collect();
            format!(
                "there is no estimate for that GPU; choose one of {}",
                keys.join(", ")
            )
        })
    }
}

impl TryFrom<String> for Card {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Card> for String {
    fn from(card: Card) -> Self {
        card.to_string()
    }
}
