//! What kind of text a file holds.

use std::path::Path;

const C_FAMILY: [&str; 12] = [
    "cu", "cuh", "c", "cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "inl",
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
        let has = |wanted| {
            path?
                .extension()
                .filter(|it| it.eq_ignore_ascii_case(wanted))
        };
        match path.is_none() || C_FAMILY.into_iter().find_map(has).is_some() {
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
