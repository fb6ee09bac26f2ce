//! An instructor who is sharing.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::pty::{Home, Pty};

/// Viewers find a class by its user alone, so the tests take turns.
pub fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn own_name() -> String {
    nix::unistd::User::from_uid(nix::unistd::Uid::effective())
        .unwrap()
        .unwrap()
        .name
}

/// Opens `source` as `lecture.cu`, and shares it with `group`, or with all if that is empty.
pub fn teach(home: &Home, source: &str, group: &str) -> Pty {
    home.write("lecture.cu", source);
    let mut instructor = home.open(&["lecture.cu"]);
    instructor
        .wait_for("lecture.cu")
        .palette("Share: let")
        .wait_for("Unix group")
        .keys(group)
        .keys("\n")
        .wait_for("0 watching");
    instructor
}
