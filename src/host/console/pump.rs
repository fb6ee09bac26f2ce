//! Carries bytes between a pty and its emulator, and sleeps when there are none.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use ratatui::layout::Size;

use super::emulator::{Emulator, Request};
use super::jobs::Jobs;
use super::{Order, Picture, Report};
use crate::host::links;
use crate::host::pty::{LAST_READS, Pty, let_more_gather};

/// However fast the program prints, it is drawn no more often than this.
const PICTURE_EVERY: Duration = Duration::from_millis(15);
/// Long enough for a shell to start the command that it has just echoed.
const LOOK_AFTER: Duration = Duration::from_millis(100);
/// A job behind the prompt may end with no word.
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// How long a shell has to save its history once its terminal is gone.
const HANG_UP_MILLIS: u16 = 500;
/// Input for a program that does not read is dropped past this.
const MOST_UNSENT: usize = 16 << 20;

/// Dropping it hangs the terminal up.
pub struct Remote {
    orders: Sender<Order>,
    bell: UnixStream,
}

pub struct Orders {
    orders: Receiver<Order>,
    bell: UnixStream,
}

pub fn channel() -> io::Result<(Remote, Orders)> {
    let ((orders, received), (bell, heard)) = (mpsc::channel(), UnixStream::pair()?);
    bell.set_nonblocking(true)?;
    let heard = Orders {
        orders: received,
        bell: heard,
    };
    Ok((Remote { orders, bell }, heard))
}

impl Remote {
    /// Never blocks. After the program's end it does nothing.
    pub fn send(&self, order: Order) {
        let _ = (self.orders.send(order), (&self.bell).write(&[0]));
    }
}

/// The terminal of a program that has started.
pub struct Console<'a> {
    pub pty: Pty,
    pub size: Size,
    pub process: u32,
    /// Where else a printed path may start from.
    pub folders: &'a [PathBuf],
}

/// Runs the terminal until `wait` has returned. After a hang-up, `kill` must make it return.
pub fn follow<T: Send>(
    console: Console,
    orders: &Orders,
    report: &dyn Fn(Report),
    wait: impl FnOnce() -> T + Send,
    kill: impl FnOnce(),
) -> io::Result<T> {
    fcntl(console.pty.master(), FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    let (end, announcer) = io::pipe()?;
    std::thread::scope(|scope| {
        let waiter = scope.spawn(move || (wait(), announcer).0);
        Pump::new(console, report).run(orders, &end);
        let _ = poll(
            &mut [PollFd::new(end.as_fd(), PollFlags::POLLIN)],
            HANG_UP_MILLIS,
        );
        kill();
        waiter
            .join()
            .map_err(|_| io::Error::other("it could not be waited for"))
    })
}

struct Pump<'a> {
    console: Console<'a>,
    report: &'a dyn Fn(Report),
    emulator: Emulator,
    requests: Receiver<Request>,
    unsent: VecDeque<u8>,
    is_watched: bool,
    shown: Picture,
    shown_at: Instant,
    picture_due: Option<Instant>,
    jobs: Jobs,
    names: Vec<String>,
    look_due: Option<Instant>,
}

impl<'a> Pump<'a> {
    fn new(console: Console<'a>, report: &'a dyn Fn(Report)) -> Self {
        let (emulator, requests) = Emulator::new(console.size);
        Self {
            jobs: Jobs::of(console.process),
            console,
            report,
            emulator,
            requests,
            unsent: VecDeque::new(),
            is_watched: true,
            shown: Picture::default(),
            shown_at: Instant::now(),
            picture_due: None,
            names: Vec::new(),
            look_due: None,
        }
    }

