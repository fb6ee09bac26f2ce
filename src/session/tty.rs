//! Takes over the user's terminal, and gives it back as it was however we leave.

use std::io::{self, Write};

use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use nix::fcntl::{FcntlArg, OFlag, fcntl};

/// The alternate screen, bracketed paste, and no wrapping at the last column.
const ENTER: &[u8] = b"\x1b[?1049h\x1b[?2004h\x1b[?7l";
/// The first byte ends any sequence that was cut short. The session may also have turned the
/// mouse on and the cursor off.
const LEAVE: &[u8] =
    b"\x18\x1b[m\x1b[?69l\x1b[r\x1b[?7h\x1b[?1006l\x1b[?1002l\x1b[?2004l\x1b[?25h\x1b[?1049l";

pub(super) struct Tty(());

impl Tty {
    pub(super) fn take() -> io::Result<Self> {
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            leave();
            report_panic(panic);
            std::process::exit(101);
        }));
        enter().map(Self)
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        leave();
    }
}

pub(super) fn enter() -> io::Result<()> {
    enable_raw_mode()?;
    write(ENTER)
}

pub(super) fn write(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes)?;
    out.flush()
}

/// Never waits: the link may be frozen, with another thread stuck writing to it.
pub(super) fn leave() {
    let out = io::stdout();
    if let Ok(flags) = fcntl(&out, FcntlArg::F_GETFL).map(OFlag::from_bits_retain) {
        let _ = fcntl(&out, FcntlArg::F_SETFL(flags | OFlag::O_NONBLOCK));
        let _ = nix::unistd::write(&out, LEAVE);
        let _ = fcntl(&out, FcntlArg::F_SETFL(flags));
    }
    let _ = disable_raw_mode();
}
