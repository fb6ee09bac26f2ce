//! The messages that clients send. The event loop reads them itself, since a task and a channel
//! between a key and its echo would cost two more system calls.

use std::future::poll_fn;
use std::io;
use std::os::unix::net::UnixStream;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncBufRead, BufReader};
use tokio::net::unix::pipe;

use super::link::Link;
use crate::session::protocol::{self, ToSession};

/// A message and the link that it came on. No message means that the link closed.
pub(super) type Arrival = (Link, Option<ToSession>);

#[derive(Default)]
pub(super) struct Arrivals(Vec<Inlet>);

impl Arrivals {
    pub(super) fn open(&mut self, socket: UnixStream) -> io::Result<Link> {
        socket.set_nonblocking(true)?;
        let reader = pipe::Receiver::from_owned_fd_unchecked(socket.try_clone()?.into())?;
        let link = Link::open(socket);
        self.0.push(Inlet {
            link: link.clone(),
            reader: BufReader::new(reader),
            message: Vec::new(),
        });
        Ok(link)
    }

    /// It may be dropped unfinished, and called again.
    pub(super) async fn next(&mut self) -> Arrival {
        poll_fn(|cx| {
            // The newest first, so that no flood of keys keeps another terminal from attaching.
            for (index, inlet) in self.0.iter_mut().enumerate().rev() {
                match inlet.poll_message(cx) {
                    Poll::Ready(Ok(message)) => {
                        return Poll::Ready((inlet.link.clone(), Some(message)));
                    }
                    Poll::Ready(Err(_)) => return Poll::Ready((self.0.remove(index).link, None)),
                    Poll::Pending => {}
                }
            }
            Poll::Pending
        })
        .await
    }

    /// Whether all that has been read has been taken.
    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().all(|it| it.reader.buffer().is_empty())
    }
}

struct Inlet {
    link: Link,
    reader: BufReader<pipe::Receiver>,
    /// As much of the next one as has come.
    message: Vec<u8>,
}

impl Inlet {
    fn poll_message(&mut self, cx: &mut Context) -> Poll<io::Result<ToSession>> {
        const HEADER: usize = size_of::<u32>();
        loop {
            let body = match self.message.first_chunk() {
                Some(&header) => protocol::body_length(header, protocol::LONGEST_MESSAGE)?,
                None => 0,
            };
            let missing = HEADER + body - self.message.len();
            if missing == 0 {
                return Poll::Ready(protocol::decode(
                    &std::mem::take(&mut self.message)[HEADER..],
                ));
            }
            let bytes = ready!(Pin::new(&mut self.reader).poll_fill_buf(cx))?;
            if bytes.is_empty() {
                return Poll::Ready(Err(io::ErrorKind::UnexpectedEof.into()));
            }
            let count = missing.min(bytes.len());
            self.message.extend(&bytes[..count]);
            Pin::new(&mut self.reader).consume(count);
        }
    }
}
