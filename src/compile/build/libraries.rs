//! Which of NVIDIA's libraries a program needs, judged by the headers that it includes.

use std::fs;
use std::path::Path;

use super::flags::escape;
use super::sources::Sources;
use crate::compile::paths::identity;
use crate::compile::{Component, Diagnostic, Toolkit};

const NPP: &[&str] = &[
    "nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim", "nppist", "nppisu", "nppitc", "npps",
    "nppc",
];

/// How a header's name starts, what provides it and what it links with. The first match counts.
const HEADERS: [(&str, Component, &[&str]); 10] = [
    ("cublasLt", Component::Cublas, &["cublasLt"]),
    ("cublas", Component::Cublas, &["cublas"]),
    ("cufftw", Component::Cufft, &["cufftw", "cufft"]),
    ("cufft", Component::Cufft, &["cufft"]),
    ("curand", Component::Curand, &["curand"]),
    ("cusparse", Component::Cusparse, &["cusparse"]),
    (
        "cusolver",
        Component::Cusolver,
        &["cusolver", "cublas", "cusparse"],
    ),
    ("npp", Component::Npp, NPP),
    ("nvrtc", Component::Cublas, &["nvrtc"]),
    ("cupti", Component::Cupti, &["cupti"]),
];

fn provider(header: &str) -> Option<(Component, &'static [&'static str])> {
    let row = HEADERS
        .iter()
        .find(|(start, ..)| header.starts_with(start) && header.ends_with(".h"));
    row.map(|&(_, component, libraries)| (component, libraries))
}

/// The component whose header the compiler could not find.
pub fn missing(diagnostics: &[Diagnostic]) -> Option<Component> {
    diagnostics.iter().find_map(|diagnostic| {
        let header = diagnostic
            .message
            .strip_suffix(": No such file or directory")?;
        Some(provider(header)?.0)
    })
}

pub fn link_flags(sources: &Sources, toolkit: &Toolkit, users_flags: &[String]) -> Vec<String> {
    let folder = toolkit.library_folder();
    let mut flags = Vec::new();
    for name in sources
        .outside_headers()
        .filter_map(provider)
        .flat_map(|(_, names)| names)
    {
        // In a toolkit of ours, an absent library means that the include is commented out.
        let usual = || (!toolkit.is_ours()).then(|| format!("-l{name}"));
        let flag = folder
            .as_deref()
            .and_then(|folder| flag_within(folder, name))
            .or_else(usual);
        flags.extend(flag.filter(|flag| !flags.contains(flag)));
    }
    if let Some(folder) = folder.as_deref().map(Path::to_string_lossy) {
        let asks_for_library = |flag: &String| flag.starts_with("-l") || flag.contains("shared");
        if flags.iter().chain(users_flags).any(asks_for_library) {
            // A compute node would not find it through a link that was made for nvcc.
            let real = escape(&identity(Path::new(&*folder)).to_string_lossy());
            // nvcc splits this at spaces, except between double quotes.
            flags.push(format!("-Xlinker=-rpath=\"{real}\""));
        }
        flags.push(format!("-L{folder}"));
    }
    flags
}

/// A toolkit that pip installed has `libNAME.so.13` and no `libNAME.so`.
fn flag_within(folder: &Path, name: &str) -> Option<String> {
    let plain = format!("lib{name}.so");
    if folder.join(&plain).exists() {
        return Some(format!("-l{name}"));
    }
    let mut files = fs::read_dir(folder)
        .ok()?
        .flatten()
        .map(|entry| entry.file_name());
    let versioned = files.find(|file| file.to_string_lossy().starts_with(&plain))?;
    Some(format!("-l:{}", versioned.display()))
}
