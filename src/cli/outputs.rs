//! Files that the user names for our output. None replaces anything but an earlier output.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, ensure};
use object::read::ReadCache;
use object::{Object, ObjectKind};

use crate::run::sweep::Results;

#[derive(Clone, Copy)]
pub enum Output<'a> {
    /// A copy of this one.
    Program(&'a Path),
    Sweep,
}

impl Output<'_> {
    /// Fails if something is at `path` that this must not replace.
    pub fn check(self, path: &Path) -> anyhow::Result<()> {
        let is_earlier = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(true),
            Err(error) => Err(error),
            // Nothing is lost in /dev/stdout, or in what mktemp made.
            Ok(found) if !found.is_file() || found.len() == 0 => Ok(true),
            Ok(_) => self.made(path),
        };
        let (name, kind) = match self {
            Self::Program(_) => (path.display(), "a CUDA program"),
            Self::Sweep => (path.display(), "an earlier sweep's results"),
        };
        ensure!(
            is_earlier.with_context(|| format!("cannot read {name}"))?,
            "{name} exists and is not {kind}, so it is left as it is. Remove it, or give another name"
        );
        Ok(())
    }

    fn made(self, path: &Path) -> io::Result<bool> {
        Ok(match self {
            Self::Program(new) => match program_kind(path)? {
                None => false,
                Some(Program::Cuda) => true,
                host_only => program_kind(new)? == host_only,
            },
            Self::Sweep => Results::is_csv(File::open(path)?.take(1 << 20)),
        })
    }
}

#[derive(PartialEq)]
enum Program {
    Cuda,
    HostOnly,
}

fn program_kind(path: &Path) -> io::Result<Option<Program>> {
    let bytes = ReadCache::new(File::open(path)?);
    let linked = object::File::parse(&bytes).ok();
    let linked =
        linked.filter(|it| matches!(it.kind(), ObjectKind::Executable | ObjectKind::Dynamic));
    Ok(
        linked.map(|it| match it.section_by_name(".nvFatBinSegment") {
            Some(_) => Program::Cuda,
            None => Program::HostOnly,
        }),
    )
}
