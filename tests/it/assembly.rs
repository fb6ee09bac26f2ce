//! PTX and SASS from real nvcc and nvdisasm, as a subcommand and as a pane.

use warpdeck::compile::Component;
use warpdeck::host::Environment;

use crate::support::ide::Ide;
use crate::support::pty::Home;
use crate::support::toolkit::{install, path_with_nvcc, warpdeck};

const NAME: &str = "é kernel.cu";
const SOURCE: &str = r#"__device__ float square(float x) { return x * x; }
__device__ __noinline__ float halve(float x) { return x / 2; }
__global__ void scale(float* a) {
  __shared__ float row[64];
  row[threadIdx.x] = square(a[threadIdx.x]);
  __syncthreads();
  asm volatile("{ .reg .b32 t;\n mov.b32 t, 0; }");
  atomicAdd(a, halve(row[63 - threadIdx.x]));
}
"#;

/// `PATH` with nvcc and nvdisasm, which is installed once for this user if need be.
fn path() -> std::ffi::OsString {
    let ours = install(Component::BinaryTools).join("bin");
    std::env::join_paths(std::env::split_paths(&path_with_nvcc()).chain([ours])).unwrap()
}

/// The listing must have each instruction under the source line given. Returns it.
#[track_caller]
fn check(source: &str, flags: &[&str], expected: &[(&str, u32)]) -> String {
    let home = Home::new();
    home.write(NAME, source);
    let output = warpdeck(home.path())
        .env("PATH", path())
        .args(["asm", NAME])
        .args(flags)
        .output()
        .unwrap();
    let listing = String::from_utf8(output.stdout.clone()).unwrap();
    for (instruction, line) in expected {
        let above = listing
            .split_once(&format!("    {instruction}"))
            .unwrap_or_else(|| panic!("no {instruction} in {output:?}"))
            .0;
        let heading = above.lines().rfind(|text| text.starts_with("// ")).unwrap();
        assert!(
            heading.starts_with(&format!("// {line}: ")),
            "{instruction} is under {heading:?} in\n{listing}"
        );
    }
    listing
}

#[test]
fn ptx_is_tied_to_its_lines_also_where_it_was_inlined() {
    let listing = check(
        &SOURCE.replace('\n', "\r\n"),
        &["--arch", "sm_90"],
        &[
            ("st.shared", 5),
            ("bar.sync", 6),
            ("atom.global.add", 8),
            ("call.uni", 8),
        ],
    );
    assert!(
        listing.contains("// PTX for sm_90") && listing.contains("// halve(float)\n"),
        "{listing}"
    );
    assert!(
        listing.contains(" registers, 256 B shared, no spills"),
        "{listing}"
    );
}

#[test]
fn sass_is_tied_to_its_lines() {
    let listing = check(
        SOURCE,
        &["--sass", "--arch", "75"],
        &[("STS", 5), ("BAR.SYNC", 6), ("RED.E.ADD", 8)],
    );
    assert!(
        listing.contains("// SASS for sm_75")
            && listing.contains("// 1: __device__ float square")
            && !listing.contains("NOP\n    NOP"),
        "{listing}"
    );
}

#[test]
fn spills_are_reported() {
    let hungry = "__global__ void __launch_bounds__(1024, 2) hungry(volatile float* a) {\n  float v[64];\n\
                  #pragma unroll\n  for (int i = 0; i < 64; i++) v[i] = a[i];\n\
                  #pragma unroll\n  for (int i = 0; i < 64; i++) a[i] = v[63 - i];\n}\n";
    let listing = check(hungry, &["--arch", "sm_80"], &[]);
    assert!(
        listing.contains("32 registers, 0 B shared, ") && listing.contains(" B spilled"),
        "{listing}"
    );
}

