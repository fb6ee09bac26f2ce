//! Unpacks a zip that nobody has vouched for.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use zip::ZipArchive;

const MOST_ENTRIES: usize = 100_000;
/// No source is larger, so the rest of a report or a program is left out.
const MOST_OF_A_FILE: u64 = (4 << 20) + 1;

pub fn is_zip(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("zip"))
}

/// Writes only plain files, only under `folder`, and at most `megabytes` of them. Gives the
/// entries that it could not write, with the reasons.
pub fn unpack(zip: &Path, folder: &Path, megabytes: u64) -> anyhow::Result<Vec<(PathBuf, String)>> {
    let mut archive = ZipArchive::new(File::open(zip)?).context("it is not a whole zip file")?;
    ensure!(
        archive.len() <= MOST_ENTRIES,
        "it has more than {MOST_ENTRIES} files"
    );
    let (mut room, mut skipped) = (megabytes << 20, Vec::new());
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        // Macs write UTF-8 and do not say so. Windows may part folders with a backslash.
        let name = str::from_utf8(entry.name_raw()).unwrap_or(entry.name());
        let parts = name.split(['/', '\\']).filter(|it| !["", "."].contains(it));
        let (path, is_folder) = (PathBuf::from_iter(parts), name.ends_with(['/', '\\']));
        drop(entry);
        if path.iter().any(|it| it == "..") {
            skipped.push((path, "its path leads out of the zip".to_owned()));
            continue;
        }
        let is_whole = is_zip(&path) || path.extension().is_some_and(|it| it == "yml");
        let most = if is_whole {
            room
        } else {
            MOST_OF_A_FILE.min(room)
        };
        let mut write = |to: PathBuf| -> anyhow::Result<u64> {
            if is_folder {
                return Ok(fs::create_dir_all(to).map(|()| 0)?);
            }
            let mut entry = archive.by_index(index)?.take(most);
            fs::create_dir_all(to.parent().unwrap_or(folder))?;
            let copied = io::copy(&mut entry, &mut File::create_new(&to)?);
            Ok(copied.inspect_err(|_| drop(fs::remove_file(&to)))?)
        };
        match write(folder.join(&path)) {
            Ok(bytes) => room -= bytes,
            Err(error) if is_for_want_of_room(&error) => return Err(error),
            Err(error) => skipped.push((path, format!("it cannot be unpacked: {error}"))),
        }
        ensure!(room > 0, "it holds more than {megabytes} MiB");
    }
    Ok(skipped)
}

fn is_for_want_of_room(error: &anyhow::Error) -> bool {
    use io::ErrorKind::{QuotaExceeded, StorageFull};
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    matches!(kind, Some(StorageFull | QuotaExceeded))
}
