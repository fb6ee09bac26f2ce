//! The kernels that a project's own files define, in CUDA or in Python.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::Kernel;
use crate::emulator::findings::SourceLine;
use crate::host::python::{is_environment, is_installed, is_script};
use crate::text::Language;
use crate::words::line_number;

/// The project may be a home folder.
const MOST_ENTRIES: usize = 20_000;
const DEPTH: usize = 8;
const LARGEST_FILE: u64 = 2 << 20;
const LIBRARY_SCOPES: [&str; 9] = [
    "at::", "at_cuda", "c10::", "cub::", "cublas", "cudnn", "cutlass", "nccl", "thrust::",
];

/// A `__global__` function with a body, which may be in a Python string, or a function that Triton
/// or Numba compiles.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let attribute = r"__\w+__\s*\((?:[^()]|\([^()]*\))*\)";
    let cuda = format!(r"\b__global__\s+(?:{attribute}\s*|\w+\s+)*(\w+)\s*\([^;{{]*\{{");
    let python = r"@(?:\w+\.)*(?:triton|cuda|jit)\.(?:jit|rawkernel)\b(?s:.*?)\bdef\s+(\w+)";
    Regex::new(&format!("{cuda}|{python}")).expect("a valid pattern")
});

/// By their bare names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OwnKernels(BTreeMap<String, SourceLine>);

impl OwnKernels {
    /// Of two with one name, that in `scripts` is taken, or else in a file that they name or
    /// import, or else the nearer to them.
    pub fn find(project: &Path, scripts: &[PathBuf]) -> Self {
        let beside = scripts
            .first()
            .and_then(|it| it.parent())
            .unwrap_or(project);
        let mut files = code_under(beside);
        if beside != project {
            files.extend(code_under(project));
        }
        let text = String::from_iter(scripts.iter().filter_map(|it| read(it)));
        let words =
            BTreeSet::from_iter(text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
        files.sort_by_cached_key(|file| {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            let distance = (!file.starts_with(beside), file.iter().count());
            (!words.contains(&*name), distance, file.clone())
        });
        let mut own = Self::default();
        for file in scripts.iter().chain(&files) {
            own.add(file, &read(file).unwrap_or_default());
        }
        own
    }

    pub fn in_file(file: &Path) -> Self {
        let mut own = Self::default();
        own.add(file, &read(file).unwrap_or_default());
        own
    }

    fn add(&mut self, file: &Path, text: &str) {
        for found in DEFINITION.captures_iter(text) {
            if let Some(name) = found.get(1).or(found.get(2)) {
                self.0.entry(name.as_str().into()).or_insert(SourceLine {
                    file: file.to_owned(),
                    line: line_number(text, name.start()) as u32,
                });
            }
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn named(&self, name: &str) -> Option<&SourceLine> {
        self.0.get(name)
    }

    /// A library's kernel may have the name of one of the user's.
    pub fn definition(&self, kernel: &Kernel) -> Option<&SourceLine> {
        let is_librarys = (LIBRARY_SCOPES.iter()).any(|scope| kernel.label.starts_with(scope));
        self.named(&kernel.name).filter(|_| !is_librarys)
    }
}

fn read(file: &Path) -> Option<String> {
    let about = file.metadata().ok()?;
    let bytes = (about.is_file() && about.len() <= LARGEST_FILE).then(|| fs::read(file));
    Some(String::from_utf8_lossy(&bytes?.ok()?).into_owned())
}

fn code_under(folder: &Path) -> Vec<PathBuf> {
    let is_users = |entry: &ignore::DirEntry| {
        !entry.file_type().is_some_and(|it| it.is_dir())
            || !is_environment(entry.path()) && !is_installed(entry.path())
    };
    let walk = ignore::WalkBuilder::new(folder)
        .max_depth(Some(DEPTH))
        .filter_entry(is_users)
        .build();
    (walk.flatten().take(MOST_ENTRIES))
        .map(ignore::DirEntry::into_path)
        .filter(|path| is_script(path) || Language::of(Some(path)) == Language::Cuda)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_found_in_either_language() {
        let text = "__global__ void declared(int*);\n\
            template <class T>\n__global__ void __launch_bounds__(f(2), 1)\nbounded(T* a) {}\n\
            k = RawKernel('extern \"C\" __global__ void quoted(float* x) { }')\n\
            @triton.autotune(key=['n'])\n@triton.jit\ndef tuned(x):\n  pass\n\
            @torch.jit.script\ndef host(x):\n  pass\n\
            void static __global__ late(int n = (1))\r\n{\r\n}";
        let mut own = OwnKernels::default();
        own.add("a".as_ref(), text);
        let found = Vec::from_iter(own.0.iter().map(|(name, at)| (&**name, at.line)));
        let expected = [("bounded", 4), ("late", 13), ("quoted", 5), ("tuned", 8)];
        assert_eq!(found, expected);
    }
}
