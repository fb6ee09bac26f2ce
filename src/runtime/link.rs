//! One connection to a client. Reading and writing are tasks of their own, so a stalled link
//! never holds the loop.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::OwnedReadHalf;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::session::protocol::{self, ToClient, ToSession};

/// A message and the link that it came on. No message means that the link closed.
pub(super) type Arrival = (Link, Option<ToSession>);

#[derive(Clone)]
pub(super) struct Link(UnboundedSender<ToClient>);

impl Link {
    pub(super) fn open(stream: UnixStream, arrivals: UnboundedSender<Arrival>) -> Self {
        let (reader, mut writer) = stream.into_split();
        let (sender, mut outgoing) = unbounded_channel();
        tokio::spawn(async move {
            while let Some(message) = outgoing.recv().await {
                writer.write_all(&protocol::encode(&message)?).await?;
                if matches!(message, ToClient::Bye(_)) {
                    break;
                }
            }
            io::Result::Ok(())
        });
        let link = Self(sender);
        let source = link.clone();
        tokio::spawn(async move {
            let mut reader = BufReader::new(reader);
            while let Ok(message) = read(&mut reader).await {
                let _ = arrivals.send((source.clone(), Some(message)));
            }
            let _ = arrivals.send((source, None));
        });
        link
    }

    /// A failure shows as the link closing.
    pub(super) fn send(&self, message: ToClient) {
        let _ = self.0.send(message);
    }

    /// Waits until a farewell has been written, or can never be.
    pub(super) async fn flushed(&self) {
        self.0.closed().await;
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        self.0.same_channel(&other.0)
    }
}

async fn read(reader: &mut BufReader<OwnedReadHalf>) -> io::Result<ToSession> {
    let mut header = [0; 4];
    reader.read_exact(&mut header).await?;
    let mut body = vec![0; protocol::body_length(header, protocol::LONGEST_MESSAGE)?];
    reader.read_exact(&mut body).await?;
    protocol::decode(&body)
}
