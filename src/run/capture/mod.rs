//! Capturing one launch on a GPU, from a process that knows nothing of it.

mod code;
mod fatbin;
mod format;

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use code::Caches;
use format::{Outcome, Range, Saved};

use super::injected::{self, Library};
use super::launches::Unrecorded;
use crate::compile::{Builder, Component, Error};
use crate::emulator::capture::{Capture, Region, Taken, Wanted, may_use};
use crate::emulator::findings::bare_name;

/// Makes `command` capture into `folder`.
pub(super) fn attach(
    command: &mut Command,
    wanted: &Wanted,
    builder: &Builder,
    folder: &Path,
) -> Result<Caches, Error> {
    injected::attach(Library::Capturer, command, builder, folder).map_err(|why| match why {
        Unrecorded::NoCupti => Error::Missing(Component::Cupti),
        why => Error::Refused(format!("cannot capture: {why}")),
    })?;
    command
        .env("WARPDECK_CAPTURE_KERNEL", wanted.kernel.replace(' ', ""))
        .env("WARPDECK_CAPTURE_NTH", wanted.nth.to_string())
        .env("WARPDECK_CAPTURE_LIMIT", wanted.limit_bytes.to_string())
        // The process is ended with no time to flush.
        .env("PYTHONUNBUFFERED", "1")
        // CuPy then gives the driver PTX, and keeps the source beside it.
        .env("CUPY_COMPILE_WITH_PTX", "1")
        .env("CUPY_CACHE_SAVE_CUDA_SOURCE", "1")
        .env("CUPY_CACHE_DIR", folder.join("cupy"));
    let named = |variable| builder.environment.get(variable).map(PathBuf::from);
    let home = named("TRITON_HOME").or_else(|| named("HOME"));
    Ok(Caches {
        triton: named("TRITON_CACHE_DIR").or(home.map(|it| it.join(".triton/cache"))),
    })
}

/// What the capturer left in `folder`.
pub fn read(folder: &Path, caches: &Caches) -> io::Result<Taken> {
    let outcome = match fs::read(folder.join("launch/outcome")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return missed(folder),
        bytes => serde_json::from_str(&String::from_utf8_lossy(&bytes?))?,
    };
    match outcome {
        Outcome::Saved(saved) => Ok(Taken::Whole(whole(folder, *saved, caches)?.into())),
        Outcome::TooLarge(bytes) => Ok(Taken::TooLarge { bytes }),
        Outcome::Trouble(why) => Err(io::Error::other(format!(
            "the launch was not captured: {why}"
        ))),
    }
}

fn missed(folder: &Path) -> io::Result<Taken> {
    let length = |name| folder.join(name).metadata().map_or(0, |it| it.len());
    if length("graph") > 0 {
        return Err(io::Error::other(format!(
            "that launch is in a CUDA graph, from which none can be captured. The kernel has {} \
             outside of graphs",
            crate::words::counted(length("count"), "run")
        )));
    }
    let symbols = fs::read_to_string(folder.join("kernels")).unwrap_or_default();
    let kernels = BTreeSet::from_iter(symbols.lines().map(bare_name));
    Ok(Taken::Missed {
        launches: length("count"),
        kernels: kernels.into_iter().collect(),
    })
}

fn whole(folder: &Path, saved: Saved, caches: &Caches) -> io::Result<Capture> {
    let image = fs::read(folder.join("launch/image"))?;
    let ptx = code::ptx(&image, &saved, caches).ok_or_else(|| no_ptx(&saved))?;
    let region = |kind: &str, range: &Range| {
        let bytes = |when| fs::read(folder.join(format!("launch/{kind}{}.{when}", range.address)));
        let variable = saved
            .variables
            .iter()
            .find(|it| it.address == range.address);
        io::Result::Ok(Region {
            address: range.address,
            variable: variable.map(|it| it.name.clone()),
            element: None,
            before: bytes("before")?,
            after: saved
                .failure
                .is_none()
                .then(|| bytes("after"))
                .transpose()?,
        })
    };
    let regions = saved.buffers.iter().map(|range| region("buffer", range));
    let mut regions = regions.collect::<io::Result<Vec<_>>>()?;
    regions.retain(|it| (it.variable.iter()).all(|name| may_use(&ptx, &saved.symbol, name)));
    let _ = (&saved.segments, saved.buffers.first().map(|it| it.size));
    Ok(Capture {
        source: None,
        flags: Vec::new(),
        shape: saved.launch.shape,
        shared_bytes: saved.launch.shared as u32,
        is_cooperative: saved.is_cooperative,
        arguments: saved.arguments,
        symbol: saved.symbol,
        regions,
        ptx,
    })
}

fn no_ptx(saved: &Saved) -> io::Error {
    let file = Some(&*saved.file).filter(|it| !it.is_empty());
    io::Error::other(format!(
        "{} has only machine code for {}, and a replay needs PTX. Build it again with PTX: for a \
         PyTorch extension, end TORCH_CUDA_ARCH_LIST with +PTX",
        file.unwrap_or("the program"),
        bare_name(&saved.symbol)
    ))
}
