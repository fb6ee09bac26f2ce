//! Whose process a PID is, from `/proc`.

use std::collections::HashMap;
use std::fs;
use std::mem;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, Uid, User, getpgid};

use super::Owner;

/// Tenths of a second that a process has to tidy up.
const GRACE_TENTHS: u32 = 30;

/// Remembers each answer while its process stays on a GPU, since a user's name may come from LDAP.
#[derive(Default)]
pub struct Owners {
    this_round: HashMap<u32, Option<Owner>>,
    last_round: HashMap<u32, Option<Owner>>,
}

impl Owners {
    pub fn start_round(&mut self) {
        self.last_round = mem::take(&mut self.this_round);
    }

    pub fn of(&mut self, pid: u32) -> Option<Owner> {
        self.this_round
            .entry(pid)
            .or_insert_with(|| self.last_round.remove(&pid).unwrap_or_else(|| find(pid)))
            .clone()
    }
}

/// Ends a process of this user's that has CUDA open, and kills it if it lingers. Root too may end
/// only its own.
pub fn end_own_process(pid: u32) -> Result<(), String> {
    // Asked anew before each signal, since the number may pass to another process.
    let is_ours = || find(pid).is_some_and(|owner| owner.is_you);
    let send =
        |signal| kill(Pid::from_raw(pid.cast_signed()), signal).map_err(|error| error.to_string());
    if !is_ours() {
        return Err("it has ended already, or is not yours".to_owned());
    }
    send(Signal::SIGTERM)?;
    for _ in 0..GRACE_TENTHS {
        std::thread::sleep(Duration::from_millis(100));
        if !is_ours() {
            return Ok(());
        }
    }
    send(Signal::SIGKILL)
}

fn find(pid: u32) -> Option<Owner> {
    let folder = PathBuf::from(format!("/proc/{pid}"));
    let uid = Uid::from_raw(fs::metadata(&folder).ok()?.uid());
    // In a container the driver gives the host's PIDs, and one may match an unrelated process here.
    if let Ok(maps) = fs::read(folder.join("maps")) {
        let maps = String::from_utf8_lossy(&maps);
        if !maps.contains("nvidia") && !maps.contains("libcuda") {
            return None;
        }
    }
    let command = fs::read(folder.join("comm")).ok()?;
    let user = User::from_uid(uid).ok().flatten();
    Some(Owner {
        user: user.map_or_else(|| uid.to_string(), |user| user.name),
        group: getpgid(Some(Pid::from_raw(pid.cast_signed())))
            .ok()
            .map(|it| it.as_raw().cast_unsigned()),
        is_you: uid == Uid::effective(),
        // Anyone can name a process, so its name must not be able to drive our terminal.
        command: String::from_utf8_lossy(&command)
            .trim_end()
            .replace(char::is_control, "?"),
    })
}
