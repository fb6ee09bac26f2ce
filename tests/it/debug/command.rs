//! `warpdeck debug`.

use std::fs;
use std::path::Path;
use std::process::Output;

use serde_json::{Value, json};

use super::{SCENES, built, data, home, line};
use crate::cpu_run::{stderr, stdout};
use crate::support::toolkit::warpdeck;

fn debug(path: &Path, at: &str, arguments: &[&str]) -> Output {
    let mut command = warpdeck(home());
    command.arg("debug").arg(path).args(["--at", at]);
    command.args(arguments).output().unwrap()
}

#[track_caller]
fn document(output: &Output) -> Value {
    assert!(output.status.success(), "{}", stderr(output));
    serde_json::from_str(stdout(output)).unwrap()
}

fn in_scene(scene: &str, name: &str, flags: &str, expressions: &[&str]) -> Output {
    built();
    let flags = Vec::from_iter(flags.split_whitespace());
    let arguments = [&flags, &["--print"][..], expressions, &["--", scene]].concat();
    debug(&data(SCENES), &line(name).to_string(), &arguments)
}

#[track_caller]
fn values(scene: &str, name: &str, flags: &str, expression: &str) -> Value {
    let output = in_scene(scene, name, &format!("{flags} --json"), &[expression]);
    document(&output)["values"][expression].take()
}

#[test]
fn the_document_is_of_the_first_launch_that_reaches_the_line() {
    let found = document(&in_scene(
        "steps",
        "odd",
        "--block 3 --json",
        &["i", "mode"],
    ));
    assert_eq!(
        [&found["kernel"], &found["launch"], &found["block"]],
        [&json!("steps"), &json!(2), &json!([3, 0, 0])]
    );
    assert_eq!(
        found["values"]["i"],
        json!([null, 25, null, 27, null, 29, null, null])
    );
    assert_eq!(found["types"], json!({"i": "int", "mode": "Mode"}));
    assert_eq!(
        values("steps", "odd", "--block 3 --launch 3", "i"),
        json!(vec![Value::Null; 8])
    );
}

#[test]
fn hits_are_counted_for_each_thread() {
    let sums = json!([null, null, null, 1, 1, 1, 1, 1]);
    assert_eq!(values("steps", "body", "--hit 3", "sum"), sums);
    // A loop's heading is run once more than its body, and a loop on one line once for each round.
    assert_eq!(values("steps", "for", "--hit 8", "sum")[7], json!(91));
    assert_eq!(values("steps", "one-line", "--hit 3", "sum")[0], json!(10));
    // A function's early return does not run its last line.
    assert_eq!(values("steps", "unwind", "", "n")[1], json!(2));
    assert_eq!(
        values("endless", "spin", "--hit 5000", "count"),
        json!([0, 4999, 9998, 14997])
    );
}

#[test]
fn expressions_are_those_of_c() {
    let cases = [
        ("TWICE(i) + LIMIT + WIDTH + SCALE", json!(35)),
        ("(T)2.9 + sizeof(T) + sizeof seen", json!(38)),
        ("mode == Mode::On ? -i / 2 : i", json!(-1)),
        ("threadIdx.x - 4", json!(u32::MAX)),
        ("(char)(i * 100) % 7 << 2", json!(8)),
        ("*(seen + i) - (&seen[5] - seen)", json!(15)),
        ("((unsigned char*)seen)[4 * i]", json!(20)),
        (
            "static_cast<float>(i) / 2 + fabsf(-0.25f) + max(i, 4)",
            json!(5.75),
        ),
        ("1.0f / (i - 3)", json!("inf")),
        ("log(i - 3.0)", json!("-inf")),
        ("sqrtf(-i)", json!("nan")),
        ("isnan(0.0 / 0) && !isinf(sum)", json!(true)),
        ("(half)0.1", json!(0.0999755859375)),
        ("i / (i - 3)", json!("division by zero")),
        ("out[i + 29]", json!("out of bounds")),
        ("seen[i + 5]", json!("out of bounds")),
        ("seen", json!([15, 15, 16, 20, 29, 45, 70, 106])),
        ("blockDim", json!({"x": 8, "y": 1, "z": 1})),
    ];
    let expressions = cases.each_ref().map(|it| it.0);
    let found = document(&in_scene("steps", "odd", "--json", &expressions));
    for (expression, expected) in &cases {
        assert_eq!(&found["values"][expression][3], expected, "{expression}");
    }
}

#[test]
fn a_block_sees_what_the_others_did() {
    assert_eq!(
        values("company", "ticket", "--block 4", "ticket"),
        json!([4])
    );
    assert_eq!(
        values("company", "ticket", "--block 4", "next[4]"),
        json!([3])
    );
    assert_eq!(
        values("company", "later", "--block 1", "later + data[3]"),
        json!([25, 25])
    );
}

#[test]
fn objects_keep_their_virtual_functions_and_variables_their_values() {
    assert_eq!(
        values("classes", "lambda", "", "given.sides * COUNT"),
        json!([21, 21])
    );
    assert_eq!(
        values("classes", "method", "", "sides + shape->sides"),
        json!([6, 6])
    );
}

