//! The process that stands between us and each program, so that nothing outlives its job.
//!
//! It is a subreaper: whatever the program starts stays its descendant, even after `setsid` or a
//! double fork. It takes orders over a socket that only we hold, and the kernel closes that socket
//! however we end. It is a fork with no exec, so it costs no start-up and needs no file.

use std::fs;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::prctl;
use nix::sys::signal::{SigHandler, SigSet, Signal, kill, killpg, signal};
use nix::sys::signalfd::SignalFd;
use nix::unistd::{self, ForkResult, Pid};

/// How long a stopped program has to tidy up before it is killed.
pub const GRACE: Duration = Duration::from_secs(3);
/// How long a program's children have after its end, as `gzip` needs behind a `popen`.
const LINGER: Duration = Duration::from_secs(1);
const KILL_EVERY: Duration = Duration::from_millis(20);
/// Another user's process, or one stuck in a driver, cannot be killed.
const MOST_KILLS: u32 = 250;

#[derive(Clone, Copy)]
pub enum Order {
    /// For the program alone.
    Signal(Signal),
    /// SIGTERM for every process, and SIGKILL after [`GRACE`].
    Stop,
    Kill,
}

impl Order {
    pub fn encode(self) -> u8 {
        match self {
            Self::Stop => 0,
            Self::Kill => Signal::SIGKILL as u8,
            Self::Signal(signal) => signal as u8,
        }
    }

    fn decode(byte: u8) -> Self {
        match Signal::try_from(i32::from(byte)) {
            Ok(Signal::SIGKILL) => Self::Kill,
            Ok(signal) => Self::Signal(signal),
            Err(_) => Self::Stop,
        }
    }
}

/// Forks, and returns only in the process that is to become the program. The other writes the
/// program's id to `socket` and, once nothing but the `spared` is left, its wait status.
///
/// # Safety
/// It must run between fork and exec, and `socket` must be open.
pub unsafe fn split(socket: RawFd, spared: Option<&'static str>) -> io::Result<()> {
    SigSet::all().thread_block()?;
    prctl::set_child_subreaper(true)?;
    // SAFETY: this process has one thread. The supervisor uses only system calls and the allocator,
    // which the C library makes safe after a fork. It never returns to the owners of its descriptors.
    unsafe {
        signal(Signal::SIGCHLD, SigHandler::SigDfl)?;
        if let ForkResult::Parent { child } = unistd::fork()? {
            let others = numbers_in("/proc/self/fd").into_iter();
            others.filter(|&it| it != socket).for_each(|it| {
                libc::close(it);
            });
            let supervised = Supervisor::new(child, UnixStream::from_raw_fd(socket), spared).run();
            libc::_exit(supervised.is_err().into());
        }
    }
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    Ok(SigSet::empty().thread_set_mask()?)
}

#[derive(Clone, Copy, PartialEq)]
enum Program {
    Running,
    /// With its wait status.
    Ended(i32),
    Reported,
}

struct Supervisor {
    id: Pid,
    program: Program,
    /// Until our end of it has closed.
    socket: Option<UnixStream>,
    /// The name of processes that may stay until then.
    spared: Option<&'static str>,
    kill_at: Option<Instant>,
    kills: u32,
}

impl Supervisor {
    fn new(id: Pid, socket: UnixStream, spared: Option<&'static str>) -> Self {
        Self {
            id,
            program: Program::Running,
            socket: Some(socket),
            spared,
            kill_at: None,
            kills: 0,
        }
    }

    fn run(mut self) -> io::Result<()> {
        // Neither a kill of our group nor `pkill warpdeck` may take it with us.
        let _ = unistd::setpgid(Pid::from_raw(0), Pid::from_raw(0));
        let _ = prctl::set_name(c"wd-supervisor");
        let _ = unistd::chdir("/");
        let deaths = SignalFd::new(&SigSet::from(Signal::SIGCHLD))?;
        self.send(self.id.as_raw());
        loop {
            let has_children = self.reap() && self.kills < MOST_KILLS;
            if let Program::Ended(status) = self.program {
                if has_children && (self.spared.is_none() || !self.descendants().is_empty()) {
                    self.kill_within(LINGER);
                } else {
                    self.send(status);
                    (self.program, self.kill_at) = (Program::Reported, None);
                }
            }
            if !has_children {
                return Ok(());
            }
            if self.kill_at.take_if(|at| *at <= Instant::now()).is_some() {
                self.signal_all(Signal::SIGKILL);
                self.kills += 1;
                self.kill_within(KILL_EVERY);
            }
            self.wait(&deaths)?;
        }
    }

