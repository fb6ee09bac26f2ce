//! A file's PTX and SASS, with each instruction's source line.

mod parse;

use std::fs;
use std::path::Path;

pub use parse::{ptx_rows, sass_rows};

use super::{Builder, Component, Error, KernelUsage, setup};
use crate::host::{Cancel, Priority, process};

/// For a machine with no GPU to take the architecture from.
pub const USUAL_SM: u32 = 80;

/// Why a listing may be empty.
pub const NO_CODE: &str = "This file has no device code to show. A template, a static or an inline \
    function is compiled only where it is used, and SASS has only what a kernel calls.";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Language {
    #[default]
    Ptx,
    Sass,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Row {
    /// The start of the function with this symbol.
    Function(String),
    Label(String),
    /// With its line, from 0, in the file that was compiled. Code inlined from a header has the
    /// line that called it.
    Instruction(String, Option<usize>),
}

impl Row {
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::Instruction(_, line) => *line,
            Self::Function(_) | Self::Label(_) => None,
        }
    }
}

/// The listing of `source`, given the artifact of its build for `Target::Assembly`.
pub fn read(
    language: Language,
    cubin: &Path,
    source: &Path,
    builder: &Builder,
    cancel: &Cancel,
) -> Result<Vec<Row>, Error> {
    if language == Language::Ptx {
        let ptx = cubin.with_extension("ptx");
        return Ok(ptx_rows(
            &String::from_utf8_lossy(&fs::read(&ptx).map_err(Error::io("read", &ptx))?),
            source,
        ));
    }
    let places = [
        builder.toolkit()?.root().join("bin/nvdisasm"),
        "nvdisasm".into(),
        setup::root(&builder.folders).join("bin/nvdisasm"),
    ];
    let tool = places
        .iter()
        .find_map(|place| builder.environment.which(place))
        .ok_or(Error::Missing(Component::BinaryTools))?;
    let mut command = builder.environment.command(&tool);
    command
        .args(["--print-code", "--print-line-info-inline"])
        .arg(cubin);
    let finished = process::run(command, Priority::Normal, cancel)?;
    match finished.status.success() {
        true => Ok(sass_rows(&finished.output, source)),
        false => Err(Error::io("run", &tool)(std::io::Error::other(
            finished.output.trim().to_owned(),
        ))),
    }
}

/// What a kernel takes, in words, if `symbol` is one of these kernels.
pub fn usage_text(symbol: &str, kernels: &[KernelUsage]) -> Option<String> {
    let kernel = kernels.iter().find(|kernel| kernel.symbol == symbol)?;
    let spills = match kernel.spilled_bytes {
        0 => "no spills".to_owned(),
        bytes => format!("{bytes} B spilled"),
    };
    Some(format!(
        "{} registers, {} B shared, {spills}",
        kernel.resources.registers, kernel.resources.static_shared
    ))
}
