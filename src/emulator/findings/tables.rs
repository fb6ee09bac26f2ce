//! The host's line tables.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use addr2line::Loader;

use super::SourceLine;
use super::binary::Binary;
use super::names::bare_name;
use crate::emulator::ptx::is_library_header;

/// A loaded file, and the address in it of a call's last byte.
pub type Frame = (PathBuf, u64);

/// Each file's tables and code, read when they are first needed.
#[derive(Default)]
pub struct Tables {
    lines: HashMap<PathBuf, Option<Loader>>,
    binaries: HashMap<PathBuf, Option<Binary>>,
}

pub fn is_users(file: &Path) -> bool {
    let file = file.to_string_lossy();
    !is_library_header(&file) && !file.ends_with(".stub.c")
}

impl Tables {
    fn loader(&mut self, file: &Path) -> Option<&Loader> {
        let entry = self.lines.entry(file.to_owned());
        entry.or_insert_with(|| Loader::new(file).ok()).as_ref()
    }

    pub fn binary(&mut self, file: &Path) -> Option<&Binary> {
        let entry = self.binaries.entry(file.to_owned());
        entry.or_insert_with(|| Binary::read(file)).as_ref()
    }

    /// The functions at `address`, the inlined ones first, each with its line.
    pub fn functions(&mut self, file: &Path, address: u64) -> Vec<(String, SourceLine)> {
        let mut found = Vec::new();
        let Some(Ok(mut frames)) = self.loader(file).map(|it| it.find_frames(address)) else {
            return found;
        };
        while let Ok(Some(frame)) = frames.next() {
            if let Some(location) = frame.location
                && let (Some(file), Some(line)) = (location.file, location.line)
            {
                let function = frame.function.as_ref().and_then(|it| it.raw_name().ok());
                let file = file.into();
                found.push((
                    function.unwrap_or_default().into_owned(),
                    SourceLine { file, line },
                ));
            }
        }
        found
    }

    /// Without those in a header of the toolkit or the system, or in nvcc's own stubs.
    pub fn users_functions(&mut self, file: &Path, address: u64) -> Vec<(String, SourceLine)> {
        let mut found = self.functions(file, address);
        found.retain(|(_, at)| is_users(&at.file));
        found
    }

    /// The one call of `callee` on a line, for a tool that gives lines and no addresses.
    pub fn call_on(&mut self, file: &Path, at: &SourceLine, callee: &str) -> Option<Frame> {
        let rows = self.loader(file)?.find_location_range(0, u64::MAX).ok()?;
        let rows = rows.filter(|(.., row)| {
            row.line == Some(at.line)
                && row.file.is_some_and(|it| Path::new(it).ends_with(&at.file))
        });
        let ranges: Vec<_> = rows.map(|(start, size, _)| start..start + size).collect();
        let binary = self.binary(file)?;
        let code = ranges.iter().flat_map(|range| binary.instructions(range));
        let calls = code.filter(|it| it.is_call_near()).map(|call| {
            let name = binary.function_at(call.near_branch_target());
            (name.map(|it| bare_name(&it.name)), call.next_ip() - 1)
        });
        let calls: Vec<_> = calls.collect();
        let sole = |wanted: Option<&str>| {
            let mut found = calls.iter().filter(|(name, _)| name.as_deref() == wanted);
            found.next().filter(|_| found.next().is_none())
        };
        // A function of another file has no name here.
        let (_, address) = sole(Some(callee)).or_else(|| sole(None))?;
        Some((file.to_owned(), *address))
    }
}
