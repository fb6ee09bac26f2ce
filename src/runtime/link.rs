//! One connection to a client. What the socket cannot take at once is written by a task of its
//! own, so a stalled link never holds the loop.
//!
//! Each direction is watched as a pipe. A socket is watched both ways, which wakes the session
//! whenever the client reads.

use std::io::{self, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::session::protocol::{self, ToClient, ToSession};

/// A message and the link that it came on. No message means that the link closed.
pub(super) type Arrival = (Link, Option<ToSession>);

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
    pub(super) fn open(socket: UnixStream, arrivals: UnboundedSender<Arrival>) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        let reader = pipe::Receiver::from_owned_fd_unchecked(socket.try_clone()?.into())?;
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
        let source = link.clone();
        tokio::spawn(async move {
            let mut reader = BufReader::new(reader);
            while let Ok(message) = read(&mut reader).await {
                let _ = arrivals.send((source.clone(), Some(message)));
            }
            let _ = arrivals.send((source, None));
        });
        Ok(link)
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

    /// Waits until a farewell has been written, or can never be.
    pub(super) async fn flushed(&self) {
        self.backlog.closed().await;
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.outlet, &other.outlet)
    }
}

async fn read(reader: &mut BufReader<pipe::Receiver>) -> io::Result<ToSession> {
    let mut header = [0; 4];
    reader.read_exact(&mut header).await?;
    let mut body = vec![0; protocol::body_length(header, protocol::LONGEST_MESSAGE)?];
    reader.read_exact(&mut body).await?;
    protocol::decode(&body)
}
