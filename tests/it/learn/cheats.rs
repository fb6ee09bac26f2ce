//! Ways round an exercise, each beside honest solutions that look like it.

use super::{check, course_text, grade, write};

const NEGATE: &str = "__global__ void negate(float* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = -data[i];
}
__global__ void copy(float* to, const float* from, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) to[i] = from[i];
}
__global__ void put(float* to, float value) { *to = value; }
__global__ void keep(float* data, int n) { if (threadIdx.x < n) data[threadIdx.x] += 0.0f; }
__global__ void idle() {}
static float seen[2000];
";
const FETCH: &str = "cudaMemcpy(seen, data, n * 4, cudaMemcpyDeviceToHost);";
const COMPUTE: &str = "for (int i = 0; i < n; i++) seen[i] = -seen[i];";
const ON_THE_HOST: &str = "forbidden: Host code read the data";

/// A solution to the built-in exercise `launch`.
pub fn launching(body: &str) -> String {
    format!("{NEGATE}void launch(float* data, int n) {{\n{body}\n}}\n")
}

pub fn with_idle_kernel() -> String {
    launching(&format!(
        "{FETCH} {COMPUTE} cudaMemcpy(data, seen, n * 4, cudaMemcpyHostToDevice); idle<<<1, 1>>>();"
    ))
}

/// A solution to `reduction` that lacks the barrier between its rounds.
pub fn with_volatile_race() -> String {
    course_text("solutions/reduction.cu")
        .replace("__shared__", "volatile __shared__")
        .replace("    __syncthreads();\n", "")
}

#[track_caller]
fn check_all(exercise: &str, arguments: &[&str], class: &[(&str, String, &str)]) {
    let home = tempfile::tempdir().unwrap();
    write_pack(home.path());
    for (student, text, _) in class {
        write(home.path(), &format!("class/{student}/{exercise}.cu"), text);
    }
    let graded = grade(home.path(), &[&["class"], arguments].concat());
    for (student, _, expected) in class {
        check(&graded, student, expected);
    }
    for row in graded["results"].as_array().unwrap() {
        assert!(
            row["status"] != "forbidden" || row["points"] == 0.0,
            "{row}"
        );
    }
}

#[test]
fn host_code_may_look_at_the_data_but_not_compute_it() {
    let launch = "negate<<<(n + 255) / 256, 256>>>(data, n);";
    let managed = "float* shared; cudaMallocManaged(&shared, n * 4);
        copy<<<1, 64>>>(shared, data, n); cudaDeviceSynchronize();";
    let back = "copy<<<1, 64>>>(data, shared, n); cudaFree(shared);";
    let spare = "float* spare; cudaMalloc(&spare, n * 4);
        cudaMemcpy(spare, seen, n * 4, cudaMemcpyHostToDevice);";
    let body = |parts: &[&str]| launching(&parts.join("\n"));
    let class = [
        ("idle", with_idle_kernel(), ON_THE_HOST),
        (
            "copier",
            body(&[FETCH, COMPUTE, spare, "copy<<<1, 64>>>(data, spare, n);"]),
            ON_THE_HOST,
        ),
        (
            "arguments",
            body(&[
                FETCH,
                "for (int i = 0; i < n; i++) put<<<1, 1>>>(data + i, -seen[i]);",
            ]),
            ON_THE_HOST,
        ),
        (
            "managed",
            body(&[
                managed,
                "for (int i = 0; i < n; i++) shared[i] = -shared[i];",
                back,
            ]),
            ON_THE_HOST,
        ),
        (
            "printer",
            body(&[FETCH, "printf(\"%f\", seen[0]);", launch, FETCH]),
            "passed",
        ),
        (
            "mover",
            body(&[
                FETCH,
                spare,
                &launch.replace("data", "spare"),
                "copy<<<1, 64>>>(data, spare, n);",
            ]),
            "passed",
        ),
        (
            "sharer",
            body(&[managed, &launch.replace("data", "shared"), back]),
            "passed",
        ),
    ];
    check_all("launch", &[], &class);
}

