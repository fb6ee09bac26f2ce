//! Loads a user's program into this process and runs it.

use std::convert::Infallible;
use std::ffi::{CString, OsString, c_char, c_int};
use std::mem::{self, MaybeUninit};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::{fs, io, iter, ptr};

use anyhow::Context;
use libloading::os::unix::{Library, RTLD_NOW};
use object::{Object, ObjectSymbol};
use regex::Regex;

use super::{
    RUNTIME, Runtime, allocate, device, graphs, hooks, libraries, linking, output, reserved,
    runtime, signals, stand_in, table, timers,
};
use crate::emulator::CheckLevel;
use crate::emulator::child::RunConfig;
use crate::emulator::streams::Device;

/// How the functions of the CUDA runtime, the driver and NVIDIA's libraries begin.
const NVIDIA: &str = "^(__cuda|cuda[A-Z]|cu[A-Z]|cublas|cudnn|cufft|cupti|curand|cusolver|cusparse\
                      |cutensor|nccl|npp|nvJitLink|nvjpeg|nvml|nvrtc|nvtx)";

type Main = unsafe extern "C-unwind" fn(c_int, *mut *mut c_char, *const *mut c_char) -> c_int;

unsafe extern "C" {
    static environ: *const *mut c_char;
}

/// Becomes the program in `library`. It returns only if the program cannot be started.
pub fn host(folder: &Path, library: &Path, args: Vec<OsString>) -> anyhow::Result<Infallible> {
    let config = RunConfig::read(folder).context("cannot read the emulator's configuration")?;
    RUNTIME.get_or_init(|| Runtime::new(config, library));
    let image = fs::read(library).with_context(|| format!("cannot read {}", library.display()))?;
    stand_in::load(&image, &bindings(&image)?, folder).with_context(|| {
        format!(
            "cannot use {} (set TMPDIR to another folder)",
            folder.display()
        )
    })?;
    drop(image);
    signals::install()?;
    // SAFETY: a function with no arguments. Being the first, it runs after the program's own.
    unsafe { libc::atexit(at_exit) };

    let name = CString::new(library.file_stem().unwrap_or_default().as_encoded_bytes())?;
    // SAFETY: a C string. Without this, `top` would list the program as "exe".
    unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
    let argv = iter::once(library.with_extension("").into_os_string()).chain(args);
    let argv = argv.map(|arg| CString::new(arg.into_vec()));
    let argv = argv.collect::<Result<_, _>>()?;
    ARGV.get_or_init(|| argv);
    Err(start_with_no_caller(run_main).into())
}

static ARGV: OnceLock<Vec<CString>> = OnceLock::new();

extern "C-unwind" fn run_main() {
    let main = open(&runtime().library);
    let main =
        main.unwrap_or_else(|error| super::give_up(linking::failure_on_host(&error.to_string())));
    if runtime().checks.is_some() {
        hooks::install(main as usize);
    }
    let args = ARGV.get().into_iter().flatten().cloned();
    let mut argv: Vec<_> = args.map(CString::into_raw).collect();
    let argc = argv.len() as c_int;
    argv.push(ptr::null_mut());
    // SAFETY: the arguments are what C promises `main`, and they are never freed.
    unsafe { libc::exit(main(argc, argv.leak().as_mut_ptr(), environ)) }
}

/// Goes on further down this thread's stack, but with a new call chain. An exception that the
/// program does not catch then ends it with C++'s message, and does not reach Rust's handler.
fn start_with_no_caller(start: extern "C-unwind" fn()) -> io::Error {
    const GAP: usize = 16 << 10;
    let mut context = MaybeUninit::<libc::ucontext_t>::zeroed();
    let context = context.as_mut_ptr();
    // SAFETY: the new frames begin a gap below all live ones, and the stack grows as usual from
    // there. `start` never returns, and the two ABIs differ only in what may unwind.
    unsafe {
        libc::getcontext(context);
        (*context).uc_stack.ss_sp = context.wrapping_byte_sub(2 * GAP).cast();
        (*context).uc_stack.ss_size = GAP;
        let start = mem::transmute::<extern "C-unwind" fn(), extern "C" fn()>(start);
        libc::makecontext(context, start, 0);
        libc::setcontext(context);
    }
    io::Error::last_os_error()
}

fn open(library: &Path) -> Result<Main, libloading::Error> {
    // SAFETY: running the user's code is this process's job, and `main` has C's signature.
    unsafe {
        let program = Library::open(Some(library), RTLD_NOW)?;
        let main = *program.get::<Main>(b"main")?;
        program.into_raw();
        Ok(main)
    }
}

pub extern "C" fn at_exit() {
    // A forked copy has neither the program's allocations to free nor its end to tell of.
    if std::process::id() != runtime().first_process {
        return super::flush();
    }
    // On a GPU it might never run, but its faults are worth knowing.
    runtime().is_exiting.store(true, SeqCst);
    if !Device::is_in_task() {
        runtime().device.finish(&runtime().device.end_of_all());
    }
    timers::program_ended();
    device::report_too_few();
    output::report_undelivered();
    if runtime().config.check_level == CheckLevel::Full {
        reserved::release_unused();
        allocate::report_leaks();
    }
    super::flush();
    runtime().config.mark_finished();
}

/// An address for each of NVIDIA's functions that the program names.
fn bindings(image: &[u8]) -> anyhow::Result<Vec<(&str, usize)>> {
    let nvidia = Regex::new(NVIDIA)?;
    let mut bindings = Vec::new();
    let mut missing = Vec::new();
    for symbol in object::File::parse(image)?.dynamic_symbols() {
        let name = symbol.name()?;
        if !symbol.is_undefined() || !nvidia.is_match(name) {
            continue;
        }
        let address = table::find(name)
            .or_else(|| graphs::find(name))
            .or_else(|| libraries::find(name));
        let address = address.unwrap_or_else(|| {
            missing.push(table::plain_name(name).to_owned());
            refusal(missing.len() - 1)
        });
        bindings.push((name, address));
    }
    MISSING.get_or_init(|| missing);
    let names = |part| bindings.iter().any(|(name, _)| name.contains(part));
    let may_unblock =
        names("cudaStreamCreateWith") || names("cudaGraph") || device::all().count() > 1;
    (runtime().may_unblock_streams).store(may_unblock, SeqCst);
    let has_work = names("cudaLaunch") || names("cudaMemcpy");
    (runtime().may_want_devices).store(names("cudaSetDevice") && has_work, SeqCst);
    Ok(bindings)
}

/// The functions that the program names and we lack. It may never call them.
static MISSING: OnceLock<Vec<String>> = OnceLock::new();

/// A function that stops the program with the name `MISSING[index]`.
fn refusal(index: usize) -> usize {
    extern "C" fn named<const HIGH: usize, const LOW: usize>() {
        let names = MISSING.get().expect("set before the program is loaded");
        super::unsupported(&names[HIGH * 16 + LOW]);
    }
    extern "C" fn nameless() {
        super::unsupported("this library function");
    }
    macro_rules! square {
        ($($n:literal)*) => {{
            fn row<const HIGH: usize>() -> [extern "C" fn(); 16] {
                [$(named::<HIGH, $n>),*]
            }
            [$(row::<$n>()),*]
        }};
    }
    let all = square!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    let function = all.as_flattened().get(index).copied();
    function.unwrap_or(nameless) as usize
}
