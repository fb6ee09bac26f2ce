//! The script that runs on the compute node. The user's words reach it only in quotes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

/// Writes the GPUs' figures to a file until its parent ends.
pub const REPORTER_SUBCOMMAND: &str = "report-gpus";

// The files of a job's folder.
pub const SCRIPT: &str = "job.sh";
/// Apart from the script, and removed once read, since an environment may hold secrets.
pub const VARIABLES: &str = "variables";
/// The node's name and the job's number, from the moment that it starts.
pub const STARTED: &str = "started";
pub const GPUS: &str = "gpus";
pub const EXIT: &str = "exit";
pub const OUTPUT: &str = "output.txt";
/// A folder for the program. It stays as long as the job's, for the sake of its line table.
pub const PROGRAM: &str = "program";

/// Variables that describe the login node or belong to the scheduler.
const LEFT_BEHIND: [&str; 14] = [
    "CUDA_VISIBLE_DEVICES",
    "DISPLAY",
    "HOSTNAME",
    "JOB_ID",
    "TMPDIR",
    "TERM",
    "XDG_RUNTIME_DIR",
    "PWD",
    "_",
    "SHELLOPTS",
    "BASHOPTS",
    "UID",
    "EUID",
    "PPID",
];
const PREFIXES_LEFT_BEHIND: [&str; 3] = ["SLURM", "SGE_", "SSH_"];

/// Ends the job once its folder is gone. Grid Engine can lose a `qdel` that comes just as `qrsh` dies.
const LEASE: &str = r#"while kill -0 $$; do
    [ -d "$warpdeck_job" ] || kill -KILL 0
    /bin/sleep 1
done >/dev/null 2>&1 &
"#;

/// A script as bytes, since paths and arguments need not be UTF-8.
#[derive(Default)]
pub struct Script(pub Vec<u8>);

impl Script {
    pub fn code(mut self, code: &str) -> Self {
        self.0.extend(code.bytes());
        self
    }

    /// Always in single quotes, inside which a shell expands nothing.
    pub fn word(mut self, word: impl AsRef<OsStr>) -> Self {
        let pieces: Vec<_> = word
            .as_ref()
            .as_bytes()
            .split(|byte| *byte == b'\'')
            .collect();
        self.0
            .extend([b"'", &pieces.join(&br"'\''"[..])[..], b"'"].concat());
        self
    }
}

pub fn variables(command: &Command) -> impl Iterator<Item = (&OsStr, &OsStr)> {
    command
        .get_envs()
        .filter_map(|(name, value)| Some((name, value?)))
}

pub fn exports(command: &Command) -> Script {
    let travels = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !LEFT_BEHIND.contains(&name)
            && !PREFIXES_LEFT_BEHIND
                .iter()
                .any(|prefix| name.starts_with(prefix))
    };
    variables(command)
        .filter_map(|(name, value)| Some((name.to_str().filter(|name| travels(name))?, value)))
        .fold(Script::default(), |script, (name, value)| {
            script
                .code(&format!("export {name}="))
                .word(value)
                .code("\n")
        })
}

/// `reporter` is our own binary, for a job that somebody watches. A node that cannot run it still
/// runs the job.
pub fn running(command: &Command, folder: &Path, reporter: Option<&Path>) -> Script {
    let mut script = Script::default()
        .code("#!/bin/sh\nwarpdeck_job=")
        .word(folder)
        .code(&format!(
            r#"
. "$warpdeck_job/{VARIABLES}"
/bin/rm -f "$warpdeck_job/{VARIABLES}"
echo "$(/bin/uname -n) ${{SLURM_JOB_ID:-$JOB_ID}}" >"$warpdeck_job/{STARTED}"
"#
        ));
    if let Some(reporter) = reporter {
        let rest = format!(" {REPORTER_SUBCOMMAND} \"$warpdeck_job/{GPUS}\" >/dev/null 2>&1 &\n");
        script = script.word(reporter).code(&rest).code(LEASE);
    }
    script = script
        .code("cd ")
        .word(command.get_current_dir().unwrap_or(folder))
        .code(" &&");
    std::iter::once(command.get_program())
        .chain(command.get_args())
        .fold(script, |script, word| script.code(" ").word(word))
        .code(&format!(
            r#"
warpdeck_status=$?
echo $warpdeck_status >"$warpdeck_job/{EXIT}"
exit $warpdeck_status
"#
        ))
}
