//! Holds back settings that can run commands, until the user accepts them.

use std::io;
use std::path::{Path, PathBuf};

use super::ownership::Exposure;
use super::{Place, SettingsProblem};
use crate::folders::Folders;
use crate::text::storage::write_private;

/// Every other section is held back, so that a new one is safe by default.
const HARMLESS: [&str; 3] = ["ui", "editor", "output"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// The user typed a command that builds this project. That is consent to a file that only
    /// they can change, and to no other.
    Implied,
    /// The project was only opened.
    IfAccepted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Withheld {
    pub file: PathBuf,
    /// The sections held back, as TOML.
    pub text: String,
    /// How someone else could have written them, if so.
    pub exposure: Option<Exposure>,
}

impl Withheld {
    /// The sections of a file that can run commands, unless the user has accepted them.
    pub(super) fn of(file: &Path, sections: &toml::Table, folders: &Folders) -> Option<Self> {
        let mut risky = sections.clone();
        risky.retain(|name, _| !HARMLESS.contains(&name));
        let withheld = Self {
            file: file.to_owned(),
            text: risky.to_string(),
            exposure: None,
        };
        (!risky.is_empty() && !withheld.record(folders).exists()).then_some(withheld)
    }

    /// Accepts exactly this text in exactly this folder. Any change asks again.
    pub fn accept(&self, folders: &Folders) -> io::Result<()> {
        write_private(
            &self.record(folders),
            self.folder().as_os_str().as_encoded_bytes(),
        )
    }

    /// What to say where nobody can be asked.
    pub fn problem(&self) -> SettingsProblem {
        let headings = self.text.lines().filter(|line| line.starts_with('['));
        let why = self.exposure.as_ref().map(|why| format!(", and {why}"));
        let folder = self.folder().to_string_lossy().into_owned();
        SettingsProblem {
            place: Place {
                file: self.file.clone(),
                line: None,
            },
            message: format!(
                "{} can run commands{}. Read the file, then accept it with: warpdeck --trust {}",
                headings.collect::<Vec<_>>().join(" "),
                why.unwrap_or_default(),
                shlex::try_quote(&folder).unwrap_or_default()
            ),
        }
    }

    fn folder(&self) -> PathBuf {
        let folder = self.file.parent().unwrap_or(&self.file);
        folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
    }

    fn record(&self, folders: &Folders) -> PathBuf {
        let folder = self.folder();
        let parts = [folder.as_os_str().as_encoded_bytes(), self.text.as_bytes()];
        folders
            .state
            .join("trusted-v1")
            .join(blake3::hash(&parts.join(&0)).to_hex().as_str())
    }
}

pub(super) fn keep_harmless(sections: &mut toml::Table) {
    sections.retain(|name, _| HARMLESS.contains(&name));
}
