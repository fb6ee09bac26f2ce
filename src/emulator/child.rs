//! How an emulated program is started, and how it tells its parent what it found.
//!
//! The two share a private folder, which needs no inherited descriptor and outlives a killed
//! child. The parent writes its configuration there, and the child replaces the report whenever it changes.

use std::fs::{self, Permissions};
use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{io, process, thread};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::capture::{Taken, Wanted};
use super::findings::source;
use super::memory::DeviceId;
use super::streams::Schedule;
use super::trace::TraceConfig;
use super::{CheckLevel, Finding, FindingKind, Progress};
use crate::geometry::{Capability, Limits};

pub const EMULATION_NOTICE: &str = "Emulated on the CPU: timings are not a GPU's";
/// The hidden subcommand that is the child.
pub const SUBCOMMAND: &str = "emulate";

const CONFIG: &str = "config.json";
const SCHEDULE: &str = "schedule";
const WANTED: &str = "wanted.json";
const TAKEN: &str = "taken";
const TEXTS: &str = "texts.json";
/// Each process of the program has its own, since it may fork.
const REPORT_ENDING: &str = "report";
/// An empty file, renamed when the program comes to its end, and removed if a finding is lost.
/// Neither step needs room on the disk.
const RUNNING: &str = "running";
const FINISHED: &str = "finished";
/// Other people use the machine too.
const POLITE_WORKERS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EmulatorSettings {
    /// How many cores run blocks. By default those that we may use, but at most 4.
    pub workers: Option<NonZeroUsize>,
    /// Each emulated GPU's memory. An allocation past it fails with "out of memory".
    pub memory_mb: u64,
    pub devices: DeviceCount,
    pub arch: Architecture,
}

/// What the emulated GPUs are, and so what programs are compiled for to run on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Architecture {
    #[default]
    #[serde(rename = "sm_80")]
    Sm80,
    #[serde(rename = "sm_90")]
    Sm90,
}

impl Architecture {
    /// As nvcc writes it.
    pub fn sm(self) -> u32 {
        match self {
            Self::Sm80 => 80,
            Self::Sm90 => 90,
        }
    }

    pub fn limits(self) -> Limits {
        Limits::of(Capability::from_sm(self.sm())).expect("a known architecture")
    }
}

/// How many GPUs the program sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct DeviceCount(u8);

impl DeviceCount {
    pub fn get(self) -> usize {
        self.0.into()
    }
}

impl TryFrom<i64> for DeviceCount {
    type Error = String;

    fn try_from(count: i64) -> Result<Self, String> {
        match (1..=DeviceId::MOST as i64).contains(&count) {
            true => Ok(Self(count as u8)),
            false => Err(format!(
                "the emulator can have 1 to {} devices",
                DeviceId::MOST
            )),
        }
    }
}

impl Default for EmulatorSettings {
    fn default() -> Self {
        Self {
            workers: None,
            memory_mb: 4096,
            devices: DeviceCount(1),
            arch: Architecture::default(),
        }
    }
}

impl EmulatorSettings {
    pub fn workers(&self) -> usize {
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.workers
            .map_or_else(|| cores().min(POLITE_WORKERS), NonZeroUsize::get)
    }

    pub fn memory_bytes(&self) -> u64 {
        self.memory_mb.saturating_mul(1 << 20)
    }
}

/// Whether a run writes down its tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    None,
    Schedule,
}

/// What the parent asks of the child.
#[derive(Debug, Serialize, Deserialize)]
pub struct RunConfig {
    pub settings: EmulatorSettings,
    pub check_level: CheckLevel,
    pub trace: Option<TraceConfig>,
    pub lists_schedule: bool,
    #[serde(skip)]
    pub folder: PathBuf,
}

impl RunConfig {
    pub fn read(folder: &Path) -> io::Result<Self> {
        let config = serde_json::from_slice(&fs::read(folder.join(CONFIG))?)?;
        if let Ok(texts) = fs::read(folder.join(TEXTS)) {
            source::use_texts(serde_json::from_slice(&texts)?);
        }
        let folder = folder.to_owned();
        Ok(Self { folder, ..config })
    }

    /// It is only a picture, so the run goes on without it.
    pub fn save_schedule(&self, schedule: &Schedule) {
        let bytes = postcard::to_stdvec(schedule).unwrap_or_default();
        fs::write(self.folder.join(SCHEDULE), bytes).ok();
    }

    /// The launch that the parent wants captured, if any.
    pub fn wanted(&self) -> Option<Wanted> {
        serde_json::from_slice(&fs::read(self.folder.join(WANTED)).ok()?).ok()
    }

    pub fn save_taken(&self, taken: &Taken) -> io::Result<()> {
        taken.save(&self.folder.join(TAKEN))
    }