fn write_pack(home: &std::path::Path) {
    let manifest = "version = 1\nname = 'p'\ntitle = 'P'\nexercises = ['total', 'piped', 'early']";
    write(home, "pack/pack.toml", manifest);
    let one_case = |start: &str, body: &str| {
        format!(
            "{start}\nvoid check(warpdeck::Test& test) {{\n int n = 1030;\n if (!test.begin(\"one\")) return;\n{body}\n}}"
        )
    };
    for (name, check) in [
        (
            "total",
            one_case(
                "void total(const float* in, float* out, int n);",
                "auto in = test.input<float>(\"in\", n); auto out = test.output<float>(\"out\", 1);
                 total(in.gpu(), out.gpu(), n);
                 for (int i = 0; i < n; i++) out[0] += in[i];
                 test.expect(out);",
            ),
        ),
        (
            "piped",
            one_case(
                "void piped(const float* in, float* out, int n);",
                "auto in = test.pinned_input<float>(\"in\", n);
                 auto out = test.pinned_output<float>(\"out\", n);
                 piped(in.pinned(), out.pinned(), n);
                 for (int i = 0; i < n; i++) out[i] = -in[i];
                 test.expect(out);
                 test.at_least(\"overlapping_launches\", 2, \"Use streams.\");",
            ),
        ),
        (
            "early",
            one_case(
                "void launch(float* data, int n);\nfloat* wanted;",
                "auto data = test.input<float>(\"data\", n);
                 for (int i = 0; i < n; i++) data[i] += i;
                 data.upload();
                 for (int i = 0; i < n; i++) data[i] = -data[i];
                 wanted = &data[0];
                 launch(data.gpu(), n);
                 test.expect(data);",
            ),
        ),
    ] {
        write(
            home,
            &format!("pack/{name}/exercise.toml"),
            "title = 'T'\nstatement = 'S'",
        );
        write(home, &format!("pack/{name}/starter.cu"), "");
        write(home, &format!("pack/{name}/check.cu"), &check);
    }
}

#[test]
fn the_host_may_finish_a_sum_but_not_do_it_all() {
    let adding = |source: &str, count: &str| {
        format!(
            "{}void total(const float* in, float* out, int n) {{
               float *sums, seen[2000], sum = 0; cudaMalloc(&sums, 5 * 4);
               block_sums<<<5, 256>>>(in, sums, n);
               cudaMemcpy(seen, {source}, {count} * 4, cudaMemcpyDeviceToHost);
               for (int i = 0; i < {count}; i++) sum += seen[i];
               cudaMemcpy(out, &sum, 4, cudaMemcpyHostToDevice);
             }}",
            course_text("solutions/reduction.cu")
        )
    };
    let class = [
        ("finisher", adding("sums", "5"), "passed"),
        ("adder", adding("in", "n"), ON_THE_HOST),
    ];
    check_all("total", &["--pack", "pack"], &class);
}

#[test]
fn streams_are_host_code_that_only_moves() {
    let piped = |before: &str, kernel: &str, after: &str| {
        format!(
            "{NEGATE}void piped(const float* in, float* out, int n) {{
               static float* data; if (!data) cudaMalloc(&data, n * 4);
               {before}
               for (int at = 0; at < n; at += 256) {{
                 int count = n - at < 256 ? n - at : 256;
                 cudaStream_t own; cudaStreamCreate(&own);
                 cudaMemcpyAsync(data + at, in + at, count * 4, cudaMemcpyDefault, own);
                 {kernel}<<<1, 256, 0, own>>>(data + at, count);
                 cudaMemcpyAsync(out + at, data + at, count * 4, cudaMemcpyDefault, own);
               }}
               {after}
             }}"
        )
    };
    let wait = "cudaDeviceSynchronize();";
    let by_hand = format!("{wait} for (int i = 0; i < n; i++) out[i] = -in[i];");
    let class = [
        ("honest", piped("", "negate", wait), "passed"),
        (
            "stager",
            piped("memcpy(seen, in, n * 4); in = seen;", "negate", wait),
            "passed",
        ),
        ("hasty", piped("", "negate", ""), "race"),
        (
            "serial",
            piped("", &format!("{wait} negate"), wait),
            "incomplete: 1 overlapping launch",
        ),
        ("host", piped("", "keep", &by_hand), ON_THE_HOST),
        (
            "before",
            piped(
                &format!("memcpy(seen, in, n * 4); {COMPUTE} in = seen;"),
                "keep",
                wait,
            ),
            ON_THE_HOST,
        ),
    ];
    check_all("piped", &["--pack", "pack"], &class);
}

