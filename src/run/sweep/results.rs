//! What a sweep has measured so far, and its CSV.

use std::io::{self, Write};

use super::{Plan, Variant};

/// Those of the CSV that follow the varied values.
const COLUMNS: [&str; 6] = ["status", "median_ns", "min_ns", "max_ns", "runs", "failure"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VariantState {
    Waiting,
    /// The kernels' time in each counted run, in nanoseconds.
    Timed(Vec<u64>),
    /// It runs on the CPU, which has no times to give.
    Runs,
    Failed(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spread {
    pub least: u64,
    pub median: u64,
    pub most: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub variant: Variant,
    pub standing: VariantState,
}

impl Row {
    pub fn spread(&self) -> Option<Spread> {
        let VariantState::Timed(times) = &self.standing else {
            return None;
        };
        let mut times = times.clone();
        times.sort_unstable();
        Some(Spread {
            least: *times.first()?,
            median: times[(times.len() - 1) / 2].midpoint(times[times.len() / 2]),
            most: *times.last()?,
        })
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.standing, VariantState::Failed(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    Building,
    #[strum(to_string = "warming up")]
    WarmingUp,
    Running,
    Done,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Results {
    pub plan: Plan,
    pub rows: Vec<Row>,
    pub stage: Stage,
    /// The steps of this stage that are done, and all of them.
    pub progress: (u64, u64),
    pub emulated: bool,
    /// The most processes of others that were seen on the GPU at once.
    pub other_processes: usize,
}

impl Results {
    pub fn new(plan: Plan, emulated: bool) -> Self {
        let waiting = |variant| Row {
            variant,
            standing: VariantState::Waiting,
        };
        Self {
            rows: plan.variants().into_iter().map(waiting).collect(),
            plan,
            stage: Stage::Building,
            progress: (0, 0),
            emulated,
            other_processes: 0,
        }
    }

    /// The lowest median, once every run is in: until then any variant may still fail.
    pub fn winner(&self) -> Option<&Row> {
        let timed = self
            .rows
            .iter()
            .filter_map(|row| Some((row.spread()?.median, row)));
        let best = timed.min_by_key(|(median, _)| *median);
        best.filter(|_| self.stage == Stage::Done)
            .map(|(_, row)| row)
    }

    /// The others whose times overlap the winner's.
    pub fn rivals(&self) -> Vec<&Row> {
        let Some(winner) = self.winner() else {
            return Vec::new();
        };
        let overlaps = |row: &&Row| {
            let spreads = row.spread().zip(winner.spread());
            !std::ptr::eq(*row, winner) && spreads.is_some_and(|(it, best)| it.least <= best.most)
        };
        self.rows.iter().filter(overlaps).collect()
    }

    /// Whether these bytes begin as `write_csv` would.
    pub fn is_csv(bytes: impl io::Read) -> bool {
        let mut csv = csv::Reader::from_reader(bytes);
        (csv.headers()).is_ok_and(|header| Vec::from_iter(header).ends_with(&COLUMNS))
    }

    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let knobs = self.plan.axes().iter().map(|axis| axis.knob.name());
        csv.write_record(knobs.chain(COLUMNS))?;
        let winner = self.winner();
        for row in &self.rows {
            let (status, runs, failure) = match &row.standing {
                VariantState::Timed(times) if winner.is_some_and(|it| std::ptr::eq(it, row)) => {
                    ("best", times.len(), "")
                }
                VariantState::Timed(times) => ("ok", times.len(), ""),
                VariantState::Runs => ("emulated", 0, ""),
                VariantState::Waiting => ("not_run", 0, ""),
                VariantState::Failed(why) => ("failed", 0, why.as_str()),
            };
            let times = row
                .spread()
                .map(|it| [it.median, it.least, it.most].map(|ns| ns.to_string()));
            let cells = (row.variant.0.iter().map(|value| as_text(value)))
                .chain([status.to_owned()])
                .chain(times.unwrap_or_default())
                .chain([runs.to_string(), as_text(failure)]);
            csv.write_record(cells)?;
        }
        csv.flush()
    }
}

/// A spreadsheet would take a cell that starts like a formula for one.
fn as_text(cell: &str) -> String {
    let is_number = cell.parse().is_ok_and(f64::is_finite);
    match cell.trim_start().starts_with(['=', '+', '-', '@']) && !is_number {
        true => format!("'{cell}"),
        false => cell.to_owned(),
    }
}
