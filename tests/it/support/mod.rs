//! What the tests share.

pub mod class;
pub mod fake_gpus;
pub mod fuzz;
pub mod generated;
pub mod ide;
pub mod keys;
pub mod old_kernel;
pub mod pty;
pub mod toolkit;
pub mod traced;
pub mod users;

/// How long a test waits for something that should happen, on however loaded a machine.
pub const PATIENCE: std::time::Duration = std::time::Duration::from_secs(60);

/// Whether `done` came true within [`PATIENCE`].
fn eventually(mut done: impl FnMut() -> bool) -> bool {
    let start = std::time::Instant::now();
    while !done() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    true
}

#[track_caller]
pub fn wait_until(what: &str, done: impl FnMut() -> bool) {
    assert!(eventually(done), "waited in vain until {what}");
}

/// A zombie that nothing has reaped yet counts as gone.
pub fn is_alive(process: nix::unistd::Pid) -> bool {
    std::fs::read_to_string(format!("/proc/{process}/stat"))
        .is_ok_and(|stat| !stat.contains(") Z "))
}
