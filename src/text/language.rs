//! What kind of text a file holds.

use std::path::Path;

const C_FAMILY: [&str; 12] = [
    "cu", "cuh", "c", "cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "inl",
];

/// Programs in their own right, unlike the data, notes and build files beside a CUDA program.
const OTHER_PROGRAMS: [&str; 22] = [
    "py", "pyx", "ipynb", "sh", "bash", "zsh", "sbatch", "slurm", "jl", "r", "m", "rs", "go",
    "java", "js", "ts", "lua", "pl", "f", "f90", "cuf", "hip",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// CUDA, C and C++, which share a grammar.
    Cuda,
    /// Makefiles, scripts, settings and the rest.
    Other,
}

impl Language {
    /// Text that has no file yet is taken for CUDA.
    pub fn of(path: Option<&Path>) -> Self {
        match path.is_none_or(|path| ends_in(path, &C_FAMILY)) {
            true => Self::Cuda,
            false => Self::Other,
        }
    }

    pub(super) fn comment(self) -> &'static str {
        match self {
            Self::Cuda => "//",
            Self::Other => "#",
        }
    }
}

/// Whether the file's name says that it is a program in another language.
pub fn is_other_program(path: &Path) -> bool {
    ends_in(path, &OTHER_PROGRAMS)
}

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let ending = path.extension().unwrap_or_default();
    endings.iter().any(|it| ending.eq_ignore_ascii_case(it))
}
