//! A file's PTX and SASS, with each instruction's source line.

mod difference;
mod parse;

use std::fs;
use std::path::{Path, PathBuf};

pub use difference::{Change, difference};
pub use parse::{ptx_rows, sass_rows};

use super::{Build, Builder, Component, Error, KernelUsage};
use crate::host::{Cancel, Priority, process};
use crate::text::storage;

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
    /// Code that is inlined from another file has the line that called it.
    Instruction(String, Option<Place>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// Of [`Module::files`].
    pub file: usize,
    /// From 0.
    pub line: usize,
}

impl Row {
    pub fn place(&self) -> Option<Place> {
        match self {
            Self::Instruction(_, place) => *place,
            Self::Function(_) | Self::Label(_) => None,
        }
    }
}

/// One compiled source.
#[derive(Clone, Debug)]
pub struct Module {
    pub cubin: PathBuf,
    /// The file that was asked for, and then the user's others that went into it.
    pub files: Vec<PathBuf>,
    pub kernels: Vec<KernelUsage>,
}

impl Module {
    /// `build` is for `Target::Assembly`. With an `instance`, such as `scale<float>`, its source is
    /// compiled again with a use of that.
    pub fn of(
        build: &Build,
        asked_for: &Path,
        instance: Option<&str>,
        builder: &Builder,
        cancel: &Cancel,
    ) -> Result<Self, Error> {
        let unit = build.units.last();
        if let Some((unit, name)) = unit.zip(instance)
            && let Some(source) = unit.sources.first()
        {
            let mut request = unit.clone();
            let mut text = match unit.overlays.get(source) {
                Some(text) => text.to_string(),
                None => {
                    storage::load(source, None)
                        .map_err(|it| Error::Refused(it.to_string()))?
                        .text
                }
            };
            text += &format!("\nvoid* warpdeck_instance = (void*)&{name};\n");
            request.overlays.insert(source.clone(), text.into());
            let build = builder.build_exactly(&request, cancel)?;
            return match build.errors().next() {
                Some(error) => Err(Error::Refused(format!(
                    "{name} does not compile: {}",
                    error.message
                ))),
                None => Self::of(&build, asked_for, None, builder, cancel),
            };
        }
        let mut files = unit.map(|it| builder.files_read(it)).unwrap_or_default();
        files.retain(|file| file != asked_for);
        files.insert(0, asked_for.to_owned());
        let cubin = build.artifact.clone();
        Ok(Self {
            cubin: cubin.ok_or_else(|| Error::NoProgram(asked_for.to_owned()))?,
            files,
            kernels: KernelUsage::read(&build.log),
        })
    }

    pub fn rows(
        &self,
        language: Language,
        builder: &Builder,
        cancel: &Cancel,
    ) -> Result<Vec<Row>, Error> {
        read(language, &self.cubin, &self.files, builder, cancel)
    }
}

fn read(
    language: Language,
    cubin: &Path,
    files: &[PathBuf],
    builder: &Builder,
    cancel: &Cancel,
) -> Result<Vec<Row>, Error> {
    if language == Language::Ptx {
        let ptx = cubin.with_extension("ptx");
        return Ok(ptx_rows(
            &String::from_utf8_lossy(&fs::read(&ptx).map_err(Error::io("read", &ptx))?),
            files,
        ));
    }
    let tool = builder.tool("nvdisasm", Component::BinaryTools)?;
    let mut command = builder.environment.command(&tool);
    command
        .args(["--print-code", "--print-line-info-inline"])
        .arg(cubin);
    let finished = process::run(command, Priority::Normal, cancel)?;
    match finished.status.success() {
        true => Ok(sass_rows(&finished.output, files)),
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
