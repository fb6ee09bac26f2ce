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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// CUDA, C and C++, which share a grammar.
    Cuda,
    Python,
    CMake,
    Make,
    Shell,
    Toml,
    Markdown,
    Ptx,
    /// Data, notes and the rest.
    Other,
}

impl Language {
    /// Text that has no file yet is taken for CUDA.
    pub fn of(path: Option<&Path>) -> Self {
        let Some(path) = path.filter(|path| !ends_in(path, &C_FAMILY)) else {
            return Self::Cuda;
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.to_ascii_lowercase();
        match name.rsplit_once('.').unwrap_or((&name, "")) {
            (_, "py" | "pyi" | "pyx") => Self::Python,
            (_, "cmake") | ("cmakelists", "txt") => Self::CMake,
            (_, "sh" | "bash" | "zsh" | "sbatch" | "slurm" | "pbs") => Self::Shell,
            ("", "bashrc" | "bash_profile" | "profile" | "zshrc") => Self::Shell,
            (_, "toml") => Self::Toml,
            (_, "md" | "markdown") => Self::Markdown,
            (_, "ptx") => Self::Ptx,
            (_, "mk" | "mak" | "make") | ("makefile" | "gnumakefile", _) => Self::Make,
            _ => Self::Other,
        }
    }

    /// What starts a comment.
    pub fn comment(self) -> &'static str {
        match self {
            Self::Cuda | Self::Ptx => "//",
            Self::Markdown => "<!--",
            _ => "#",
        }
    }

    /// What ends one, where the end of the line does not.
    pub fn comment_end(self) -> &'static str {
        match self {
            Self::Markdown => "-->",
            _ => "",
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
