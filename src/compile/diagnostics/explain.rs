//! A line of plain words for each message that often stops people.

use std::sync::LazyLock;

use regex::RegexSet;

use super::removed;

/// A pattern and its explanation. The first match counts.
type Table = [(&'static str, &'static str)];

const COMPILER: &Table = &[
    (
        r"^(torch|ATen|c10)/\S+: No such file",
        "Your Python has no PyTorch. Activate its environment before you start warpdeck, or name it as python under [build] in the settings.",
    ),
    (
        r"^missing separator",
        "In a Makefile, a line of commands starts with a tab, not with spaces.",
    ),
    (
        r"(?i)unsupported gpu architecture '\w+_(?:[1-6]\d|7[0-2])'",
        "This CUDA toolkit cannot build for that GPU: CUDA 12 dropped everything below sm_50, and CUDA 13 everything below sm_75. Remove the -arch flag, or use CUDA 12 for an older GPU: `warpdeck setup --cuda 12`.",
    ),
    (
        r"(?i)unsupported gpu architecture|is not defined for option 'gpu-(architecture|code|name)'",
        "This CUDA toolkit cannot build for that GPU: `nvcc --list-gpu-code` lists those that it knows. Remove the -arch flag, or use another toolkit.",
    ),
    (
        r"unsupported (GNU|clang) version",
        "The host compiler is too new for this CUDA toolkit. Load an older gcc module, or name an older g++ as host_compiler under [build] in the settings.",
    ),
    (
        r"Failed to preprocess host compiler|cannot execute 'cc1plus'",
        "nvcc needs g++ and could not run it. Load a gcc module, or have the package g++ installed.",
    ),
    (
        r"undefined reference to .(cublas|cufft|curand|cusparse|cusolver|npp)",
        "The library is not linked. Include its header in this file, or add its flag, such as -lcublas, to flags under [build] in the settings.",
    ),
    (
        r"undefined reference to .main'",
        "A program starts at main(), and this file has none. Add one, or build the file that has it.",
    ),
    (
        r"undefined reference to",
        "It is declared, but no file in this build has its body. Check that the definition has the same name and parameters.",
    ),
    (
        r"multiple definition of|Multiple definition of",
        "Two files define it. Keep one definition, or mark one that is in a header inline.",
    ),
    (
        r"Unresolved extern function|Undefined reference to",
        "This device function has no body here. Define it in this file or a header, or build its file too, with -rdc=true.",
    ),
    (
        r"cannot find -l",
        "The linker cannot find that library. Check its name, and give its folder with -L.",
    ),
    (
        r"uses too much shared (data|memory)",
        "A block may declare 48 KB of __shared__ memory. Use a smaller tile, or dynamic shared memory.",
    ),
    (
        r"uses too much global constant data",
        "A program may have 64 KB of __constant__ memory. Put the larger data in global memory.",
    ),
    (
        r"uses too much parameter space|Formal parameter space overflowed",
        "A kernel's arguments are over the limit on their size. Put the data in device memory, and pass a pointer.",
    ),
    (
        r"'(wgmma|setmaxnreg).*not supported on \.target",
        "Only an H100 and its kin have that instruction, with -arch=sm_90a in flags under [build] in the settings. On the CPU it then builds with arch = \"sm_90\" under [emulator], and stops the kernel that reaches it.",
    ),
    (
        r"requires \.target sm_\d+|not supported on \.target",
        "The GPU that this build is for lacks that instruction. On the CPU that GPU is sm_80, or sm_90 with arch = \"sm_90\" under [emulator] in the settings.",
    ),
    (
        r#"convert from "int" to "cudaMemLocation""#,
        "Since CUDA 13 this takes a cudaMemLocation in place of a device's number: {cudaMemLocationTypeDevice, device}. cudaMemPrefetchAsync then takes flags, 0, before the stream.",
    ),
    (
        r#"^texture is not a template|identifier "cuda(Bind|Unbind)(Texture|Surface)\w*" is undefined"#,
        "CUDA 12 removed texture and surface references. Use cudaCreateTextureObject or cudaCreateSurfaceObject.",
    ),
    (
        r#"__host__ function\("cudaDeviceSynchronize"#,
        "Since CUDA 12 a kernel cannot wait for the kernels that it launches. Launch what follows into cudaStreamTailLaunch.",
    ),
    (
        r"^nvToolsExt\.h: No such file",
        "This CUDA toolkit has no such header. Include <nvtx3/nvToolsExt.h>, which needs no library.",
    ),
    (
        r#"^(identifier "|['‘])(?i:cublas|cufft|curand|cusparse|cusolver)\w+(" is undefined|['’] was not declared)"#,
        "Check its spelling and its header. With no library installed, warpdeck declares only what the CPU can run. The rest needs a GPU, and the library from `warpdeck setup`.",
    ),
    (
        r"^(cublas|cufft|curand|cusparse|cusolver|npp)\w*\.h: No such file",
        "This CUDA toolkit lacks that library. Load a full CUDA module, or run `warpdeck setup` for it and use that toolkit's nvcc. A run on the CPU would gain nothing by that.",
    ),
    (
        r"^helper_\w+\.h: No such file",
        "That header belongs to NVIDIA's cuda-samples, not to CUDA. Give their Common folder with -I.",
    ),
    (
        r"\.\w+: No such file or directory$",
        "The header was not found. Check its spelling, or give its folder with -I in flags under [build] in the settings.",
    ),
    (
        r"calling a (constexpr )?__host__ function",
        "Code on the GPU can call only __device__ functions. Mark yours __device__, or __host__ __device__ to use it on both; most of the C++ library is host only.",
    ),
    (
        r"calling a __device__ function",
        "A __device__ function runs only on the GPU. Call it from a kernel, or mark it __host__ __device__.",
    ),
    (
        r"__global__ function call must be configured",
        "A kernel is launched with its shape: kernel<<<blocks, threads>>>(...).",
    ),
    (
        r"function call cannot be configured",
        "Only a __global__ function can be launched with <<< >>>.",
    ),
    (
        r"__global__ function.* must have a void return",
        "A kernel cannot return a value. Write the result through a pointer to device memory.",
    ),
    (
        r"requires separate compilation mode",
        "Launching a kernel from a kernel needs -rdc=true. Add it to nvcc's flags in your Makefile, or to flags under [build] in the settings.",
    ),
    (
        r"is undefined in device code",
        "The GPU cannot see a host variable. Pass it to the kernel, or declare it __device__ or __constant__.",
    ),
    (
        r"(__host__|__device__|__constant__|__shared__|host) variable .* cannot be directly",
        "The host and the GPU have separate memory. Copy the value with cudaMemcpyToSymbol or cudaMemcpyFromSymbol.",
    ),
    (
        r#"identifier "(?i:threadidx|blockidx|blockdim|griddim|threadid|blockid)\w*" is undefined"#,
        "The built-ins are spelt threadIdx, blockIdx, blockDim and gridDim.",
    ),
    (
        r#"identifier "(__shfl|__shfl_(up|down|xor)|__ballot|__any|__all)" is undefined"#,
        "CUDA has dropped this. Use the warp function that ends in _sync, which takes a mask first.",
    ),
    (
        r"'(threadIdx|blockIdx|blockDim|__global__)' (was not declared|does not name)",
        "nvcc compiles a .cpp file as plain C++. Rename it to end in .cu.",
    ),
    (
        r"is undefined$|was not declared in this scope",
        "Nothing of this name is declared before this point. Check the spelling, its scope, and that its header is included.",
    ),
    (
        r#"^expected a ";""#,
        "The statement that ends here needs a semicolon.",
    ),
    (
        r#"^expected a "[)}\]]""#,
        "A bracket that opens earlier is never closed.",
    ),
    (
        r"expression must have a constant value",
        "This size must be known when compiling. Use a constexpr or a #define; for shared memory sized at launch, use extern __shared__.",
    ),
    (
        r#"argument of type "[^"]*" is incompatible with parameter of type "void \*\*""#,
        "This function sets your pointer, so it needs the pointer's address: &pointer.",
    ),
    (
        r#"instance of overloaded function "atomic"#,
        "Atomics take a pointer and a value of the same type, as in atomicAdd(&sum[0], 1.0f), and exist only for some types.",
    ),
    (
        r"no instance of (overloaded function|function template)",
        "No version of this function takes these argument types. Compare them with its declaration.",
    ),
    (
        r"too (few|many) arguments in function call",
        "The call and the function's declaration differ in their number of arguments.",
    ),
    (
        r"used before its value is set",
        "It holds an arbitrary value here. Give it one where it is declared.",
    ),
];

