//! Files of the manual that the program itself writes.

use std::fs;
use std::path::Path;

/// Compares a file of the repository with what it should hold. `UPDATE_DOCS=1` writes it instead.
#[track_caller]
pub fn check(file: &str, content: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, content).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == content,
        "{file} is out of date: run this test with UPDATE_DOCS=1"
    );
}
