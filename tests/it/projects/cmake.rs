use super::{COURSE, check, files_in, home};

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

#[test]
fn cmake_builds_in_the_cache_for_the_cpu_and_the_gpu() {
    let home = home(&COURSE);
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
    assert_eq!(files_in(&home.path().join("lab")), before);
}
