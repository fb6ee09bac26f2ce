//! Each case runs with the machine's CMake and, in a test of its own, with the one of `setup`.

use std::path::Path;

use super::{COURSE, check, files_in, printing, printing_value, shell};
use crate::support::pty::Home;
use crate::support::toolkit::{cmake, path_with_nvcc, pinned_cmake};

fn home(cmake: &Path, files: &[(&str, &str)]) -> Home {
    let home = super::home(files);
    let bin = home.path().join("bin");
    std::fs::create_dir(&bin).unwrap();
    std::os::unix::fs::symlink(cmake.join("cmake"), bin.join("cmake")).unwrap();
    let path = format!("{}:{}", bin.display(), path_with_nvcc().display());
    home.with("PATH", path)
}

macro_rules! with_each_cmake {
    ($($case:ident),*) => {
        mod machines_own {
            $(#[test] fn $case() { super::$case(&super::cmake()) })*
        }
        mod servers_pinned {
            $(#[test] #[ignore = "downloads CMake"] fn $case() { super::$case(&super::pinned_cmake()) })*
        }
    };
}

with_each_cmake!(
    cmake_builds_in_the_cache_for_the_cpu_and_the_gpu,
    native_after_project_builds_with_no_gpu_and_two_files_keep_their_flags,
    what_cmake_generates_is_never_old_and_never_in_the_folder,
    a_makefile_may_wrap_cmake
);

const LISTS: &str = "\
cmake_minimum_required(VERSION 3.18)
set(CMAKE_CUDA_COMPILER /no/such/cuda/bin/nvcc)
set(CMAKE_CUDA_ARCHITECTURES 35)
project(lab LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_subdirectory(src)
";
const SOURCES: &str = "\
add_library(kernels STATIC kernel.cu twice.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
target_include_directories(kernels PUBLIC ../include)
target_compile_definitions(kernels PRIVATE THREADS=1)
add_executable(lab main.cpp)
target_link_libraries(lab kernels CUDA::cudart)
";

fn cmake_builds_in_the_cache_for_the_cpu_and_the_gpu(cmake: &Path) {
    let home = home(cmake, &COURSE);
    home.write("lab/CMakeLists.txt", LISTS);
    home.write("lab/src/CMakeLists.txt", SOURCES);
    let before = files_in(&home.path().join("lab"));
    let said = check(&home, "run lab/src/twice.cu --on cpu", 0, "42\n");
    assert!(said.contains("this toolkit has no sm_35"), "{said}");
    check(&home, "build lab", 0, "/cmake/src/lab\n");

    home.write("lab/src/main.cpp", "int main() {\n  return missing;\n}\n");
    check(
        &home,
        "build lab",
        1,
        "lab/src/main.cpp:2:10: error: 'missing' was not declared",
    );
    home.write("lab/src/CMakeLists.txt", "\nadd_exe(lab main.cpp)\n");
    let expected = "lab/src/CMakeLists.txt:2:1: error: Unknown CMake command \"add_exe\".";
    check(&home, "build lab", 1, expected);
    assert!(files_in(&home.path().join("lab")).keys().eq(before.keys()));
    home.write("lab/scratch/try.c", printing("try"));
    check(&home, "run lab/scratch/try.c --on cpu", 0, "try\n");
}

const NATIVE: &str = "\
cmake_minimum_required(VERSION 3.18)
project(lab LANGUAGES CUDA)
set(CMAKE_CUDA_ARCHITECTURES native)
add_executable(lab main.cu part.cu)
target_include_directories(lab PRIVATE headers)
target_compile_definitions(lab PRIVATE BASE=40)
";

fn native_lab(cmake: &Path) -> Home {
    home(
        cmake,
        &[
            ("CMakeLists.txt", NATIVE),
            ("main.cu", &printing_value("\"part.h\"")),
            (
                "headers/part.h",
                "int part(); // no native code\nextern int native;\n#define VALUE part()\n",
            ),
            ("part.cu", "int part() { return BASE + 2; }\n"),
        ],
    )
}

fn native_after_project_builds_with_no_gpu_and_two_files_keep_their_flags(cmake: &Path) {
    let home = native_lab(cmake);
    let said = check(&home, "build lab", 0, "Built");
    assert!(!said.contains("warning"), "{said}");
    check(&home, "run lab/main.cu lab/part.cu --on cpu", 0, "is 42\n");
    home.write("lab/other.cu", "int part() { return BASE + 3; }\n");
    check(&home, "run lab/main.cu lab/other.cu --on cpu", 0, "is 43\n");
}

fn what_cmake_generates_is_never_old_and_never_in_the_folder(cmake: &Path) {
    let lists = "\
cmake_minimum_required(VERSION 3.1)
project(lab C)
configure_file(tens.h.in ${CMAKE_SOURCE_DIR}/tens.h)
add_executable(gen gen.c)
add_custom_command(OUTPUT ones.h COMMAND gen < ${CMAKE_SOURCE_DIR}/ones.txt > ones.h DEPENDS gen ones.txt)
add_executable(app app.c ones.h)
target_include_directories(app PRIVATE ${CMAKE_BINARY_DIR})
";
    let home = home(
        cmake,
        &[
            ("CMakeLists.txt", lists),
            (
                "tens.h.in",
                "#include \"ones.h\"\n#define VALUE 10 + ONES\n",
            ),
            (
                "gen.c",
                "#include <stdio.h>\nint main() { printf(\"#define ONES %c\\n\", getchar()); }",
            ),
            ("ones.txt", "1"),
            ("app.c", &printing_value("\"tens.h\"")),
        ],
    );
    let before = files_in(&home.path().join("lab"));
    check(&home, "run lab/app.c --on cpu", 0, "is 11\n");
    assert_eq!(files_in(&home.path().join("lab")), before);
    home.write("lab/ones.txt", "2");
    check(&home, "run lab/app.c --on cpu", 0, "is 12\n");
    home.write(
        "lab/tens.h.in",
        "#include \"ones.h\"\n#define VALUE 20 + ONES\n",
    );
    check(&home, "run lab/app.c --on cpu", 0, "is 22\n");
}

fn a_makefile_may_wrap_cmake(cmake: &Path) {
    let home = native_lab(cmake);
    home.write(
        "lab/Makefile",
        "all:\n\tmkdir -p build\n\tcd build && cmake .. && $(MAKE)\n",
    );
    let before = files_in(&home.path().join("lab"));
    check(&home, "run lab --on cpu", 0, "is 42\n");
    assert_eq!(files_in(&home.path().join("lab")), before);
    home.write("lab/part.cu", "int part() { return BASE + 3; }\n");
    check(&home, "run lab/part.cu --on cpu", 0, "is 43\n");
    check(&home, "build lab", 0, "Built");
    shell(&home, "rm -r lab/build");

    // Now with the user's own build folder, which knows the project by its real path.
    home.write("lab/CMakeLists.txt", NATIVE.replace("native", "80"));
    check(&home, "build lab", 0, "/lab/build/lab\n");
    shell(&home, "lab/build/lab | grep 'is 43'");
    home.write(
        "lab/CMakeLists.txt",
        NATIVE.replace("native", "80").replace("40", "50"),
    );
    let before = files_in(&home.path().join("lab"));
    check(&home, "run lab --on cpu", 0, "is 53\n");
    assert_eq!(files_in(&home.path().join("lab")), before);
}

#[test]
#[ignore = "downloads CMake"]
fn servers_a_machine_with_no_cmake_is_offered_one() {
    let lists = "cmake_minimum_required(VERSION 3.18)\nproject(a C)\nadd_executable(a a.c)\n";
    let home = super::home(&[("CMakeLists.txt", lists), ("a.c", &printing("made"))]);
    home.write(
        "wrapped/Makefile",
        "all:\n\tcmake -S ../lab -B build && cmake --build build\n",
    );
    shell(&home, "mkdir bin; ln -s /usr/bin/* bin; rm -f bin/cmake");
    let nvcc = crate::support::toolkit::toolkit().root().join("bin");
    let path = std::env::join_paths([nvcc, home.path().join("bin")]).unwrap();
    let home = home.with("PATH", path);
    for folder in ["lab", "wrapped"] {
        check(
            &home,
            &format!("run {folder} --on cpu"),
            2,
            "`warpdeck setup cmake --yes`",
        );
    }
    pinned_cmake();
    let home = home.with("XDG_DATA_HOME", dirs::data_dir().unwrap());
    for folder in ["lab", "wrapped"] {
        check(&home, &format!("run {folder} --on cpu"), 0, "made\n");
    }
}