    fn run(mut self, orders: &Orders, end: &PipeReader) {
        let (mut chunk, mut is_open) = (vec![0; 64 << 10], true);
        loop {
            let due = [self.picture_due, self.look_due, self.emulator.held_until()];
            let wait = (due.into_iter().flatten().min())
                .map(|at| at.saturating_duration_since(Instant::now()).as_millis() as u16 + 1);
            let mut wanted = PollFlags::POLLIN;
            wanted.set(PollFlags::POLLOUT, !self.unsent.is_empty());
            let mut watched = [
                PollFd::new(orders.bell.as_fd(), PollFlags::POLLIN),
                PollFd::new(end.as_fd(), PollFlags::POLLIN),
                PollFd::new(self.console.pty.master().as_fd(), wanted),
            ];
            let _ = poll(
                &mut watched[..2 + usize::from(is_open)],
                PollTimeout::from(wait),
            );
            let [is_ordered, has_ended, is_ready] = watched.map(|it| it.any() == Some(true));
            if has_ended {
                (0..LAST_READS).all(|_| self.read(&mut chunk).is_ok());
                return (self.report)(Report::Picture(self.emulator.picture()));
            }
            if is_ordered {
                if let Ok(0) = (&orders.bell).read(&mut chunk) {
                    return;
                }
                orders.orders.try_iter().for_each(|order| self.obey(order));
            }
            if is_ready && let Err(error) = self.read(&mut chunk) {
                is_open = matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted);
            }
            self.catch_up();
        }
    }

    fn read(&mut self, chunk: &mut [u8]) -> io::Result<()> {
        match self.console.pty.master().read(chunk)? {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            length => {
                self.emulator.feed(&chunk[..length]);
                let_more_gather(length);
            }
        }
        self.note_change();
        Ok(())
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Key(_) | Order::Paste(_) => self.jobs.note_input(),
            Order::Show(size) => {
                self.is_watched = size.is_some();
                size.inspect(|size| self.console.pty.resize((size.width, size.height)));
            }
            _ => {}
        }
        self.emulator.obey(order);
        self.note_change();
    }

    fn note_change(&mut self) {
        if self.is_watched {
            self.picture_due
                .get_or_insert(self.shown_at + PICTURE_EVERY);
        }
        let soon = Instant::now() + LOOK_AFTER;
        self.look_due = Some(self.look_due.map_or(soon, |due| due.min(soon)));
    }

    fn catch_up(&mut self) {
        let now = Instant::now();
        if self.emulator.held_until().is_some_and(|until| until <= now) {
            self.emulator.release();
            self.note_change();
        }
        while let Ok(request) = self.requests.try_recv() {
            self.grant(request);
        }
        if !self.unsent.is_empty() {
            let written = self.console.pty.master().write(self.unsent.as_slices().0);
            self.unsent.drain(..written.unwrap_or(0));
        }
        if self.picture_due.take_if(|due| *due <= now).is_some() {
            let picture = self.emulator.picture();
            if picture != self.shown {
                (self.shown, self.shown_at) = (picture.clone(), now);
                (self.report)(Report::Picture(picture));
            }
        }
        if self.look_due.take_if(|due| *due <= now).is_some() {
            let names = self.jobs.names(self.console.pty.foreground());
            self.look_due = (!names.is_empty()).then_some(now + LOOK_EVERY);
            if std::mem::replace(&mut self.names, names) != self.names {
                (self.report)(Report::Jobs(self.names.clone()));
            }
        }
    }

    fn grant(&mut self, request: Request) {
        let folders = || {
            let own = self.jobs.folders(self.console.pty.foreground());
            Vec::from_iter(own.chain(self.console.folders.iter().cloned()))
        };
        (self.report)(match request {
            Request::Write(bytes) if self.unsent.len() < MOST_UNSENT => {
                return self.unsent.extend(bytes);
            }
            Request::Write(_) => return,
            Request::Copy(text) => Report::Copied(text),
            Request::ListLinks(lines) => Report::Links(links::all(&lines, &folders())),
            Request::FollowLink(line, byte) => match links::at(&line, byte, &folders()) {
                Some(link) => Report::Clicked(link),
                None => return,
            },
        });
    }
}
