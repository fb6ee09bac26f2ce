//! Confines code that is not the user's own: to a few folders, with no network, and within limits.
//!
//! Landlock or, on an older kernel, a user namespace hides the files. With either, a seccomp filter
//! refuses the system calls that reach past files. A process confines itself when it starts, as
//! its environment asks, so the supervisor above it stays outside.

mod filter;
pub mod landlock;
mod namespace;

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};

/// The hidden subcommand that confines itself, and then becomes another program.
pub const SUBCOMMAND: &str = "__confine";
pub(super) const VARIABLE: &str = "WARPDECK_CONFINE";
const MOST_OPEN_FILES: u64 = 256;
const SYSTEM: [&str; 9] = [
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/dev/urandom",
];

/// What hides the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
pub enum Mechanism {
    Landlock,
    #[strum(to_string = "a user namespace")]
    Namespace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Processes {
    /// A compiler starts others.
    Several,
    One,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confinement {
    pub mechanism: Mechanism,
    /// Files and folders. One that does not exist is passed over.
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub processes: Processes,
    /// Of each process's address space.
    pub memory_bytes: u64,
    /// Of each file.
    pub file_bytes: u64,
}

/// What any program needs in order to start.
pub fn system_files() -> impl Iterator<Item = PathBuf> {
    SYSTEM.into_iter().map(PathBuf::from)
}

/// The same files, less the `hidden` folders that lie among them. A path inside one of those stays.
pub fn without(paths: Vec<PathBuf>, hidden: &[PathBuf]) -> Vec<PathBuf> {
    let mut kept = Vec::new();
    for path in paths {
        let Ok(real) = path.canonicalize() else {
            continue;
        };
        if !hidden.iter().any(|it| it.starts_with(&real)) {
            kept.extend([path, real]);
        } else if !hidden.contains(&real) {
            let entries = real.read_dir().into_iter().flatten().flatten();
            let inside = entries.map(|it| it.path()).filter(|it| !it.is_symlink());
            kept.extend(without(inside.collect(), hidden));
        }
    }
    kept.sort();
    kept.dedup();
    kept
}

impl Mechanism {
    /// The first that works here, or else why each does not.
    pub fn find() -> Result<Self, String> {
        let mut reasons = Vec::new();
        for mechanism in [Self::Landlock, Self::Namespace] {
            let trial = Confinement {
                mechanism,
                readable: system_files().collect(),
                writable: Vec::new(),
                processes: Processes::One,
                memory_bytes: 1 << 30,
                file_bytes: 0,
            };
            let mut shell = wrapper();
            shell.args(["/bin/sh", "-c", ":"]).current_dir("/");
            match shell.env(VARIABLE, trial.encoded()).output() {
                Ok(output) if output.status.success() => return Ok(mechanism),
                Ok(output) => {
                    let said = String::from_utf8_lossy(&output.stderr);
                    reasons.push(said.trim().trim_start_matches("warpdeck: ").to_owned());
                }
                Err(error) => reasons.push(error.to_string()),
            }
        }
        Err(reasons.join("; "))
    }
}

/// The program and its arguments go after it.
pub(super) fn wrapper() -> Command {
    let mut command = Command::new(format!("/proc/{}/exe", std::process::id()));
    command.args([SUBCOMMAND, "--"]);
    command
}

/// The hidden subcommand. It returns only if it fails.
pub fn become_confined(program: OsString, arguments: Vec<OsString>) -> io::Error {
    match enter_if_asked(None) {
        Ok(()) => (Command::new(program).args(arguments).env_remove(VARIABLE)).exec(),
        Err(error) => error,
    }
}

/// Confines this process, which must have one thread, if its environment says so.
pub fn enter_if_asked(also_writable: Option<&Path>) -> io::Result<()> {
    let Some(text) = std::env::var_os(VARIABLE) else {
        return Ok(());
    };
    let mut confinement: Confinement = serde_json::from_slice(text.as_encoded_bytes())?;
    confinement.writable.extend(also_writable.map(Into::into));
    confinement
        .enter()
        .map_err(|error| io::Error::other(format!("cannot use {}: {error}", confinement.mechanism)))
}

impl Confinement {
    /// A path that is not UTF-8 gives a text that no process accepts.
    pub(super) fn encoded(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    fn enter(&self) -> io::Result<()> {
        nix::sys::prctl::set_no_new_privs()?;
        let writable = [&self.writable[..], &["/dev/null".into()]].concat();
        match self.mechanism {
            Mechanism::Landlock => landlock::Ruleset::only(&self.readable, &writable)?.enter()?,
            Mechanism::Namespace => namespace::enter(&self.readable, &writable)?,
        }
        for (resource, most) in [
            (Resource::RLIMIT_AS, self.memory_bytes),
            (Resource::RLIMIT_FSIZE, self.file_bytes),
            (Resource::RLIMIT_NOFILE, MOST_OPEN_FILES),
            (Resource::RLIMIT_CORE, 0),
        ] {
            let most = most.min(getrlimit(resource)?.1);
            setrlimit(resource, most, most)?;
        }
        drop_capabilities()?;
        filter::install(self.processes)
    }
}

/// Root has them, and so has whoever makes a user namespace.
fn drop_capabilities() -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let (mut header, none) = ([VERSION_3, 0], [0u32; 6]);
    // SAFETY: they have the layout of the kernel's header and of its two sets of three words.
    let result = unsafe { libc::syscall(libc::SYS_capset, &raw mut header, &raw const none) };
    Ok(nix::Error::result(result).map(drop)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_folder_is_cut_out_of_one_that_holds_it() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["lib", "course/class/ada", "course/tools", "home/cuda"] {
            std::fs::create_dir_all(root.join(name)).unwrap();
        }
        std::os::unix::fs::symlink(root.join("course/class/ada"), root.join("link")).unwrap();
        let hidden = ["course/class", "home"].map(|it| root.join(it));
        assert_eq!(
            without(vec![root.clone(), root.join("home/cuda")], &hidden),
            ["course/tools", "home/cuda", "lib"].map(|it| root.join(it))
        );
    }
}
