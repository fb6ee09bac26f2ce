//! A long run says how far it has got.

use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit::path_with_nvcc;

const LONG: &str = "#include <cstdio>
__global__ void grind(float* v) { for (int i = 0; i < 20; ++i) v[threadIdx.x] = sinf(v[threadIdx.x] + i); }
int main() { float* v; cudaMalloc(&v, 128); grind<<<1, 1>>>(v); grind<<<2000000000, 32>>>(v); cudaDeviceSynchronize(); }
";

#[test]
fn on_a_terminal_and_in_the_ide() {
    let home = Home::new().with("PATH", path_with_nvcc());
    home.write("long.cu", LONG);
    let mut terminal = Pty::spawn(
        &home.command(BINARY, &["run", "long.cu", "--on", "cpu"]),
        80,
        24,
    );
    terminal
        .wait_for("grind, launch 2: 0% of blocks")
        .wait_for(" left");
    terminal.keys("<ctrl+c>").exit_code();
    let mut ide = home.open(&["long.cu"]);
    ide.wait_for("#include")
        .palette("Run on the CPU")
        .wait_for("launch 2: 0% of blocks");
    ide.keys("<ctrl+k>").wait_for("stopped after");
    assert!(!ide.screen().contains("of blocks"));
}
