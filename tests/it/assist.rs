//! Help at the cursor: our own glossary, real clangd and clang-format, and a clangd that fails.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;

use warpdeck::host::Environment;

use crate::support::ide::Ide;
use crate::support::pty::Home;
use crate::support::toolkit::path_with_nvcc;

const HEADER: &str = "// A point in space.\nstruct Particle { float mass, charge; };\n__device__ float weigh(Particle p, float gravity);\n";
const SOURCE: &str = "#include \"particle.cuh\"\n__global__ void step(Particle* all, float* out) {\n  /* é漢😀 */ float total = weigh(all[threadIdx.x], 9.8f);\n  *out = total;\n\n}\nint main() { step<<<1, 1>>>(0, 0); }\n";

fn open(home: &Home, environment: Environment) -> Ide {
    home.write("particle.cuh", HEADER);
    home.write("my step.cu", SOURCE);
    let mut ide = Ide::new(120, 40).live(home.path(), environment, &["my step.cu"]);
    ide.state.workspace.settings.build.auto_check = false;
    ide.wait_for("__global__");
    ide
}

fn with_real_tools(home: &Home) -> Ide {
    open(home, Environment::current().with("PATH", path_with_nvcc()))
}

#[test]
fn cudas_own_names_are_explained_with_no_clangd() {
    let home = Home::new();
    let mut ide = open(&home, Environment::default());
    ide.click_on("x], 9.8f")
        .keys("<ctrl+t>")
        .shows("threadIdx: This thread's position in its block");
    ide.keys("<ctrl+g>5\ncudaMemset<ctrl+t>")
        .shows("cudaMemset(")
        .shows("Sets every byte");
    ide.click_on("total;")
        .keys("<ctrl+t>")
        .wait_for("needs clangd");
    ide.keys("<alt+shift+f>").wait_for("needs clang-format");
}

#[test]
fn a_clangd_that_crashes_or_hangs_costs_nothing() {
    let home = Home::new();
    let install = |script: &str| {
        std::fs::set_permissions(
            home.write("bin/clangd", script),
            PermissionsExt::from_mode(0o755),
        )
        .unwrap()
    };
    install("#!/bin/sh\nkill -SEGV $$\n");
    let mut ide = open(
        &home,
        Environment::default()
            .with("PATH", home.path().join("bin"))
            .with("HOME", home.path()),
    );
    ide.state.workspace.settings.clangd.patience_seconds = 2;
    ide.keys("<alt+shift+d>").wait_for("clangd crashed");

    install("#!/bin/sh\necho $$ > \"$HOME/pid\"\nexec /bin/sleep 600\n");
    ide.keys("<alt+shift+d>")
        .shows("asking clangd")
        .keys("// still typing")
        .shows("// still typing")
        .keys("<alt+shift+d>");
    ide.wait_for("did not answer");
    assert!(!crate::support::is_alive(nix::unistd::Pid::from_raw(
        home.read("pid").trim().parse().unwrap()
    )));
}

#[test]
#[ignore = "needs clangd"]
fn servers_clangd_completes_explains_finds_and_renames() {
    let home = Home::new();
    let mut ide = with_real_tools(&home);
    ide.click_on("weigh")
        .keys("<ctrl+t>")
        .wait_for("float gravity");
    ide.keys("<ctrl+g>5\nall->")
        .wait_for("charge")
        .keys("ch<tab>");
    ide.shows("all->charge ");
    ide.keys(" = weigh(*all,")
        .wait_for("[float gravity]")
        .keys(" 1);");

    ide.click_on("total;")
        .keys("<alt+shift+r>")
        .wait_for("my step.cu:3")
        .shows("my step.cu:4")
        .keys("<esc><alt+shift+n>sum\n")
        .wait_for("Renamed 2 uses");
    assert!(ide.text().contains("/* é漢😀 */ float sum = ") && ide.text().contains("*out = sum;"));
    ide.click_on("Particle*")
        .keys("<alt+shift+d>")
        .wait_for("A point in space");
    ide.keys("<alt+shift+n>Body\n")
        .wait_for("Renamed 3 uses")
        .shows("struct Body")
        .keys("<alt+.>")
        .shows("step(Body* all");

    // clangd's own opinion of the code never shows, and it leaves nothing in the folder.
    ide.keys("<ctrl+end>nonsense<alt+shift+d>")
        .wait_for("knows nothing");
    assert!(
        ide.state.features.problems.list.rows().is_empty()
            && !home.path().join(".cache/clangd").exists()
    );
}

