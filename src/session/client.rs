//! The process that holds the terminal. It passes keys up and frames down, and nothing more.

use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};

use anyhow::{Context, bail};
use crossterm::event::Event;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{self, SigSet, Signal};
use nix::sys::signalfd::SignalFd;

use super::decode::{Decoded, Decoder};
use super::protocol::{self, DetachReason, Hello, Opening, ToClient, ToSession};
use super::tty::{self, Tty};
use crate::app::Intent;
use crate::host::Environment;
use crate::host::console::INSIDE;
use crate::locks::lock;

pub fn require_terminal() -> anyhow::Result<()> {
    const INSTEAD: &str = "`warpdeck build`, `run` and `check` work without one";
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        bail!("the IDE needs a terminal; over ssh, add -t. {INSTEAD}");
    }
    if std::env::var_os(INSIDE).is_some() {
        bail!(
            "this shell is inside the IDE already. Ctrl+\\ f o opens a file there. For a second IDE, unset {INSIDE}"
        );
    }
    if std::env::var_os("TERM").is_none_or(|term| term.is_empty() || term == "dumb") {
        bail!(
            "the IDE needs a terminal that can move its cursor, and TERM names none. Try TERM=xterm-256color. {INSTEAD}"
        );
    }
    Ok(())
}

#[derive(Clone)]
struct Uplink(Arc<Mutex<UnixStream>>);

impl Uplink {
    /// A failure shows on the reading side, as the end of the stream.
    fn send(&self, message: &ToSession) {
        let _ = protocol::send(&*lock(&self.0), message);
    }

    fn suspend(&self) {
        tty::leave();
        let _ = signal::raise(Signal::SIGSTOP);
        let _ = tty::enter();
        self.send_size();
        self.send(&ToSession::Resumed);
    }

    fn send_size(&self) {
        if let Ok((columns, rows)) = crossterm::terminal::size() {
            self.send(&ToSession::Input(Event::Resize(columns, rows)));
        }
    }
}

/// Shows the session until it says goodbye. There is no farewell if it died.
pub fn attach(
    stream: UnixStream,
    opening: Opening,
    intent: Option<Intent>,
) -> anyhow::Result<Option<DetachReason>> {
    let uplink = Uplink(Arc::new(Mutex::new(stream.try_clone()?)));
    let signals = SigSet::from_iter([
        Signal::SIGTERM,
        Signal::SIGINT,
        Signal::SIGQUIT,
        Signal::SIGHUP,
        Signal::SIGTSTP,
        Signal::SIGWINCH,
    ]);
    signals.thread_block()?;
    let signals = SignalFd::new(&signals)?;
    let _tty = Tty::take().context("cannot take over the terminal")?;
    let size = crossterm::terminal::size()?;
    uplink.send(&ToSession::Attach(Hello {
        size,
        environment: Environment::current(),
        opening,
        intent,
    }));

    let keys = uplink.clone();
    std::thread::spawn(move || {
        pass_keys_on(&keys);
        exit_on(Signal::SIGHUP);
    });
    let resumes = uplink.clone();
    std::thread::spawn(move || watch_for_the_end(&signals, &resumes));

    let mut stream = io::BufReader::new(stream);
    while let Ok(message) = next_message(&mut stream) {
        match message {
            ToClient::Frame(frame) => {
                tty::write(&frame).context("the terminal is gone")?;
                uplink.send(&ToSession::Drawn);
            }
            ToClient::Suspend => uplink.suspend(),
            ToClient::Bye(reason) => return Ok(Some(reason)),
            ToClient::Description(_) => {}
        }
    }
    Ok(None)
}

fn next_message(stream: &mut io::BufReader<UnixStream>) -> io::Result<ToClient> {
    // A blocked read would also be woken whenever the session takes a key.
    if stream.buffer().is_empty() {
        let mut watched = [PollFd::new(stream.get_ref().as_fd(), PollFlags::POLLIN)];
        let _ = poll(&mut watched, PollTimeout::NONE);
    }
    protocol::receive(stream)
}

/// Returns once the terminal is gone.
fn pass_keys_on(uplink: &Uplink) {
    let mut decoder = Decoder::for_term(&std::env::var("TERM").unwrap_or_default());
    let (terminal, mut chunk) = (io::stdin(), [0; 4096]);
    loop {
        let patience = decoder
            .patience()
            .and_then(|it| PollTimeout::try_from(it).ok());
        let mut watched = [PollFd::new(terminal.as_fd(), PollFlags::POLLIN)];
        let decoded = match poll(&mut watched, patience.unwrap_or(PollTimeout::NONE)) {
            Ok(0) => decoder.give_up(),
            Ok(_) => match nix::unistd::read(&terminal, &mut chunk) {
                Ok(length @ 1..) => decoder.feed(&chunk[..length]),
                Err(Errno::EINTR | Errno::EAGAIN) => continue,
                _ => return,
            },
            Err(_) => continue,
        };
        for each in decoded {
            uplink.send(&match each {
                Decoded::Input(event) => ToSession::Input(event),
                Decoded::HasSideMargins => ToSession::HasSideMargins,
            });
        }
    }
}

/// Waits for a signal, or for a terminal that hangs up without sending one.
fn watch_for_the_end(signals: &SignalFd, uplink: &Uplink) {
    let terminal = io::stdin();
    loop {
        let mut watched = [
            PollFd::new(signals.as_fd(), PollFlags::POLLIN),
            PollFd::new(terminal.as_fd(), PollFlags::empty()),
        ];
        if poll(&mut watched, PollTimeout::NONE).is_err() {
            continue;
        }
        if watched[1].any() == Some(true) {
            exit_on(Signal::SIGHUP);
        }
        match signals
            .read_signal()
            .ok()
            .flatten()
            .map(|info| Signal::try_from(info.ssi_signo as i32))
        {
            Some(Ok(Signal::SIGTSTP)) => uplink.suspend(),
            Some(Ok(Signal::SIGWINCH)) => uplink.send_size(),
            Some(Ok(signal)) => exit_on(signal),
            _ => {}
        }
    }
}

fn exit_on(signal: Signal) -> ! {
    tty::leave();
    // SAFETY: `_exit` has no preconditions. Unlike `exit` it does not flush a frozen stdout.
    unsafe { libc::_exit(128 + signal as i32) }
}
