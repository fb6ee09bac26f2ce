//! Programs give the output that they give on a GPU.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output};

use warpdeck::emulator::EMULATION_NOTICE;
use warpdeck::samples;

use super::{data, on_cpu, stderr, stdout};
use crate::support::toolkit::{toolkit, warpdeck};

#[track_caller]
fn check(command: &mut Command, code: i32, expected: &str) -> Output {
    let output = command.output().unwrap();
    let differs = |(ours, theirs): &(&str, &str)| ours != theirs;
    let lines = stdout(&output).lines().zip(expected.lines());
    assert_eq!(
        Vec::from_iter(lines.filter(differs)),
        [],
        "{}",
        stderr(&output)
    );
    assert_eq!(stdout(&output), expected, "{}", stderr(&output));
    assert_eq!(output.status.code(), Some(code), "{}", stderr(&output));
    output
}

fn recorded(name: &str) -> String {
    fs::read_to_string(data(&format!("hardware/{name}.out"))).unwrap()
}

fn run(file: &str) -> Command {
    on_cpu("run", &data(file))
}

#[test]
fn the_runtime_answers_as_a_gpus_does() {
    // CUDA 13 changed the code for a bad shape, and some of the functions in api_edges.cu.
    let programs = match toolkit().version().is_some_and(|it| it.major < 13) {
        true => &[("api_errors", "api_errors.cuda12")][..],
        false => &[("api_errors", "api_errors"), ("api_edges", "api_edges")],
    };
    for (name, output) in programs {
        check(
            &mut run(&format!("hardware/{name}.cu")),
            0,
            &recorded(output),
        );
    }
}

#[test]
fn warps_behave_as_on_a_gpu() {
    // expf rests on ex2.approx, which may be 2 units in the last place away from the hardware's.
    let allowed = ["a6", "a8", "aa", "ac", "ae"].map(|end| format!("0x1.5bf0{end}p+1"));
    let output = run("hardware/warp_semantics.cu").output().unwrap();
    let same_expf = |text: String, near: &String| text.replace(near, &allowed[2]);
    let ours = allowed.iter().fold(stdout(&output).into(), same_expf);
    assert_eq!(ours, recorded("warp_semantics"), "{}", stderr(&output));
}

#[test]
fn a_fault_sticks_as_on_a_gpu() {
    for fault in ["null", "misaligned", "trap", "assert"] {
        let expected = recorded(&format!("api_edges.{fault}"));
        check(
            run("hardware/api_edges.cu").args(["--", fault]),
            0,
            &expected,
        );
    }
}

#[test]
fn every_sample_passes_with_no_findings() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples");
    let is_whole = |sample: &&samples::Sample| sample.has_main();
    for sample in samples::ALL.iter().filter(is_whole) {
        let output = on_cpu("check", &folder.join(sample.file_name()))
            .output()
            .unwrap();
        let all = format!("{}:\n{}{}", sample.name, stdout(&output), stderr(&output));
        assert!(output.status.success() && all.contains("PASS"), "{all}");
        assert!(all.ends_with("warpdeck: no findings\n"), "{all}");
    }
}

#[test]
fn a_program_keeps_its_input_arguments_and_exit_code() {
    let mut command = run("emulator/features.cu");
    let input = data("emulator/callee.cu");
    let expected = format!(
        "host\ndevice\n{}--a $b\n",
        fs::read_to_string(&input).unwrap()
    );
    command
        .args(["--", "--a $b"])
        .stdin(File::open(input).unwrap());
    let output = check(&mut command, 3, &expected);
    assert_eq!(stderr(&output), format!("warpdeck: {EMULATION_NOTICE}\n"));
}

#[test]
fn the_hosts_rounding_flushing_and_traps_do_not_reach_a_kernel() {
    for way in ["run", "check"] {
        let expected = "wrong: 0\nhost rounds up: 1, saw a division by zero: 0\n";
        check(
            &mut on_cpu(way, &data("emulator/host_floats.cu")),
            0,
            expected,
        );
    }
}

#[test]
fn a_busy_kernel_runs_where_no_process_may_make_code() {
    check(
        &mut run("emulator/no_code.cu"),
        0,
        "refused: 1, copied: 1\n",
    );
}

fn linked(flags: &str) -> Command {
    let mut command = run("emulator/caller.cu");
    command
        .arg(data("emulator/callee.cu"))
        .env("NVCC_APPEND_FLAGS", flags);
    command
}

#[test]
fn relocatable_files_are_linked_and_per_thread_streams_are_known() {
    check(
        &mut linked("-rdc=true --default-stream per-thread"),
        0,
        "123\n",
    );
}

#[test]
fn a_missing_function_is_named() {
    let home = tempfile::tempdir().unwrap();
    fs::copy(data("emulator/caller.cu"), home.path().join("caller.cu")).unwrap();
    let mut alone = warpdeck(home.path());
    alone.args(["run", "--on", "cpu", "caller.cu"]);
    let output = check(alone.env("NVCC_APPEND_FLAGS", "-rdc=true"), 2, "");
    assert!(stderr(&output).contains("undefined reference to set_offset(int)"));
}

#[test]
fn thrust_and_cub_run() {
    check(&mut run("emulator/thrust.cu"), 0, "");
}

#[test]
fn auto_falls_back_and_says_so() {
    let home = tempfile::tempdir().unwrap();
    let file = home.path().join("my hello.cu");
    fs::write(&file, "#include <cstdio>\r\nint main() { puts(\"hi\"); }").unwrap();
    let mut command = warpdeck(home.path());
    command.arg("run").arg(file).env("CUDA_VISIBLE_DEVICES", "");
    let output = check(&mut command, 0, "hi\n");
    assert!(stderr(&output).contains(EMULATION_NOTICE));
}
