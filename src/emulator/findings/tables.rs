//! The host's line tables.

use addr2line::Loader;

use super::SourceLine;
use crate::emulator::ptx::is_library_header;

/// The functions at `address`, the inlined ones first, each with its line. Those in a header of
/// the toolkit or the system, or in nvcc's own stubs, are left out.
pub fn users_frames(tables: &Loader, address: u64) -> Vec<(String, SourceLine)> {
    let mut found = Vec::new();
    let Ok(mut frames) = tables.find_frames(address) else {
        return found;
    };
    while let Ok(Some(frame)) = frames.next() {
        if let Some(location) = frame.location
            && let (Some(file), Some(line)) = (location.file, location.line)
            && !is_library_header(file)
            && !file.ends_with(".stub.c")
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
