//! With `--json`, stdout holds exactly one document, on failure too.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

static IS_PRINTED: AtomicBool = AtomicBool::new(false);

pub fn print(document: &serde_json::Value) -> io::Result<()> {
    match IS_PRINTED.swap(true, SeqCst) {
        true => Ok(()),
        false => writeln!(io::stdout(), "{document:#}"),
    }
}

/// Prints `why`, if a document was asked for and none has been printed.
pub fn fail(why: &str) {
    // A command line that cannot be parsed needs its document too.
    let mut ours = std::env::args_os().take_while(|word| word != "--");
    if ours.any(|word| word == "--json") {
        let _ = print(&serde_json::json!({ "ok": false, "error": why }));
    }
}
