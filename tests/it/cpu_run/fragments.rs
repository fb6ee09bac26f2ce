//! The Fragments pane, and its tables beside what the emulator's lanes really hold.

use warpdeck::emulator::ir::MatrixLayout;
use warpdeck::host::Environment;

use crate::support::ide::Ide;
use crate::support::pty::Home;
use crate::support::toolkit::{path_with_nvcc, warpdeck};

const SHOW: &str = "Show which lane holds";

fn opened(home: &Home, source: &str, [width, height]: [u16; 2]) -> Ide {
    home.write("tile.cu", source);
    let environment = Environment::current().with("PATH", path_with_nvcc());
    let mut ide = Ide::new(width, height).live(home.path(), environment, &["tile.cu"]);
    ide.state.workspace.settings.build.auto_check = false;
    ide.wait_for("tile.cu");
    ide
}

#[test]
fn the_pane_shows_the_matrices_of_the_cursors_line() {
    let home = Home::new();
    let mut ide = opened(
        &home,
        include_str!("../../../samples/tensor_cores.cu"),
        [120, 40],
    );
    // The Grid narrows the code when it comes, which changes where a jump scrolls to.
    ide.wait_for("blockIdx (3,3)");
    ide.keys("<ctrl+g>29\n").palette(SHOW);
    ide.wait_for("line 29: wmma.load.b.row.m16n16k16");
    ide.wait_for("its element of b");
    ide.keys("n<down><down><right>").shows("tile.cu  30:");
    ide.shows("A[2][1] is in lane 8: x[1], the high half of register 0");
    insta::assert_snapshot!("under_the_code", ide.panes());
    ide.keys("<esc><up><up>").shows("line 28: wmma.load.a");
    ide.keys("x").shows("old: ").draws_at_every_size();
}

#[test]
fn a_small_screen_is_given_whole_to_the_examples_of_a_file_with_none() {
    let home = Home::new();
    let mut ide = opened(&home, "__global__ void idle() {}\n", [80, 24]);
    ide.palette(SHOW).wait_for("this file has none");
    ide.keys("lllllee")
        .shows("A[9][2] is in lane 5: a2, the low half of register 1");
    insta::assert_snapshot!("zoomed", ide.panes());
    ide.keys("<tab>").shows("B[2][1] is in lane 5: b0");
    ide.keys("L").click_on("31").shows("is in lane 31");
    ide.keys("ix4.trans\n<tab>v")
        .shows("M1 8×8 16-bit: elements");
    ide.shows("lane 14 gives row 6's address");
    ide.keys("im16n8k32\n<end>")
        .shows("A[6][31] is in lane 27: a11, byte 3 of register 2");
    ide.draws_at_every_size();
}

#[test]
fn the_pane_says_what_it_cannot_show() {
    let home = Home::new();
    let source = r#"__global__ void k(int* p) { asm volatile(
  "mma.sync.aligned.m8n8k32.row.col.s32.s4.s4.s32 {%0,%1}, {%0}, {%1}, {%0,%1};" : "+r"(p[0]), "+r"(p[1])); }"#;
    let mut ide = opened(&home, source, [120, 40]);
    ide.palette(SHOW)
        .wait_for("The layout of this instruction is not known");
    ide.keys("<esc>oops").palette(SHOW).wait_for("2 errors");
    ide.click_on("Fragments").shows("the file did not compile");
}

/// Each element of the matrix in memory holds its own index, and each lane prints its fragment.
#[test]
fn the_tables_say_what_a_kernel_finds_in_its_fragments() {
    let source = r#"#include <cstdio>
#include <mma.h>
using namespace nvcuda::wmma;
__device__ half counted[512];
template <class Use, int M, int N, int COLUMNS> __global__ void show() {
  for (int i = threadIdx.x; i < 512; i += 32) counted[i] = i;
  __syncwarp();
  fragment<Use, M, N, 16, half, row_major> held;
  load_matrix_sync(held, counted, COLUMNS);
  for (int i = 0; i < held.num_elements; i++) printf("%d %d %d %d\n", N + COLUMNS, threadIdx.x, i, int(held.x[i]));
}
int main() {
  show<matrix_a, 16, 16, 16><<<1, 32>>>();
  show<matrix_a, 32, 8, 16><<<1, 32>>>();
  show<matrix_b, 8, 32, 32><<<1, 32>>>();
  show<matrix_b, 32, 8, 8><<<1, 32>>>();
  return cudaDeviceSynchronize();
}"#;
    let home = Home::new();
    home.write("show.cu", source);
    let mut command = warpdeck(home.path());
    let output = command
        .args(["run", "--on", "cpu", "show.cu"])
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert_eq!(printed.lines().count(), 4 * 32 * 16, "{output:?}");
    for line in printed.lines() {
        let numbers = Vec::from_iter(line.split(' ').map(|it| it.parse::<u32>().unwrap()));
        let shape = match numbers[0] {
            32 => "a.m16n16k16",
            24 => "a.m32n8k16",
            64 => "b.m8n32k16",
            _ => "b.m32n8k16",
        };
        let matrix = &MatrixLayout::of_instruction(&format!("wmma.load.{shape}.f16")).unwrap()[0];
        let [row, column] = matrix.place_of(numbers[1], numbers[2]);
        assert_eq!(
            row * matrix.columns + column,
            numbers[3] as usize,
            "{shape}: {line}"
        );
        assert_eq!(matrix.share() * matrix.copies, 16);
    }
}
