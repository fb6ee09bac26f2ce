//! The captured kernel's PTX, and its source where there is one.

use std::fs;
use std::path::{Path, PathBuf};

use super::fatbin;
use super::format::Saved;

/// Where the compilers that a Python process runs keep what they make.
#[derive(Clone, Debug, Default)]
pub struct Caches {
    pub triton: Option<PathBuf>,
}

/// `image` is what the program gave the driver.
pub fn ptx(image: &[u8], saved: &Saved, caches: &Caches) -> Option<String> {
    let has_kernel = |bytes: &[u8]| {
        let text = String::from_utf8_lossy(bytes);
        let text = text.trim_end_matches('\0');
        let is_it = |rest: &str| rest.trim_start().starts_with('(');
        let entry = format!(".entry {}", saved.symbol);
        text.split(&entry)
            .skip(1)
            .any(is_it)
            .then(|| text.to_owned())
    };
    if fatbin::is_fatbin(image) {
        let mut all = fatbin::ptx_in(image);
        all.sort_by_key(|(sm, _)| (*sm > saved.sm, sm.abs_diff(saved.sm)));
        return all.iter().find_map(|(_, text)| has_kernel(text));
    }
    if !image.starts_with(b"\x7fELF") {
        return has_kernel(image);
    }
    let cubin = tritons_cubin(image, &saved.symbol, caches.triton.as_ref()?)?;
    has_kernel(&fs::read(cubin.with_extension("ptx")).ok()?)
}

/// Its cache has a folder for each kernel and each set of constants, with a file for each stage.
fn tritons_cubin(image: &[u8], symbol: &str, cache: &Path) -> Option<PathBuf> {
    // It cuts a long name short.
    let name = format!("{symbol:.150}.cubin");
    let folders = fs::read_dir(cache).ok()?.flatten();
    (folders.map(|folder| folder.path().join(&name)))
        .find(|file| fs::read(file).is_ok_and(|bytes| bytes.starts_with(image)))
}
