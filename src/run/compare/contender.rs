//! One of the two things that are compared, as the user names it.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::compile::{Overlays, is_source};
use crate::launch::headings::{Heading, Headings};
use crate::launch::{LaunchFile, is_launch_file, text_of};

/// It is written `FILE:KERNEL@REVISION`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contender {
    /// A launch file, or a source.
    pub file: PathBuf,
    /// For a launch file, it runs in place of the file's own.
    pub kernel: Option<String>,
    pub revision: Option<String>,
}

impl Contender {
    pub fn of(file: impl Into<PathBuf>) -> Self {
        Self {
            file: file.into(),
            kernel: None,
            revision: None,
        }
    }

    /// `first` is what this one is compared with. It gives whatever `text` leaves out, and then a
    /// bare word is a kernel if `is_kernel` says so, and else a revision.
    pub fn parse(
        text: &str,
        first: Option<&Self>,
        is_kernel: impl Fn(&str) -> bool,
    ) -> Result<Self, String> {
        let is_file = |text: &str| Path::new(text).is_file();
        let mut ends = text
            .match_indices([':', '@'])
            .map(|it| it.0)
            .chain([text.len()]);
        let (base, rest) = match (ends.rfind(|&end| is_file(&text[..end])), first) {
            (Some(end), _) => (Self::of(&text[..end]), &text[end..]),
            (None, first) => {
                // git's own way to name a file at a revision.
                if let Some((revision, file)) = text.split_once(':').filter(|it| is_file(it.1)) {
                    return Self::parse(&format!("{file}@{revision}"), None, is_kernel);
                }
                let name = Path::new(text.split([':', '@']).next().unwrap_or_default());
                let looks_like_file = is_launch_file(name)
                    || is_source(name)
                    || name.extension() == Some("cuh".as_ref());
                let first = first.filter(|_| !looks_like_file && !text.is_empty());
                let first = first.ok_or_else(|| format!("there is no file {}", name.display()))?;
                (
                    Self {
                        revision: None,
                        ..first.clone()
                    },
                    text,
                )
            }
        };
        let (kernel, revision) = match rest.split_once('@') {
            Some((kernel, revision)) => (kernel, revision),
            None if rest.starts_with(':') || is_kernel(rest) => (rest, ""),
            None => ("", rest),
        };
        let given = |text: &str| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
        Ok(Self {
            kernel: given(kernel.strip_prefix(':').unwrap_or(kernel)).or(base.kernel),
            revision: given(revision),
            file: base.file,
        })
    }
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.file.file_name().unwrap_or_default().display().fmt(f)?;
        self.kernel.iter().try_for_each(|it| write!(f, ":{it}"))?;
        self.revision.iter().try_for_each(|it| write!(f, "@{it}"))
    }
}

/// The kernels of a source, or of a launch file's source.
pub fn kernels_of(file: &Path) -> Vec<String> {
    let overlays = Overlays::new();
    let source = match is_launch_file(file) {
        true => LaunchFile::read(file, &overlays)
            .ok()
            .and_then(|it| it.source),
        false => Some(file.to_owned()),
    };
    let text = source.and_then(|it| text_of(&it, &overlays, 16).ok());
    Headings::of(&text.unwrap_or_default())
        .kernels()
        .map(Heading::path)
        .collect()
}
