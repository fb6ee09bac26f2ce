//! `warpdeck compare` and its pane, with no GPU. `tests/gpu/compare.py` has the timings.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::cpu_run::{data, stderr, stdout};
use crate::support::pty::Home;
use crate::support::toolkit::{path_with_nvcc, warpdeck};

fn project() -> Home {
    let home = Home::new().with("PATH", path_with_nvcc());
    for name in ["kernels.cuh", "naive.launch.toml"] {
        home.write(name, fs::read(data(&format!("compare/{name}"))).unwrap());
    }
    home
}

fn compare(home: &Home, words: &[&str]) -> (Option<i32>, Value) {
    let mut command = warpdeck(home.path());
    let output = command
        .args(["compare", "--json", "--for", "h100"])
        .args(words)
        .output()
        .unwrap();
    let document = serde_json::from_str(stdout(&output));
    (
        output.status.code(),
        document.unwrap_or_else(|_| panic!("{}", stderr(&output))),
    )
}

#[track_caller]
fn has(text: &Value, words: &str) {
    assert!(text.to_string().contains(words), "{text} lacks {words}");
}

#[test]
fn two_kernels_agree_and_the_estimate_says_which_is_faster_and_why() {
    let (code, found) = compare(&project(), &["naive.launch.toml", "tiled"]);
    let verdict = json!([
        found["agree"],
        found["faster"],
        found["estimated"],
        found["b"]["kernel"]
    ]);
    assert_eq!(
        (code, verdict),
        (Some(0), json!([true, "b", true, "tiled"]))
    );
    has(&found["verdict"], "Estimate for H100: B is 2.");
    has(&found["why"], "A loses most to traffic to the L2 cache");
}

#[test]
fn other_results_a_fault_and_a_wrong_name_are_each_explained() {
    let home = project();
    let (_, found) = compare(&home, &["naive.launch.toml", "settle", "--", "n=32"]);
    let reads_own = ["a", "b"].map(|it| found[it]["estimate"]["work"]["reads_own_writes"].clone());
    assert_eq!(reads_own, [false, true]);
    let (code, found) = compare(&home, &["naive.launch.toml", "copy", "--", "n=64"]);
    assert_eq!((code, &found["agree"]), (Some(1), &json!(false)));
    has(
        &found["outputs"],
        "differs in 4032 of 4096 elements: out[1] is 64.0 in A, and 1.0 in B",
    );
    for (second, words) in [
        ("stray", "out[4096]"),
        ("nothing", "no git repository"),
        ("other.launch.toml", "there is no file other.launch.toml"),
        ("kernels.cuh", "has several kernels"),
    ] {
        let (code, found) = compare(&home, &["naive.launch.toml", second, "--", "n=64"]);
        assert_eq!(code, Some(2));
        has(&found["error"], words);
    }
}

#[test]
fn a_kernel_is_compared_with_its_revision_and_differs_from_itself_in_nothing() {
    let home = project();
    home.write(
        "my tiles.launch.toml",
        home.read("naive.launch.toml")
            .replace("\"naive\"", "\"tiled\""),
    );
    for words in [
        "init -q",
        "add kernels.cuh",
        "-c user.name=a -c user.email=a@b commit -qm first",
    ] {
        let mut git = Command::new("git");
        assert!(
            git.args(words.split(' '))
                .current_dir(home.path())
                .status()
                .unwrap()
                .success()
        );
    }
    let (_, same) = compare(&home, &["my tiles.launch.toml", "--", "n=64"]);
    assert_eq!(
        json!([same["agree"], same["faster"], same["ratio"]]),
        json!([true, null, 1.0])
    );

    home.write(
        "kernels.cuh",
        home.read("kernels.cuh").replace("[33]", "[32]"),
    );
    let (_, found) = compare(
        &home,
        &["my tiles.launch.toml@HEAD", "my tiles.launch.toml"],
    );
    assert_eq!(
        json!([found["agree"], found["faster"], found["a"]["revision"]]),
        json!([true, "a", "HEAD"])
    );
    has(&found["why"], "B loses most to bank conflicts");
    has(
        &compare(&home, &["my tiles.launch.toml", "v9"]).1["error"],
        "git knows no revision v9",
    );
}

#[test]
fn kernels_with_no_launch_file_get_a_guessed_launch() {
    let home = project();
    home.write(
        "add.cuh",
        "#define I (blockIdx.x * blockDim.x + threadIdx.x)\n\
         __global__ void sum(const float* x, float* y, int n) { if (I < n) y[I] = x[I] + x[I]; }\n\
         __global__ void twice(const float* x, float* y, int n) { if (I < n) y[I] = 2 * x[I]; }\n",
    );
    let (_, found) = compare(&home, &["add.cuh:sum", "twice"]);
    assert_eq!(
        json!([found["agree"], found["a"]["launch_from"]]),
        json!([true, "guess"])
    );
    has(&found["warnings"], "guessed");
}

#[test]
fn the_pane_compares_two_kernels_of_a_program_with_its_unsaved_text() {
    let home = project();
    home.write("t.cu", include_str!("../../../samples/transpose.cu"));
    let mut ide = home.open(&["t.cu"]);
    ide.wait_for("TILE")
        .keys("<ctrl+g>20\n")
        .palette("Compare: which of two");
    ide.wait_for("Compare transpose_naive with").keys("\n");
    ide.wait_for("Estimate for H100")
        .wait_for("The results agree: out is identical.");
    ide.keys("<esc>")
        .wait_for("20:")
        .keys("<end><left> + 1")
        .wait_for("Compare ▲ old");
    ide.palette("Show Compare")
        .keys("\n")
        .wait_for("The results differ");
    ide.keys("gt4\n")
        .wait_for("Estimate for T4 (not validated)");
}
