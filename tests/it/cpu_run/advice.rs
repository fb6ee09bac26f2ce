//! Advice names the real cause, and each mistake's correct twin stays clean.

use std::fs;
use std::process::Output;

use serde_json::{Value, json};

use super::{data, on_cpu, stderr, stdout};
use crate::support::toolkit::warpdeck;

const PROGRAM: &str = "emulator/advice.cu";

/// The lines of a file that carry this mark.
pub fn marked(file: &str, mark: &str) -> Vec<u32> {
    let source = fs::read_to_string(data(file)).unwrap();
    let lines = (1..).zip(source.lines());
    let marked = lines.filter(|(_, line)| line.contains(&format!(" [{mark}]")));
    marked.map(|(number, _)| number).collect()
}

fn line(mark: &str) -> u32 {
    marked(PROGRAM, mark)[0]
}

/// With the verdict's exit code.
fn rows(arguments: &[&str]) -> (Vec<String>, Option<i32>) {
    let output = on_cpu("check", &data(PROGRAM))
        .arg("--")
        .args(arguments)
        .output()
        .unwrap();
    let all = format!("{}{}", stdout(&output), stderr(&output));
    let rows = all
        .lines()
        .filter_map(|it| Some(it.split_once("advice.cu:")?.1.to_owned()));
    (rows.collect(), output.status.code())
}

/// The mistake gives one finding, whose message ends as given. Its twin gives none.
#[track_caller]
fn check(mistake: &str, kind: &str, ending: &str) {
    let mut command = on_cpu("check", &data(PROGRAM));
    let output = command.args(["--json", "--", mistake]).output().unwrap();
    let document: Value = serde_json::from_str(stdout(&output)).unwrap();
    let Some([only]) = document["findings"].as_array().map(Vec::as_slice) else {
        panic!("{mistake}: {document:#}{}", stderr(&output));
    };
    assert_eq!(
        json!([only["kind"], only["line"]]),
        json!([kind, line(mistake)]),
        "{only:#}"
    );
    let message = only["message"].as_str().unwrap();
    let message = message.split(" The program ignored").next().unwrap();
    assert!(message.ends_with(ending), "{mistake}: {message}");
    assert_eq!(rows(&[mistake, "right"]), (vec![], Some(0)), "{mistake}");
}

#[test]
fn a_count_that_was_given_for_bytes_is_named() {
    let missing = "Is `* sizeof(float)` missing at advice.cu:";
    let allocation = line("copy_count") - 2;
    check(
        "count",
        "out_of_bounds",
        &format!("1000 bytes and n is 1000. {missing}{allocation}?"),
    );
    check(
        "copy_count",
        "call_failed",
        &format!("4 times as many. {missing}{allocation}?"),
    );
    let launch = line("short_copy") + 3;
    check(
        "shared_count",
        "out_of_bounds",
        &format!("64 threads. {missing}{launch}?"),
    );
    let (warnings, code) = rows(&["short_copy"]);
    let start = format!("{}: warning: cudaMemcpy takes bytes", line("short_copy"));
    assert!(
        warnings[0].starts_with(&start) && code == Some(0),
        "{warnings:?}"
    );
    assert_eq!(rows(&["short_copy", "right"]), (vec![], Some(0)));
}

#[test]
fn an_overrun_is_explained_by_its_index() {
    for (mistake, ending) in [
        (
            "guarded",
            "did this. The kernel tests i against n, which is 1200.",
        ),
        ("one_past", "the test `<= n` lets an index of 1000 through."),
        (
            "overflow",
            "int: 3000000000 wraps round to -1294967296. Compute it in size_t.",
        ),
        (
            "underflow",
            "That is -1 as an unsigned int: the index went below 0.",
        ),
        ("pitch", "but pitch counts bytes. Add it to a char pointer."),
        ("last_row", "that is in row 8, and it has 8 rows."),
        ("tile", "wrote tile[16][2]; tile has 16 by 17 elements."),
        ("matrix", "wrote m[100][3]; m has 100 by 10 elements."),
    ] {
        check(mistake, "out_of_bounds", ending);
    }
}

#[test]
fn a_host_pointer_is_traced_to_its_source() {
    check(
        "symbol",
        "host_pointer",
        "address of table. Use cudaGetSymbolAddress, or name table in the kernel.",
    );
    check(
        "symbol_copy",
        "call_failed",
        "cudaMemcpyFromSymbol or cudaGetSymbolAddress.",
    );
    check(
        "rows",
        "host_pointer",
        "are the host's. What they point to needs its own cudaMalloc and copy.",
    );
    check(
        "by_value",
        "host_pointer",
        "view was passed by value, and a pointer in it is the host's.",
    );
    check("virtual", "host_pointer", "Construct it in a kernel.");
}

#[test]
fn freed_memory_names_what_freed_it() {
    check(
        "freed",
        "use_after_free",
        &format!("freed at advice.cu:{}.", line("the free")),
    );
    check(
        "reset",
        "use_after_free",
        &format!("by cudaDeviceReset at advice.cu:{}.", line("the reset")),
    );
    let copy = format!(
        "at advice.cu:{} by the destructor ~Array, which ran for the copy that the launch at \
         advice.cu:{} took by value",
        line("one_copy"),
        line("first launch")
    );
    check(
        "shallow",
        "use_after_free",
        &format!("{copy}. 32 threads did this."),
    );
    check(
        "one_copy",
        "call_failed",
        &format!("{copy} (CUDA says \"invalid argument\")."),
    );
}

