//! Two launches in one process: whether their results agree and, on a GPU, how long each takes.

mod agreement;
mod timing;

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

pub use agreement::{Agreement, Output, Verdict};
pub use timing::Timings;

use super::devices::{Device, Gpu};
use super::loaded::Loaded;
use super::plan::Plan;
use super::setup::Setup;

/// What the process writes down for whoever started it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contest {
    pub agreement: Agreement,
    pub timings: Option<Timings>,
}

/// The arguments that ask a launch file's program for a contest.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Rival {
    /// The program of another launch file
    #[arg(long, hide = true, requires = "report")]
    pub against: Option<PathBuf>,
    #[arg(long, hide = true)]
    pub report: Option<PathBuf>,
    /// Neither kernel reads what it writes, so no inputs need be put back
    #[arg(long, hide = true)]
    pub repeatable: bool,
}

/// Makes the changes in the rival's plan that were made in the first.
type Prepare<'a> = &'a dyn Fn(&mut Plan) -> anyhow::Result<Setup>;

impl Contest {
    pub fn read(report: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(report).ok()?).ok()
    }

    /// `time` is called after one launch of each.
    fn hold<A: Device, B: Device>(
        first: &mut Loaded<A>,
        (rival, prepare): (&Rival, Prepare),
        open: impl FnOnce(&Plan) -> anyhow::Result<B>,
        time: impl FnOnce(&mut Loaded<A>, &mut Loaded<B>) -> anyhow::Result<Option<Timings>>,
    ) -> anyhow::Result<()> {
        let (Some(program), Some(report)) = (&rival.against, &rival.report) else {
            return Ok(());
        };
        let mut plan = Plan::read(program)?;
        let setup = prepare(&mut plan)?;
        let mut second = Loaded::new(open(&plan)?, &setup)?;
        first.launch().context("A")?;
        second.launch().context("B")?;
        let contest = Self {
            agreement: Agreement::of(first, &mut second)?,
            timings: time(first, &mut second)?,
        };
        Ok(std::fs::write(report, serde_json::to_vec(&contest)?)?)
    }

    pub fn on_gpu(plan: &Plan, setup: &Setup, rival: (&Rival, Prepare)) -> anyhow::Result<()> {
        let time = |a: &mut Loaded<Gpu>, b: &mut Loaded<Gpu>| {
            Timings::of(a, b, !rival.0.repeatable).map(Some)
        };
        Self::hold(
            &mut Loaded::new(Gpu::new(plan)?, setup)?,
            rival,
            Gpu::new,
            time,
        )
    }

    pub fn on_cpu<A: Device, B: Device>(
        (device, setup): (A, &Setup),
        rival: (&Rival, Prepare),
        open: impl FnOnce(&Plan) -> anyhow::Result<B>,
    ) -> anyhow::Result<()> {
        Self::hold(&mut Loaded::new(device, setup)?, rival, open, |_, _| {
            Ok(None)
        })
    }
}
