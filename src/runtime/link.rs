//! One connection to a client. What the socket cannot take at once is written by a task of its
//! own, so a stalled link never holds the loop.
//!
//! Each direction is watched as a pipe. A socket is watched both ways, which wakes the session
//! whenever the client reads.

use std::fs::File;
use std::io::{IsTerminal, Write};
use std::net::Shutdown;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::session::protocol::{self, ToClient};

#[derive(Clone)]
pub(super) struct Link {
    outlet: Arc<Outlet>,
    backlog: UnboundedSender<Piece>,
}

struct Outlet {
    socket: UnixStream,
    /// How many pieces are in the backlog. Nothing may overtake them.
    waiting: AtomicUsize,
}

enum Piece {
    Bytes(Vec<u8>),
    End,
}

impl Link {
    /// The socket must not block.
    pub(super) fn open(socket: UnixStream) -> Self {
        let waiting = AtomicUsize::new(0);
        let outlet = Arc::new(Outlet { socket, waiting });
        let (backlog, mut pieces) = unbounded_channel();
        let link = Self {
            outlet: Arc::clone(&outlet),
            backlog,
        };
        tokio::spawn(async move {
            while let Some(Piece::Bytes(bytes)) = pieces.recv().await {
                let socket = outlet.socket.try_clone()?.into();
                let mut writer = pipe::Sender::from_owned_fd_unchecked(socket)?;
                writer.write_all(&bytes).await?;
                outlet.waiting.fetch_sub(1, Relaxed);
            }
            outlet.socket.shutdown(Shutdown::Write)
        });
        link
    }

    /// A failure shows as the link closing.
    pub(super) fn send(&self, message: ToClient) {
        let Ok(mut bytes) = protocol::encode(&message) else {
            return drop(self.backlog.send(Piece::End));
        };
        let Outlet { socket, waiting } = &*self.outlet;
        if waiting.load(Relaxed) == 0 {
            bytes.drain(..(&*socket).write(&bytes).unwrap_or(0));
        }
        if !bytes.is_empty() {
            waiting.fetch_add(1, Relaxed);
            let _ = self.backlog.send(Piece::Bytes(bytes));
        }
        if matches!(message, ToClient::Bye(_)) {
            let _ = self.backlog.send(Piece::End);
        }
    }

    /// The client's terminal, opened anew so that no write of ours to it blocks. After `su` it is
    /// another user's, and cannot be.
    pub(super) fn terminal(&self) -> Option<File> {
        let client = protocol::peer_process(&self.outlet.socket).ok()?;
        let mut options = File::options();
        options
            .write(true)
            .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY);
        options
            .open(format!("/proc/{client}/fd/1"))
            .ok()
            .filter(File::is_terminal)
    }

    /// Waits until a farewell has been written, or can never be.
    pub(super) async fn flushed(&self) {
        self.backlog.closed().await;
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.outlet, &other.outlet)
    }
}
