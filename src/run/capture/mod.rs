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
use super::launches::{Kernel, OwnKernels, Unrecorded};
use crate::compile::{Builder, Component, Error};
use crate::emulator::capture::{Capture, Region, Taken, Wanted};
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
        // Triton then multiplies with `mma`, which the emulator has, and not with `wgmma`.
        .env("DISABLE_MMA_V3", "1")
        .env("DISABLE_MMA_V5", "1")
        // CuPy then gives the driver PTX, and keeps the source beside it.
        .env("CUPY_COMPILE_WITH_PTX", "1")
        .env("CUPY_CACHE_SAVE_CUDA_SOURCE", "1")
        .env("CUPY_CACHE_DIR", folder.join("cupy"));
    let named = |variable| builder.environment.get(variable).map(PathBuf::from);
    let home = named("TRITON_HOME").or_else(|| named("HOME"));
    let usual = home.unwrap_or_default().join(".triton/cache");
    Ok(Caches {
        triton: named("TRITON_CACHE_DIR").unwrap_or(usual),
        cupy: folder.join("cupy"),
    })
}

/// What the capturer left in `folder`.
pub fn read(folder: &Path, own: &OwnKernels, caches: &Caches) -> io::Result<Taken> {
    let outcome = match fs::read(folder.join("launch/outcome")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return missed(folder, own),
        bytes => serde_json::from_str(&String::from_utf8_lossy(&bytes?))?,
    };
    match outcome {
        Outcome::Saved(saved) => Ok(Taken::Whole(whole(folder, *saved, own, caches)?.into())),
        Outcome::TooLarge(bytes) => Ok(Taken::TooLarge { bytes }),
        Outcome::Trouble(why) => Err(io::Error::other(format!(
            "the launch was not captured: {why}"
        ))),
    }
}

fn missed(folder: &Path, own: &OwnKernels) -> io::Result<Taken> {
    let length = |name| folder.join(name).metadata().map_or(0, |it| it.len());
    if length("graph") > 0 {
        return Err(io::Error::other(format!(
            "that launch is in a CUDA graph, from which none can be captured. The kernel has {} \
             outside of graphs",
            crate::words::counted(length("count"), "run")
        )));
    }
    let symbols = fs::read_to_string(folder.join("kernels")).unwrap_or_default();
    let mut kernels = Vec::from_iter(BTreeSet::from_iter(symbols.lines().map(bare_name)));
    kernels.sort_by_key(|name| own.named(name).is_none());
    Ok(Taken::Missed {
        launches: length("count"),
        kernels,
    })
}

fn whole(folder: &Path, saved: Saved, own: &OwnKernels, caches: &Caches) -> io::Result<Capture> {
    let image = fs::read(folder.join("launch/image"))?;
    let defined = own.definition(&Kernel::of_symbol(&saved.symbol));
    let code = code::find(&image, &saved, defined.map(|it| &*it.file), caches);
    let region = |kind: &str, range: &Range| {
        let bytes = |when| fs::read(folder.join(format!("launch/{kind}{}.{when}", range.address)));
        let variable = saved
            .variables
            .iter()
            .find(|it| it.address == range.address);
        let points_here = |(_, bytes): &(_, &Vec<u8>)| {
            let address = bytes[..].try_into().map(u64::from_le_bytes);
            address.is_ok_and(|it| (range.address..range.address + range.size).contains(&it))
        };
        let user = code
            .parameters
            .iter()
            .zip(&saved.arguments)
            .find(points_here);
        io::Result::Ok(Region {
            address: range.address,
            variable: variable.map(|it| it.name.clone()),
            element: user.and_then(|((_, element), _)| *element),
            before: bytes("before")?,
            after: saved
                .failure
                .is_none()
                .then(|| bytes("after"))
                .transpose()?,
        })
    };
    let regions = |kind, ranges: &[Range]| {
        io::Result::from_iter(ranges.iter().map(|range| region(kind, range)))
    };
    let mut names = Vec::from_iter(code.parameters.iter().map(|it| it.0.clone()));
    // Triton adds parameters of its own.
    if !names.is_empty() {
        names.extend((1..=saved.arguments.len()).map(|it| format!("triton_scratch_{it}")));
    }
    let mut capture = Capture {
        regions: regions("buffer", &saved.buffers)?,
        segments: regions("segment", &saved.segments)?,
        names,
        source: code.source,
        flags: code.flags,
        ptx: code.ptx.unwrap_or_default(),
        shape: saved.launch.shape,
        shared_bytes: saved.launch.shared as u32,
        is_cooperative: saved.is_cooperative,
        arguments: saved.arguments,
        symbol: saved.symbol,
    };
    if !capture.ptx.is_empty() {
        capture.drop_unused_variables();
    }
    Ok(capture)
}
