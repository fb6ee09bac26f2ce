//! The GPUs that a build is for, and the flags that ask nvcc for them.

use std::fmt;

use crate::geometry::Capability;
use crate::gpu::Snapshot;

/// With the oldest one's PTX, these run on every GPU from Volta on.
const PORTABLE: [u32; 6] = [VOLTA, 75, 80, 90, 100, 120];
/// Its code also runs on sm_61.
pub(crate) const PASCAL: u32 = 60;
pub(crate) const VOLTA: u32 = 70;
/// CUDA 12.8 and 12.9 warn of those before it, in every build.
const TURING: u32 = 75;
const NO_WARNING: &str = "-Wno-deprecated-gpu-targets";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    /// A compute capability as nvcc writes it: 90 is 9.0.
    Sm(u32),
    /// For a GPU that is not known yet.
    Portable,
    /// The same without Pascal, for code that needs more.
    FromVolta,
}

impl Arch {
    /// That of the GPU which a program would get, if there is one.
    pub fn for_gpus(gpus: Option<&Snapshot>) -> Self {
        let capability = gpus.and_then(|gpus| gpus.in_use().ok()?.capability);
        capability.map_or(Self::Portable, |capability| Self::Sm(capability.sm()))
    }

    pub fn sm(self) -> Option<u32> {
        match self {
            Self::Sm(sm) => Some(sm),
            Self::Portable | Self::FromVolta => None,
        }
    }

    /// `known` is what this nvcc compiles for.
    pub(super) fn flags(self, known: &[u32]) -> Vec<String> {
        let set = PORTABLE.into_iter().filter(|sm| known.contains(sm));
        let machines: String = set.clone().map(|sm| format!("sm_{sm},")).collect();
        let mut flags = self.virtual_flags(known);
        match (self, set.min()) {
            (Self::Sm(_), _) | (_, None) => {}
            // Code from Pascal's PTX would give up the later GPUs' independent scheduling of threads.
            (Self::Portable, Some(oldest)) if known.contains(&PASCAL) => {
                flags[0] =
                    format!("-gencode=arch=compute_{oldest},code=[{machines}compute_{oldest}]");
                flags.push(format!("-gencode=arch=compute_{PASCAL},code=sm_{PASCAL}"));
            }
            (_, Some(oldest)) => flags.push(format!("-code={machines}compute_{oldest}")),
        }
        flags
    }

    /// For `-ptx`, which takes one architecture.
    pub(super) fn virtual_flags(self, known: &[u32]) -> Vec<String> {
        let newest_below = |sm| known.iter().copied().filter(|&other| other < sm).max();
        let (kind, sm) = match self {
            // The driver compiles PTX for a GPU that is newer than the toolkit.
            Self::Sm(sm) => match newest_below(sm).filter(|_| !known.contains(&sm)) {
                Some(older) => ("compute", older),
                None => ("sm", sm),
            },
            Self::Portable | Self::FromVolta => match PORTABLE.iter().find(|it| known.contains(it))
            {
                Some(&oldest) => ("compute", oldest),
                None => return Vec::new(),
            },
        };
        quietly(format!("-arch={kind}_{sm}"), sm)
    }
}

fn quietly(flag: String, sm: u32) -> Vec<String> {
    let quiet = (sm < TURING).then(|| NO_WARNING.to_owned());
    std::iter::once(flag).chain(quiet).collect()
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sm(sm) => write!(f, "sm_{sm}"),
            Self::Portable | Self::FromVolta => f.write_str("any GPU"),
        }
    }
}

/// One of nvcc's instruction sets, such as `sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa {
    pub sm: u32,
    features: Features,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
enum Features {
    /// Those that every later GPU has.
    #[strum(to_string = "")]
    Lasting,
    #[strum(to_string = "f")]
    OfFamily,
    #[strum(to_string = "a")]
    OfArchitecture,
}

impl Isa {
    /// Those that these flags name, in order.
    pub(super) fn named_in(flags: &[String]) -> impl Iterator<Item = Self> {
        let is_apart = |c: char| !c.is_ascii_alphanumeric() && c != '_';
        let words = flags.iter().flat_map(move |flag| flag.split(is_apart));
        let names = words.filter(|word| word.starts_with("sm_") || word.starts_with("compute_"));
        names.filter_map(|name| name.parse().ok())
    }

    pub(super) fn is_plain(self) -> bool {
        self.features == Features::Lasting
    }

    pub(super) fn flags(self) -> Vec<String> {
        quietly(format!("-arch={self}"), self.sm)
    }
}

impl From<u32> for Isa {
    fn from(sm: u32) -> Self {
        let features = Features::Lasting;
        Self { sm, features }
    }
}

impl std::str::FromStr for Isa {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let capability: Capability = text.parse()?;
        let features = match text.trim().chars().last() {
            Some('a' | 'A') => Features::OfArchitecture,
            Some('f' | 'F') => Features::OfFamily,
            _ => Features::Lasting,
        };
        let sm = capability.sm();
        Ok(Self { sm, features })
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}{}", self.sm, self.features)
    }
}
