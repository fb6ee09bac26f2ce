//! Checks in every style that the first release's API allowed, each with a right and a wrong solution.

use super::{check, grade, write};

const KERNEL: &str = "__global__ void twice(float* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] *= 2;
}\n";
const DECLARED: &str = "__global__ void twice(float* data, int n);";
const INPUT: &str = "auto data = test.input<float>(\"data\", n);";
const LAUNCH: &str = "twice<<<warpdeck::blocks_for(n, 64), 64>>>(data.gpu(), n);";
const EXPECT: &str = "for (int i = 0; i < n; i++) data[i] *= 2; test.expect(data, 1e-6);";

/// The wrong solution has a 3 for the right one's 2.
#[track_caller]
fn check_style(start: &str, case: &[&str], solution: &str) {
    let home = tempfile::tempdir().unwrap();
    let cases = format!(
        "{start}\nvoid check(warpdeck::Test& test) {{\n for (int most : {{9, 300}}) {{\n \
         if (!test.begin(\"up to %d\", most)) continue;\n int n = test.random(most / 2, most);\n{}\n}}\n}}",
        case.join("\n")
    );
    for (file, text) in [
        (
            "pack/pack.toml",
            "version = 1\nname = 'p'\ntitle = 'P'\nexercises = ['it']",
        ),
        ("pack/it/exercise.toml", "title = 'T'\nstatement = 'S'"),
        ("pack/it/starter.cu", ""),
        ("pack/it/check.cu", &cases),
        ("class/right/it.cu", solution),
        ("class/wrong/it.cu", &solution.replace("= 2", "= 3")),
    ] {
        write(home.path(), file, text);
    }
    let graded = grade(home.path(), &["class", "--pack", "pack"]);
    check(&graded, "right", "passed");
    check(&graded, "wrong", "wrong");
}

#[test]
fn a_solution_that_uses_what_cmath_happens_to_bring() {
    let solution = format!("int least = std::min(1, std::numeric_limits<int>::max());\n{KERNEL}");
    check_style(DECLARED, &[INPUT, LAUNCH, EXPECT], &solution);
}

#[test]
fn a_template_kernel() {
    let generic = |text: &str| format!("template <class T> {}", text.replace("float", "T"));
    check_style(
        &generic(DECLARED),
        &[INPUT, LAUNCH, EXPECT],
        &generic(KERNEL),
    );
}

#[test]
fn a_device_function_under_the_checks_own_kernel() {
    let start = "__device__ float change(float x);
        namespace mine { __global__ void twice(float* data, int n) {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i < n) data[i] = change(data[i]);
        } }
        using mine::twice;";
    let solution = "__device__ float change(float x) { return x *= 2; }";
    check_style(start, &[INPUT, LAUNCH, EXPECT], solution);
}

#[test]
fn a_kernel_in_a_namespace_and_a_constant_that_the_check_fills() {
    let start =
        format!("#include <vector>\n__constant__ float one;\nnamespace lab {{ {DECLARED} }}");
    let fill = "std::vector<float> it = {1}; cudaMemcpyToSymbol(one, it.data(), 4); lab::";
    let solution = format!("namespace lab {{ {} }}", KERNEL.replace("= 2", "= 2 * one"));
    check_style(&start, &[INPUT, fill, LAUNCH, EXPECT], &solution);
}

#[test]
fn a_host_function_that_returns_the_result() {
    let solution = format!(
        "{KERNEL}float first(float* data, int n) {{
           twice<<<(n + 63) / 64, 64>>>(data, n);
           float it; cudaMemcpy(&it, data, 4, cudaMemcpyDeviceToHost); return it;
         }}"
    );
    let case = "auto out = test.output<float>(\"out\", 1);
        out[0] = first(data.gpu(), n); out.upload(); out[0] = 2 * data[0]; test.expect(out);";
    check_style("float first(float*, int);", &[INPUT, case], &solution);
}

#[test]
fn a_host_function_that_is_given_the_hosts_array() {
    let solution = format!(
        "{KERNEL}void run(const float* host, float* data, int n) {{
           cudaMemcpy(data, host, n * 4, cudaMemcpyHostToDevice);
           twice<<<(n + 63) / 64, 64>>>(data, n);
         }}"
    );
    let case = "auto out = test.output<float>(\"out\", n); run(&data[0], out.gpu(), n);
        for (int i = 0; i < n; i++) out[i] = 2 * data[i]; test.expect(out);";
    let start = "void run(const float* host, float* data, int n);";
    check_style(start, &[INPUT, case], &solution);
}

#[test]
fn inputs_that_the_check_makes_from_drawn_ones_and_two_comparisons() {
    let sums =
        "for (int i = 1; i < n; i++) data[i] += data[i - 1] + test.random(0, 3); data.upload();";
    let case = [INPUT, sums, LAUNCH, EXPECT, LAUNCH, EXPECT];
    check_style(DECLARED, &case, KERNEL);
}

#[test]
fn a_launch_that_depends_on_the_inputs() {
    let case = [INPUT, "n -= int(data[0]) % 3;", LAUNCH, EXPECT];
    check_style(DECLARED, &case, KERNEL);
}

#[test]
fn a_check_that_reads_the_results_itself() {
    let case = "float got[300]; cudaMemcpy(got, data.gpu(), n * 4, cudaMemcpyDeviceToHost);
        auto count = test.output<int>(\"count\", 1);
        for (int i = 0; i < n; i++) count[0] += got[i] == 2 * data[i];
        count.upload(); count[0] = n; test.expect(count);";
    check_style(DECLARED, &[INPUT, LAUNCH, case], KERNEL);
}

#[test]
fn a_kernel_with_c_linkage_and_a_solution_with_host_code_of_its_own() {
    let solution = format!(
        "#include <iostream>\n#include <vector>\nusing namespace std;\n\
         __device__ int table[] = {{1, 5}};\nextern \"C\" {}\
         void show(vector<float> it) {{ cout << it[0]; }}",
        KERNEL.replace("= 2", "= 2 * table[0]")
    );
    check_style(
        &format!("extern \"C\" {DECLARED}"),
        &[INPUT, LAUNCH, EXPECT],
        &solution,
    );
}
