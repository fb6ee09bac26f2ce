//! Nsight Compute: its command line, and what it measures of a kernel.

mod table;

use std::ffi::OsString;
use std::fs::{self, File};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use table::read as read_table;

use super::launches::OwnKernels;
use crate::compile::Builder;
use crate::geometry::Shape;

const LOG: &str = "ncu.csv";
/// Below this share of both peaks, a kernel mostly waits.
const BUSY_PERCENT: f64 = 60.0;
/// Two shares this close are a tie.
const TIE_PERCENT: f64 = 10.0;

/// Which launches to profile: the same one of every kernel, or of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// A bare name.
    pub kernel: Option<String>,
    /// From 1, among the launches of that kernel.
    pub launch: NonZeroU32,
}

impl Default for Choice {
    fn default() -> Self {
        Self {
            kernel: None,
            launch: NonZeroU32::MIN,
        }
    }
}

/// One launch. A figure that ncu does not give is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub kernel: String,
    /// With its scope and template arguments.
    pub label: String,
    #[serde(flatten)]
    pub shape: Shape,
    pub duration_ns: Option<f64>,
    /// Of the peak of the busiest part of the memory system.
    pub memory_percent: Option<f64>,
    pub dram_percent: Option<f64>,
    pub dram_gb_per_s: Option<f64>,
    pub compute_percent: Option<f64>,
    pub occupancy_percent: Option<f64>,
    pub theoretical_occupancy_percent: Option<f64>,
    /// What allows the fewest blocks on a multiprocessor.
    pub occupancy_limited_by: Option<String>,
    pub registers: Option<f64>,
    /// How many times over the grid fills the GPU.
    pub waves: Option<f64>,
    /// Nsight Compute's own.
    pub advice: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    GridSize,
    Latency,
    Memory,
    Compute,
    Balanced,
}

impl Limit {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::GridSize => {
                "its grid: there are too few blocks to fill this GPU. Give it more work"
            }
            Self::Latency => {
                "latency: its warps mostly wait. Try more warps at once, or more work a thread"
            }
            Self::Memory => "memory. Move fewer bytes, coalesce the accesses, or reuse data",
            Self::Compute => "arithmetic. Do less of it, or use cheaper kinds",
            Self::Balanced => "memory and arithmetic alike. Both must shrink for it to be faster",
        }
    }
}

impl Profile {
    pub fn limit(&self) -> Option<Limit> {
        let (memory, compute) = (self.memory_percent?, self.compute_percent?);
        let is_idle = memory.max(compute) < BUSY_PERCENT;
        Some(match memory - compute {
            _ if is_idle && self.waves.is_some_and(|waves| waves < 1.0) => Limit::GridSize,
            _ if is_idle => Limit::Latency,
            lead if lead.abs() < TIE_PERCENT => Limit::Balanced,
            0.0.. => Limit::Memory,
            _ => Limit::Compute,
        })
    }
}

/// Why there are no hardware counters.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoCounters {
    #[error(
        "Nsight Compute (ncu) is not in this CUDA toolkit or on PATH, and `warpdeck setup` cannot \
         install it. Look for a module named nsight, or install conda-forge's nsight-compute"
    )]
    Missing,
    #[error(
        "This machine keeps the GPU's counters for administrators (ERR_NVGPUCTRPERM). One can \
         open them to all with the driver's option NVreg_RestrictProfilingToAdminUsers=0"
    )]
    NotPermitted,
    #[error("No launch matched. The program's kernels are: {}", .0.join(", "))]
    NoMatch(Vec<String>),
    #[error("The program launched no kernel")]
    NoKernels,
    #[error("Nsight Compute failed: {0}")]
    Failed(String),
}

impl NoCounters {
    /// Whether times and the emulator's counts can tell what the counters would have.
    pub fn has_stand_ins(&self) -> bool {
        !matches!(self, Self::NoMatch(_) | Self::NoKernels)
    }
}

/// Beside nvcc, on `PATH`, or the newest that NVIDIA's installer left in its usual folder.
pub(super) fn find(builder: &Builder) -> Option<PathBuf> {
    builder.beside_nvcc_or_on_path("ncu").or_else(|| {
        let versions = fs::read_dir("/opt/nvidia/nsight-compute").ok()?.flatten();
        versions
            .filter_map(|version| builder.environment.which(version.path().join("ncu")))
            .max()
    })
}

/// The words that go before the program and its arguments.
pub(super) fn prefix(
    ncu: &Path,
    choice: &Choice,
    own: Option<&OwnKernels>,
    folder: &Path,
) -> Vec<OsString> {
    // Locking the clocks would slow everyone else who is on the GPU.
    // Older versions leave out a script's children, and have no columns for the shape.
    let options = "--csv --print-units base --clock-control none --section SpeedOfLight \
                   --section LaunchStats --section Occupancy --section MemoryWorkloadAnalysis \
                   --target-processes all --metrics \
                   launch__grid_dim_x,launch__grid_dim_y,launch__grid_dim_z,\
                   launch__block_dim_x,launch__block_dim_y,launch__block_dim_z";
    // A command's libraries have hundreds of kernels, each of which would be replayed many times.
    let own = own.map(|it| Vec::from_iter(it.names()).join("|"));
    let own = own.filter(|it| !it.is_empty()).map(|it| format!("({it})"));
    let name = choice.kernel.as_deref().map(regex::escape).or(own);
    let name = name.map(|name| format!("regex:^{name}$"));
    let launches = format!("::{}:{}", name.unwrap_or_default(), choice.launch);
    // ncu gives % a meaning in the name of its log.
    let log = folder.join(LOG).to_string_lossy().replace('%', "%%");
    let words = options
        .split(' ')
        .chain(["--kernel-id", &launches, "--log-file", &log]);
    std::iter::once(ncu.into())
        .chain(words.map(OsString::from))
        .collect()
}

pub(super) fn read(folder: &Path) -> Result<Vec<Profile>, NoCounters> {
    let log = File::open(folder.join(LOG));
    read_table(log.map_err(|_| NoCounters::Failed("it did not start".to_owned()))?)
}
