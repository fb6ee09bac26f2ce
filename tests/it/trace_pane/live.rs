//! Live on the real binary. The program adds a letter to a file each time that its host code runs.

use super::source;
use crate::support::pty::{Home, Pty};
use crate::support::toolkit::{path_with_nvcc, require_nvrtc};

fn live(home: &Home) -> Pty {
    home.write("live.cu", source("live"));
    let mut ide = home.open(&["live.cu"]);
    ide.resize(160, 50).wait_for("__global__");
    ide.keys("<ctrl+g>7\n<f9>").wait_for("shift<<<1, 64>>>");
    ide.wait_until(|it| !it.screen().contains("running…"));
    ide.keys("2jdata[5]\n").wait_for("data[5] = 15");
    ide.keys("L")
        .wait_for("Trace live")
        .keys("<esc>")
        .wait_for("F7 Build");
    ide
}

/// Types before the end of a line's statement, all at once.
fn add(ide: &mut Pty, line: u32, text: &str) {
    ide.keys(&format!("<ctrl+g>{line}\n<end><left>"))
        .raw(&format!("\x1b[200~{text}\x1b[201~"));
}

fn follows_edits(home: &Home) {
    let mut ide = live(home);
    add(&mut ide, 7, " + 1000");
    ide.wait_for("data[5] = 1015")
        .wait_for("Edit: data changed");
    add(&mut ide, 7, " +");
    ide.wait_for("✗ old");
    add(&mut ide, 7, " 2000");
    ide.wait_for("data[5] = 3015").wait_for("Trace live");
    ide.keys("<alt+6>v")
        .wait_for("Before: fill")
        .wait_for("After: fill");
    ide.keys("v0")
        .wait_for("Launch 1 was replayed with the edit");
    ide.keys("<ctrl+f9>")
        .wait_for("Before line 7")
        .keys("<esc>")
        .wait_for("F7 Build");
    add(&mut ide, 6, " + 7 * 1111");
    ide.keys("<down>").wait_for("7792");
    assert_eq!(home.read("runs"), "x");
}

fn nvcc_made_ptx(home: &Home) -> bool {
    let files = ignore::WalkBuilder::new(home.path())
        .standard_filters(false)
        .build();
    files
        .flatten()
        .any(|it| it.path().extension() == Some("ptx".as_ref()))
}

#[test]
fn nvcc_compiles_an_edited_kernel_and_no_host_code_runs() {
    // NVRTC cannot be told what this variable says.
    let home = Home::new()
        .with("PATH", path_with_nvcc())
        .with("NVCC_APPEND_FLAGS", "-w");
    follows_edits(&home);
    assert!(nvcc_made_ptx(&home));
}

#[test]
fn nvrtc_does_the_same() {
    require_nvrtc();
    follows_edits(&Home::new().with("PATH", path_with_nvcc()));
}

#[test]
fn an_edit_that_may_change_a_launchs_inputs_runs_the_whole_program() {
    require_nvrtc();
    let home = Home::new().with("PATH", path_with_nvcc());
    let mut ide = live(&home);
    add(&mut ide, 7, " + 1000");
    ide.wait_for("data[5] = 1015");
    assert!(!nvcc_made_ptx(&home));
    // The second kernel has not run since the edit of the first, which feeds it.
    ide.keys("<ctrl+g>11\n")
        .wait_for("#2 shift")
        .wait_for("Trace live");
    ide.keys("<alt+6>jout[5]\n")
        .wait_for("out[5] = 1016")
        .keys("<esc>")
        .wait_for("F7 Build");
    assert_eq!(home.read("runs"), "xx");
    ide.keys("<ctrl+g>17\n<end><left><left>0")
        .wait_for("out[5] = 1151");
    assert_eq!(home.read("runs"), "xxx");
}
