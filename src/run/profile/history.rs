//! Each kernel's last profile, kept so that the next can show what changed.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::folders::{Folders, create_private};
use crate::run::ncu::Profile;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    profiles: Vec<Profile>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Compared {
    pub now: Profile,
    pub before: Option<Profile>,
}

/// Pairs each profile with the last of its kernel in `source`, and remembers it in that one's place.
pub fn compare(profiles: Vec<Profile>, source: &Path, folders: &Folders) -> Vec<Compared> {
    let source = source.canonicalize().unwrap_or_else(|_| source.to_owned());
    let name = blake3::hash(source.as_os_str().as_encoded_bytes()).to_hex();
    let folder = folders.state.join("profiles");
    let file = folder.join(format!("{name:.32}.json"));
    let stored = fs::read(&file)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let stored = stored.filter(|stored: &Stored| stored.version == VERSION);
    let mut kept = stored.map(|stored| stored.profiles).unwrap_or_default();
    let pair = |now: &Profile| Compared {
        now: now.clone(),
        before: kept
            .iter()
            .find(|before| before.label == now.label)
            .cloned(),
    };
    let compared = profiles.iter().map(pair).collect();
    kept.retain(|before| profiles.iter().all(|now| now.label != before.label));
    kept.extend(profiles);
    // A full disk costs the next comparison, and need not cost this profile.
    let _ = store(kept, &folder, &file);
    compared
}

fn store(profiles: Vec<Profile>, folder: &Path, file: &Path) -> io::Result<()> {
    create_private(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&serde_json::to_vec(&Stored {
        version: VERSION,
        profiles,
    })?)?;
    Ok(draft.persist(file).map(drop)?)
}