    /// Whether any child is left.
    fn reap(&mut self) -> bool {
        loop {
            let mut status = 0;
            // SAFETY: `status` is a live integer for the call to fill in.
            match unsafe { libc::waitpid(-1, &raw mut status, libc::WNOHANG) } {
                0 => return true,
                ..0 => return false,
                id if id == self.id.as_raw() => self.program = Program::Ended(status),
                _ => {}
            }
        }
    }

    fn wait(&mut self, deaths: &SignalFd) -> io::Result<()> {
        let left = (self.kill_at).map(|at| at.saturating_duration_since(Instant::now()));
        let timeout = PollTimeout::from(left.map(|left| left.as_millis() as u16 + 1));
        let files = std::iter::once(deaths.as_fd()).chain(self.socket.iter().map(AsFd::as_fd));
        let mut files: Vec<_> = files.map(|it| PollFd::new(it, PollFlags::POLLIN)).collect();
        let _ = poll(&mut files, timeout);
        let [died, ordered] = [0, 1].map(|it| files.get(it).and_then(PollFd::any) == Some(true));
        if died {
            deaths.read_signal()?;
        }
        if let Some(mut socket) = self.socket.as_ref().filter(|_| ordered) {
            let mut byte = [0];
            match socket.read_exact(&mut byte) {
                Ok(()) => self.obey(Order::decode(byte[0])),
                Err(_) => {
                    (self.socket, self.spared) = (None, None);
                    self.obey(Order::Kill);
                }
            }
        }
        Ok(())
    }

    fn obey(&mut self, order: Order) {
        // Once the program is reaped, its id may be a stranger's.
        let is_running = self.program == Program::Running;
        match order {
            Order::Signal(signal) if is_running => drop(kill(self.id, signal)),
            Order::Stop if is_running => {
                self.signal_all(Signal::SIGTERM);
                self.signal_all(Signal::SIGCONT);
                self.kill_within(GRACE);
            }
            // This is nearly always all, and a search of /proc is slow on a busy machine.
            Order::Kill if is_running => {
                let _ = (
                    killpg(self.id, Signal::SIGKILL),
                    kill(self.id, Signal::SIGKILL),
                );
                self.kill_within(KILL_EVERY);
            }
            Order::Kill if self.program != Program::Reported || self.spared.is_none() => {
                self.kill_within(Duration::ZERO);
            }
            Order::Signal(_) | Order::Stop | Order::Kill => {}
        }
    }

    fn kill_within(&mut self, time: Duration) {
        let at = Instant::now() + time;
        self.kill_at = Some(self.kill_at.map_or(at, |sooner| sooner.min(at)));
    }

    fn signal_all(&self, signal: Signal) {
        for id in self.descendants() {
            let _ = kill(Pid::from_raw(id), signal);
        }
    }

    /// All but the spared.
    fn descendants(&self) -> Vec<i32> {
        let parent = |id: i32| {
            let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
            let stat = String::from_utf8_lossy(&stat);
            let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
            let parent: i32 = rest.split(' ').nth(1)?.parse().ok()?;
            (Some(name) != self.spared).then_some((id, parent))
        };
        let mut others: Vec<_> = numbers_in("/proc").into_iter().filter_map(parent).collect();
        let (mut found, mut searched) = (vec![unistd::getpid().as_raw()], 0);
        while let Some(&id) = found.get(searched) {
            found.extend(others.extract_if(.., |it| it.1 == id).map(|it| it.0));
            searched += 1;
        }
        found.split_off(1)
    }

    fn send(&self, number: i32) {
        if let Some(mut socket) = self.socket.as_ref() {
            let _ = socket.write_all(&number.to_ne_bytes());
        }
    }
}

fn numbers_in(folder: &str) -> Vec<i32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect()
}
