//! What `warpdeck learn check` prints and writes.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::print_line;
use crate::cli::program::print_diagnostics;
use crate::lessons::class::{Gradebook, Submission, Submissions};
use crate::lessons::{Pack, Verdict};
use crate::text::storage::real_path;
use crate::words::without_controls;

/// A file that is known to be writable, before the grading that fills it.
pub struct Output(PathBuf);

impl Output {
    pub fn prepare(path: &Path, inputs: &[&Path]) -> anyhow::Result<Self> {
        let is_input = inputs.iter().any(|it| real_path(it) == real_path(path));
        ensure!(
            !is_input,
            "{} is being read: write to another file",
            path.display()
        );
        let (output, is_new) = (Self(path.to_owned()), path.symlink_metadata().is_err());
        output.with_file(false, |_| {
            if is_new {
                fs::remove_file(path)
            } else {
                Ok(())
            }
        })?;
        Ok(output)
    }

    pub fn write(&self, bytes: &[u8]) -> anyhow::Result<()> {
        self.with_file(true, |mut file| file.write_all(bytes))
    }

    /// Grades are private.
    fn with_file(
        &self,
        empties: bool,
        work: impl FnOnce(File) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let mut options = File::options();
        options
            .write(true)
            .create(true)
            .truncate(empties)
            .mode(0o600);
        (options.open(&self.0).and_then(work)).with_context(|| format!("cannot write {self}"))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(out)
    }
}

pub fn document(
    pack: &Pack,
    seed: u32,
    all: &Submissions,
    graded: &[(&Submission, &Verdict)],
    book: &Gradebook,
) -> Value {
    let results = graded.iter().map(|(submission, verdict)| {
        let exercise = &pack.exercises[submission.exercise];
        let cases = verdict.cases.iter().zip(exercise.points.shares(verdict));
        let cases = cases.map(|(case, (points, most))| {
            json!({
                "case": case.name, "status": case.status, "points": points, "max_points": most,
                "message": case.explanation,
            })
        });
        json!({
            "student": all.hand_ins[submission.hand_in].student(),
            "exercise": exercise.name,
            "file": submission.shown.to_string_lossy(),
            "passed": verdict.is_pass(),
            "status": verdict.status,
            "case": verdict.case,
            "line": verdict.line,
            "message": verdict.message,
            "output": verdict.printed,
            "points": exercise.points.earned(verdict),
            "max_points": exercise.points.total(),
            "counts": submission.counts,
            "cases": Vec::from_iter(cases),
        })
    });
    let students = book.rows.iter().map(|row| {
        let missing = row.marks.iter().filter(|it| it.verdict.is_none());
        json!({
            "name": row.person.name, "id": row.person.id, "email": row.person.email,
            "points": row.points(), "max_points": book.most_points(), "notes": row.notes,
            "missing": Vec::from_iter(missing.map(|it| &it.exercise.name)),
        })
    });
    let skipped = all.skipped.iter();
    let skipped = skipped.map(|(file, why)| json!({ "file": file.to_string_lossy(), "why": why }));
    json!({
        "pack": pack.name,
        "seed": seed,
        "results": Vec::from_iter(results),
        "students": Vec::from_iter(students),
        "skipped": Vec::from_iter(skipped),
    })
}

/// A line for each student.
pub fn print_table(book: &Gradebook) -> io::Result<()> {
    let most = format!("Of {}", book.most_points());
    let heading = ["Student".to_owned(), most, String::new()];
    let rows = book.rows.iter().map(|row| {
        let name = without_controls(&row.person.name).to_string();
        [name, row.points().to_string(), row.remarks()]
    });
    let rows = Vec::from_iter([heading].into_iter().chain(rows));
    let widest = |column: usize| rows.iter().map(|it| it[column].width()).max().unwrap_or(0);
    let (names, digits) = (widest(0), widest(1));
    print_line("")?;
    rows.iter().try_for_each(|[name, points, remarks]| {
        let gap = " ".repeat(names - name.width());
        print_line(format!("{name}{gap}  {points:>digits$}  {remarks}").trim_end())
    })
}

pub fn print(submission: &Submission, verdict: &Verdict) -> io::Result<()> {
    let word = if verdict.is_pass() { "PASS" } else { "FAIL" };
    let (file, headline) = (submission.shown.display(), verdict.headline());
    print_line(&format!("{word} {file}: {headline}"))?;
    if !verdict.is_pass() {
        print_line(&format!("     {}", verdict.explanation()))?;
    }
    for line in verdict.printed.lines() {
        print_line(&format!("     printed: {line}"))?;
    }
    print_diagnostics(&mut io::stdout(), &verdict.diagnostics)
}
