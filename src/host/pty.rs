//! Runs a program in a pty, as the leader of a process group that ends with it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::Exit;
use super::deadline::GRACE;
use super::transcript::{Recorder, Transcript};
use crate::locks::lock;

/// However fast the program prints, its output is passed on no more often than this.
const REPORT_EVERY: Duration = Duration::from_millis(33);
/// More than a pty holds. What still comes after the program's end is some other process's.
const LAST_READS: usize = 64;

pub struct Program {
    group: Pid,
    master: Mutex<Box<dyn MasterPty + Send>>,
    terminal: File,
    /// Once true the group's id may be a stranger's, and no signal is sent to it.
    reaped: Mutex<bool>,
    ended: Condvar,
    is_stopped: AtomicBool,
    has_last_words: bool,
}

fn size((cols, rows): (u16, u16)) -> PtySize {
    PtySize {
        cols: cols.max(1),
        rows: rows.max(1),
        ..PtySize::default()
    }
}

impl Program {
    /// Starts `command` with exactly the variables that are set on it.
    pub fn start(command: &Command, columns_and_rows: (u16, u16)) -> anyhow::Result<Self> {
        let folder = command.get_current_dir().unwrap_or(Path::new("/"));
        // portable-pty would run it in the home folder instead.
        anyhow::ensure!(
            folder.is_dir(),
            "the folder {} no longer exists",
            folder.display()
        );
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(folder);
        builder.env_clear();
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?)))
            .for_each(|(name, value)| builder.env(name, value));
        builder.env("TERM", "xterm-256color");
        let pair = native_pty_system().openpty(size(columns_and_rows))?;
        let descriptor = pair
            .master
            .as_raw_fd()
            .ok_or_else(|| io::Error::other("the pty has no descriptor"))?;
        // SAFETY: the master owns this descriptor, and lives past this statement.
        let terminal = unsafe { BorrowedFd::borrow_raw(descriptor) }
            .try_clone_to_owned()?
            .into();
        let id = pair
            .slave
            .spawn_command(builder)?
            .process_id()
            .ok_or_else(|| io::Error::other("it has no process id"))?;
        let group = Pid::from_raw(id.cast_signed());
        Ok(Self {
            group,
            master: Mutex::new(pair.master),
            terminal,
            reaped: Mutex::new(false),
            ended: Condvar::new(),
            is_stopped: AtomicBool::new(false),
            has_last_words: true,
        })
    }

    /// For a scheduler's client, which reports being stopped as an error.
    pub fn silent_once_stopped(self, is_silent: bool) -> Self {
        Self {
            has_last_words: !is_silent,
            ..self
        }
    }

    pub fn id(&self) -> u32 {
        self.group.as_raw().cast_unsigned()
    }

    /// Types at the program. It blocks while the program does not read.
    pub fn send(&self, bytes: &[u8]) {
        // It fails only once the program is gone.
        let _ = (&self.terminal).write_all(bytes);
    }

    /// Whether a thread of its first process is blocked in a read of standard input.
    pub fn is_reading(&self) -> bool {
        let call = format!("{} 0x0 ", libc::SYS_read);
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.group));
        threads.into_iter().flatten().flatten().any(|thread| {
            std::fs::read_to_string(thread.path().join("syscall"))
                .is_ok_and(|now| now.starts_with(&call))
        })
    }

    pub fn resize(&self, columns_and_rows: (u16, u16)) {
        let _ = lock(&self.master).resize(size(columns_and_rows));
    }

    /// Asks the whole group to end, and kills it if it has not after a moment.
    pub fn stop(&self) {
        self.is_stopped.store(true, SeqCst);
        let reaped = self.reaped();
        if !*reaped {
            let _ = killpg(self.group, Signal::SIGTERM);
            let _ = killpg(self.group, Signal::SIGCONT);
        }
        let waited = self
            .ended
            .wait_timeout_while(reaped, GRACE, |reaped| !*reaped);
        let (reaped, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if !*reaped {
            let _ = killpg(self.group, Signal::SIGKILL);
        }
    }

    /// Reports the output as it grows, keeping `scrollback` lines, until the program has ended.
    pub fn follow(
        &self,
        scrollback: usize,
        report: impl Fn(Transcript) + Send,
    ) -> io::Result<Exit> {
        let (end, announcer) = io::pipe()?;
        std::thread::scope(|scope| {
            scope.spawn(move || self.read(&end, Recorder::new(scrollback), report));
            let exit = self.wait();
            drop(announcer);
            exit
        })
    }

    fn wait(&self) -> io::Result<Exit> {
        use nix::sys::wait::{Id, WaitPidFlag, waitid};
        // Left unreaped, the leader keeps the group's id while the rest of the group is killed.
        while waitid(
            Id::Pid(self.group),
            WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT,
        ) == Err(nix::Error::EINTR)
        {}
        let mut reaped = self.reaped();
        let _ = killpg(self.group, Signal::SIGKILL);
        let mut status = 0;
        // SAFETY: `status` is a live integer for the call to fill in.
        let waited =
            nix::Error::result(unsafe { libc::waitpid(self.group.as_raw(), &raw mut status, 0) });
        *reaped = true;
        self.ended.notify_all();
        Ok(waited.map(|_| ExitStatus::from_raw(status).into())?)
    }

    fn read(&self, end: &io::PipeReader, mut recorder: Recorder, report: impl Fn(Transcript)) {
        super::guest::give_way();
        let mut chunk = vec![0; 64 << 10];
        let mut report_at: Option<Instant> = None;
        let mut reads_left = LAST_READS;
        while reads_left > 0 {
            let wait = report_at
                .map(|at| at.saturating_duration_since(Instant::now()).as_millis() as u16 + 1);
            let mut watched = [self.terminal.as_fd(), end.as_fd()]
                .map(|file| PollFd::new(file, PollFlags::POLLIN));
            let _ = poll(&mut watched, PollTimeout::from(wait));
            let [readable, ended] = watched.map(|file| file.any() == Some(true));
            if readable {
                let Ok(length @ 1..) = (&self.terminal).read(&mut chunk) else {
                    break;
                };
                if self.has_last_words || !self.is_stopped.load(SeqCst) {
                    recorder.feed(&chunk[..length]);
                }
                report_at.get_or_insert_with(|| Instant::now() + REPORT_EVERY);
                reads_left -= usize::from(ended);
            } else if ended {
                break;
            }
            if report_at.take_if(|at| *at <= Instant::now()).is_some() {
                report(recorder.transcript());
            }
        }
        report(recorder.transcript());
    }

    fn reaped(&self) -> MutexGuard<'_, bool> {
        lock(&self.reaped)
    }
}