/// Members of the host's, the toolkit's and a library's templates, with this toolkit first on `PATH`.
pub fn completes_members_of_templates(path: OsString) {
    let home = Home::new();
    home.write(
        "third party/box.h",
        "template <class T> struct Box { T lid; };\n",
    );
    let source = "#include <vector>\n#include <cuda/std/array>\n#include <box.h>\n#include <cublas_v2.h>\n\
        __global__ void k() {}\nint main() {\n  std::vector<float> all; cuda::std::array<int, 2> two; Box<int> box;\n\n}\n";
    home.write("a.cu", source);
    let environment = Environment::current().with("PATH", path);
    let mut ide = Ide::new(120, 40).live(home.path(), environment, &["a.cu"]);
    let build = &mut ide.state.workspace.settings.build;
    (build.auto_check, build.flags) = (false, vec!["-isystem".into(), "third party".into()]);
    ide.wait_for("__global__").keys("<ctrl+g>8\n");
    for (typed, member) in [
        ("all.pu", "push_back"),
        ("two.fi", "fill"),
        ("box.l", "lid"),
    ] {
        ide.keys(typed).keys("<ctrl+space>").wait_for(member);
        ide.keys("<esc><shift+home><backspace>");
    }
}

#[test]
#[ignore = "needs clangd"]
fn servers_clangd_completes_members_of_templates() {
    completes_members_of_templates(path_with_nvcc());
}

const BODY: &str = "#include \"../particle.cuh\"\r\n// weigh\r\n__device__ float weigh(Particle p, float g) { return p.mass * g; }\r\n";

#[test]
#[ignore = "needs clangd"]
fn servers_clangd_finds_and_renames_in_closed_files() {
    let home = Home::new();
    let unrelated = "static int weigh;\nint main() { return weigh; }\n";
    home.write("lib/body.cu", BODY);
    home.write("other.cu", unrelated);
    let mut ide = with_real_tools(&home);
    ide.click_on("weigh")
        .keys("<alt+shift+r>")
        .wait_for("lib/body.cu:3  __device__");
    ide.shows("particle.cuh:3").lacks("other.cu");
    ide.keys("<esc><alt+shift+n>force\n")
        .wait_for("Renamed 3 uses in 3 files");
    assert_eq!(ide.text(), SOURCE.replace("weigh", "force"));
    ide.palette("Save all files")
        .wait_until(|ide| ide.state.workspace.unsaved().count() == 0);
    assert_eq!(home.read("particle.cuh"), HEADER.replace("weigh", "force"));
    assert_eq!(home.read("lib/body.cu"), BODY.replace("weigh(", "force("));
    assert_eq!(home.read("other.cu"), unrelated);
}

#[test]
#[ignore = "needs clangd"]
fn servers_clangd_renames_nothing_if_one_use_is_out_of_reach() {
    let home = Home::new();
    let body = home.write("lib/body.cu", BODY);
    std::fs::set_permissions(&body, PermissionsExt::from_mode(0o444)).unwrap();
    let mut ide = with_real_tools(&home);
    ide.click_on("weigh")
        .keys("<alt+shift+n>force\n")
        .wait_for("read-only");
    std::fs::remove_file(body).unwrap();
    home.write(
        "debug.cu",
        "#ifdef DEBUG\nfloat f() { return weigh({}, 1); }\n#endif\n",
    );
    ide.keys("<alt+shift+n>force\n")
        .wait_for("debug.cu:2")
        .shows("Nothing was renamed");
    assert_eq!(ide.state.workspace.unsaved().count(), 0);
    std::fs::remove_file(home.path().join("debug.cu")).unwrap();
    ide.keys("<alt+shift+n>force\n")
        .wait_for("Renamed 2 uses in 2 files");
}

#[test]
#[ignore = "needs clangd"]
fn servers_clangd_leaves_another_programs_kernel_of_the_same_name() {
    let home = Home::new();
    home.write("second.cu", SOURCE);
    let mut ide = with_real_tools(&home);
    ide.click_on("step(")
        .keys("<alt+shift+n>advance\n")
        .wait_for("Renamed 2 uses in 1 file.");
}

#[test]
#[ignore = "needs clang-format"]
fn servers_clang_format_is_one_undo_step_in_the_projects_style() {
    let home = Home::new();
    home.write(".clang-format", "BasedOnStyle: Google\nIndentWidth: 7\n");
    let mut ide = with_real_tools(&home);
    ide.keys("<alt+shift+f>")
        .wait_until(|ide| ide.text().contains("\n       *out = total;"));
    assert!(ide.text().contains("step<<<1, 1>>>(0, 0);"));
    assert_eq!(ide.keys("<ctrl+z>").text(), SOURCE);
}