const RUN_TIME: &Table = &[
    (
        r"PTX was compiled with an unsupported toolchain",
        "The CUDA toolkit is newer than the driver. Build with -arch for this GPU, or use an older toolkit, such as `warpdeck setup` installs for it.",
    ),
    (
        r"no kernel image is available",
        "The program was built for another GPU. Remove any -arch or -gencode flag, and build it again here.",
    ),
    (
        r"nvcc: (command )?not found",
        "nvcc is not on PATH. Load a CUDA module, or run `warpdeck setup`.",
    ),
    (
        r"module: (command )?not found",
        "`module` is a shell function that only a login shell has. Start the script with #!/bin/bash -l.",
    ),
    (
        r"CUDA driver version is insufficient",
        "The machine that it ran on has no NVIDIA driver, or one older than the toolkit. Run on a node with GPUs or on the CPU, or use an older toolkit.",
    ),
    (
        r"no CUDA-capable device is detected",
        "The program can see no GPU. Check CUDA_VISIBLE_DEVICES, or ask the scheduler for one.",
    ),
    (
        r"Driver/library version mismatch|unsupported display driver / cuda driver",
        "The driver was upgraded and the machine has not restarted since. Ask its administrator to reboot it.",
    ),
    (
        r"invalid configuration argument",
        "The launch's shape is past a limit, so the kernel never ran. A block has 1 to 1024 threads, and no dimension may be 0.",
    ),
    (
        r"too many resources requested",
        "The block needs more registers than the GPU has, so the kernel never ran. Use fewer threads a block.",
    ),
    (
        r"cudaErrorInvalidValue|(?i:cuda|error|launch|kernel|failed).*\binvalid argument",
        "A CUDA call got a bad value. After a launch this means its shape: at most 1024 threads a block, and no dimension 0. After a copy, check its pointers, size and direction.",
    ),
    (
        r"cudaErrorMemoryAllocation|\bout of memory",
        "The GPU's memory is full, often with other people's programs on GPU 0. See who holds it with `warpdeck gpus`, and pick a freer one with CUDA_VISIBLE_DEVICES.",
    ),
    (
        r"invalid device ordinal",
        "There is no GPU of that number. CUDA counts only those in CUDA_VISIBLE_DEVICES, from 0 and fastest first, which is not nvidia-smi's order.",
    ),
    (
        r"busy or unavailable",
        "The GPU is in exclusive mode and another process has it. Wait, or pick another GPU.",
    ),
    (
        r"an illegal memory access",
        "A kernel used an address outside its memory: an index past the end, or a host pointer. `warpdeck check` finds the line.",
    ),
    (
        r"misaligned address",
        "A kernel used an address that is not a multiple of the value's size. `warpdeck check` finds the line.",
    ),
    (
        r"No Such Process",
        "In a container, the driver reports the host's process ids, which mean nothing inside it.",
    ),
    (
        r"ERR_NVGPUCTRPERM",
        "Only administrators may read the GPU's counters here. Ask one to set NVreg_RestrictProfilingToAdminUsers=0.",
    ),
    (
        r"Disk quota exceeded|No space left on device",
        "The disk or your quota is full. Free some space, or set XDG_CACHE_HOME to a larger disk.",
    ),
    (
        r"failed to map segment from shared object",
        "The folder is on a disk that forbids running programs (noexec). Set XDG_CACHE_HOME to another.",
    ),
    (
        r"GLIBC(XX)?_[\d.]+'? not found",
        "The program was built on a newer system than this one. Build it here, or load the gcc module that built it.",
    ),
    (
        r"error while loading shared libraries",
        "A library was not found at start. Load the module that the program was built with, or add its folder to LD_LIBRARY_PATH.",
    ),
];

struct Explainer {
    table: &'static Table,
    patterns: RegexSet,
}

impl Explainer {
    fn new(table: &'static Table) -> Self {
        let patterns = RegexSet::new(table.iter().map(|(pattern, _)| pattern));
        Self {
            table,
            patterns: patterns.expect("valid patterns"),
        }
    }

    fn explain(&self, text: &str) -> Option<&'static str> {
        self.patterns
            .matches(text)
            .iter()
            .next()
            .map(|row| self.table[row].1)
    }
}

/// The cause and the fix, if a line that a program printed holds a well-known failure.
pub fn explain_output(line: &str) -> Option<&'static str> {
    static EXPLAINER: LazyLock<Explainer> = LazyLock::new(|| Explainer::new(RUN_TIME));
    EXPLAINER.explain(line)
}

pub fn explain_diagnostic(message: &str) -> Option<String> {
    static EXPLAINER: LazyLock<Explainer> = LazyLock::new(|| Explainer::new(COMPILER));
    let known = || {
        EXPLAINER
            .explain(message)
            .or_else(|| explain_output(message))
    };
    removed::explain(message).or_else(|| known().map(str::to_owned))
}
