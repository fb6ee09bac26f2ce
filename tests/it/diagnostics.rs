//! What real nvcc, gcc, ptxas, nvlink and ld say, as rows.

use warpdeck::compile::{Arch, BuildRequest, Diagnostic, Target, explain_output};
use warpdeck::host::Cancel;

use crate::support::toolkit::builder;

const CHECK: Target = Target::Check(Arch::Sm(80));
const BUILD: Target = Target::Gpu(Arch::Sm(80));

/// Compiles unsaved files, the first being the source. Each `‸` in them marks where a row must
/// point, and `expected` has the start of each row, in order.
#[track_caller]
fn check(
    target: Target,
    flags: &[&str],
    files: &[(&str, &str)],
    expected: &[&str],
) -> Vec<Diagnostic> {
    let home = tempfile::tempdir().unwrap();
    let mut request = BuildRequest::new(home.path().join(files[0].0), target);
    request.flags = flags.iter().map(|flag| flag.to_string()).collect();
    let mut marks = Vec::new();
    for (name, text) in files {
        let path = home.path().join(name);
        for (number, line) in (1..).zip(text.lines()) {
            let columns = (1..).zip(line.chars()).filter(|&(_, c)| c == '‸');
            marks.extend(
                (0..)
                    .zip(columns)
                    .map(|(earlier, (column, _))| (path.clone(), number, column - earlier)),
            );
        }
        request.overlays.insert(path, text.replace('‸', "").into());
    }
    let build = builder(home.path())
        .build(&request, &Cancel::default())
        .unwrap();
    let rows = build.diagnostics;
    let mut places: Vec<_> = rows
        .iter()
        .filter_map(|row| Some((row.file.clone()?, row.line?, row.column?)))
        .collect();
    places.sort();
    marks.sort();
    assert_eq!(places, marks, "{}", build.log);
    assert_eq!(rows.len(), expected.len(), "{rows:#?}");
    for (row, start) in rows.iter().zip(expected) {
        assert!(
            format!("{}: {}", row.severity, row.message).starts_with(start),
            "{row:#?}"
        );
    }
    rows
}

fn explanation(row: &Diagnostic) -> &str {
    row.explanation.as_deref().unwrap_or_default()
}

#[test]
fn columns_are_the_sources_own() {
    let source = "\u{feff}#include <cstdio>\r\n\
        #define CHECK(call) do { if (call) puts(\"no\"); } while (0)\r\n\
        #define BROKEN (1 + hidden)\r\n\
        __global__ void k(float* a) {\r\n\
        \t/* j 漢字 */  a[0]   =  ‸j;\r\n\
        \ta[1] = 1‸ // no semicolon\r\n\
        \r\n\
        \ta[2] = 2;\r\n\
        }\r\n\
        int main() {\r\n\
        \x20   puts(\"é\");   CHECK(1);  CHECK(‸nope);\r\n\
        \x20   int* p = NULL;    *p = ‸late;\r\n\
        \x20   return  2 * ‸BROKEN;\r\n\
        }\r\n";
    let undefined = "error: identifier";
    let expected = [
        undefined,
        "error: expected a \";\"",
        undefined,
        undefined,
        undefined,
    ];
    check(CHECK, &[], &[("a b.cu", source)], &expected);
}

#[test]
fn a_template_in_a_header_names_its_instantiations_and_candidates_are_notes() {
    let header = "#pragma once\ntemplate <class T> __device__ T f(T a) { return ‸a.x; }\n\
                  template <class T> __device__ T g(T a) { return f(a); }\nvoid h(int); void h(int, int);";
    let source =
        "#include \"t.cuh\"\n__global__ void k(int* a) { *a = g(1); }\nint main() { ‸h(\"s\"); }";
    let rows = check(
        CHECK,
        &[],
        &[("a.cu", source), ("t.cuh", header)],
        &["error: no instance", "error: expression must"],
    );
    assert_eq!(
        rows[0].notes[0].message,
        "argument types are: (const char [2])"
    );
    let places: Vec<_> = rows[1]
        .notes
        .iter()
        .map(|note| (note.file.as_ref().unwrap().file_name().unwrap(), note.line))
        .collect();
    assert_eq!(
        places,
        [("t.cuh".as_ref(), Some(3)), ("a.cu".as_ref(), Some(2))]
    );
}

#[test]
fn an_error_inside_a_library_points_at_the_users_line() {
    let source = "#include <utility>\nstruct S { S(int); };\n#include <new>\n#include <bits/stl_construct.h>\nvoid f(S* s) {\n  ‸std::_Construct(s);\n}";
    let rows = check(
        CHECK,
        &[],
        &[("a.cu", source)],
        &["error: no instance of constructor"],
    );
    assert!(
        rows[0].notes[0]
            .file
            .as_ref()
            .unwrap()
            .ends_with("stl_construct.h")
    );
}

#[test]
fn a_host_call_in_a_kernel_is_one_row() {
    let source = "int h() { return 1; }\n__global__ void k(int* a) { *a = ‸h(); }";
    let rows = check(
        CHECK,
        &[],
        &[("a.cu", source)],
        &["error: calling a __host__ function"],
    );
    assert!(explanation(&rows[0]).contains("__device__"));
}

#[test]
fn gcc_is_read() {
    check(
        CHECK,
        &[],
        &[("a.cu", "#include ‸\"absent.h\"")],
        &["error: absent.h: No such file"],
    );
    let plain = "int main() {\n  int é = 0; return ‸threadIdx.x + é;\n}";
    let rows = check(
        BUILD,
        &[],
        &[("a.cpp", plain)],
        &["error: 'threadIdx' was not declared"],
    );
    assert!(explanation(&rows[0]).contains(".cu"));
}

