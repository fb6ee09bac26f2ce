//! Projects in the IDE, through the real binary.

use super::{home, printing};

/// Make leaves this mark whenever it so much as reads the Makefile in its own folder.
const MARKING: &str = "$(shell touch make-ran)\n";

#[test]
fn make_waits_to_be_asked_and_then_lends_its_flags_to_the_checks() {
    let makefile = format!("{MARKING}a: a.cu\n\tnvcc -DFROM_MAKE=0 a.cu -o a\n");
    let home = home(&[
        ("Makefile", &makefile),
        ("a.cu", "int main() { return FROM_MAKE; }\n"),
    ]);
    let mark = home.path().join("lab/make-ran");
    let mut ide = home.open(&["lab", "lab/a.cu"]);
    ide.wait_for("FROM_MAKE")
        .raw(" ")
        .wait_for("\"FROM_MAKE\" is undefined");
    assert!(!mark.exists());

    ide.keys("<f7>").wait_for("✓ built");
    assert!(home.read("lab/a.cu").starts_with(' ') && home.path().join("lab/a").exists());
    std::fs::remove_file(&mark).unwrap();
    ide.keys("<alt+1>").raw(" ").wait_for("✓ checked");
    assert!(!mark.exists());
}

#[test]
fn the_program_of_a_folder_is_asked_for_once() {
    let home = home(&[("a.c", &printing("first")), ("b.c", &printing("second"))]);
    let mut ide = home.open(&["lab"]);
    ide.wait_for("Samples")
        .palette("Run on the CPU")
        .wait_for("Which program?");
    ide.raw("b.c\r").wait_for("second");
    crate::support::wait_until("the choice is written", || {
        home.path().join("lab/warpdeck.toml").exists()
    });
    super::check(&home, "run lab --on cpu", 0, "second\n");
}

#[test]
fn with_no_editor_a_save_outside_is_checked_and_after_a_build_is_built() {
    let makefile = format!("{MARKING}a: a.c\n\tcc a.c -o a\n");
    let home = home(&[("Makefile", &makefile), ("a.c", &printing("code"))]);
    let mut ide = home.open(&["--no-editor", "lab"]);
    ide.wait_for("Save a file in your editor");
    home.write("lab/a.c", "int main() { return typo; }\n");
    ide.wait_for("\"typo\" is undefined");
    assert!(!ide.screen().contains("int main") && !home.path().join("lab/make-ran").exists());

    ide.keys("<f7>").wait_for("'typo' undeclared");
    home.write("lab/a.c", printing("mended"));
    ide.wait_for("✓ built");
    assert!(home.path().join("lab/a").exists());
    ide.keys("<alt+1>").wait_for("mended");
}
