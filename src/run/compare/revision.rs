//! A project's files as they were at a git revision.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::compile::{Error, Overlays, is_source};
use crate::host::Environment;
use crate::launch::is_launch_file;

const OTHER_CODE: [&str; 8] = ["cuh", "h", "hpp", "hh", "hxx", "inl", "inc", "ptx"];

pub struct Revision<'a> {
    environment: &'a Environment,
    name: &'a str,
    root: PathBuf,
    commit: String,
}

impl<'a> Revision<'a> {
    /// In the repository that holds `file`.
    pub fn find(name: &'a str, file: &Path, environment: &'a Environment) -> Result<Self, Error> {
        let mut revision = Self {
            environment,
            name,
            root: file.parent().unwrap_or(file).to_owned(),
            commit: String::new(),
        };
        let shown = file.file_name().unwrap_or_default().display();
        let up = revision.git(&["rev-parse", "--show-cdup"]);
        let up = up.ok_or_else(|| {
            Error::Refused(format!(
                "{shown} is in no git repository, so it has no revision {name}"
            ))
        })?;
        // Unlike git's own name for the root, this keeps the links by which the user came.
        let folder = revision.root.clone();
        let depth = Path::new(OsStr::from_bytes(up.trim_ascii()))
            .components()
            .count();
        revision.root = folder.ancestors().nth(depth).unwrap_or(&folder).to_owned();
        let commit = (!name.starts_with('-')).then(|| {
            revision.git(&[
                "rev-parse",
                "--verify",
                "--quiet",
                &format!("{name}^{{commit}}"),
            ])
        });
        let commit = commit
            .flatten()
            .ok_or_else(|| Error::Refused(format!("git knows no revision {name}")))?;
        revision.commit = String::from_utf8_lossy(commit.trim_ascii()).into_owned();
        Ok(revision)
    }

    fn git(&self, arguments: &[impl AsRef<OsStr>]) -> Option<Vec<u8>> {
        let mut git = self.environment.command("git");
        git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
            .args(arguments);
        let output = git
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .output()
            .ok()?;
        output.status.success().then_some(output.stdout)
    }

    pub fn text(&self, file: &Path) -> Option<String> {
        let mut name = std::ffi::OsString::from(format!("{}:", self.commit));
        name.push(file.strip_prefix(&self.root).ok()?);
        let bytes = self.git(&["cat-file".as_ref(), "blob".as_ref(), name.as_os_str()])?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Refuses a file that it does not have.
    pub fn require(&self, file: &Path) -> Result<(), Error> {
        let (shown, name) = (file.file_name().unwrap_or_default().display(), self.name);
        let missing = || Error::Refused(format!("{shown} is not in the revision {name}"));
        self.text(file).map(drop).ok_or_else(missing)
    }

    /// Its code and launch files, where the saved ones or `unsaved` may differ. Data stays as it is now.
    pub fn overlays(&self, unsaved: &Overlays) -> Overlays {
        let changed = self.git(&[
            "diff-index",
            "--name-only",
            "--no-renames",
            "-z",
            &self.commit,
            "--",
        ]);
        let changed = changed.unwrap_or_default();
        let paths =
            (changed.split(|byte| *byte == 0)).map(|it| self.root.join(OsStr::from_bytes(it)));
        let is_code = |path: &PathBuf| {
            let ending = path.extension().unwrap_or_default();
            is_source(path) || is_launch_file(path) || OTHER_CODE.iter().any(|it| ending == *it)
        };
        let paths = paths.chain(unsaved.keys().cloned()).filter(is_code);
        let mut overlays = unsaved.clone();
        overlays.extend(paths.filter_map(|path| Some((path.clone(), self.text(&path)?.into()))));
        overlays
    }
}
