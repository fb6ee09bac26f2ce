//! Writes a choice made in the IDE to a settings file, and keeps the user's comments.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use toml_edit::DocumentMut;

use super::ownership::Keepers;
use super::{FORMAT_VERSION, Layer, USER_FILE, Withheld, file, ownership};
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
        let path = self.layer.path(folders, project);
        self.rewrite(&path, folders)
            .with_context(|| format!("cannot change {}", path.display()))
    }

    fn rewrite(&self, path: &Path, folders: &Folders) -> anyhow::Result<()> {
        // People link their settings from a dotfiles folder; replace the file, not the link.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        for path in [path, &target] {
            if let Ok(metadata) = path.symlink_metadata() {
                ownership::require_own(path, &metadata)?;
            }
        }
        let before = file::text_of(path)?;
        let after = self.applied_to(&before)?;
        replace(&target, &after)?;
        // What the user has just chosen needs no further consent, but the other lines still may.
        let withheld = |text| {
            let file = file::read_text(path, Ok(text), &mut Vec::new());
            Withheld::of(path, &file.sections, folders)
        };
        let asks =
            self.layer == Layer::Project || ownership::check(path, Keepers::UserAndRoot).is_err();
        if let (true, None, Some(own)) = (asks, withheld(before), withheld(after)) {
            own.accept(folders)?;
        }
        Ok(())
    }

    fn applied_to(&self, text: &str) -> anyhow::Result<String> {
        let mut document: DocumentMut = file::respelled(text).parse()?;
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
        Ok(document.to_string())
    }
}

fn replace(target: &Path, text: &str) -> io::Result<()> {
    let folder = target.parent().unwrap_or(Path::new("."));
    create_private(folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    new.write_all(text.as_bytes())?;
    if let Ok(old) = target.metadata() {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.persist(target)?;
    Ok(())
}

/// The user's settings file, made from a commented template if there is none.
pub fn prepare_user_file(folders: &Folders) -> io::Result<PathBuf> {
    let path = folders.config.join(USER_FILE);
    if !path.try_exists()? {
        write_private(&path, include_bytes!("template.toml"))?;
    }
    Ok(path)
}
