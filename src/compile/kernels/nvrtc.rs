//! NVRTC, kept loaded in a child, since loading it takes longer than it takes to compile a kernel.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, ptr};

use libloading::Library;
use serde::{Deserialize, Serialize};

use crate::compile::Toolkit;
use crate::host::{Child, Environment, Group, Priority};

pub const SUBCOMMAND: &str = "__nvrtc";
/// A compile that takes longer is left to nvcc, which can be cancelled.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
pub struct Request {
    /// Names and texts. The first is compiled, and may include the others.
    pub files: Vec<(String, String)>,
    pub options: Vec<String>,
}

/// The PTX, or what went wrong.
pub type Answer = Result<String, String>;

/// Dropping it ends the child.
pub struct Server {
    child: Child,
    socket: BufReader<UnixStream>,
}

/// The toolkit's own, so that it makes the code that its nvcc would.
pub fn library(toolkit: &Toolkit) -> Option<PathBuf> {
    let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    let folders = ["lib", "lib64", &multiarch].map(|it| toolkit.root().join(it));
    folders.iter().find_map(|it| file_named(it, "libnvrtc.so"))
}

fn file_named(folder: &Path, start: &str) -> Option<PathBuf> {
    let entries = fs::read_dir(folder).ok()?.flatten();
    let named = entries.filter(|it| it.file_name().to_string_lossy().starts_with(start));
    named.map(|it| it.path()).min()
}

impl Server {
    pub fn start(library: &Path, environment: &Environment) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(PATIENCE))?;
        let mut command = environment.command(format!("/proc/{}/exe", std::process::id()));
        command.arg(SUBCOMMAND).arg(library).current_dir("/");
        command.stdin(OwnedFd::from(theirs.try_clone()?));
        command.stdout(OwnedFd::from(theirs)).stderr(Stdio::null());
        Ok(Self {
            child: Child::start(&mut command, Group::Own(Priority::Normal))?,
            socket: BufReader::new(ours),
        })
    }

    /// After an error the server is of no more use.
    pub fn compile(&mut self, request: &Request) -> io::Result<Answer> {
        let mut line = serde_json::to_string(request)? + "\n";
        self.socket.get_ref().write_all(line.as_bytes())?;
        line.clear();
        self.socket.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.control().kill();
        self.child.wait();
    }
}

/// The child's side: answers each line of its input with a line.
pub fn serve(library: &Path) -> anyhow::Result<()> {
    // NVRTC asks for this one by its bare name, which finds it only once it is loaded.
    let builtins = library
        .parent()
        .and_then(|it| file_named(it, "libnvrtc-builtins.so"));
    // SAFETY: both are the toolkit's, and this process does nothing else.
    let (_builtins, nvrtc) =
        unsafe { (builtins.map(|it| Library::new(it)), Library::new(library)?) };
    let warm_up = Request {
        files: vec![("empty.cu".into(), "__global__ void empty() {}".into())],
        options: Vec::new(),
    };
    let _ = compile(&nvrtc, &warm_up)?;
    for line in io::stdin().lines() {
        let answer = compile(&nvrtc, &serde_json::from_str(&line?)?)?;
        io::stdout().write_all((serde_json::to_string(&answer)? + "\n").as_bytes())?;
    }
    Ok(())
}

fn compile(nvrtc: &Library, request: &Request) -> anyhow::Result<Answer> {
    type Program = *mut c_void;
    type Text = *const c_char;
    type Create =
        unsafe extern "C" fn(*mut Program, Text, Text, c_int, *const Text, *const Text) -> c_int;
    type Compile = unsafe extern "C" fn(Program, c_int, *const Text) -> c_int;
    type Size = unsafe extern "C" fn(Program, *mut usize) -> c_int;
    type Fetch = unsafe extern "C" fn(Program, *mut u8) -> c_int;
    type Destroy = unsafe extern "C" fn(*mut Program) -> c_int;

    fn c_strings<'a>(texts: impl Iterator<Item = &'a String>) -> anyhow::Result<Vec<CString>> {
        Ok(texts
            .map(|it| CString::new(it.as_str()))
            .collect::<Result<_, _>>()?)
    }
    let names = c_strings(request.files.iter().map(|it| &it.0))?;
    let texts = c_strings(request.files.iter().map(|it| &it.1))?;
    let options = c_strings(request.options.iter())?;
    let [names, texts, options] =
        [&names, &texts, &options].map(|all| Vec::from_iter(all.iter().map(|it| it.as_ptr())));
    anyhow::ensure!(!names.is_empty(), "there is nothing to compile");
    let (mut program, mut size, headers) = (ptr::null_mut(), 0, names.len() as c_int - 1);
    // SAFETY: the types are those of nvrtc.h, and the strings outlive the calls.
    unsafe {
        let create = nvrtc.get::<Create>(b"nvrtcCreateProgram")?;
        let status = create(
            &mut program,
            texts[0],
            names[0],
            headers,
            texts[1..].as_ptr(),
            names[1..].as_ptr(),
        );
        anyhow::ensure!(status == 0, "NVRTC did not take the program");
        let compile = nvrtc.get::<Compile>(b"nvrtcCompileProgram")?;
        let is_compiled = compile(program, options.len() as c_int, options.as_ptr()) == 0;
        let fetch = if is_compiled {
            "nvrtcGetPTX"
        } else {
            "nvrtcGetProgramLog"
        };
        nvrtc.get::<Size>(format!("{fetch}Size").as_bytes())?(program, &mut size);
        let mut bytes = vec![0; size.max(1)];
        nvrtc.get::<Fetch>(fetch.as_bytes())?(program, bytes.as_mut_ptr());
        nvrtc.get::<Destroy>(b"nvrtcDestroyProgram")?(&mut program);
        let text = String::from_utf8_lossy(&bytes[..bytes.len() - 1]).into_owned();
        Ok(if is_compiled { Ok(text) } else { Err(text) })
    }
}
