//! Starts a program under cuda-gdb, which the user then drives.

use std::ffi::OsString;
use std::path::Path;

use crate::compile::{Builder, Error};

const NAME: &str = "cuda-gdb";

/// The words that go before the program and its arguments.
pub(super) fn prefix(file: &Path, line: usize, builder: &Builder) -> Result<Vec<OsString>, Error> {
    let tool = builder.beside_nvcc_or_on_path(NAME).ok_or_else(|| {
        Error::Refused(format!(
            "there is no {NAME} beside nvcc or on PATH. It comes with NVIDIA's full toolkit, or a cuda module"
        ))
    })?;
    // The build may have named the file by any path, and gdb matches the end of that.
    let name = file.file_name().unwrap_or_default().display().to_string();
    if name.contains(['\'', '"', '\n']) {
        let why = format!("{NAME} cannot name a file with a quote in its name, as {name} has");
        return Err(Error::Refused(why));
    }
    let stop = format!("break -source '{name}' -line {line}");
    let commands = ["set breakpoint pending on", &stop, "run"];
    let mut words = vec![tool.into(), "-q".into(), "-d".into()];
    words.push(file.parent().unwrap_or(Path::new(".")).into());
    words.extend(commands.iter().flat_map(|it| ["-ex".into(), it.into()]));
    words.push("--args".into());
    Ok(words)
}
