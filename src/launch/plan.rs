//! A launch file with its code compiled and its types known, and the program that holds one.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::file::LaunchFile;
use super::types::Type;
use crate::arrays::Number;
use crate::emulator::findings::{SourceLine, bare_name};

/// The hidden subcommand that plays a plan on a GPU.
pub const PLAY_SUBCOMMAND: &str = "play";
const OPENING: &str = "#!/bin/sh\n# A warpdeck launch, version 1\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub file: LaunchFile,
    pub ptx: String,
    /// Machine code, which a GPU takes if it can.
    pub cubin: Option<Vec<u8>>,
    pub symbol: String,
    pub parameters: Vec<Parameter>,
    /// Those that the file names. One that the kernel has no use for has no symbol.
    pub variables: BTreeMap<String, (Option<String>, Type)>,
    /// The source's macros and constants that the file's arithmetic names.
    pub constants: BTreeMap<String, Number>,
    /// The other kernels whose results are expected, each under the line that asks for it.
    pub references: Vec<(u32, Plan)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Option<String>,
    pub of: Type,
}

impl Plan {
    /// The kernel's bare name.
    pub fn kernel(&self) -> String {
        bare_name(&self.symbol)
    }

    /// The line that stands for the launch.
    pub fn site(&self) -> SourceLine {
        SourceLine {
            file: self.file.path.clone(),
            line: self.file.kernel_line,
        }
    }

    /// A script that has our own binary play the plan, which follows it. Whatever can start a
    /// program can then start this: a profiler, a sanitizer, a scheduler.
    pub fn to_program(&self) -> io::Result<Vec<u8>> {
        let ours = std::env::current_exe()?;
        let ours = ours.as_os_str().as_encoded_bytes();
        // After an upgrade, the binary that took our place will do.
        let ours = ours.strip_suffix(b" (deleted)").unwrap_or(ours);
        let ours = shlex::bytes::try_quote(ours).map_err(io::Error::other)?;
        let rest = format!(
            " {PLAY_SUBCOMMAND} \"$0\" \"$@\"\nexit 2\n{}\0",
            "#".repeat(256)
        );
        let script = [OPENING.as_bytes(), b"exec ", &ours, rest.as_bytes()].concat();
        postcard::to_extend(self, script).map_err(io::Error::other)
    }

    pub fn is_in(program: &Path) -> bool {
        let mut start = [0; OPENING.len()];
        let read = std::fs::File::open(program).and_then(|mut it| it.read_exact(&mut start));
        read.is_ok() && start == OPENING.as_bytes()
    }

    pub fn read(program: &Path) -> io::Result<Self> {
        let bytes = std::fs::read(program)?;
        let plan = bytes.splitn(2, |byte| *byte == 0).nth(1);
        postcard::from_bytes(plan.unwrap_or_default())
            .map_err(|_| io::Error::other("another warpdeck built it: run the launch file again"))
    }
}
