//! Stops a program that runs past its time limit.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use nix::sys::signal::Signal;

use super::TimeLimit;

/// How long a stopped program has to tidy up before it is killed.
pub const GRACE: Duration = Duration::from_secs(3);

#[derive(PartialEq)]
enum Moment {
    Started,
    Ended,
}

/// It stands still until it is started, since a job's time in the queue does not count.
#[derive(Clone)]
pub struct Clock(Sender<Moment>);

impl Clock {
    pub fn start(&self) {
        let _ = self.0.send(Moment::Started);
    }
}

/// Does `work`. If that outlasts the limit, `stop` is given SIGTERM and later SIGKILL, and the
/// limit is returned too.
pub fn within<T>(
    limit: Option<TimeLimit>,
    stop: impl Fn(Signal) + Send,
    work: impl FnOnce(Clock) -> T,
) -> (T, Option<TimeLimit>) {
    let (sender, moments) = mpsc::channel();
    let Some(limit) = limit else {
        return (work(Clock(sender)), None);
    };
    std::thread::scope(|scope| {
        let keeper = scope.spawn(move || {
            let outlasts = |time| moments.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            (moments.recv() == Ok(Moment::Started) && outlasts(limit.duration())).then(|| {
                stop(Signal::SIGTERM);
                if outlasts(GRACE) {
                    stop(Signal::SIGKILL);
                }
                limit
            })
        });
        let result = work(Clock(sender.clone()));
        let _ = sender.send(Moment::Ended);
        (result, keeper.join().ok().flatten())
    })
}
