//! The solutions in a file or a folder, and the exercise that each is for.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use ignore::WalkBuilder;

use super::Pack;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Submission {
    /// The first folder on the way to it or, if it lies at the top under a name of its own, that name.
    pub student: Option<String>,
    /// Its place in the pack.
    pub exercise: usize,
    pub file: PathBuf,
}

#[derive(Debug, Default)]
pub struct Submissions {
    /// By student, and then in the pack's order.
    pub found: Vec<Submission>,
    /// What a grader should know was passed over, and why.
    pub skipped: Vec<(PathBuf, String)>,
}

impl Submissions {
    /// With `only`, a file that is not named after an exercise is taken to be for that one.
    pub fn find(path: &Path, pack: &Pack, only: Option<usize>) -> anyhow::Result<Self> {
        let metadata = path
            .metadata()
            .with_context(|| format!("cannot read {}", path.display()))?;
        if metadata.is_dir() {
            return Ok(Self::under(path, pack, only));
        }
        ensure!(
            metadata.is_file(),
            "{} is not a file or a folder",
            path.display()
        );
        let exercise = only.or(pack.solved_by(path)).with_context(|| {
            format!(
                "{} is not named after an exercise: say which with --exercise",
                path.display()
            )
        })?;
        let found = vec![Submission {
            student: None,
            exercise,
            file: path.to_owned(),
        }];
        Ok(Self {
            found,
            skipped: Vec::new(),
        })
    }

    fn under(folder: &Path, pack: &Pack, only: Option<usize>) -> Self {
        let mut all = Self::default();
        // A student's .gitignore must not hide their work.
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(false)
            .hidden(true)
            .sort_by_file_name(Ord::cmp);
        for entry in walk.build() {
            match entry.map(ignore::DirEntry::into_path) {
                Ok(file)
                    if file
                        .extension()
                        .is_some_and(|it| it.eq_ignore_ascii_case("cu")) =>
                {
                    all.add(file, folder, pack, only);
                }
                Ok(_) => {}
                Err(error) => all.skipped.push((folder.to_owned(), error.to_string())),
            }
        }
        all.found.sort();
        all
    }

    fn add(&mut self, file: PathBuf, folder: &Path, pack: &Pack, only: Option<usize>) {
        let named = pack.solved_by(&file);
        let Some(exercise) = named.or(only) else {
            return self
                .skipped
                .push((file, "it is not named after an exercise".to_owned()));
        };
        let within = file.strip_prefix(folder).ok().and_then(Path::parent);
        let own_name = file.file_stem().filter(|_| named.is_none());
        let student = within.and_then(|it| it.iter().next()).or(own_name);
        let student = student.map(|it| it.to_string_lossy().into_owned());
        if only.is_none_or(|only| only == exercise) {
            self.found.push(Submission {
                student,
                exercise,
                file,
            });
        }
    }
}
