//! Help at the cursor: our own glossary, real clangd and clang-format, and a clangd that fails.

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
