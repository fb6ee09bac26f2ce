//! From a recorded stack to the user's line.

use std::path::Path;

use super::Kernel;
use super::format::Stack;
use crate::emulator::findings::{Fate, Frame, SourceLine, Tables, bare_name};
use crate::host::python::is_installed;

/// What lies between the recorder and whoever called the runtime.
const PLUMBING: [&str; 3] = ["libcupti.", "libcuda.", "libcudart."];
const NVIDIAS: [&str; 4] = ["libcu", "libnv", "libnpp", "libnccl"];
const PYTORCHS: [&str; 2] = ["libtorch", "libc10"];
const SYSTEMS: [&str; 7] = [
    "libc.",
    "libc-",
    "libstdc++.",
    "libpthread",
    "libffi",
    "libpython",
    "python3",
];

fn is_one_of(names: &[&str], file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    names.iter().any(|start| name.starts_with(start))
}

/// Whether a library of NVIDIA's or of PyTorch's made the call, which sees to its own errors.
pub fn is_a_librarys_own(stack: &Stack) -> bool {
    let caller = stack.iter().find(|(file, _)| !is_one_of(&PLUMBING, file));
    caller.is_some_and(|(file, _)| is_one_of(&NVIDIAS, file) || is_one_of(&PYTORCHS, file))
}

/// The first line that is not in the function which nvcc makes to launch `kernel`. That function
/// has the kernel's name, and the line of its definition.
pub fn calling_line(
    frames: impl IntoIterator<Item = (String, SourceLine)>,
    kernel: Option<&Kernel>,
) -> Option<SourceLine> {
    let mut frames = (frames.into_iter())
        .filter(|(function, at)| !function.contains("__device_stub") && !is_installed(&at.file))
        .peekable();
    frames.next_if(|(function, _)| kernel.is_some_and(|it| it.name == bare_name(function)));
    frames.next().map(|(_, line)| line)
}

fn own(stack: &Stack) -> impl Iterator<Item = &Frame> {
    (stack.iter()).filter(|(file, _)| {
        !is_one_of(&NVIDIAS, file) && !is_one_of(&SYSTEMS, file) && !is_installed(file)
    })
}

pub fn line(tables: &mut Tables, stack: &Stack, kernel: Option<&Kernel>) -> Option<SourceLine> {
    let frames = own(stack).flat_map(|(file, address)| tables.users_functions(file, *address));
    calling_line(frames, kernel)
}

/// What becomes of the result of this call. None for a launch with `<<< >>>`, which has none.
pub fn fate(tables: &mut Tables, stack: &Stack, function: &str) -> Option<Fate> {
    let mut frames = own(stack).flat_map(|(file, address)| tables.functions(file, *address));
    if frames.any(|(function, _)| function.contains("__device_stub")) {
        return None;
    }
    let first = stack.iter().position(|it| Some(it) == own(stack).next())?;
    Fate::of_call(&stack[first..], function, tables)
}
