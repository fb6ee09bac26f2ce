//! Our own headers for NVIDIA's libraries, so that a run on the CPU needs no download.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::sources::Sources;
use crate::folders::{Folders, create_private};
use crate::host::Environment;

const HEADERS: [(&str, &str); 11] = [
    ("cublas_v2.h", include_str!("headers/cublas_v2.h")),
    ("cublasLt.h", include_str!("headers/cublasLt.h")),
    ("cufft.h", include_str!("headers/cufft.h")),
    ("curand.h", include_str!("headers/curand.h")),
    ("curand_kernel.h", include_str!("headers/curand_kernel.h")),
    ("cusolverDn.h", include_str!("headers/cusolverDn.h")),
    ("cusparse.h", include_str!("headers/cusparse.h")),
    ("cublas_api.h", "#include <cublas_v2.h>\n"),
    ("cusolver_common.h", "#include <cusolverDn.h>\n"),
    ("cufftXt.h", "#include <cufft.h>\n"),
    ("cusparse_v2.h", "#include <cusparse.h>\n"),
];

/// Their folder, if the sources want one of them.
pub fn folder(sources: &Sources, folders: &Folders) -> io::Result<Option<PathBuf>> {
    let is_wanted = (sources.outside_headers()).any(|name| HEADERS.iter().any(|it| it.0 == name));
    is_wanted.then(|| written(folders)).transpose()
}

/// Has gcc look there after the toolkit's and the user's folders. nvcc would mangle it as a flag.
pub fn offer(folder: &Path, nvcc: &mut Command, environment: &Environment) {
    for name in ["CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"] {
        let earlier = environment
            .get(name)
            .into_iter()
            .flat_map(std::env::split_paths);
        if let Ok(all) = std::env::join_paths(earlier.chain([folder.to_owned()])) {
            nvcc.env(name, all);
        }
    }
}

/// The folder is named by its contents, and appears whole.
fn written(folders: &Folders) -> io::Result<PathBuf> {
    let hash = blake3::hash(HEADERS.map(|it| it.1).concat().as_bytes());
    let all = folders.cache.join("headers");
    let folder = all.join(&hash.to_hex()[..16]);
    if !folder.exists() {
        create_private(&all)?;
        let scratch = tempfile::tempdir_in(&all)?;
        (HEADERS.iter()).try_for_each(|(name, text)| fs::write(scratch.path().join(name), text))?;
        fs::rename(scratch.path(), &folder)
            .or_else(|error| folder.exists().then_some(()).ok_or(error))?;
    }
    Ok(folder)
}