    /// The parent takes nothing less for proof that all of the program was watched.
    pub fn mark_finished(&self) {
        fs::rename(self.folder.join(RUNNING), self.folder.join(FINISHED)).ok();
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// These leave the verdict as it is.
    pub warnings: Vec<Finding>,
    /// Explains the last error that the program noticed itself, if the program then failed.
    /// It is a note, not a finding: the program was right to check.
    pub noticed: Option<Finding>,
}

impl Report {
    /// If it fails, the parent will know.
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        let draft = folder.join(process::id().to_string());
        let saved = fs::write(&draft, serde_json::to_vec(self)?)
            .and_then(|()| fs::rename(&draft, draft.with_extension(REPORT_ENDING)));
        saved.inspect_err(|_| {
            for mark in [RUNNING, FINISHED] {
                fs::remove_file(folder.join(mark)).ok();
            }
        })
    }

    /// A forked process repeats what had been found before the fork.
    fn merge(&mut self, other: Self) {
        for finding in other.findings {
            match self.findings.iter_mut().find(|it| it.merges_with(&finding)) {
                Some(known) => known.count = known.count.max(finding.count),
                None => self.findings.push(finding),
            }
        }
        if self.warnings.is_empty() {
            self.warnings = other.warnings;
        }
        self.noticed = self.noticed.take().or(other.noticed);
    }
}

/// The parent's side of one run. Dropping it removes the shared folder.
#[derive(Debug)]
pub struct EmulatedRun {
    folder: TempDir,
}

impl EmulatedRun {
    pub fn new(
        settings: &EmulatorSettings,
        check_level: CheckLevel,
        listing: Listing,
    ) -> io::Result<Self> {
        Self::prepare(settings, check_level, None, listing)
    }

    pub(super) fn traced(
        settings: &EmulatorSettings,
        check_level: CheckLevel,
        trace: Option<TraceConfig>,
    ) -> io::Result<Self> {
        Self::prepare(settings, check_level, trace, Listing::None)
    }

    fn prepare(
        settings: &EmulatorSettings,
        check_level: CheckLevel,
        trace: Option<TraceConfig>,
        listing: Listing,
    ) -> io::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("warpdeck-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()?;
        let config = RunConfig {
            settings: settings.clone(),
            check_level,
            trace,
            lists_schedule: listing == Listing::Schedule,
            folder: folder.path().to_owned(),
        };
        fs::write(config.folder.join(CONFIG), serde_json::to_vec(&config)?)?;
        fs::write(config.folder.join(RUNNING), "")?;
        Progress::create(folder.path());
        Ok(Self { folder })
    }

    /// Has names and types read from these texts, in place of their files.
    pub fn use_texts(&self, texts: &source::Texts) -> io::Result<()> {
        fs::write(self.folder.path().join(TEXTS), serde_json::to_vec(texts)?)
    }

    /// Has that launch captured, and the program ended after it.
    pub fn capture(&self, wanted: &Wanted) -> io::Result<()> {
        fs::write(self.folder.path().join(WANTED), serde_json::to_vec(wanted)?)
    }

    /// What came of [`Self::capture`]. None if the child could not say.
    pub fn taken(&self) -> Option<Taken> {
        Taken::read(&self.folder.path().join(TAKEN))
    }

    /// What runs `library`, a build for the emulator. The program's own arguments go after it.
    pub fn command(&self, library: &Path) -> Command {
        // Unlike our own path, this still names the same binary after an upgrade has replaced it.
        let mut command = Command::new(format!("/proc/{}/exe", process::id()));
        command.arg(SUBCOMMAND).arg(self.folder.path());
        command.arg(library).arg("--");
        command
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The launch that is running now, if one is. It reads a small file, so it can be asked often.
    pub fn progress(&self) -> Option<Progress> {
        Progress::read(self.folder.path())
    }

    pub fn schedule(&self) -> Option<Schedule> {
        postcard::from_bytes(&fs::read(self.folder.path().join(SCHEDULE)).ok()?).ok()
    }

    /// Whether the program came to `exit` or the end of `main`, with every finding saved.
    pub fn has_finished(&self) -> bool {
        self.folder.path().join(FINISHED).exists()
    }

    /// What the child had found when it ended, in whatever way. `code` is its exit code, if any.
    pub fn report(&self, code: Option<i32>) -> io::Result<Report> {
        let folder = self.folder.path();
        if !self.has_finished() && !folder.join(RUNNING).exists() {
            return Err(io::Error::other(format!(
                "the findings could not be saved in {}. Make room there, or set TMPDIR",
                folder.parent().unwrap_or(folder).display()
            )));
        }
        let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
        let mut files = files.collect::<io::Result<Vec<_>>>()?;
        files.retain(|file| file.extension() == Some(REPORT_ENDING.as_ref()));
        files.sort();
        let mut report = Report::default();
        for file in files {
            report.merge(serde_json::from_slice(&fs::read(file)?)?);
        }
        if code == Some(0) {
            report.noticed = None;
        } else {
            // A program that gives up early is not expected to tidy up.
            let findings = &mut report.findings;
            findings.retain(|finding| finding.kind != FindingKind::Leak);
        }
        Ok(report)
    }
}
