//! Holds back a project's settings that can run commands, until the user accepts them.

use std::io;
use std::path::{Path, PathBuf};

use crate::folders::Folders;
use crate::text::storage::write_private;

/// Every other section is held back, so that a new one is safe by default.
const HARMLESS: [&str; 3] = ["ui", "editor", "output"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// The user typed a command that builds this project, which is as much consent as `make`.
    Implied,
    /// The project was only opened.
    IfAccepted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Withheld {
    pub project: PathBuf,
    /// The sections held back, as TOML.
    pub text: String,
}

impl Trust {
    pub(super) fn withhold(
        self,
        sections: &mut toml::Table,
        project: &Path,
        folders: &Folders,
    ) -> Option<Withheld> {
        let mut risky = sections.clone();
        risky.retain(|name, _| !HARMLESS.contains(&name));
        let withheld = Withheld {
            project: project.to_owned(),
            text: risky.to_string(),
        };
        if self == Self::Implied || risky.is_empty() || withheld.record(folders).exists() {
            return None;
        }
        sections.retain(|name, _| !risky.contains_key(name));
        Some(withheld)
    }
}

impl Withheld {
    /// Accepts exactly this text in exactly this folder. Any change asks again.
    pub fn accept(&self, folders: &Folders) -> io::Result<()> {
        write_private(
            &self.record(folders),
            self.project.as_os_str().as_encoded_bytes(),
        )
    }

    fn record(&self, folders: &Folders) -> PathBuf {
        let parts = [
            self.project.as_os_str().as_encoded_bytes(),
            self.text.as_bytes(),
        ];
        folders
            .state
            .join("trusted-v1")
            .join(blake3::hash(&parts.join(&0)).to_hex().as_str())
    }
}
