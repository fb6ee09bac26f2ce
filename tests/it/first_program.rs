//! A first program, typed into a new file: what F5 and F9 say of a beginner's mistakes.

use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit::path_with_nvcc;

const TWICE: &str = r#"#include <cstdio>
__global__ void twice(int *a) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  a[i] = 2 * a[i];
}
int main() {
  int n = 0, *d;
  printf("n? ");
  scanf("%d", &n);
  cudaMalloc(&d, n * sizeof(int));
  twice<<<n > 99 ? 1 : 2, n > 99 ? n : 32>>>(d);
  cudaDeviceSynchronize();
}
"#;

fn home() -> Home {
    let home = Home::new().with("PATH", path_with_nvcc());
    let settings = "[build]\nauto_check = false\n[run]\non = \"cpu\"\n";
    home.write(".config/warpdeck/settings.toml", settings);
    home
}

fn typed(home: &Home, source: &str) -> Pty {
    let mut ide = home.open(&[]);
    ide.wait_for("vector_add")
        .keys("<ctrl+n>")
        .raw(&format!("\x1b[200~{source}\x1b[201~"))
        .wait_for("untitled.cu");
    ide
}

#[test]
fn a_run_calls_for_its_input_and_a_trace_gets_the_same() {
    let home = home();
    let mut ide = typed(&home, TWICE);
    ide.keys("<f9>").wait_for("got none");
    ide.keys("<esc><f5>")
        .wait_for("n?  ‹ The program waits for input: Alt+3 to type")
        .wait_for("input wanted: Alt+3 to type");
    ide.keys("<alt+3>")
        .wait_for("input wanted: type, then Enter")
        .keys("7<ctrl+u>51<backspace>0\n")
        .wait_for("1 finding in Problems");
    ide.keys("<alt+2>")
        .wait_for("Problems 1")
        .wait_for("a has 50 elements");
    ide.keys("<f9>")
        .wait_for("Its input was \"50\"")
        .wait_for("Problems 1 ");
    ide.keys("<ctrl+s>twice\n<alt+2>")
        .wait_for("twice.cu:4  error");
    ide.keys("<ctrl+n>")
        .wait_until(|ide| !ide.screen().contains("twice.cu:4"));
}

#[test]
fn a_trace_says_when_it_had_no_input_and_why_a_launch_failed() {
    let home = home();
    let mut ide = typed(&home, TWICE);
    ide.keys("<f9>")
        .wait_for("The program read input and got none");
    ide.keys("i2000\n")
        .wait_for("No kernel ran.")
        .wait_for("1024");
    ide.keys("i50\n")
        .wait_for("Its input was \"50\"")
        .keys("2e")
        .wait_for("▣ a[49]");
}

#[test]
fn a_run_names_a_program_that_is_not_on_screen_and_points_to_the_race_check() {
    let home = home();
    let source = "__global__ void k() { __shared__ int s[1]; s[0] = 1; }\nint main() {}\n";
    home.write("k.cu", source);
    home.write("notes", "my notes");
    let mut ide = home.open(&["k.cu"]);
    ide.wait_for("__global__")
        .keys("<ctrl+o>notes\n")
        .wait_for("my notes")
        .keys("<f5>")
        .wait_for("This runs k.cu, not notes, which is on screen.")
        .wait_for("F4 looks for races");
}

/// The README's first command, in a copy of the samples, and a test of whether that is unchanged.
fn first_command(home: &Home) -> (Pty, impl Fn() -> bool) {
    let samples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("samples");
    let run = |program, args: &[&str]| home.command(program, args).status().unwrap().success();
    std::fs::create_dir_all(home.path().join("clone/.git")).unwrap();
    assert!(run("cp", &["-r", samples.to_str().unwrap(), "clone"]));
    let mut command = home.command(BINARY, &["samples/vector_add.cu"]);
    let mut ide = Pty::spawn(command.current_dir(home.path().join("clone")), 80, 24);
    ide.wait_for("__global__").wait_for("F5 Run");
    let is_clean = move || {
        run("diff", &["-r", samples.to_str().unwrap(), "clone/samples"])
            && std::fs::read_dir(home.path().join("clone"))
                .unwrap()
                .count()
                == 2
    };
    (ide, is_clean)
}

#[test]
fn a_fresh_clones_sample_runs_and_leaves_the_clone_as_it_was() {
    let home = Home::new().with("PATH", path_with_nvcc());
    let (mut ide, is_clean) = first_command(&home);
    ide.keys("<f5>").wait_for("PASS");
    assert_eq!(ide.keys("<ctrl+q>").exit_code(), 0);
    assert!(is_clean());
}

#[test]
fn with_no_nvcc_a_fresh_clones_sample_offers_it() {
    let home = Home::new();
    let (mut ide, is_clean) = first_command(&home);
    ide.keys("<f5>").wait_for("[y] Install and build");
    assert_eq!(ide.keys("n<ctrl+q>").exit_code(), 0);
    assert!(is_clean());
}
