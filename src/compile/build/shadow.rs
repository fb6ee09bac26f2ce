//! Copies of the sources, for nvcc to read where it cannot be given the real files.
//!
//! Each copy opens with `#line`, so diagnostics, `__FILE__` and line tables name the real file,
//! and its includes are pointed at the other copies.

use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::sources::{SourceFile, Sources, has_capital_ending};
use crate::compile::paths::{for_nvcc, upsets_nvcc};

pub fn is_needed(sources: &Sources) -> bool {
    sources.files.iter().any(|file| file.unsaved)
        || sources
            .named()
            .iter()
            .any(|it| upsets_nvcc(&it.path) || has_capital_ending(&it.path))
}

/// An include that a macro names is not copied, so gcc has to look beside the real sources too.
pub fn flags(sources: &Sources) -> Vec<String> {
    let folders = sources.named().iter().filter_map(|file| file.path.parent());
    let usable = folders.filter_map(|folder| for_nvcc(folder).ok());
    usable
        .map(|folder| format!("-Xcompiler=-iquote\"{}\"", folder.display()))
        .collect()
}

/// Writes a copy of every file into `folder`, and returns their paths in the same order.
pub fn write(sources: &Sources, folder: &Path) -> io::Result<Vec<PathBuf>> {
    let copy_of = |(place, file): (usize, &SourceFile)| {
        let extension = file
            .path
            .extension()
            .filter(|text| !upsets_nvcc(text.as_ref()));
        let extension = has_capital_ending(&file.path)
            .then_some("cu".as_ref())
            .or(extension);
        folder
            .join(format!("source{place}"))
            .with_extension(extension.unwrap_or_default())
    };
    let copies: Vec<PathBuf> = sources.files.iter().enumerate().map(copy_of).collect();
    for (file, copy) in sources.files.iter().zip(&copies) {
        fs::write(copy, contents(file, &copies)?)?;
    }
    Ok(copies)
}

fn contents(file: &SourceFile, copies: &[PathBuf]) -> io::Result<Vec<u8>> {
    let mut text = b"#line 1 \"".to_vec();
    for &byte in file.path.as_os_str().as_bytes() {
        match byte {
            b'"' | b'\\' | b'\n' => write!(text, "\\{byte:03o}")?,
            _ => text.push(byte),
        }
    }
    text.extend(b"\"\n");
    let mut copied = 0;
    for include in &file.includes {
        let Some(name) = include.file.and_then(|place| copies[place].file_name()) else {
            continue;
        };
        text.extend(&file.bytes[copied..include.span.start]);
        write!(text, "\"{}\"", name.display())?;
        copied = include.span.end;
    }
    text.extend(&file.bytes[copied..]);
    Ok(text)
}
