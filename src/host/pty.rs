//! A terminal of our own for a program to run in.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::process::Command;
use std::time::{Duration, Instant};

use nix::fcntl::OFlag;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::pty::{Winsize, grantpt, posix_openpt, ptsname_r, unlockpt};
use nix::sys::termios::{InputFlags, OutputFlags, SetArg, tcgetattr, tcsetattr};

use super::transcript::{Recorder, Transcript};

/// However fast the program prints, its output is passed on no more often than this.
const REPORT_EVERY: Duration = Duration::from_millis(33);
/// More than a pty holds. What still comes after the program's end is some other process's.
pub(super) const LAST_READS: usize = 64;

pub struct Pty {
    master: File,
    name: String,
}

impl Pty {
    pub fn open(columns_and_rows: (u16, u16)) -> io::Result<Self> {
        let master = posix_openpt(OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC)?;
        grantpt(&master)?;
        unlockpt(&master)?;
        let pty = Self {
            name: ptsname_r(&master)?,
            master: OwnedFd::from(master).into(),
        };
        pty.resize(columns_and_rows);
        Ok(pty)
    }

    /// One to [`follow`](Self::follow). A transcript needs no CR before a line feed, and the kernel
    /// would pass each added CR on as a write of its own, which wakes a thread.
    pub fn for_transcript(columns_and_rows: (u16, u16)) -> io::Result<Self> {
        let pty = Self::open(columns_and_rows)?;
        let mut modes = tcgetattr(&pty.master)?;
        modes.output_flags.remove(OutputFlags::ONLCR);
        modes.output_flags.insert(OutputFlags::ONLRET);
        tcsetattr(&pty.master, SetArg::TCSANOW, &modes)?;
        Ok(pty)
    }

    /// Makes this the command's three streams.
    pub fn connect(&self, command: &mut Command) -> io::Result<()> {
        let mut options = File::options();
        options.read(true).write(true).custom_flags(libc::O_NOCTTY);
        let terminal = options.open(&self.name)?;
        // So that Backspace takes back a whole character.
        let mut modes = tcgetattr(&terminal)?;
        modes.input_flags |= InputFlags::IUTF8;
        tcsetattr(&terminal, SetArg::TCSANOW, &modes)?;
        command
            .env("TERM", "xterm-256color")
            .stdin(terminal.try_clone()?)
            .stdout(terminal.try_clone()?)
            .stderr(terminal);
        Ok(())
    }

    pub(super) fn master(&self) -> &File {
        &self.master
    }

    /// The process group that the terminal's keys reach.
    pub(super) fn foreground(&self) -> Option<u32> {
        let group = nix::unistd::tcgetpgrp(&self.master).ok()?;
        group.as_raw().try_into().ok()
    }

    /// Types at the program. It blocks while the program does not read.
    pub fn send(&self, bytes: &[u8]) {
        // It fails only once the program is gone.
        let _ = (&self.master).write_all(bytes);
    }

    pub fn resize(&self, (columns, rows): (u16, u16)) {
        let size = Winsize {
            ws_row: rows.max(1),
            ws_col: columns.max(1),
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        // SAFETY: this request reads one `winsize`.
        unsafe { libc::ioctl(self.master.as_raw_fd(), libc::TIOCSWINSZ, &raw const size) };
    }

    /// Reports the output as it grows, keeping `scrollback` lines, until `wait` has returned.
    /// What comes while `is_muted` is dropped.
    pub fn follow<T>(
        &self,
        scrollback: usize,
        is_muted: impl Fn() -> bool + Send,
        report: impl Fn(Transcript) + Send,
        wait: impl FnOnce() -> T,
    ) -> io::Result<T> {
        let (end, announcer) = io::pipe()?;
        Ok(std::thread::scope(|scope| {
            scope.spawn(move || self.read(&end, Recorder::new(scrollback), is_muted, report));
            let _announcer = announcer;
            wait()
        }))
    }

    fn read(
        &self,
        end: &io::PipeReader,
        mut recorder: Recorder,
        is_muted: impl Fn() -> bool,
        report: impl Fn(Transcript),
    ) {
        super::guest::give_way();
        let mut chunk = vec![0; 64 << 10];
        let mut report_at: Option<Instant> = None;
        let mut reads_left = LAST_READS;
        while reads_left > 0 {
            let wait = report_at
                .map(|at| at.saturating_duration_since(Instant::now()).as_millis() as u16 + 1);
            let mut watched =
                [self.master.as_fd(), end.as_fd()].map(|file| PollFd::new(file, PollFlags::POLLIN));
            let _ = poll(&mut watched, PollTimeout::from(wait));
            let [readable, ended] = watched.map(|file| file.any() == Some(true));
            if readable {
                let Ok(length @ 1..) = (&self.master).read(&mut chunk) else {
                    break;
                };
                if !is_muted() {
                    recorder.feed(&chunk[..length]);
                }
                let_more_gather(length);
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
}

/// A program writes a terminal a line at a time. Waking for each line costs it more than the
/// writing does, so a short read is followed by a sleep, too short for it to fill the pty.
pub(super) fn let_more_gather(length: usize) {
    if length < 1024 {
        std::thread::sleep(Duration::from_micros(10));
    }
}

/// Whether a thread of this process is blocked in a read of standard input.
pub fn is_reading(process: u32) -> bool {
    let call = format!("{} 0x0 ", libc::SYS_read);
    let threads = std::fs::read_dir(format!("/proc/{process}/task"));
    threads.into_iter().flatten().flatten().any(|thread| {
        std::fs::read_to_string(thread.path().join("syscall"))
            .is_ok_and(|now| now.starts_with(&call))
    })
}
