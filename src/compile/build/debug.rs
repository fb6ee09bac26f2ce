//! A program's device code again, for the debugger.

use std::collections::HashSet;
use std::path::Path;

use super::{Build, BuildRequest, Builder, Stage, Target, build_each, is_source};
use crate::compile::Error;
use crate::emulator::Architecture;
use crate::emulator::debug::{DebugCode, DebugUnit};
use crate::host::Cancel;

impl Builder {
    /// Compiles each CUDA source of a build for the emulator, with the flags and the text that it had.
    pub fn debug_code(&self, build: &Build, cancel: &Cancel) -> Result<DebugCode, Error> {
        let (mut requests, mut seen) = (Vec::new(), HashSet::new());
        for request in build.units.iter().rev() {
            let flags = self.users_flags(request);
            for source in &request.sources {
                if is_cuda(source, &flags) && seen.insert(source) {
                    requests.push(BuildRequest {
                        sources: vec![source.clone()],
                        target: Target::DebugPtx,
                        stage: Stage::Whole,
                        ..request.clone()
                    });
                }
            }
        }
        let units = build_each(&requests, |it| self.debug_unit(it, cancel))?;
        Ok(DebugCode { units })
    }

    fn debug_unit(&self, request: &BuildRequest, cancel: &Cancel) -> Result<DebugUnit, Error> {
        let mut build = self.build_exactly(request, cancel)?;
        if let Some((other, _)) = self.with_fitting_host(&build) {
            build = other.build_exactly(request, cancel)?;
        }
        let Some(file) = &build.artifact else {
            let why = build.errors().next().map(ToString::to_string);
            let why = why.unwrap_or_else(|| build.log.trim().to_owned());
            let message = format!("nvcc cannot compile this for the debugger: {why}");
            return Err(Error::Refused(message));
        };
        let files = self.read_sources(request)?.files.into_iter();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ok(DebugUnit {
            ptx: text(&std::fs::read(file).map_err(Error::io("read", file))?),
            files: files.map(|it| (it.path, text(&it.bytes))).collect(),
            defines: defines(&self.users_flags(request), self.settings.emulated),
        })
    }
}

pub fn is_cuda(source: &Path, flags: &[String]) -> bool {
    (source.extension()).is_some_and(|it| it.eq_ignore_ascii_case("cu"))
        || !is_source(source)
        || flags.iter().any(|flag| flag == "-x=cu")
        || flags.windows(2).any(|pair| pair == ["-x", "cu"])
}

/// The macros that device code for the emulator was compiled with.
pub fn defines(flags: &[String], emulated: Architecture) -> Vec<String> {
    let (mut found, mut flags) = (Vec::new(), flags.iter());
    while let Some(flag) = flags.next() {
        let define = match flag.strip_prefix("-D") {
            Some("") => flags.next().map(String::as_str),
            attached => attached,
        };
        // What was escaped for nvcc's own reading of its flags.
        found.extend(define.map(|it| it.replace('\\', "")));
    }
    found.push(format!("__CUDA_ARCH__={}0", emulated.sm()));
    found
}
