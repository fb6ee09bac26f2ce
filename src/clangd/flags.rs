//! What makes clang read a file as nvcc would.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::Query;
use crate::compile::{Builder, Toolkit, flags_of, torch};
use crate::folders::{Folders, create_private};
use crate::host::{Cancel, Priority, process};

/// clang's own CUDA headers include these, which CUDA 13 or a toolkit without cuRAND lacks. After a
/// missing header it instantiates no template, and so knows no member of `std::vector`.
const MAY_BE_MISSING: [&str; 2] = ["texture_fetch_functions.h", "curand_mtgp32_kernel.h"];

#[derive(Default)]
pub(super) struct Flags {
    /// The host compiler that was last asked, and the flags for its headers.
    host: Option<(PathBuf, Vec<String>)>,
}

impl Flags {
    pub fn of(&mut self, builder: &Builder, query: &Query) -> Vec<String> {
        let ours =
            "-xcuda -std=c++17 --cuda-host-only -nocudalib --no-cuda-version-check -ferror-limit=0";
        let mut flags = Vec::from_iter(ours.split(' ').map(str::to_owned));
        flags.extend(builder.toolkit().iter().flat_map(toolkit_flags));
        let file = query.files.first();
        let (folder, projects) = (file.and_then(|(path, _)| flags_of(builder, path)))
            .unwrap_or((query.folder.clone(), Vec::new()));
        let users = [&builder.settings.flags[..], &projects].concat();
        flags.extend(builder.preprocessor_flags(&users, &folder));
        if let Some((path, _)) = file.filter(|(_, text)| torch::is_extension(&text.to_string())) {
            let torchs = torch::flags(path, &users, &builder.settings, &builder.environment);
            flags.extend(torchs.into_iter().filter(|flag| !flag.starts_with("--")));
        }
        if let Some(compiler) = builder.host_compiler(&users) {
            self.host.take_if(|(asked, _)| *asked != compiler);
            let ask = || (compiler.clone(), host_flags(&compiler, builder));
            flags.extend_from_slice(&self.host.get_or_insert_with(ask).1);
        }
        let libraries = file.and_then(|(path, _)| builder.own_library_headers(path));
        let last = libraries.into_iter().chain(stand_ins(&builder.folders));
        flags.extend(last.map(|folder| format!("-idirafter{}", folder.display())));
        flags
    }
}

/// clang's own search accepts only the layout of NVIDIA's installer, so it is told what that would find.
fn toolkit_flags(toolkit: &Toolkit) -> Vec<String> {
    let include = toolkit.include_folder();
    let mut flags = vec![format!("-isystem{}/cccl", include.display())];
    // Among the system's own headers, it would upset their order.
    if include != Path::new("/usr/include") {
        flags.push(format!("-isystem{}", include.display()));
    }
    // The version only tells it which function a launch calls, and that changed last in 9.2.
    let wrapper =
        "-nocudainc -include __clang_cuda_runtime_wrapper.h -Xclang -target-sdk-version=11.1";
    flags.extend(wrapper.split(' ').map(str::to_owned));
    flags
}

/// By itself clang takes the newest gcc in `/usr`, which may be another, or have no C++ headers.
fn host_flags(compiler: &Path, builder: &Builder) -> Vec<String> {
    let mut command = builder.environment.command(compiler);
    command
        .args(["-E", "-xc++", "-v", "/dev/null"])
        .env("LC_ALL", "C");
    let finished = process::run(command, Priority::Normal, &Cancel::default());
    let said = finished.map(|it| it.output).unwrap_or_default();
    let listed = (said
        .lines()
        .skip_while(|line| !line.starts_with("#include <...>")))
    .skip(1)
    .map_while(|line| line.strip_prefix(' '));
    let flag = |folder: &str| match Path::new(folder) {
        _ if folder.contains("/c++/") => Some(format!("-stdlib++-isystem{folder}")),
        // gcc's intrinsics are for gcc alone.
        path if path.join("stdarg.h").exists() || path.ends_with("include-fixed") => None,
        _ => Some(format!("-idirafter{folder}")),
    };
    listed.filter_map(flag).collect()
}

fn stand_ins(folders: &Folders) -> io::Result<PathBuf> {
    let folder = folders.cache.join("headers/for-clang");
    create_private(&folder)?;
    let missing = MAY_BE_MISSING.iter().map(|name| folder.join(name));
    (missing.filter(|file| !file.exists())).try_for_each(|file| fs::write(file, ""))?;
    Ok(folder)
}
