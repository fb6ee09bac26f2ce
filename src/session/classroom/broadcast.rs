//! Sends the scene to every viewer, from one thread that never waits on any of them.
//!
//! A viewer has one change in flight at most. When it takes more, it gets the newest of each part.

use std::collections::BTreeMap;
use std::io::{self, IoSlice, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::sync::{Arc, mpsc};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::LONGEST_PART;
use super::listener::{Admitted, ClassListener};
use crate::app::scene::{Part, PartKind};
use crate::app::share::Audience;
use crate::session::protocol;

enum Message {
    Admitted(Admitted),
    Scene(Vec<Part>),
    Closed,
}

#[derive(Clone)]
struct Mailbox {
    message: mpsc::Sender<Message>,
    waker: Arc<UnixStream>,
}

impl Mailbox {
    fn post(&self, message: Message) {
        // Either fails only when the thread is gone, or has wake-ups enough waiting.
        let _ = self.message.send(message);
        let _ = (&*self.waker).write(&[0]);
    }
}

/// Sharing lasts as long as this does.
pub struct Broadcast {
    mailbox: Mailbox,
    _listener: ClassListener,
}

impl Broadcast {
    /// `report` hears the number of viewers whenever it changes.
    pub fn start(
        audience: &Audience,
        report: impl Fn(usize) + Send + 'static,
    ) -> anyhow::Result<Self> {
        let ((message, inbox), (waker, wakeups)) = (mpsc::channel(), UnixStream::pair()?);
        waker.set_nonblocking(true)?;
        let mailbox = Mailbox {
            message,
            waker: waker.into(),
        };
        let from_listener = mailbox.clone();
        let listener = ClassListener::open(audience, move |client| {
            from_listener.post(Message::Admitted(client))
        })?;
        std::thread::spawn(move || Broadcaster::default().serve(&inbox, &wakeups, report));
        Ok(Self {
            mailbox,
            _listener: listener,
        })
    }

    pub fn publish(&self, parts: Vec<Part>) {
        self.mailbox.post(Message::Scene(parts));
    }
}

impl Drop for Broadcast {
    fn drop(&mut self) {
        self.mailbox.post(Message::Closed);
    }
}

/// The newest encoding of each part, with a number that no other encoding has.
type Scene = BTreeMap<PartKind, (u64, Rc<[u8]>)>;

#[derive(Default)]
struct Broadcaster {
    scene: Scene,
    last_version: u64,
    viewers: Vec<Viewer>,
}

struct Viewer {
    client: Admitted,
    has: BTreeMap<PartKind, u64>,
    /// The parts in flight, and how many of their bytes have gone.
    sending: Vec<Rc<[u8]>>,
    sent: usize,
}

impl Broadcaster {
    fn serve(
        &mut self,
        inbox: &mpsc::Receiver<Message>,
        mut wakeups: &UnixStream,
        report: impl Fn(usize),
    ) {
        let mut reported = 0;
        loop {
            if self.wait(wakeups) {
                let _ = wakeups.read(&mut [0; 256]);
            }
            for message in inbox.try_iter() {
                match message {
                    Message::Admitted(client) => self.viewers.push(Viewer {
                        client,
                        has: BTreeMap::new(),
                        sending: Vec::new(),
                        sent: 0,
                    }),
                    Message::Scene(parts) => parts.iter().for_each(|part| self.update(part)),
                    Message::Closed => return,
                }
            }
            self.viewers
                .retain_mut(|viewer| viewer.send(&self.scene).is_ok());
            if std::mem::replace(&mut reported, self.viewers.len()) != reported {
                report(reported);
            }
        }
    }

    /// Sleeps until there is something to do, drops the viewers that left, and says if it was woken.
    fn wait(&mut self, wakeups: &UnixStream) -> bool {
        let interest = |viewer: &Viewer| match viewer.sending.is_empty() {
            true => PollFlags::empty(),
            false => PollFlags::POLLOUT,
        };
        let viewers = self
            .viewers
            .iter()
            .map(|viewer| PollFd::new(viewer.client.stream.as_fd(), interest(viewer)));
        let mut watched: Vec<PollFd> = viewers
            .chain([PollFd::new(wakeups.as_fd(), PollFlags::POLLIN)])
            .collect();
        let _ = poll(&mut watched, PollTimeout::NONE);
        let events: Vec<_> = watched
            .iter()
            .map(|file| file.revents().unwrap_or(PollFlags::POLLERR))
            .collect();
        let mut events = events.into_iter();
        self.viewers.retain(|_| {
            events
                .next()
                .is_some_and(|events| !events.intersects(PollFlags::POLLHUP | PollFlags::POLLERR))
        });
        events
            .next()
            .is_some_and(|events| events.contains(PollFlags::POLLIN))
    }

    fn update(&mut self, part: &Part) {
        let Some(bytes) = protocol::encode(part)
            .ok()
            .filter(|bytes| bytes.len() <= LONGEST_PART)
        else {
            return;
        };
        let is_pause = |kind: &PartKind| *kind == PartKind::Paused;
        self.scene
            .retain(|kind, _| is_pause(kind) == is_pause(&part.into()));
        if self
            .scene
            .get(&part.into())
            .is_none_or(|(_, old)| **old != *bytes)
        {
            self.last_version += 1;
            self.scene
                .insert(part.into(), (self.last_version, bytes.into()));
        }
    }
}

impl Viewer {
    /// Writes as much as the socket takes now. The parts of one change go in one write, so that
    /// the viewer wakes once and draws once.
    fn send(&mut self, scene: &Scene) -> io::Result<()> {
        loop {
            if self.sending.is_empty() {
                (self.sending, self.sent) = (self.lacking(scene), 0);
            }
            let mut slices: Vec<_> = self.sending.iter().map(|it| IoSlice::new(it)).collect();
            let mut rest = &mut slices[..];
            IoSlice::advance_slices(&mut rest, self.sent);
            if rest.is_empty() {
                return Ok(());
            }
            match self.client.stream.write_vectored(rest) {
                Ok(written) => self.sent += written,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(()),
                Err(error) => return Err(error),
            }
            if self.sent == self.sending.iter().map(|it| it.len()).sum::<usize>() {
                self.sending.clear();
            }
        }
    }

    /// The parts that this viewer lacks, which it is then taken to have.
    fn lacking(&mut self, scene: &Scene) -> Vec<Rc<[u8]>> {
        let mut parts = Vec::new();
        for (kind, (edition, bytes)) in scene {
            if self.has.insert(*kind, *edition) != Some(*edition) {
                parts.push(Rc::clone(bytes));
            }
        }
        parts
    }
}
