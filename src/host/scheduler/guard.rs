//! Cancels a job when this process no longer wants it, however this process ends.
//!
//! A small shell in a session of its own waits on a pipe that only we hold. The kernel closes that
//! pipe even after SIGKILL, and the shell then cancels the job and removes its folder.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// With no word from us we were killed, and a client may be submitting the job at this moment.
const SCRIPT: &str = r#"trap '' HUP INT TERM
read -r verdict
case $verdict in
keep) exit;;
over) ;;
cancel) "$@";;
*) "$@"; sleep 2; "$@";;
esac
rm -rf -- "$0""#;

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    /// The job is meant to outlive us.
    Keep,
    /// It has ended, so the scheduler need not be troubled.
    Over,
    Cancel,
}

pub struct Guard {
    shell: Child,
    pub verdict: Verdict,
}

impl Guard {
    pub fn start(cancel: &Command, folder: &Path) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell
            .env_clear()
            .envs(super::script::variables(cancel))
            .current_dir("/");
        shell
            .args(["-c", SCRIPT])
            .arg(folder)
            .arg(cancel.get_program())
            .args(cancel.get_args());
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        // SAFETY: `setsid` is one system call, so it may run between fork and exec.
        unsafe { shell.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?)) };
        Ok(Self {
            shell: shell.spawn()?,
            verdict: Verdict::Cancel,
        })
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if let Some(mut pipe) = self.shell.stdin.take() {
            let _ = writeln!(pipe, "{}", self.verdict);
        }
        let _ = self.shell.wait();
    }
}
