//! Copies one student's files to a folder of their own, which is all that the compiler sees.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::class::Submission;
use super::{Status, Verdict, unit};
use crate::cxx::included_names;
use crate::text::storage::{self, real_path};
use crate::words::{line_number, with_line_feeds};

const MOST_FILES: usize = 150;
const MOST_BYTES: u64 = 4 << 20;

pub struct Staged {
    pub file: PathBuf,
    pub text: String,
    /// Each copy, with its original.
    originals: Vec<(PathBuf, PathBuf)>,
    own_files: BTreeSet<PathBuf>,
}

impl Staged {
    /// An error is the verdict on a hand-in that cannot be copied.
    pub fn new(submission: &Submission, folder: &Path) -> Result<Self, Box<Verdict>> {
        let mut file = folder.join(&submission.name);
        if unit::name_of(&file).is_none() {
            file.set_file_name("solution.cu");
        }
        let text = copy(&submission.file, &file).map_err(|why| Verdict::unreadable(&why))?;
        let mut originals = vec![(file.clone(), submission.file.clone())];
        let mut others = Vec::from_iter(submission.own_files.iter());
        others.retain(|it| *it.0 != submission.name);
        // The nearest first, since a whole build folder may have come along.
        others.sort_by_key(|it| {
            (
                it.0.parent() != submission.name.parent(),
                it.0.iter().count(),
            )
        });
        for (name, original) in others.into_iter().take(MOST_FILES) {
            // If it is needed, the compiler says that it is missing.
            if copy(original, &folder.join(name)).is_ok() {
                originals.push((folder.join(name), original.clone()));
            }
        }
        Ok(Self {
            file,
            text,
            originals,
            own_files: submission
                .own_files
                .values()
                .map(|it| real_path(it))
                .collect(),
        })
    }

    pub fn original(&self, copy: &Path) -> Option<&Path> {
        let found = self.originals.iter().find(|it| it.0 == copy);
        found.map(|it| it.1.as_path())
    }

    /// The verdict, if an `#include` reaches a file that is neither the student's nor `public`.
    /// The builder follows the same lines itself, with the user's rights, so this comes first.
    pub fn foreign_include(&self, searched: &[PathBuf], public: &[PathBuf]) -> Option<Verdict> {
        let (mut waiting, mut seen) = (vec![self.file.clone()], BTreeSet::new());
        while let Some(file) = waiting.pop() {
            let text = fs::read_to_string(&file).unwrap_or_default();
            for span in included_names(text.as_bytes()) {
                let name = text.get(span.start + 1..span.end - 1).unwrap_or_default();
                let is_quoted = text.as_bytes()[span.start] == b'"';
                let beside = file.parent().filter(|_| is_quoted).into_iter();
                let whole = Path::new(name).is_absolute().then_some(Path::new("/"));
                let folders = beside
                    .chain(searched.iter().map(PathBuf::as_path))
                    .chain(whole);
                let look_in =
                    |folder: &Path| Some(real_path(&folder.join(name))).filter(|it| it.is_file());
                let is_foreign = match { folders }.find_map(look_in) {
                    Some(found) if self.original(&found).is_some() => {
                        waiting.extend(seen.insert(found.clone()).then_some(found));
                        false
                    }
                    Some(found) => !public.iter().any(|it| found.starts_with(it)),
                    // It would not compile anyway, and this says why.
                    None => (self
                        .original(&file)
                        .and_then(Path::parent)
                        .and_then(look_in))
                    .is_some_and(|it| is_quoted && !self.own_files.contains(&it)),
                };
                if is_foreign {
                    let message = format!("It includes {name}, which is no part of this hand-in.");
                    return Some(Verdict {
                        line: (file == self.file).then(|| line_number(&text, span.start) as u32),
                        ..Verdict::new(Status::Forbidden, message)
                    });
                }
            }
        }
        None
    }
}

/// As UTF-8 with line feeds, however it was saved.
fn copy(from: &Path, to: &Path) -> anyhow::Result<String> {
    let is_large = from.metadata().is_ok_and(|it| it.len() > MOST_BYTES);
    anyhow::ensure!(!is_large, "it is larger than {} MiB", MOST_BYTES >> 20);
    let text = with_line_feeds(&storage::load(from, None)?.text);
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::write(to, &text)?;
    Ok(text)
}
