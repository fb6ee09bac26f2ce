//! How long a launch would take on a GPU, worked out from a run on the CPU.
//!
//! `sampler` watches the launch, and `work` sums up what it saw, in a `survey`, with the instructions
//! from `code` and the chain of dependences from `path`. `model` turns that into time, at the
//! rates of one of the `cards`.

mod cache;
mod cards;
mod classes;
mod code;
mod model;
mod path;
mod reasons;
mod requests;
mod sampler;
mod survey;
mod work;

use serde::{Deserialize, Serialize};

pub use cards::{Card, Peaks, Sheet};
pub use code::MachineCode;
pub use sampler::Sampler;
pub use survey::{SharedTraffic, Survey};
pub use work::Work;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub gpu: Card,
    pub ns: f64,
    /// What takes longest.
    pub bound: Bound,
    /// What each would take if nothing else held the launch back, longest first.
    pub limits: Vec<(Bound, f64)>,
    pub work: Work,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    Launch,
    Memory,
    L2,
    L1,
    SharedMemory,
    BankConflicts,
    ConstantMemory,
    Barriers,
    Atomics,
    Arithmetic,
    DoublePrecision,
    SpecialFunctions,
    TensorCores,
    Latency,
    TooFewBlocks,
    BlockStarts,
}

impl Bound {
    /// It completes "bound by".
    pub fn words(self) -> &'static str {
        match self {
            Self::Launch => "the cost of a launch",
            Self::Memory => "memory bandwidth",
            Self::L2 => "traffic to the L2 cache",
            Self::L1 => "requests to the L1 cache",
            Self::SharedMemory => "shared memory",
            Self::BankConflicts => "bank conflicts",
            Self::ConstantMemory => "scattered reads of constant memory",
            Self::Barriers => "barriers",
            Self::Atomics => "atomics",
            Self::Arithmetic => "instructions",
            Self::DoublePrecision => "double precision",
            Self::SpecialFunctions => "special functions and conversions",
            Self::TensorCores => "the tensor cores",
            Self::Latency => "latency",
            Self::TooFewBlocks => "too few blocks",
            Self::BlockStarts => "the starting of many short blocks",
        }
    }
}

impl Estimate {
    /// Such as `Estimate for H100: 12 µs, bound by bank conflicts`.
    pub fn sentence(&self) -> String {
        format!(
            "Estimate for {}: {}, bound by {}",
            self.gpu.label(),
            self.time(),
            self.bound.words()
        )
    }

    /// The same work at another GPU's rates. Its cache reuse and occupancy stay the first one's.
    pub fn on(self, gpu: Card) -> Self {
        model::estimate(self.work, gpu)
    }

    /// Without the launch's own cost.
    pub fn busy_ns(&self) -> f64 {
        self.ns - model::LAUNCH_NS
    }

    /// To two figures, since it has no more.
    pub fn time(&self) -> String {
        let step = 10f64.powf(self.ns.log10().floor() - 1.);
        match (self.ns / step).round() * step {
            ns @ ..1e6 => format!("{} µs", ns / 1e3),
            ns @ ..1e9 => format!("{} ms", ns / 1e6),
            ns => format!("{} s", ns / 1e9),
        }
    }
}
