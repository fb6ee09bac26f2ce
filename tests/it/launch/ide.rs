//! The form, and capturing from Launches, in a terminal of 80×24.

use super::home;

#[test]
fn a_kernel_with_no_main_gets_a_form_once() {
    let home = home();
    let mut ide = home.open(&["unlaunched.cuh"]);
    ide.wait_for("saxpy")
        .keys("<f5>")
        .wait_for("Launch saxpy, which has no main");
    ide.keys("<esc>")
        .wait_until(|it| !it.screen().contains("has no main"));
    assert!(!home.path().join("saxpy.launch.toml").exists());
    ide.keys("<f5>")
        .wait_for("random n")
        .keys("<down><down>300")
        .wait_for("= 300");
    ide.keys("<up><up><up>three<enter>")
        .wait_for("y: give zeros COUNT");
    ide.keys("range n<enter>").wait_for("saxpy<<<2, 256>>> ran");
    assert!(
        home.read("saxpy.launch.toml")
            .contains("y = { range = \"n\" }")
    );
    ide.keys("<f9>").wait_for("300 × float");
}

#[test]
fn a_header_that_a_program_includes_runs_that_program() {
    let home = home();
    home.write(
        "main.cu",
        "#include \"unlaunched.cuh\"\n#include <cstdio>\nint main() { puts(\"whole\"); }\n",
    );
    home.open(&["unlaunched.cuh"])
        .wait_for("saxpy")
        .keys("<f5>")
        .wait_for("whole");
}

#[test]
fn one_key_captures_a_launch_and_debugs_it() {
    let home = home();
    let mut ide = home.open(&["program.cu"]);
    ide.wait_for("struct Node")
        .keys("<f5>")
        .wait_for("done")
        .keys("<alt+7><down><down><down><down><down><down><down><down><down><down><down><down>");
    ide.wait_for("Capture")
        .keys("c")
        .wait_for("Saved add-2.launch.toml")
        .wait_for("thread 0");
    assert!(home.read("add-2.launch.toml").contains("n = 300000"));
    ide.keys("<f5>").wait_for("sum is as expected");
}
