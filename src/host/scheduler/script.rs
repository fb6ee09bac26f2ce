//! The script that runs on the compute node. The user's words reach it only in quotes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::JobMode;
use super::folder::{EXIT, GPUS, STARTED, VARIABLES};

/// Writes the GPUs' figures to a file until its parent ends.
pub const REPORTER_SUBCOMMAND: &str = "report-gpus";

/// Runs a command, and then ends whatever that left behind.
pub const SUPERVISOR_SUBCOMMAND: &str = "supervise";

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

    /// Sets `"$@"` to the command's words. A program may look for files beside itself, so its copy
    /// runs only if it has been built again.
    fn parameters(mut self, command: &Command, snapshot: Option<&Snapshot>) -> Self {
        if let Some(Snapshot { original, copy }) = snapshot {
            self = self.code("warpdeck_program=").word(original);
            self = self
                .code("\n/usr/bin/cmp -s \"$warpdeck_program\" ")
                .word(copy);
            self = self.code(" || warpdeck_program=").word(copy).code("\n");
        }
        let mut original = snapshot.map(|it| &it.original);
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let add = |script: Self, word| match original.take_if(|it| it.as_os_str() == word) {
            Some(_) => script.code(" \"$warpdeck_program\""),
            None => script.code(" ").word(word),
        };
        words.fold(self.code("set --"), add).code("\n")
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

/// Output to a file would come only when the program ends, and never if it is cancelled.
/// AddressSanitizer would refuse to come after stdbuf's library.
const LINE_BY_LINE: &str = r#"if [ -x /usr/bin/stdbuf ]; then
    export ASAN_OPTIONS="verify_asan_link_order=0:$ASAN_OPTIONS"
    set -- /usr/bin/stdbuf -oL "$@"
fi
"#;

/// A program outside the cache, and a copy of it as it was when the job was submitted.
pub struct Snapshot {
    pub original: PathBuf,
    pub copy: PathBuf,
}

/// Runs `command`, and writes its exit code to [`EXIT`].
pub fn running(
    command: &Command,
    folder: &Path,
    snapshot: Option<&Snapshot>,
    mode: &JobMode,
) -> Script {
    // Ctrl+C is the program's alone, so that its end is still written down.
    let start = Script::default()
        .code("#!/bin/sh\ntrap : INT\nwarpdeck=")
        .word(std::env::current_exe().unwrap_or_default())
        .code("\nwarpdeck_job=")
        .word(folder)
        .code(&format!(
            r#"
. "$warpdeck_job/{VARIABLES}"
/bin/rm -f "$warpdeck_job/{VARIABLES}"
echo "$(/bin/uname -n) ${{SLURM_JOB_ID:-$JOB_ID}}" >"$warpdeck_job/{STARTED}"
"#
        ))
        .parameters(command, snapshot);
    let run = |script: Script| {
        // Not every site's scheduler finds a process that has left the job's session.
        let script = script.code(&format!(
            r#"if "$warpdeck" {SUPERVISOR_SUBCOMMAND} 2>/dev/null; then
    set -- "$warpdeck" {SUPERVISOR_SUBCOMMAND} -- "$@"
fi
cd "#
        ));
        script
            .word(command.get_current_dir().unwrap_or(folder))
            .code(&format!(
                r#" && "$@"
warpdeck_status=$?
echo $warpdeck_status >"$warpdeck_job/{EXIT}"
"#
            ))
    };
    if *mode == JobMode::Batch {
        return run(start.code(LINE_BY_LINE)).code("exit $warpdeck_status\n");
    }
    // A node that cannot run our binary still runs the job.
    let reporting = start.code(&format!(
        "\"$warpdeck\" {REPORTER_SUBCOMMAND} \"$warpdeck_job/{GPUS}\" >/dev/null 2>&1 &\nwarpdeck_reporter=$!\n"
    ));
    // A program with no driver ends before the first report. The script itself ends with 0, or srun
    // would add an error of its own to the program's output.
    run(reporting.code(LEASE)).code(&format!(
        r#"while [ ! -s "$warpdeck_job/{GPUS}" ] && kill -0 $warpdeck_reporter 2>/dev/null; do
    /bin/sleep 0.05
done
exit 0
"#
    ))
}
