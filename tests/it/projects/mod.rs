//! Makefile, CMake and loose projects, with real make, cmake, nvcc and g++.

mod cmake;
mod ide;
mod loose;
mod make;
mod panes;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::support::pty::Home;
use crate::support::toolkit::path_with_nvcc;

/// A host `main`, a kernel, and a device function in a file of its own. It prints `42`.
const COURSE: [(&str, &str); 4] = [
    (
        "include/lab.h",
        "int launch();\n#ifdef __CUDACC__\n__device__ int twice(int);\n#endif\n",
    ),
    (
        "src/main.cpp",
        "#include <cstdio>\n#include \"lab.h\"\nint main() { printf(\"%d\\n\", launch()); }\n",
    ),
    (
        "src/kernel.cu",
        "#include \"lab.h\"\n\
         __global__ void fill(int* out) { out[threadIdx.x] = twice(21); }\n\
         int launch() {\n  int *out, answer = 0;\n  cudaMalloc(&out, 4);\n\
         fill<<<1, THREADS>>>(out);\n  cudaMemcpy(&answer, out, 4, cudaMemcpyDeviceToHost);\n\
         cudaFree(out);\n  return answer;\n}\n",
    ),
    (
        "src/twice.cu",
        "#include \"lab.h\"\n__device__ int twice(int n) { return 2 * n; }\n",
    ),
];

fn printing(word: &str) -> String {
    format!("#include <stdio.h>\nint main() {{ puts(\"{word}\"); }}\n")
}

/// A home with these files in its folder `lab`.
fn home(files: &[(&str, &str)]) -> Home {
    let home = Home::new().with("PATH", path_with_nvcc());
    for (name, text) in files {
        home.write(&format!("lab/{name}"), text);
    }
    home
}

/// Runs warpdeck, and returns its stdout followed by its stderr.
#[track_caller]
fn check(home: &Home, arguments: &str, code: i32, expected: &str) -> String {
    let output = home.output(&arguments.split(' ').collect::<Vec<_>>());
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{text}");
    assert!(text.contains(expected), "{text}");
    text
}

fn files_in(folder: &Path) -> BTreeSet<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build();
    walk.map(|entry| entry.unwrap().into_path()).collect()
}