#[test]
fn the_pane_and_the_cursor_follow_each_other_through_edits() {
    let home = Home::new();
    home.write(NAME, SOURCE);
    let mut ide = Ide::new(135, 40).live(
        home.path(),
        Environment::current().with("PATH", path()),
        &[NAME],
    );
    let selected = |ide: &Ide| {
        ide.screen()
            .lines()
            .find_map(|line| Some(line.split_once("│▸")?.1.trim().to_owned()))
            .unwrap_or_default()
    };
    let cursor = |ide: &Ide| ide.state.workspace.buffers.active().unwrap().cursor().line + 1;
    ide.wait_for("__global__")
        .keys("<ctrl+g>6\n<alt+m>")
        .wait_for("PTX sm_80")
        .wait_for("256 B shared");
    assert_eq!(selected(&ide), "6 bar.sync 0;");
    assert_eq!(cursor(ide.keys("<up>")), 5);
    ide.keys("<esc><ctrl+home>\n<ctrl+g>7\n")
        .shows("old: Alt+M renews");
    assert_eq!(selected(&ide), "7 bar.sync 0;");
    ide.keys("<alt+m>")
        .wait_for("PTX sm_80")
        .keys("s")
        .wait_until(|ide| selected(ide).starts_with("7 BAR.SYNC"));
    ide.keys("asm_90\n")
        .wait_for("SASS sm_90")
        .wait_for("BAR.SYNC")
        .draws_at_every_size();
}

const HEADER: &str = "#pragma once\ntemplate <class T, int N>\n__global__ void scale(T* a) {\n  a[threadIdx.x] *= N;\n}\n";
const USER: &str = "#include \"scale.cuh\"\nvoid both(float* a, int* b) {\n  scale<float, 3><<<1, 1>>>(a);\n  scale<int, 5><<<1, 1>>>(b);\n}\n";

#[test]
fn a_headers_template_is_listed_under_its_own_lines_whichever_file_is_named() {
    let home = Home::new();
    let asm = |words: &[&str]| {
        let mut command = warpdeck(home.path());
        let output = command
            .env("PATH", path())
            .arg("asm")
            .args(words)
            .output()
            .unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    home.write("scale.cuh", HEADER);
    assert!(asm(&["scale.cuh", "--template", "scale<double, 7>"]).contains("mul.f64"));
    assert!(asm(&["scale.cuh", "--template", "scale<7>"]).contains("scale<7> does not compile"));
    home.write("user.cu", USER);
    assert!(asm(&["user.cu", "--sass"]).contains("// scale.cuh:4: a[threadIdx.x] *= N;"));
    assert!(asm(&["scale.cuh"]).contains("// 4: a[threadIdx.x] *= N;"));
}

#[test]
fn the_pane_picks_a_kernel_finds_text_and_shows_what_an_edit_changed() {
    let home = Home::new();
    home.write("scale.cuh", HEADER);
    home.write("user.cu", USER);
    let environment = Environment::current().with("PATH", path());
    let mut ide = Ide::new(80, 24).live(home.path(), environment, &["user.cu"]);
    ide.state.workspace.settings.build.auto_check = false;
    ide.wait_for("both").keys("<alt+m>").wait_for("registers");
    ide.keys("d").shows("no earlier build");
    ide.keys("kint5\n").shows("scale.cuh: void scale<int, 5>");
    ide.keys("/MUL.LO\n")
        .shows("1 of 1")
        .shows("▸   4 mul.lo.s32");
    ide.keys("<esc>\n").wait_for("scale.cuh  4:1");
    ide.keys("<end> a[0] = 0;<alt+m>").wait_for("PTX sm_80");
    ide.wait_for("registers").keys("d").wait_for(" -0  ");
    ide.shows("scale<int, 5>").shows("+st.global.u32");
    ide.draws_at_every_size();
}

#[test]
fn a_function_that_no_kernel_calls_is_shown() {
    let source = "__device__ float blend(float a, float b) {\n  return a * b;\n}\n";
    assert!(check(source, &[], &[("mul.f32", 2)]).contains("// blend(float, float)"));
}
