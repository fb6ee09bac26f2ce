//! Ctrl+C, a hang-up and `kill`, for subcommands that have a child process to end first.

use std::os::fd::AsFd;
use std::sync::{Mutex, Once};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::Signal;
use tokio::signal::unix::{SignalKind, signal};

use crate::host::Cancel;
use crate::locks::lock;

type Handler = Box<dyn Fn(Signal) + Send>;

static HANDLER: Mutex<Option<Handler>> = Mutex::new(None);

static LAST: Mutex<Option<Signal>> = Mutex::new(None);

/// The last signal that went to a handler.
pub fn last() -> Option<Signal> {
    *lock(&LAST)
}

/// The exit code that a shell gives a process which `signal` ended.
pub fn exit_code(signal: i32) -> u8 {
    (128 + signal) as u8
}

/// Runs `work` with the signals going to `handler`. At other times they end the process.
pub fn handling<T>(handler: impl Fn(Signal) + Send + 'static, work: impl FnOnce() -> T) -> T {
    static LISTENING: Once = Once::new();
    let set = |handler| *lock(&HANDLER) = handler;
    set(Some(Box::new(handler)));
    // If listening fails, signals keep their usual effect.
    LISTENING.call_once(|| drop(listen()));
    let result = work();
    set(None);
    result
}

/// Runs `work`. A signal cancels it and, once it has cleaned up, ends the process.
pub fn cancellable<T>(work: impl FnOnce(&Cancel) -> T) -> T {
    let cancel = Cancel::default();
    let (sender, received) = std::sync::mpsc::channel();
    let handle = cancel.clone();
    let stop = move |signal| {
        let _ = sender.send(signal);
        handle.cancel();
    };
    let result = handling(stop, || work(&cancel));
    received.try_recv().map_or(result, |signal| exit(signal))
}

/// Returns once our messages can reach nobody. No SIGHUP says so to a job that the shell has let go
/// of, or over ssh with no terminal.
pub fn wait_for_hang_up() {
    let stderr = std::io::stderr();
    let errors = &mut [PollFd::new(stderr.as_fd(), PollFlags::empty())];
    while poll(errors, PollTimeout::NONE) != Ok(1) {}
}

fn exit(signal: Signal) -> ! {
    super::json::fail(&format!("stopped by {signal}"));
    std::process::exit(exit_code(signal as i32).into())
}

fn listen() -> std::io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?;
    let context = runtime.enter();
    for kind in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        if is_ignored(kind) {
            continue;
        }
        let mut stream = signal(SignalKind::from_raw(kind as i32))?;
        runtime.spawn(async move {
            while stream.recv().await.is_some() {
                *lock(&LAST) = Some(kind);
                match &*lock(&HANDLER) {
                    Some(handler) => handler(kind),
                    None => exit(kind),
                }
            }
        });
    }
    drop(context);
    std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
    Ok(())
}

/// `nohup` asks for a signal to be ignored, by us and by what we start.
fn is_ignored(signal: Signal) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal as i32, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
