//! How an emulated program is started, and how it tells its parent what it found.
//!
//! The two share a private folder, which needs no inherited descriptor and outlives a killed
//! child. The parent writes its configuration there, and the child replaces the report whenever it changes.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{io, process, thread};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::findings::source;
use super::trace::TraceConfig;
use super::{Finding, FindingKind};

pub const EMULATION_NOTICE: &str = "Emulated on the CPU: timings are not a GPU's";
/// The hidden subcommand that is the child.
pub const SUBCOMMAND: &str = "emulate";

const CONFIG: &str = "config.json";
const TEXTS: &str = "texts.json";
const REPORT: &str = "report.json";
/// Other people use the machine too.
const POLITE_WORKERS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EmulatorSettings {
    /// How many cores run blocks. By default those that we may use, but at most 4.
    pub workers: Option<NonZeroUsize>,
    /// The emulated GPU's memory. An allocation past it fails with "out of memory".
    pub memory_mb: u64,
}

impl Default for EmulatorSettings {
    fn default() -> Self {
        Self {
            workers: None,
            memory_mb: 4096,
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

/// How closely a run is watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CheckLevel {
    /// Bad accesses, ignored errors and deadlocks.
    Basic,
    /// Also races, reads of unwritten memory, divergent barriers and leaks.
    Full,
}

/// What the parent asks of the child.
#[derive(Debug, Serialize, Deserialize)]
pub struct RunConfig {
    pub settings: EmulatorSettings,
    pub check_level: CheckLevel,
    pub trace: Option<TraceConfig>,
    #[serde(skip)]
    pub folder: PathBuf,
}

impl RunConfig {
    pub fn read(folder: &Path) -> io::Result<Self> {
        let config = serde_json::from_slice(&fs::read(folder.join(CONFIG))?)?;
        if let Ok(texts) = fs::read(folder.join(TEXTS)) {
            source::TEXTS.set(serde_json::from_slice(&texts)?).ok();
        }
        let folder = folder.to_owned();
        Ok(Self { folder, ..config })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Explains the last error that the program noticed itself, if the program then failed.
    /// It is a note, not a finding: the program was right to check.
    pub noticed: Option<Finding>,
}

impl Report {
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        let whole = folder.join("report.new");
        fs::write(&whole, serde_json::to_vec(self)?)?;
        fs::rename(whole, folder.join(REPORT))
    }
}

/// The parent's side of one run. Dropping it removes the shared folder.
#[derive(Debug)]
pub struct EmulatedRun {
    folder: TempDir,
}

impl EmulatedRun {
    pub fn new(settings: &EmulatorSettings, check_level: CheckLevel) -> io::Result<Self> {
        Self::traced(settings, check_level, None)
    }

    pub(super) fn traced(
        settings: &EmulatorSettings,
        check_level: CheckLevel,
        trace: Option<TraceConfig>,
    ) -> io::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("warpdeck-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()?;
        let config = RunConfig {
            settings: settings.clone(),
            check_level,
            trace,
            folder: folder.path().to_owned(),
        };
        fs::write(config.folder.join(CONFIG), serde_json::to_vec(&config)?)?;
        Ok(Self { folder })
    }

    /// Has names and types read from these texts, in place of their files.
    pub fn use_texts(&self, texts: &source::Texts) -> io::Result<()> {
        fs::write(self.folder.path().join(TEXTS), serde_json::to_vec(texts)?)
    }

    /// The program and arguments that run `library`, a build for the emulator.
    pub fn command(
        &self,
        library: &Path,
        args: &[impl Clone + Into<OsString>],
    ) -> (PathBuf, Vec<OsString>) {
        let folder = self.folder.path();
        let mut all: Vec<OsString> = vec![SUBCOMMAND.into(), folder.into(), library.into()];
        all.push("--".into());
        all.extend(args.iter().cloned().map(Into::into));
        // Unlike our own path, this still names the same binary after an upgrade has replaced it.
        (format!("/proc/{}/exe", process::id()).into(), all)
    }

    /// What the child had found when it ended, in whatever way. `code` is its exit code, if any.
    pub fn report(&self, code: Option<i32>) -> io::Result<Report> {
        let mut report: Report = match fs::read(self.folder.path().join(REPORT)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Report::default(),
            bytes => serde_json::from_slice(&bytes?)?,
        };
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
