//! The socket by which a session is found again, kept in place whatever cleans `/tmp`.

use std::future;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::runtime::timers::wait_until;
use crate::session::protocol;
use crate::session::registry::{RELISTEN_SIGNAL, Registration};

/// Lets whatever is removing the folder finish.
const SETTLE: Duration = Duration::from_millis(200);
const RETRY: Duration = Duration::from_secs(30);

pub(super) struct Listener {
    registration: Registration,
    socket: Option<UnixListener>,
    touched: Arc<Notify>,
    asked: Signal,
    check_at: Option<Instant>,
}

impl Listener {
    pub(super) fn new(registration: Registration) -> io::Result<Self> {
        Ok(Self {
            registration,
            socket: None,
            touched: Arc::default(),
            asked: signal(SignalKind::from_raw(RELISTEN_SIGNAL as i32))?,
            check_at: None,
        })
    }

    /// If not, no client can find this session.
    pub(super) fn is_listening(&self) -> bool {
        self.socket.is_some()
    }

    /// After a failure, [`Self::accept`] keeps trying.
    pub(super) fn listen(&mut self) -> io::Result<()> {
        (self.socket, self.check_at) = (None, Some(Instant::now() + RETRY));
        let touched = Arc::clone(&self.touched);
        let socket = self.registration.listen(move || touched.notify_one())?;
        socket.set_nonblocking(true)?;
        (self.socket, self.check_at) = (Some(UnixListener::from_std(socket)?), None);
        // It may have gone before it was watched.
        self.touched.notify_one();
        Ok(())
    }

    /// The next connection from this same user. It may be dropped unfinished, and called again.
    pub(super) async fn accept(&mut self) -> io::Result<UnixStream> {
        loop {
            tokio::select! {
                accepted = next_connection(self.socket.as_ref()) => {
                    let stream = accepted?;
                    if protocol::require_own_user(&stream).is_ok() {
                        return Ok(stream);
                    }
                }
                () = self.touched.notified() => {
                    if !self.registration.is_intact() {
                        self.check_at.get_or_insert(Instant::now() + SETTLE);
                    }
                }
                _ = self.asked.recv() => self.check_at = Some(Instant::now()),
                () = wait_until(self.check_at) => {
                    self.check_at = None;
                    if !(self.is_listening() && self.registration.is_intact()) {
                        let _ = self.listen();
                    }
                }
            }
        }
    }
}

async fn next_connection(socket: Option<&UnixListener>) -> io::Result<UnixStream> {
    match socket {
        Some(socket) => Ok(socket.accept().await?.0),
        None => future::pending().await,
    }
}
