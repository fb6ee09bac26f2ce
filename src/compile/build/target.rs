//! What a build makes, and the flags that ask nvcc for it.

use std::fmt;

use crate::compile::{Diagnostic, Severity};
use crate::emulator::Architecture;
use crate::gpu::Snapshot;

/// With the oldest one's PTX, these run on every GPU from Volta on.
const PORTABLE: [u32; 6] = [70, 75, 80, 90, 100, 120];
/// The first with bfloat16, asynchronous copies and most of the tensor cores' shapes.
const AMPERE: u32 = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A program.
    Gpu(Arch),
    /// A program for cuda-gdb.
    GpuDebug(Arch),
    /// A shared object with readable PTX and no CUDA runtime, for the emulator to load.
    Emulator,
    /// Nothing but diagnostics, soon. Those of ptxas, gcc and the linkers need a whole build.
    Check(Arch),
    /// One file's machine code for this compute capability, with its PTX beside it.
    Assembly(u32),
    /// One file's PTX, as the emulator's build has it.
    Ptx,
    /// One file's PTX for the debugger, with tables of its variables.
    DebugPtx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    /// A compute capability as nvcc writes it: 90 is 9.0.
    Sm(u32),
    /// For a GPU that is not known yet.
    Portable,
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
            Self::Portable => None,
        }
    }

    /// `known` is what this nvcc compiles for.
    fn flags(self, known: &[u32]) -> Vec<String> {
        let newest_below = |sm| known.iter().copied().filter(|&other| other < sm).max();
        match self {
            // The driver compiles PTX for a GPU that is newer than the toolkit.
            Self::Sm(sm) => match newest_below(sm).filter(|_| !known.contains(&sm)) {
                Some(older) => vec![format!("-arch=compute_{older}")],
                None => vec![format!("-arch=sm_{sm}")],
            },
            Self::Portable => {
                let set: Vec<u32> = PORTABLE
                    .into_iter()
                    .filter(|sm| known.contains(sm))
                    .collect();
                let Some(oldest) = set.first() else {
                    return Vec::new();
                };
                let machines: String = set.iter().map(|sm| format!("sm_{sm},")).collect();
                vec![
                    format!("-arch=compute_{oldest}"),
                    format!("-code={machines}compute_{oldest}"),
                ]
            }
        }
    }
}

impl std::str::FromStr for Arch {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text
            .trim()
            .to_lowercase()
            .trim_start_matches("sm_")
            .replace('.', "");
        digits
            .parse()
            .map(Self::Sm)
            .map_err(|_| "write it like sm_90".to_owned())
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sm(sm) => write!(f, "sm_{sm}"),
            Self::Portable => f.write_str("any GPU"),
        }
    }
}

impl Target {
    /// Whether it compiles one file as CUDA, whatever its name, and links nothing.
    pub(super) fn is_of_one_file(self) -> bool {
        matches!(
            self,
            Self::Check(_) | Self::Assembly(_) | Self::Ptx | Self::DebugPtx
        )
    }

    pub fn for_cuda_gdb(self) -> Self {
        match self {
            Self::Gpu(arch) => Self::GpuDebug(arch),
            other => other,
        }
    }

    /// A portable build starts from an old architecture. If its log suggests
    /// that the code needs more: the target to try next, and a note that says so.
    pub(in crate::compile) fn with_newer_features(self, log: &str) -> Option<(Self, Diagnostic)> {
        let target = match self {
            Self::Gpu(Arch::Portable) => Self::Gpu(Arch::Sm(AMPERE)),
            Self::GpuDebug(Arch::Portable) => Self::GpuDebug(Arch::Sm(AMPERE)),
            Self::Check(Arch::Portable) => Self::Check(Arch::Sm(AMPERE)),
            _ => return None,
        };
        let signs = [
            "identifier \"__",
            ".target",
            "sm_80",
            "nvcuda::",
            "wmma::",
            "bfloat16",
        ];
        let errors = || log.lines().filter(|line| line.contains("error"));
        let note = format!("this needs sm_{AMPERE}, so it was not built for older GPUs");
        (signs
            .iter()
            .any(|sign| errors().any(|line| line.contains(sign))))
        .then(|| (target, Diagnostic::new(Severity::Note, note)))
    }

