//! What a build makes, and the flags that ask nvcc for it.

use super::arch::{Arch, Isa, VOLTA};
use crate::compile::{Diagnostic, Severity};
use crate::emulator::Architecture;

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
    /// One file's machine code for this instruction set, with its PTX beside it.
    Assembly(Isa),
    /// One file's PTX, as the emulator's build has it.
    Ptx,
    /// One file's PTX for the debugger, with tables of its variables.
    DebugPtx,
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

    /// A portable build starts from an old architecture. Where it failed, and the code may need
    /// more: the targets to try in turn, each with a note that says so.
    pub(in crate::compile) fn with_newer_features(
        self,
        log: &str,
        has_pascal: bool,
    ) -> Vec<(Self, Diagnostic)> {
        let (target, has_pascal): (fn(Arch) -> Self, _) = match self {
            Self::Gpu(Arch::Portable) => (Self::Gpu, has_pascal),
            Self::GpuDebug(Arch::Portable) => (Self::GpuDebug, has_pascal),
            Self::Check(Arch::Portable) => (Self::Check, false),
            _ => return Vec::new(),
        };
        let signs = [
            "identifier \"__",
            ".target",
            "sm_70",
            "sm_80",
            "atomicAdd",
            "nvcuda::",
            "wmma::",
            "bfloat16",
        ];
        let mut errors = log.lines().filter(|line| line.contains("error"));
        let has_sign = errors.any(|line| signs.iter().any(|sign| line.contains(sign)));
        // Headers hide whole namespaces from Pascal, and the errors that follow have no sign.
        let volta = has_pascal.then_some((Arch::FromVolta, VOLTA));
        let ampere = has_sign.then_some((Arch::Sm(AMPERE), AMPERE));
        let step = |(arch, sm)| {
            let note = format!("this needs sm_{sm}, so it was not built for older GPUs");
            (target(arch), Diagnostic::new(Severity::Note, note))
        };
        volta.into_iter().chain(ampere).map(step).collect()
    }

    /// Our flags for this target, then those of the user's that apply to it.
    pub(super) fn flags(
        self,
        users: &[String],
        known: &[u32],
        emulated: Architecture,
    ) -> Vec<String> {
        // A file with `wgmma` builds only for sm_90a, and its other kernels may well run.
        let is_emulated = |named: &Isa| named.sm == emulated.sm() && !named.is_plain();
        let emulated = (Isa::named_in(users).find(is_emulated)).unwrap_or(emulated.sm().into());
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
                words(&format!("-arch={emulated} -ptx -lineinfo -w")),
                for_the_emulator(&others),
            ]
            .concat(),
            // With -G alone, nvcc still moves variables to registers and drops some of them.
            Self::DebugPtx => [
                words(&format!(
                    "-arch={emulated} -ptx -G -Xcicc -disable-allopts -w"
                )),
                for_the_emulator(&others),
            ]
            .concat(),
            Self::Assembly(isa) => {
                let adds_features =
                    |named: &Isa| isa.is_plain() && named.sm == isa.sm && !named.is_plain();
                let isa = Isa::named_in(users).find(adds_features).unwrap_or(isa);
                let ours = words("-cubin -lineinfo -res-usage --keep-device-functions");
                [isa.flags(), ours, others].concat()
            }
            Self::Check(gpu) => {
                // For a GPU that the toolkit has dropped, it is the build that offers another toolkit.
                let is_dropped = |sm| known.iter().all(|other| *other > sm);
                let one = match Isa::named_in(users).next() {
                    Some(isa) if isa.is_plain() => Arch::Sm(isa.sm).virtual_flags(known),
                    Some(isa) => isa.flags(),
                    None if gpu.sm().is_some_and(is_dropped) => Arch::Portable.virtual_flags(known),
                    None => gpu.virtual_flags(known),
                };
                [one, words("-ptx"), others].concat()
            }
        }
    }
}

/// Ours, then those of the user's that do not undo them.
fn emulator_flags(users: &[String], emulated: Isa) -> Vec<String> {
    let ptx = emulated.to_string().replace("sm_", "compute_");
    let arch = match emulated.is_plain() {
        true => format!("-arch={emulated}"),
        // The short form would add a second PTX, for the plain instruction set.
        false => format!("-arch={ptx} -code={emulated},{ptx}"),
    };
    let ours = words(&format!(
        // A tail call would hide the line that made it. With -Bsymbolic, as in an executable, the
        // program's own `index` or `random` is not the C library's. The machine code is never run:
        // ptxas is there to count registers and to refuse what a GPU would. -g sizes local variables.
        "{arch} -lineinfo -no-compress -cudart none --no-device-link -shared \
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
        check(
            Target::Gpu(Arch::Sm(61)),
            "",
            "-arch=sm_61 -Wno-deprecated-gpu-targets",
        );
        check(Target::Check(Arch::Sm(61)), "", "-arch=compute_75 -ptx");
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
        let expected = [emulator_flags(&[], 80.into()), words("-O2 -lm -rdc=true")].concat();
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
        let hopper = "-gencode=arch=compute_90a,code=sm_90a";
        check(Target::Check(Arch::Sm(90)), hopper, "-arch=sm_90a -ptx");
        let rest = "-cubin -lineinfo -res-usage --keep-device-functions";
        check(
            Target::Assembly(90.into()),
            hopper,
            &format!("-arch=sm_90a {rest}"),
        );
        check(
            Target::Assembly(80.into()),
            hopper,
            &format!("-arch=sm_80 {rest}"),
        );
    }
}
