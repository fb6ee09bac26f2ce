//! The flags that PyTorch compiles an extension with, found from the user's own interpreter.

mod kernels;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use kernels::{kernels_alone, quoted_kernels};
use regex::Regex;

use super::BuildSettings;
use crate::cxx::included_names;
use crate::host::python::{Python, is_script};
use crate::host::{Environment, ask_text};

const HEADERS: [&str; 4] = ["torch/", "ATen/", "c10/", "pybind11/"];
const FLAGS: [&str; 7] = [
    "-DTORCH_EXTENSION_NAME=extension",
    "-DTORCH_API_INCLUDE_EXTENSION_H",
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
    "--expt-relaxed-constexpr",
];
/// It imports no package, since importing torch takes seconds.
const QUESTION: &str = "import importlib.util as u, sysconfig as s
print(u.find_spec('torch').submodule_search_locations[0])
print(s.get_path('include'))";

/// A flag in a Python string that changes what compiles. nvcc gives its flags to a shell, so these
/// have no character that one would act on.
static SCRIPTS_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    let flags = r"-[DU]\w[\w=.+-]*|-std=c\+\+\d\d|--(?:expt-)?extended-lambda|--use_fast_math";
    Regex::new(&format!(r#"(?m)^[ \t]*#.*|["']({flags})["']"#)).expect("a valid pattern")
});

pub fn is_header(name: &str) -> bool {
    HEADERS.iter().any(|folder| name.starts_with(folder))
}

pub fn is_extension(code: &str) -> bool {
    let mut names = included_names(code.as_bytes());
    names.any(|span| code.get(span.start + 1..span.end).is_some_and(is_header))
        || ["torch::Tensor", "at::Tensor"]
            .iter()
            .any(|it| code.contains(it))
}

/// For `source`, to go before `users`. There are none if those lead to PyTorch already.
pub fn flags(
    source: &Path,
    users: &[String],
    settings: &BuildSettings,
    environment: &Environment,
) -> Vec<String> {
    let folder = source.parent().unwrap_or(source);
    let python = Python::find(settings.python.as_deref(), environment, folder).ok();
    if users.iter().any(|flag| flag.contains("torch/include")) {
        return Vec::new();
    }
    let Some((torch, pythons)) = python.and_then(|it| locate(&it, environment)) else {
        return scripts_flags(source);
    };
    let include = torch.join("include");
    let mut folders = vec![
        include.join("torch/csrc/api/include"),
        include.clone(),
        pythons,
    ];
    // ATen's headers want cuBLAS's and others, which a toolkit from wheels lacks.
    let wheels = children(&torch.with_file_name("nvidia"));
    folders.extend(wheels.map(|wheel| wheel.join("include")));
    let is_safe = |folder: &&str| !folder.contains(['$', '`', '"', '\\', ',']);
    let folders = folders.iter().filter(|it| it.is_dir());
    let folders = folders.filter_map(|it| it.to_str().filter(is_safe));
    let mut flags = Vec::from_iter(folders.flat_map(|it| ["-isystem".into(), it.to_owned()]));
    flags.extend(FLAGS.map(str::to_owned));
    // A wheel for the CPU has CUDA's headers too, but for this one.
    if !include.join("c10/cuda/impl/cuda_cmake_macros.h").exists() {
        flags.push("-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE".into());
    }
    let (standards, others): (Vec<_>, _) =
        (scripts_flags(source).into_iter()).partition(|it| it.starts_with("-std"));
    flags.extend(others);
    if !users.iter().any(|flag| flag.contains("-std")) {
        flags.push(
            standards
                .last()
                .cloned()
                .unwrap_or_else(|| standard(&torch)),
        );
    }
    flags
}

/// PyTorch's folder, and that of `Python.h`.
fn locate(python: &Python, environment: &Environment) -> Option<(PathBuf, PathBuf)> {
    if python.is_projects {
        return locate_in(python.program.ancestors().nth(2)?);
    }
    let mut command = environment.command(&python.program);
    let answer = ask_text(command.args(["-c", QUESTION]).current_dir("/")).ok()?;
    let mut lines = answer.lines().rev().map(PathBuf::from);
    let include = lines.next()?;
    Some((lines.next()?, include))
}

/// Typing in a folder must not start a program that lies in it.
fn locate_in(root: &Path) -> Option<(PathBuf, PathBuf)> {
    let configuration = fs::read_to_string(root.join("pyvenv.cfg")).unwrap_or_default();
    let home = (configuration.lines()).find_map(|line| line.strip_prefix("home = "));
    let base = home.and_then(|it| Path::new(it).parent()).unwrap_or(root);
    let mut versions = [root, base]
        .into_iter()
        .flat_map(|it| children(&it.join("lib")));
    versions.find_map(|version| {
        let torch = Some(version.join("site-packages/torch")).filter(|it| it.is_dir())?;
        Some((torch, base.join("include").join(version.file_name()?)))
    })
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    BTreeSet::from_iter(entries.map(|entry| entry.path())).into_iter()
}

/// The one that this version's own builder asks for.
fn standard(torch: &Path) -> String {
    let builder = fs::read_to_string(torch.join("utils/cpp_extension.py")).unwrap_or_default();
    let newer = builder.contains("'-std=c++20'") && !builder.contains("'-std=c++17'");
    format!("-std=c++{}", if newer { 20 } else { 17 })
}

/// From the nearest Python file that names the source, as a `setup.py` or a call of `load` does.
fn scripts_flags(source: &Path) -> Vec<String> {
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    let files = source.ancestors().skip(1).take(3).flat_map(children);
    let scripts = files.filter(|it| is_script(it) && it.is_file());
    let mut texts = scripts.filter_map(|it| fs::read_to_string(it).ok());
    let text = texts.find(|it| it.contains(&*name) && it.contains("cpp_extension"));
    let text = text.unwrap_or_default();
    let found = SCRIPTS_FLAG.captures_iter(&text);
    Vec::from_iter(found.filter_map(|it| Some(it.get(1)?.as_str().to_owned())))
}
