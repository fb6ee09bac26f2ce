//! Finds a theme by name, among the user's own and the built-in ones.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, bail};

use super::{ColourDepth, Theme, textmate};
use crate::folders::Folders;

pub const DEFAULT: &str = "dark";
pub const HIGH_CONTRAST: &str = "high-contrast";
const EXTENSION: &str = ".tmTheme";

const BUILT_IN: [(&str, &[u8]); 3] = [
    (DEFAULT, include_bytes!("../../themes/dark.tmTheme")),
    ("light", include_bytes!("../../themes/light.tmTheme")),
    (
        HIGH_CONTRAST,
        include_bytes!("../../themes/high-contrast.tmTheme"),
    ),
];

fn own_folder(folders: &Folders) -> PathBuf {
    folders.config.join("themes")
}

pub fn names(folders: &Folders) -> Vec<String> {
    let files = fs::read_dir(own_folder(folders))
        .into_iter()
        .flatten()
        .flatten();
    let own = files.filter_map(|file| {
        Some(
            file.file_name()
                .to_str()?
                .strip_suffix(EXTENSION)?
                .to_owned(),
        )
    });
    let all: BTreeSet<String> = BUILT_IN
        .iter()
        .map(|(name, _)| (*name).to_owned())
        .chain(own)
        .collect();
    all.into_iter().collect()
}

/// The theme called `name`, or the terminal's own colours where it has too few for a theme.
pub fn load(name: &str, depth: ColourDepth, folders: &Folders) -> anyhow::Result<Theme> {
    match depth {
        ColourDepth::None => return Ok(Theme::monochrome()),
        ColourDepth::Sixteen => return Ok(Theme::sixteen_colours()),
        ColourDepth::Palette | ColourDepth::True => {}
    }
    let path = own_folder(folders).join(format!("{name}{EXTENSION}"));
    let built_in = BUILT_IN.iter().find(|(known, _)| *known == name);
    let bytes = match (fs::read(&path), built_in) {
        (Ok(own), _) => own,
        (Err(_), Some((_, bytes))) => bytes.to_vec(),
        (Err(error), None) if error.kind() == io::ErrorKind::NotFound => {
            bail!(
                "there is no theme \"{name}\"; choose one of {}",
                names(folders).join(", ")
            )
        }
        (Err(error), None) => return Err(error).context(path.display().to_string()),
    };
    textmate::parse(&bytes).with_context(|| format!("{} is not a theme", path.display()))
}