#[test]
fn threads_that_fault_never_get_there() {
    let found = document(&in_scene("overrun", "after", "--json", &["i"]));
    assert_eq!(
        [&found["values"]["i"][31], &found["values"]["i"][32]],
        [&json!(31), &Value::Null]
    );
    assert!(
        found["fault"].as_str().unwrap().contains("in[32]"),
        "{found}"
    );
}

#[test]
fn the_table_has_a_row_for_each_run_of_like_threads() {
    let output = in_scene(
        "steps",
        "body",
        "--hit 3",
        &["k", "i / 3", "out", "seen[i]"],
    );
    insta::assert_snapshot!(stdout(&output));
}

#[test]
fn each_refusal_says_what_would_do() {
    let mut all = String::new();
    let mut refused = |output: Output| {
        assert_eq!(output.status.code(), Some(2), "{}", stderr(&output));
        let document: Value = serde_json::from_str(stdout(&output)).unwrap();
        all += &format!(
            "{}\n",
            document["error"].as_str().unwrap().lines().next().unwrap()
        );
    };
    for expression in [
        "total",
        "k",
        "mode",
        "i +",
        "i = 2",
        "i.x",
        "sum[1]",
        "square(2)",
        "threadIdx + 1",
    ] {
        refused(in_scene("steps", "share", "--json", &[expression]));
    }
    for flags in [
        "--block 4",
        "--block 0,1",
        "--launch 9",
        "--launch 1",
        "--hit 0",
    ] {
        refused(in_scene(
            "steps",
            "share",
            &format!("--json {flags}"),
            &["i"],
        ));
    }
    refused(in_scene("steps", "never", "--json", &["i"]));
    refused(in_scene("steps", "bump", "--json", &["only"]));
    let blank = format!("scenes.cu:{}", line("zero").line + 1);
    for at in [&*blank, "other.cu:3", "12"] {
        refused(debug(&data(SCENES), at, &["--json", "--print", "i"]));
    }
    insta::assert_snapshot!(all.replace(&*data("").to_string_lossy(), ""));
}

#[test]
fn a_header_of_a_make_project_and_a_launch_file_are_debugged_too() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        (
            "Makefile",
            "app: main.o work.o\n\tnvcc -rdc=true $^ -o $@\n%.o: %.cu\n\tnvcc -dc -DGAIN=3 -Iinc $< -o $@\n",
        ),
        (
            "inc/scale.cuh",
            "extern __device__ int base;\n__device__ int gain(int x);\ntemplate <typename T>\n__global__ void scale(T *data) {\n  T own = gain(threadIdx.x);\n  data[threadIdx.x] = own;\n}\n",
        ),
        (
            "work.cu",
            "__device__ int base;\n__device__ int gain(int x) {\n  int sum = base + x * GAIN;\n  return sum;\n}\n",
        ),
        (
            "main.cu",
            "#include \"scale.cuh\"\nint main() {\n  int ten = 10;\n  float *data;\n  cudaMemcpyToSymbol(base, &ten, 4);\n  cudaMalloc(&data, 8);\n  scale<<<1, 2>>>(data);\n  cudaDeviceSynchronize();\n}\n",
        ),
        (
            "alone/twice.cuh",
            "namespace {\ntemplate <typename T>\n__global__ void twice(T *data) {\n  T own = 2 * data[threadIdx.x];\n  data[threadIdx.x] = own;\n}\n}\n",
        ),
        (
            "alone/twice.launch.toml",
            "version = 1\nsource = \"twice.cuh\"\nkernel = \"twice<int>\"\ngrid = [1]\nblock = [3]\n[arguments]\ndata = { range = 3 }\n",
        ),
    ];
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    for (path, at, expression, expected) in [
        ("", "inc/scale.cuh:6", "own", json!([10.0, 13.0])),
        ("main.cu", "work.cu:4", "sum + GAIN + base", json!([23, 26])),
        (
            "alone/twice.launch.toml",
            "twice.cuh:5",
            "own",
            json!([0, 2, 4]),
        ),
    ] {
        let output = debug(
            &folder.path().join(path),
            at,
            &["--json", "--print", expression],
        );
        assert_eq!(document(&output)["values"][expression], expected, "{at}");
    }
}

#[test]
fn a_line_is_found_past_other_kernels_however_it_is_called() {
    let source = "__device__ int called(int x) {
  return x + 1;
}
__device__ int pointed_to(int x) {
  return x + 2;
}
__device__ int (*pointer)(int) = pointed_to;
__device__ int between(int x) { return called(x); }
__global__ void first(int *out) { *out = 1; }
__global__ void second(int *out) { *out = 2; }
__global__ void calls(int *out) { *out = between(30); }
__global__ void points(int *out) { *out = pointer(40); }
int main() {
  int *out;
  cudaMalloc(&out, 4);
  void (*kernels[])(int *) = {first, second, calls, points};
  for (auto kernel : kernels) kernel<<<1, 1>>>(out);
  cudaDeviceSynchronize();
}
";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.cu");
    fs::write(&path, source).unwrap();
    for (at, launch, x) in [("a.cu:2", 3, 30), ("a.cu:5", 4, 40)] {
        let found = document(&debug(&path, at, &["--json", "--print", "x"]));
        assert_eq!(found["launch"], json!(launch));
        assert_eq!(found["values"]["x"], json!([x]));
    }
}