#[test]
fn a_swap_is_suggested_only_where_the_grid_would_do_for_a_block() {
    check(
        "swapped",
        "launch_failed",
        "a launch is <<<blocks, threads>>>.",
    );
    check(
        "too_many",
        "launch_failed",
        "(CUDA says \"invalid argument\").",
    );
}

/// An H200 gave 512, 4 and 0 for a kernel of 126 registers. From 97 to 128 they are the same.
#[test]
fn registers_limit_a_block_and_occupancy() {
    let said = "registers each (CUDA says \"too many resources requested for launch\").";
    check("registers", "launch_failed", said);
    let output = on_cpu("run", &data(PROGRAM))
        .args(["--", "registers"])
        .output()
        .unwrap();
    let (registers, rest) = stdout(&output).split_once(' ').unwrap();
    assert!(
        (97..=128).contains(&registers.parse::<usize>().unwrap()),
        "{registers}"
    );
    assert_eq!(rest, "512 4 0\n");
}

#[test]
fn a_copy_may_not_overrun_its_host_variable() {
    for (mistake, ending) in [
        (
            "pointer_size",
            "8 bytes were copied into answer, which has 4. sizeof(v) is the size of a pointer.",
        ),
        (
            "address_of",
            "from data, which has 8. data is a pointer already: leave out the &.",
        ),
        ("local", "44 bytes were copied into grid, which has 40."),
        (
            "global",
            "into global, which has 40, starting at its byte 4.",
        ),
        ("malloc", "which has 40."),
        ("new", "which has 40."),
        ("vector", "which has 40."),
        ("early", "which has 40."),
    ] {
        check(mistake, "out_of_bounds", ending);
    }
}

#[test]
fn a_memset_of_whole_elements_is_a_warning_and_byte_patterns_are_not() {
    let (warnings, code) = rows(&["memset"]);
    let expected = [
        ("float", "float of v becomes 2.3694278e-38, and not 1.0f"),
        ("half", "float of v becomes 0, and not 0.5"),
        ("int", "int of v becomes 16843009, and not 1"),
        ("largest", "int of v becomes -1, and not INT_MAX"),
    ];
    let expected = expected.map(|(mark, words)| {
        format!(
            "{}: warning: cudaMemset sets bytes, so each {words}",
            line(mark)
        )
    });
    let starts = Vec::from_iter(warnings.iter().map(|it| it.split(". Fill").next().unwrap()));
    assert_eq!(
        (starts, code),
        (expected.iter().map(String::as_str).collect(), Some(0))
    );
    assert_eq!(rows(&["memset", "right"]), (vec![], Some(0)));
}

/// The lines of `dropped.cu` at which a run says that an error was ignored.
pub fn ignored_lines(said: &str) -> Vec<u32> {
    let rows = said
        .lines()
        .filter(|it| it.contains("The program ignored this error"));
    let lines = rows.map(|it| {
        it.split_once("dropped.cu:")
            .unwrap()
            .1
            .split(':')
            .next()
            .unwrap()
    });
    let mut lines = Vec::from_iter(lines.map(|it| it.parse().unwrap()));
    lines.sort();
    lines
}

#[test]
fn an_error_is_ignored_if_the_compiled_code_never_uses_it() {
    const FILE: &str = "emulator/dropped.cu";
    for flags in ["-DNDEBUG", "-DNDEBUG -O2"] {
        let output = on_cpu("run", &data(FILE))
            .env("NVCC_APPEND_FLAGS", flags)
            .output()
            .unwrap();
        assert_eq!(
            ignored_lines(stderr(&output)),
            marked(FILE, "lost"),
            "{flags}: {}",
            stderr(&output)
        );
    }
}

fn run_text(source: &str, flags: &str) -> Output {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("a.cu"), source).unwrap();
    let mut command = warpdeck(home.path());
    command
        .args(["run", "--on", "cpu", "a.cu"])
        .env("NVCC_APPEND_FLAGS", flags);
    command.output().unwrap()
}

#[test]
fn what_does_not_link_or_fit_is_refused_at_its_line() {
    let device = "__device__ int gone(int);\n__global__ void k(int* a) {\n  if (a) *a = gone(1);\n}\n\
                  int main() { k<<<1, 1>>>(0); }";
    let constant = "__constant__ int small[4];\n__constant__ float big[20000];\n\
                    __global__ void k(float* a) { *a = big[threadIdx.x]; }\nint main() {}";
    for (source, flags, said) in [
        (
            "int gone(int);\nint gone(float) { return 1; }\nint main() {\n  return gone(1);\n}",
            "",
            "a.cu:4: error: undefined reference to gone(int). What the program defines is gone(float).",
        ),
        (
            device,
            "-rdc=true",
            "a.cu:3: error: undefined reference to gone(int). No file",
        ),
        (
            device,
            "",
            "a.cu:1:16: error: Unresolved extern function 'gone(int)'",
        ),
        (
            constant,
            "",
            "a.cu:2:1: error: File uses too much global constant data",
        ),
    ] {
        let output = run_text(source, flags);
        assert!(
            stderr(&output).contains(said) && !output.status.success(),
            "{}",
            stderr(&output)
        );
    }
}