    /// Our flags for this target, then those of the user's that apply to it.
    pub(super) fn flags(
        self,
        users: &[String],
        known: &[u32],
        emulated: Architecture,
    ) -> Vec<String> {
        let emulated = emulated.sm();
        let others = without_architectures(users);
        let chosen_by_user = others.len() < users.len();
        let arch = |arch: Arch| {
            if chosen_by_user {
                Vec::new()
            } else {
                arch.flags(known)
            }
        };
        match self {
            // -g1 is the host's line table, with which ld names the line of an undefined call.
            Self::Gpu(gpu) => [
                arch(gpu),
                words("-lineinfo -res-usage -Xcompiler -g1"),
                users.to_vec(),
            ]
            .concat(),
            Self::GpuDebug(gpu) => {
                let optimises = |flag: &&String| {
                    flag.starts_with("-O")
                        || flag.starts_with("-Xcompiler=-O")
                        || *flag == "-lineinfo"
                };
                // After `-Xptxas` and the like, a level is that flag's value and has to stay.
                let kept = users.iter().enumerate().filter(|(at, flag)| {
                    !optimises(flag)
                        || users[..*at]
                            .last()
                            .is_some_and(|it| it.starts_with("-X") && !it.contains('='))
                });
                let kept = kept.map(|(_, flag)| if flag.starts_with("-O") { "-O0" } else { flag });
                [arch(gpu), words("-G -g"), kept.map(str::to_owned).collect()].concat()
            }
            Self::Emulator => emulator_flags(&others, emulated),
            Self::Ptx => [
                words(&format!("-arch=sm_{emulated} -ptx -lineinfo -w")),
                for_the_emulator(&others),
            ]
            .concat(),
            // With -G alone, nvcc still moves variables to registers and drops some of them.
            Self::DebugPtx => [
                words(&format!(
                    "-arch=sm_{emulated} -ptx -G -Xcicc -disable-allopts -w"
                )),
                for_the_emulator(&others),
            ]
            .concat(),
            Self::Assembly(sm) => [
                words(&format!(
                    "-arch=sm_{sm} -cubin -lineinfo -res-usage --keep-device-functions"
                )),
                others,
            ]
            .concat(),
            Self::Check(gpu) => {
                // -ptx takes one architecture, and no -code.
                let one = first_architecture(users).map_or(gpu, Arch::Sm).flags(known);
                [one.into_iter().take(1).collect(), words("-ptx"), others].concat()
            }
        }
    }
}

/// Ours, then those of the user's that do not undo them.
fn emulator_flags(users: &[String], emulated: u32) -> Vec<String> {
    let ours = words(&format!(
        // A tail call would hide the line that made it. With -Bsymbolic, as in an executable, the
        // program's own `index` or `random` is not the C library's. The machine code is never run:
        // ptxas is there to count registers and to refuse what a GPU would. -g sizes local variables.
        "-arch=sm_{emulated} -lineinfo -no-compress -cudart none --no-device-link -shared \
         -Xcompiler -g,-fPIC,-fno-semantic-interposition,-fno-optimize-sibling-calls \
         -Xlinker -Bsymbolic",
    ));
    [ours, for_the_emulator(users)].concat()
}

fn for_the_emulator(users: &[String]) -> Vec<String> {
    // The emulator answers for NVIDIA's libraries, so they need not be installed.
    const DROPPED: [&str; 14] = [
        "-lcuda",
        "-lcublas",
        "-lcufft",
        "-lcurand",
        "-lcusolver",
        "-lcusparse",
        "-lnpp",
        "-lnvrtc",
        "-cudart",
        "--cudart",
        "-dlto",
        "-lculibos",
        "-G",
        "--device-debug",
    ];
    let (mut flags, mut users) = (Vec::new(), users.iter());
    while let Some(flag) = users.next() {
        if flag.ends_with("-cudart") {
            users.next();
        } else if !DROPPED.iter().any(|start| flag.starts_with(start)) {
            flags.push(flag.clone());
        }
    }
    flags
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

fn first_architecture(flags: &[String]) -> Option<u32> {
    flags.iter().find_map(|flag| {
        let (_, rest) = flag
            .split_once("compute_")
            .or_else(|| flag.split_once("sm_"))?;
        rest.split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    })
}

pub fn without_architectures(flags: &[String]) -> Vec<String> {
    const NAMES: [&str; 6] = [
        "-arch",
        "-code",
        "-gencode",
        "--gpu-architecture",
        "--gpu-code",
        "--generate-code",
    ];
    let mut kept = Vec::new();
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        if NAMES.contains(&flag.as_str()) {
            flags.next();
        } else if !flag
            .split_once('=')
            .is_some_and(|(name, _)| NAMES.contains(&name))
        {
            kept.push(flag.clone());
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(target: Target, users: &str, expected: &str) {
        let flags = target
            .flags(&words(users), &[75, 80, 86, 90], Architecture::Sm80)
            .join(" ");
        assert_eq!(
            flags.replace(" -lineinfo -res-usage -Xcompiler -g1", ""),
            expected
        );
    }

    #[test]
    fn the_architecture_fits_the_gpu_and_the_toolkit() {
        check(Target::Gpu(Arch::Sm(86)), "-O2", "-arch=sm_86 -O2");
        check(Target::Gpu(Arch::Sm(120)), "", "-arch=compute_90");
        check(Target::Gpu(Arch::Sm(61)), "", "-arch=sm_61");
        check(
            Target::Gpu(Arch::Portable),
            "",
            "-arch=compute_75 -code=sm_75,sm_80,sm_90,compute_75",
        );
        check(Target::Check(Arch::Portable), "", "-arch=compute_75 -ptx");
    }

    #[test]
    fn the_emulator_gets_neither_a_runtime_nor_a_library() {
        let users = words("-O2 -arch=sm_90 -cudart shared -lcublas -lm -rdc=true");
        let expected = [emulator_flags(&[], 80), words("-O2 -lm -rdc=true")].concat();
        assert_eq!(
            Target::Emulator.flags(&users, &[80], Architecture::Sm80),
            expected
        );
    }

    #[test]
    fn the_users_architecture_replaces_ours() {
        check(
            Target::Gpu(Arch::Sm(90)),
            "-arch sm_80",
            "-lineinfo -res-usage -Xcompiler -g1 -arch sm_80",
        );
        check(
            Target::Check(Arch::Sm(90)),
            "-gencode arch=compute_86,code=sm_86 -O2",
            "-arch=sm_86 -ptx -O2",
        );
    }
}
