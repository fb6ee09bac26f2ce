//! Merges findings, and keeps the parent's copy of them current: the process may die at any time.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::emulator::{Finding, Report};

/// Names an ignored error, which the program may yet ask for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct IgnoredError(usize);

struct Row {
    /// Its count is 0 once the program has asked for the error.
    finding: Finding,
    /// For an ignored error, what the program should have done.
    cure: Option<&'static str>,
}

pub struct Log {
    folder: PathBuf,
    rows: Vec<Row>,
    noticed: Option<Finding>,
    saved: Report,
}

impl Log {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            rows: Vec::new(),
            noticed: None,
            saved: Report::default(),
        }
    }

    pub fn add(&mut self, finding: Finding) {
        self.merge(finding, None);
    }

    /// How often each finding has been made so far.
    pub fn counts(&self) -> Vec<u64> {
        self.rows.iter().map(|row| row.finding.count).collect()
    }

    /// Those that have been added since, once each.
    pub fn added_since(&self, counts: &[u64]) -> Vec<Finding> {
        let rows = self
            .rows
            .iter()
            .zip(counts.iter().chain(std::iter::repeat(&0)));
        let added = rows.filter(|(row, count)| row.cure.is_none() && row.finding.count > **count);
        added
            .map(|(row, _)| Finding {
                count: 1,
                ..row.finding.clone()
            })
            .collect()
    }

    pub fn ignore(&mut self, error: Finding, cure: &'static str) -> IgnoredError {
        self.merge(error, Some(cure))
    }

    /// The program has asked for the error after all.
    pub fn pardon(&mut self, ticket: IgnoredError) {
        let row = &mut self.rows[ticket.0];
        row.finding.count = 0;
        let error = Finding {
            count: 1,
            ..row.finding.clone()
        };
        self.notice(error);
    }

    pub fn notice(&mut self, error: Finding) {
        self.noticed = Some(error);
        self.save();
    }

    fn merge(&mut self, finding: Finding, cure: Option<&'static str>) -> IgnoredError {
        let same = |row: &Row| row.finding.merges_with(&finding);
        let index = self.rows.iter().position(same).unwrap_or(self.rows.len());
        if index == self.rows.len() {
            self.rows.push(Row { finding, cure });
            self.save();
            return IgnoredError(index);
        }
        // A fault in a long loop must not cost a write each time round.
        match &mut self.rows[index].finding {
            pardoned if pardoned.count == 0 => *pardoned = finding,
            known => {
                known.count += 1;
                if known.count.is_power_of_two() {
                    self.save();
                }
            }
        }
        IgnoredError(index)
    }

    pub fn save(&mut self) {
        let standing = self.rows.iter().filter(|row| row.finding.count > 0);
        let (warnings, findings) = standing
            .map(Row::to_finding)
            .partition(|it| it.kind.is_warning());
        let report = Report {
            findings,
            warnings,
            noticed: self.noticed.clone(),
        };
        if report == self.saved {
            return;
        }
        if let Err(error) = report.save(&self.folder) {
            let folder = self.folder.display();
            let mut text = format!("warpdeck: cannot save the findings in {folder}: {error}\n");
            text.extend(report.findings.iter().map(|found| found.text() + "\n"));
            io::stderr().write_all(text.as_bytes()).ok();
            // SAFETY: it takes no pointers.
            unsafe { libc::_exit(super::GAVE_UP) }
        }
        self.saved = report;
    }
}

impl Row {
    fn to_finding(&self) -> Finding {
        let mut finding = self.finding.clone();
        if let Some(cure) = self.cure {
            finding.message += &format!(" The program ignored this error: {cure}.");
        }
        finding
    }
}
