//! Writes a choice made in the IDE to a settings file, and keeps the user's comments.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use toml_edit::DocumentMut;

use super::{FORMAT_VERSION, Layer, Trust, USER_FILE, file};
use crate::folders::{Folders, create_private};
use crate::text::storage::write_private;

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    layer: Layer,
    section: &'static str,
    /// A key with no value is removed.
    values: Vec<(&'static str, Option<toml::Value>)>,
}

impl Change {
    pub fn new(layer: Layer, section: &'static str) -> Self {
        Self {
            layer,
            section,
            values: Vec::new(),
        }
    }

    pub fn set(mut self, key: &'static str, value: impl Into<toml::Value>) -> Self {
        self.values.push((key, Some(value.into())));
        self
    }

    pub fn unset(mut self, key: &'static str) -> Self {
        self.values.push((key, None));
        self
    }

    pub fn write(&self, folders: &Folders, project: &Path) -> anyhow::Result<()> {
        let withheld = || super::load(folders, project, Trust::IfAccepted).withheld;
        let was_trusted = withheld().is_none();
        let path = self.layer.path(folders, project);
        self.rewrite(&path)
            .with_context(|| format!("cannot change {}", path.display()))?;
        // What the user has just chosen needs no further consent.
        if let Some(own) = withheld().filter(|_| was_trusted) {
            own.accept(folders)?;
        }
        Ok(())
    }

    fn rewrite(&self, path: &Path) -> anyhow::Result<()> {
        let mut document: DocumentMut = file::text_of(path)?.parse()?;
        document
            .entry("version")
            .or_insert(toml_edit::value(FORMAT_VERSION));
        let section = document
            .entry(self.section)
            .or_insert(toml_edit::table())
            .as_table_like_mut();
        let section = section.with_context(|| format!("{} is not a section", self.section))?;
        for (key, value) in &self.values {
            match value {
                Some(value) => {
                    let old = section.entry(key).or_insert(toml_edit::Item::None);
                    let mut new: toml_edit::Value = value.to_string().parse()?;
                    if let Some(old) = old.as_value() {
                        *new.decor_mut() = old.decor().clone();
                    }
                    *old = new.into();
                }
                None => drop(section.remove(key)),
            }
        }
        // People link their settings from a dotfiles folder; replace the file, not the link.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = target.parent().unwrap_or(Path::new("."));
        create_private(folder)?;
        let mut new = tempfile::NamedTempFile::new_in(folder)?;
        new.write_all(document.to_string().as_bytes())?;
        if let Ok(old) = target.metadata() {
            new.as_file().set_permissions(old.permissions())?;
        }
        new.persist(target)?;
        Ok(())
    }
}

/// The user's settings file, made from a commented template if there is none.
pub fn prepare_user_file(folders: &Folders) -> io::Result<PathBuf> {
    let path = folders.config.join(USER_FILE);
    if !path.try_exists()? {
        write_private(&path, include_bytes!("template.toml"))?;
    }
    Ok(path)
}
