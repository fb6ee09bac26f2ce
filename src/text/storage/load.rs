//! Reading a file as text, or refusing it quickly.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Digest, Encoding, Flaw, Format};

const MAX_SIZE: u64 = 64 << 20;
/// A NUL this near the start makes a file binary, as it does for git.
const SNIFFED: u64 = 8000;
/// The kernel's own limit on a chain of symbolic links.
const MAX_LINKS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loaded {
    /// With its own line endings, and with no BOM.
    pub text: String,
    pub format: Format,
    pub digest: Digest,
    /// With a flaw, the text must not be saved.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("there is no such file")]
    Missing,
    #[error("it is a folder")]
    Folder,
    #[error("it is a device, a pipe or a socket")]
    Special,
    #[error("it is a binary file")]
    Binary,
    #[error("it has {} MiB, and the limit is {} MiB", .0.div_ceil(1 << 20), MAX_SIZE >> 20)]
    TooLarge(u64),
    #[error("you have no permission to read it")]
    Forbidden,
    #[error("{0}")]
    Other(String),
}

impl From<io::Error> for LoadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            io::ErrorKind::PermissionDenied => Self::Forbidden,
            _ => Self::Other(error.to_string()),
        }
    }
}

pub fn load(path: &Path, encoding: Option<&'static Encoding>) -> Result<Loaded, LoadError> {
    // Before opening, since opening a pipe waits for a writer.
    let size = match fs::metadata(path)? {
        it if it.is_dir() => return Err(LoadError::Folder),
        it if !it.is_file() => return Err(LoadError::Special),
        it if it.len() > MAX_SIZE => return Err(LoadError::TooLarge(it.len())),
        it => it.len(),
    };
    let mut file = File::open(path)?.take(MAX_SIZE + 1);
    let mut bytes = Vec::new();
    file.by_ref().take(SNIFFED).read_to_end(&mut bytes)?;
    let format = Format::of(&bytes, encoding);
    if !format.is_utf16() && bytes.contains(&0) {
        return Err(LoadError::Binary);
    }
    bytes.reserve_exact(size.saturating_sub(SNIFFED) as usize + 1);
    file.read_to_end(&mut bytes)?;
    if file.limit() == 0 {
        return Err(LoadError::TooLarge(MAX_SIZE + 1));
    }
    let (text, flaw) = format.decode(&bytes);
    let digest = Digest::of(&bytes);
    let text = match text {
        // Most files are their own text, and a copy of a large one would double the memory.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).map_err(io::Error::other)?
        }
        text => text.into_owned(),
    };
    Ok(Loaded {
        text,
        format,
        digest,
        flaw,
    })
}

/// The one absolute name of a file, through every symbolic link, whether or not it exists yet.
pub fn real_path(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            break;
        };
        path.pop();
        path.push(target);
    }
    let path = std::path::absolute(&path).unwrap_or(path);
    let resolve = |part: &Path| {
        let mut real = part.canonicalize().ok()?;
        real.extend(path.strip_prefix(part).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolve).unwrap_or(path)
}
