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

/// nvcc writes a quote in a line table as `\"`, and ptxas and the driver read only `\042`. This runs
/// between the two, as a substitution in ptxas's command line, which nvcc gives to a shell.
const RESPELL_QUOTES: &str = r#"for ptx in "$TMPDIR"/*.ptx; do
    if grep -q '^\s*\.file\s.*\\"' "$ptx"; then sed -i '/^\s*\.file\s/s/\\"/\\042/g' "$ptx"; fi
done
"#;
const RESPELLER: &str = "respell-quotes";

fn has_quote(sources: &Sources) -> bool {
    (sources.files.iter()).any(|it| it.path.as_os_str().as_bytes().contains(&b'"'))
}

pub fn is_needed(sources: &Sources) -> bool {
    sources.files.iter().any(|file| file.unsaved)
        || has_quote(sources)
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
        .chain(has_quote(sources).then(|| format!("-Xptxas=`. \"$TMPDIR\"/{RESPELLER}`")))
        .collect()
}

/// Writes a copy of every file into `folder`, which is nvcc's `TMPDIR`, and returns their paths in
/// the same order.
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
    if has_quote(sources) {
        fs::write(folder.join(RESPELLER), RESPELL_QUOTES)?;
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
