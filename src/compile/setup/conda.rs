//! conda-forge's packages, by conda's own client library, which pip brings for the moment.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::compile::Error;
use crate::compile::release::{Origin, Package};
use crate::host::Environment;

/// Its wheel serves Python 3.8, as on Ubuntu 20.04, and glibc 2.17.
pub const CLIENT: &str = "py-rattler==0.22.0";
pub const CLIENT_DOWNLOAD_MB: u64 = 20;
pub const CLIENT_INSTALLED_MB: u64 = 53;

const FETCH: &str = "\
import asyncio, sys
sys.path.insert(0, sys.argv[1])
from rattler.networking import Client
from rattler.package_streaming import download_and_extract

async def fetch(words):
    for url, sha256, folder in zip(words, words, words):
        found, _ = await download_and_extract(Client(), url, folder)
        if found.hex() != sha256:
            sys.exit(f'{url} does not have its known checksum')

asyncio.run(fetch(iter(sys.argv[2:])))
";

/// The command that unpacks each conda package in its [`folder`], if there are any. `client` is
/// where pip put [`CLIENT`].
pub fn command(
    packages: &[Package],
    (staging, client): (&Path, &Path),
    environment: &Environment,
) -> Result<Option<Command>, Error> {
    let site = environment.get("CONDA_CHANNEL_ALIAS");
    let site = site.map_or("https://conda.anaconda.org".into(), |it| {
        it.to_string_lossy()
    });
    let mut arguments = Vec::new();
    for package in packages {
        if let Origin::CondaForge { subdir, sha256 } = package.origin {
            let (site, name) = (site.trim_end_matches('/'), &package.name);
            let url = format!("{site}/conda-forge/{subdir}/{name}.conda");
            arguments.extend([url.into(), sha256.into(), folder(package, staging)]);
        }
    }
    if arguments.is_empty() {
        return Ok(None);
    }
    let mut python = environment.command(environment.which("python3").ok_or(Error::NoPip)?);
    python.args(["-I", "-c", FETCH]).arg(client).args(arguments);
    python.env("TMPDIR", staging);
    Ok(Some(python))
}

fn folder(package: &Package, staging: &Path) -> PathBuf {
    staging.join(&*package.name)
}

/// What belongs in the toolkit, with its name there. That has the flat layout of the wheels.
pub fn contents(
    package: &Package,
    staging: &Path,
) -> impl Iterator<Item = (PathBuf, &'static str)> {
    let parts = [
        ("bin", "bin"),
        ("nvvm", "nvvm"),
        ("compute-sanitizer", "compute-sanitizer"),
        ("targets/x86_64-linux/include", "include"),
    ];
    let folder = folder(package, staging);
    let parts = parts.map(|(from, to)| (folder.join(from), to));
    parts.into_iter().filter(|(from, _)| from.exists())
}

pub fn failure(said: &str) -> Error {
    Error::Refused(format!(
        "CUDA 12's programs could not be fetched from conda-forge. Check the network, or name your \
         site's mirror in CONDA_CHANNEL_ALIAS.\nThe cause: {said}"
    ))
}