#[test]
fn warnings_of_every_pass_appear_once_and_ld_names_the_call() {
    let source =
        "#‸warning hello\nint gone(int);\nint main() {\n  int ‸unused;\n  return ‸gone(1);\n}";
    let expected = [
        "warning: #warning hello",
        "warning: variable",
        "error: undefined reference to `gone(int)'",
    ];
    check(BUILD, &[], &[("a.cu", source)], &expected);
}

#[test]
fn ptxas_and_nvlink_are_demangled_and_placed() {
    let big = "// big\n__global__ void ‸big(float* a) { __shared__ float s[99999]; s[threadIdx.x] = *a; __syncthreads(); *a = s[3]; }";
    let rows = check(
        BUILD,
        &[],
        &[("a.cu", big)],
        &["error: Entry function 'big(float*)' uses too much shared"],
    );
    assert!(explanation(&rows[0]).contains("48 KB"));

    let external =
        "__device__ int ‸ext(int);\n__global__ void k(int* a) { *a = ext(1); }\nint main() {}";
    check(
        BUILD,
        &["-rdc=true"],
        &[("a.cu", external)],
        &["error: Undefined reference to 'ext(int)'"],
    );
}

#[test]
fn nvccs_own_refusals_are_rows() {
    let rows = check(BUILD, &["-arch=sm_10"], &[("a.cu", "")], &["error: "]);
    assert!(
        explanation(&rows[0]).contains("cannot build for that GPU"),
        "{rows:?}"
    );
    let rows = check(
        BUILD,
        &["-ccbin", "/absent/g++"],
        &[("a.cu", "")],
        &["error: Failed to preprocess host"],
    );
    assert!(explanation(&rows[0]).contains("needs g++"));
}

#[test]
fn run_time_failures_are_explained_and_other_lines_are_not() {
    for (line, words) in [
        (
            "a.cu:9: the provided PTX was compiled with an unsupported toolchain.",
            "newer than the driver",
        ),
        (
            "no kernel image is available for execution on the device",
            "another GPU",
        ),
        ("job.sh: line 3: module: command not found", "login shell"),
        ("bash: nvcc: command not found", "warpdeck setup"),
        (
            "CUDA driver version is insufficient for CUDA runtime version",
            "no NVIDIA driver",
        ),
        (
            "Failed to initialize NVML: Driver/library version mismatch",
            "reboot",
        ),
        ("invalid configuration argument", "1024"),
        ("CUDA error: invalid argument", "1024"),
        ("too many resources requested for launch", "registers"),
        ("cudaMalloc: out of memory", "GPU 0"),
        (
            "CUDA-capable device(s) is/are busy or unavailable",
            "exclusive",
        ),
        ("==ERROR== ERR_NVGPUCTRPERM", "administrators"),
        ("out.ppm: Disk quota exceeded", "quota"),
        (
            "/lib64/libc.so.6: version `GLIBC_2.28' not found",
            "newer system",
        ),
    ] {
        assert!(
            explain_output(line).is_some_and(|text| text.contains(words)),
            "{line}"
        );
    }
    assert_eq!(explain_output("PASS: 1024 threads, no error"), None);
}

#[test]
fn a_miscounted_launch_is_one_row() {
    let source = "__global__ void k() {}\nvoid a() { k‸<1, 32>(); }\nvoid b() { k‸<<1, 32>>(); }\n\
                  void c() { k‸<<<<1, 32>>>>(); }\nvoid d() { k << <1, ‸nope >> > (); }";
    let three = "error: a launch takes three angle brackets";
    check(
        CHECK,
        &[],
        &[("a.cu", source)],
        &[three, three, three, "error: identifier"],
    );
}

#[test]
fn pasted_characters_are_one_row() {
    let source = "// “prose”\nint f(const char*);\nint a = f(‸“ready”);\nint b = 2 − 1;";
    let rows = check(
        CHECK,
        &[],
        &[("a.cu", source)],
        &["error: “ stands for \", and the file has 2 more"],
    );
    assert!(explanation(&rows[0]).contains("curly quotes"));
}

#[test]
fn what_cuda_13_removed_is_explained_and_the_advice_compiles() {
    let fields = [
        "clockRate",
        "memoryClockRate",
        "deviceOverlap",
        "kernelExecTimeoutEnabled",
        "computeMode",
        "maxTexture1DLinear",
        "singleToDoublePrecisionPerfRatio",
    ];
    let functions = [
        "Synchronize",
        "Exit",
        "GetLimit",
        "SetLimit",
        "GetCacheConfig",
        "SetCacheConfig",
    ];
    let uses = (fields.iter().map(|it| format!("(void)p.‸{it};\n")))
        .chain(functions.iter().map(|it| format!("‸cudaThread{it}();\n")));
    let source = format!("void f(cudaDeviceProp p) {{\n{}}}", String::from_iter(uses));
    let rows = check(CHECK, &[], &[("a.cu", &source)], &["error: "; 13]);
    let heirs = rows.iter().map(|row| {
        let (start, heir) = explanation(row).split_once(". Use ").unwrap();
        assert!(start.starts_with("CUDA 13 removed"));
        format!("(void){};\n", heir.trim_end_matches('.'))
    });
    let source = format!(
        "void f(int value, int device) {{\n{}}}",
        String::from_iter(heirs)
    );
    check(CHECK, &["-w"], &[("a.cu", &source)], &[]);

    let prefetch = "void f(int* p) { cudaMemPrefetchAsync(p, 4, ‸0, 0); }";
    let rows = check(CHECK, &[], &[("a.cu", prefetch)], &["error: "]);
    assert!(
        explanation(&rows[0]).contains("cudaMemLocationTypeDevice"),
        "{rows:?}"
    );
}
