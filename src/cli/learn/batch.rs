//! Checks many solutions, a few at a time, and shows how far that has got.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::say;
use crate::host::Cancel;
use crate::lessons::Verdict;
use crate::lessons::class::Submission;

/// Where there is no terminal for a bar, a line tells of each such part.
const PARTS: usize = 10;

/// `tell` hears the verdicts in the submissions' order.
pub fn run(
    all: &[Submission],
    jobs: usize,
    cancel: &Cancel,
    check: &(impl Fn(&Submission, &Cancel) -> anyhow::Result<Verdict> + Sync),
    tell: &mut dyn FnMut(&Submission, &Verdict) -> anyhow::Result<()>,
) -> anyhow::Result<Vec<Verdict>> {
    let style = ProgressStyle::with_template("Checked {pos} of {len} {wide_bar} {eta} left")?;
    let bar = match all.len() {
        0 | 1 => ProgressBar::hidden(),
        count => ProgressBar::new(count as u64).with_style(style),
    };
    bar.tick();
    let (senders, receivers): (Vec<_>, Vec<_>) = all.iter().map(|_| mpsc::channel()).unzip();
    let (next, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(submission) = all.get(index) else {
                break;
            };
            let verdict =
                (cancel.check().map_err(Into::into)).and_then(|()| check(submission, cancel));
            let (done, count) = (finished.fetch_add(1, Relaxed) + 1, all.len());
            bar.inc(1);
            let ends_a_part = count > PARTS && done * PARTS / count > (done - 1) * PARTS / count;
            if bar.is_hidden() && ends_a_part && verdict.is_ok() {
                say(format!("checked {done} of {count}"));
            }
            let _ = senders[index].send(verdict);
        }
    };
    let verdicts = thread::scope(|scope| {
        for _ in 0..jobs.min(all.len()) {
            scope.spawn(work);
        }
        let verdicts = all.iter().zip(receivers).map(|(submission, receiver)| {
            let verdict = receiver.recv()??;
            bar.suspend(|| tell(submission, &verdict)).map(|()| verdict)
        });
        verdicts
            .collect::<anyhow::Result<_>>()
            .inspect_err(|_| cancel.cancel())
    });
    bar.finish_and_clear();
    verdicts
}
