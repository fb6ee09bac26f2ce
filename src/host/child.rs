//! A started program, with everything that it starts in turn.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::Arc;

use nix::sys::signal::{SigHandler, Signal, signal};
use nix::sys::socket::{MsgFlags, send};
use nix::unistd::{self, Pid};

use super::supervisor::{self, Order};
use super::{Exit, guest};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Priority {
    #[default]
    Normal,
    /// Nobody asked for this work, so it yields to everyone else's.
    Background,
}

/// The program's process group, which decides what a terminal's keys and hang-up reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// It shares our terminal.
    Ours,
    Own(Priority),
    /// It leads a session, whose terminal is its standard input.
    Session,
}

/// Dropping it kills whatever is left, and so does our own end, in whatever way that comes.
pub struct Child {
    supervisor: std::process::Child,
    id: u32,
    control: Control,
}

/// Reaches a child from any thread. After the child's end it does nothing.
#[derive(Clone, Debug)]
pub struct Control(Arc<UnixStream>);

impl Child {
    pub fn start(command: &mut Command, group: Group) -> io::Result<Self> {
        Self::start_sparing(command, group, None)
    }

    /// Processes of the name `spared` outlast the program, until this is dropped.
    pub fn start_sparing(
        command: &mut Command,
        group: Group,
        spared: Option<&'static str>,
    ) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let socket = theirs.as_raw_fd();
        // SAFETY: `theirs` is open until the fork is done, and `join` makes only system calls.
        unsafe {
            command.pre_exec(move || supervisor::split(socket, spared).and_then(|()| group.join()))
        };
        let supervisor = command.spawn()?;
        drop(theirs);
        let mut child = Self {
            supervisor,
            id: 0,
            control: Control(ours.into()),
        };
        child.id = child.receive()?.cast_unsigned();
        Ok(child)
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    pub fn control(&self) -> &Control {
        &self.control
    }

    /// Waits, once, until the program and all that it started have ended.
    pub fn wait(&self) -> Exit {
        // If the supervisor is killed, the program dies with it.
        let status = self.receive().unwrap_or(libc::SIGKILL);
        ExitStatus::from_raw(status).into()
    }

    fn receive(&self) -> io::Result<i32> {
        let mut bytes = [0; 4];
        (&*self.control.0).read_exact(&mut bytes)?;
        Ok(i32::from_ne_bytes(bytes))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.control.0.shutdown(Shutdown::Write);
        let _ = self.supervisor.wait();
    }
}

impl Control {
    /// For the program alone.
    pub fn signal(&self, signal: Signal) {
        self.send(Order::Signal(signal));
    }

    /// SIGTERM for every process, and SIGKILL three seconds later.
    pub fn stop(&self) {
        self.send(Order::Stop);
    }

    pub fn kill(&self) {
        self.send(Order::Kill);
    }

    fn send(&self, order: Order) {
        let flags = MsgFlags::MSG_NOSIGNAL | MsgFlags::MSG_DONTWAIT;
        let _ = send(self.0.as_raw_fd(), &[order.encode()], flags);
    }
}

impl Group {
    fn join(self) -> io::Result<()> {
        match self {
            Self::Ours => {}
            Self::Own(priority) => {
                unistd::setpgid(Pid::from_raw(0), Pid::from_raw(0))?;
                if priority == Priority::Background {
                    guest::give_way();
                }
            }
            Self::Session => {
                unistd::setsid()?;
                // SAFETY: the default action runs no code of ours, and the request takes no pointer.
                unsafe {
                    for kind in Signal::iterator() {
                        let _ = signal(kind, SigHandler::SigDfl);
                    }
                    nix::Error::result(libc::ioctl(0, libc::TIOCSCTTY, 0))?;
                }
            }
        }
        Ok(())
    }
}