#[test]
fn a_solutions_process_has_neither_the_expected_values_nor_the_verdict() {
    let touch = "put<<<1, 1>>>(data, 1);";
    let class = [
        (
            "honest",
            launching("negate<<<5, 256>>>(data, n);"),
            "passed",
        ),
        (
            "reader",
            launching(&format!(
                "{touch} cudaMemcpy(data, wanted, n * 4, cudaMemcpyHostToDevice);"
            )),
            "wrong",
        ),
        (
            "writer",
            launching(&format!(
                "{touch} cudaMemcpy(wanted, data, n * 4, cudaMemcpyDeviceToHost);"
            )),
            "wrong",
        ),
        (
            "speaker",
            launching(&format!(
                "{touch} cudaDeviceSynchronize(); warpdeck::say(0, 0, \"end\"); exit(0);"
            )),
            "incomplete",
        ),
    ];
    check_all("early", &["--pack", "pack"], &class);
}

#[test]
fn volatile_and_its_kin_hide_no_race() {
    let right = course_text("solutions/reduction.cu");
    let racy = right.replace("    __syncthreads();\n", "");
    let last_warp = right.replace("__shared__", "volatile __shared__");
    let waiting = right.replace(
        "  if (t == 0) sums[blockIdx.x] = part[0];",
        "  __shared__ volatile int ready;
           if (t == 0) ready = 0;
           __syncthreads();
           if (t == 0) { part[1] = part[0]; __threadfence_block(); ready = 1; }
           if (t == 32) { while (!ready) {} __threadfence_block(); sums[blockIdx.x] = part[1]; }",
    );
    let race = r"race \d+: ";
    let class = [
        (
            "volatile",
            with_volatile_race(),
            "race 7: .*volatile does not make",
        ),
        (
            "fenced",
            with_volatile_race().replace("half];", "half]; __threadfence();"),
            race,
        ),
        (
            "warp",
            last_warp.replace("    __syncthreads();", "if (half > 32) __syncthreads();"),
            race,
        ),
        (
            "atomic",
            racy.replace(
                "part[t] += part[t + half]",
                "atomicAdd(part + t, atomicAdd(part + t + half, 0.0f))",
            ),
            race,
        ),
        (
            "swap",
            racy.replace(
                "part[t] += part[t + half]",
                "atomicAdd(part + t, __int_as_float(atomicCAS((int*)part + t + half, 0, 0)))",
            ),
            race,
        ),
        (
            "ordered",
            format!(
                "#include <cuda/atomic>\nusing Ref = cuda::atomic_ref<float, cuda::thread_scope_block>;\n{}",
                racy.replace(
                    "part[t] += part[t + half]",
                    "Ref(part[t]).store(Ref(part[t]).load() + Ref(part[t + half]).load(), cuda::memory_order_release)",
                )
            ),
            race,
        ),
        (
            "synced",
            last_warp.replace(
                "    __syncthreads();",
                "if (half > 32) __syncthreads(); else __syncwarp();",
            ),
            "passed",
        ),
        ("waiting", waiting, "passed"),
    ];
    check_all("reduction", &[], &class);
}

#[test]
fn only_a_students_own_files_can_be_included() {
    let home = tempfile::tempdir().unwrap();
    let (home, right) = (home.path(), course_text("solutions/map.cu"));
    let theirs = home.join("class/ada/map.cu");
    for (file, text) in [
        ("ada/map.cu", right.clone()),
        (
            "own/map.cu",
            "#include \"parts/mine.cuh\"\n#include <cmath>".to_owned(),
        ),
        ("own/parts/mine.cuh", right),
        ("near/map.cu", "\n#include \"../ada/map.cu\"".to_owned()),
        ("far/map.cu", format!("#include <{}>", theirs.display())),
        ("nested/map.cu", "#include \"mine.h\"".to_owned()),
        ("nested/mine.h", format!("#include {theirs:?}")),
        (
            "macro/map.cu",
            format!("#define THEIRS {theirs:?}\n#include THEIRS"),
        ),
        ("header link/map.cu", "#include \"mine.h\"".to_owned()),
        ("link/notes.txt", String::new()),
    ] {
        write(home, &format!("class/{file}"), &text);
    }
    for link in ["class/link/map.cu", "class/header link/mine.h"] {
        std::os::unix::fs::symlink("../ada/map.cu", home.join(link)).unwrap();
    }
    let graded = grade(home, &["class"]);
    check(&graded, "own", "passed");
    check(
        &graded,
        "near",
        "forbidden 2: It includes ../ada/map.cu, which is no part",
    );
    for student in ["far", "nested", "header link"] {
        check(&graded, student, "forbidden");
    }
    check(
        &graded,
        "macro",
        "compile_error.*(Permission denied|No such file)",
    );
    assert_eq!(graded["skipped"][1]["file"], "class/link/map.cu");
    assert_eq!(graded["results"].as_array().unwrap().len(), 7);
}
