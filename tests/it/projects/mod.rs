//! Makefile, CMake and loose projects, with real make, cmake, nvcc and g++.

mod cmake;
mod harmless;
mod ide;
mod loose;
mod make;
mod panes;
mod see_through;

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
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

/// Each entry's mode, time, number of links, and bytes or target.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, String> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build();
    let describe = |path: PathBuf| {
        let it = path.symlink_metadata().unwrap();
        let hash = std::fs::read(&path)
            .ok()
            .filter(|_| it.is_file())
            .map(|bytes| blake3::hash(&bytes));
        let all = (
            it.mode(),
            it.modified().unwrap(),
            it.nlink(),
            hash,
            path.read_link().ok(),
        );
        (path, format!("{all:?}"))
    };
    walk.map(|entry| describe(entry.unwrap().into_path()))
        .collect()
}

fn executable(home: &Home, name: &str, text: &str) {
    let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(home.write(name, text), mode).unwrap();
}

/// Runs a shell command as the user would.
#[track_caller]
fn shell(home: &Home, script: &str) {
    let output = home.command("sh", &["-ec", script]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// It prints what `VALUE` is after this header.
fn printing_value(header: &str) -> String {
    format!(
        "#include <stdio.h>\n#include {header}\nint main() {{ printf(\"is %d\\n\", VALUE); }}\n"
    )
}
