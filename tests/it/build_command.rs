//! `warpdeck build` and `warpdeck run`, through the real binary and real nvcc.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::support::fake_gpus::FakeGpus;
use crate::support::toolkit::warpdeck;

/// Returns stdout and stderr.
#[track_caller]
fn check(command: &mut Command, code: i32) -> (String, String) {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    (
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn errors_are_printed_with_their_place_and_exit_1() {
    let home = tempfile::tempdir().unwrap();
    fs::write(
        home.path().join("a.cu"),
        "int main() {\n\treturn   j;\n}\n#warning \x1b[2J\n",
    )
    .unwrap();
    let (text, _) = check(warpdeck(home.path()).args(["build", "a.cu"]), 1);
    assert!(
        text.contains("a.cu:2:11: error: identifier \"j\" is undefined\n    Nothing of"),
        "{text}"
    );
    assert!(!text.contains('\x1b'));

    let (json, _) = check(warpdeck(home.path()).args(["build", "a.cu", "--json"]), 1);
    let json: Value = serde_json::from_str(&json).unwrap();
    let error = &json["diagnostics"][1];
    assert_eq!(
        (&json["ok"], &error["line"], &error["column"]),
        (&false.into(), &2.into(), &11.into())
    );

    let (_, refusal) = check(warpdeck(home.path()).args(["build", "absent.cu"]), 2);
    assert!(refusal.contains("absent.cu: No such file"), "{refusal}");
}

#[test]
fn a_projects_flags_apply_and_a_bad_setting_is_named() {
    let home = tempfile::tempdir().unwrap();
    for folder in ["src", "include"] {
        fs::create_dir(home.path().join(folder)).unwrap();
    }
    fs::write(
        home.path().join("warpdeck.toml"),
        "[build]\nflags = ['-Iinclude']\n[ui]\nmouse = 3\n",
    )
    .unwrap();
    fs::write(home.path().join("include/h.h"), "#error found\n").unwrap();
    fs::write(home.path().join("src/a.cu"), "#include <h.h>\n").unwrap();
    let (rows, said) = check(warpdeck(home.path()).args(["build", "src/a.cu"]), 1);
    assert_eq!(
        rows,
        "include/h.h:1:2: error: #error found\n    included from here (src/a.cu:1)\n"
    );
    assert!(said.contains("warpdeck.toml:4"), "{said}");
}

#[test]
fn several_sources_link_and_the_command_shown_builds_the_same() {
    let home = tempfile::tempdir().unwrap();
    fs::write(
        home.path().join("it's.cu"),
        "int f(); int main() { return f(); }",
    )
    .unwrap();
    fs::write(home.path().join("f.cpp"), "int f() { return N; }").unwrap();
    let arguments = [
        "build",
        "it's.cu",
        "f.cpp",
        "-DN=(1, 7)",
        "--json",
        "-o",
        "copy",
    ];
    let (json, _) = check(warpdeck(home.path()).args(arguments), 0);
    check(&mut Command::new(home.path().join("copy")), 7);

    let json: Value = serde_json::from_str(&json).unwrap();
    let command = json["command"].as_str().unwrap();
    check(
        Command::new("sh").args(["-c", &format!("{command} && ./it_s")]),
        7,
    );
}

#[test]
fn a_program_keeps_its_streams_arguments_exit_code_and_signals() {
    let home = tempfile::tempdir().unwrap();
    let source = "#include <cstdio>\nint main(int, char** argv) { int unused;\n\
                  puts(argv[1]); fflush(stdout); return getchar(); }";
    fs::write(home.path().join("a.cu"), source).unwrap();
    let gpus = FakeGpus::new("cuda=1\nused=0");
    let start = || {
        let mut command = warpdeck(home.path());
        command
            .args(["run", "a.cu", "--on", "gpu", "--", "--two $words"])
            .envs(gpus.variables());
        command.env_remove("CUDA_VISIBLE_DEVICES");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
        assert_eq!(first.unwrap().unwrap(), "--two $words");
        (child.stdin.take().unwrap(), child)
    };

    let (mut stdin, child) = start();
    stdin.write_all(b"A").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(65));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("a.cu:2:34: warning:"),
        "{output:?}"
    );

    let (_stdin, child) = start();
    kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGTERM).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(143));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("ended by SIGTERM"),
        "{output:?}"
    );

    let (json, _) = check(
        warpdeck(home.path())
            .args(["build", "a.cu", "--json"])
            .envs(gpus.variables())
            .env_remove("CUDA_VISIBLE_DEVICES"),
        0,
    );
    assert!(
        json.contains("-arch=sm_90 -lineinfo") && json.contains("\"cached\": true"),
        "{json}"
    );
}

#[test]
fn with_no_usable_gpu_it_says_so_before_running() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("a.cu"), "int main() {}").unwrap();
    let mut command = warpdeck(home.path());
    let (_, refusal) = check(
        command
            .args(["run", "a.cu", "--on", "gpu"])
            .env("CUDA_VISIBLE_DEVICES", ""),
        2,
    );
    assert!(refusal.contains("no GPU is usable"), "{refusal}");
}

#[test]
fn lines_that_end_in_a_lone_cr_give_the_same_finding() {
    let home = tempfile::tempdir().unwrap();
    let source = "// Past the end.\n__global__ void fill(int* data) {\n  data[threadIdx.x] = 1;\n}\n\
        int main() {\n  int* numbers;\n  cudaMalloc(&numbers, 16);\n  fill<<<1, 5>>>(numbers);\n}\n";
    let finding = |ending| {
        fs::write(home.path().join("a.cu"), source.replace('\n', ending)).unwrap();
        check(warpdeck(home.path()).args(["check", "a.cu"]), 1).0
    };
    assert_eq!(finding("\r"), finding("\n"));
}
