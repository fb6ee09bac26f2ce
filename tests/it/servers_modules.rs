//! Real Lmod and real Environment Modules, over module files of our own.

use std::os::unix::fs::{PermissionsExt, symlink};

use warpdeck::host::{Environment, modules};

use crate::support::fake_gpus::FakeGpus;
use crate::support::pty::Home;
use crate::support::toolkit::toolkit;

const LMOD: (&str, &str) = ("LMOD_CMD", "/usr/share/lmod/lmod/libexec/lmod");
const ENVIRONMENT_MODULES: (&str, &str) = (
    "MODULES_CMD",
    "/opt/environment-modules/usr/lib/x86_64-linux-gnu/modulecmd.tcl",
);
const PROGRAM: &str = "#include <cstdio>\n#include <cstdlib>\nint main() { printf(\"note: %s.\\n\", getenv(\"NOTE\")); }\n";

/// A site where nvcc comes only with a module.
fn site((variable, program): (&str, &str)) -> Home {
    let home = Home::new();
    let module = |name: &str, body: &str| {
        home.write(&format!("modules/{name}"), format!("#%Module\n{body}\n"))
    };
    let bin = toolkit().root().join("bin");
    module(
        "cuda/13.0",
        &format!(
            "conflict cuda\nprepend-path PATH {{{}}}\nsetenv NOTE {{new $(x) 'y'}}",
            bin.display()
        ),
    );
    module("cuda/9.2", "conflict cuda\nsetenv NOTE old");
    module(
        "gcc/12.2",
        &format!("prepend-path PATH {}/gcc-12", home.path().display()),
    );
    module("gcc/99.1", "");
    module("python/3.12", "");
    home.write("a.cu", PROGRAM);
    let modules = home.path().join("modules");
    home.with(variable, program).with("MODULEPATH", modules)
}

#[track_caller]
fn check(home: &Home, arguments: &[&str], code: i32, expected: &str) {
    let output = home.output(arguments);
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.code() == Some(code) && said.contains(expected),
        "{}: {said}",
        output.status
    );
}

fn modules_apply_to_builds_and_runs(home: Home) {
    home.write(
        "warpdeck.toml",
        "[modules]\nload = ['cuda/9.2', 'cuda/13.0']\n",
    );
    check(
        &home,
        &["run", "a.cu", "--on", "cpu"],
        0,
        "note: new $(x) 'y'.",
    );
    home.write(
        "warpdeck.toml",
        "[modules]\nload = ['cuda/$(touch pwned)']\n",
    );
    check(
        &home,
        &["build", "a.cu"],
        2,
        "cannot load cuda/$(touch pwned): ",
    );
    assert!(!home.path().join("pwned").exists());
}

fn the_ide_lists_them_and_remembers_the_choice(home: Home) {
    let mut ide = home.open(&["a.cu"]);
    ide.wait_for("int main")
        .palette("Choose the CUDA module")
        .wait_for("cuda/9.2");
    assert!(!ide.screen().contains("python"));
    ide.keys("\n")
        .wait_for("Run on")
        .wait_until(|_| home.path().join("warpdeck.toml").exists());
    assert!(
        home.read("warpdeck.toml")
            .contains(r#"load = ["cuda/13.0"]"#)
    );
    ide.keys("<esc>")
        .wait_until(|ide| !ide.screen().contains("Run on"))
        .keys("<ctrl+q>")
        .exit_code();
    // F5 comes before the modules have loaded.
    home.open(&["a.cu"])
        .wait_for("int main")
        .keys("<f5>")
        .wait_for("note: new $(x) 'y'.");
}

fn a_module_is_offered_before_a_download(home: Home) {
    check(&home, &["build", "a.cu"], 2, "`module load cuda/13.0`");
    home.open(&["a.cu"])
        .wait_for("int main")
        .keys("<f5>")
        .wait_for("Load cuda/13.0")
        .keys("m")
        .wait_for("note: new $(x) 'y'.");
    check(&home, &["setup", "cupti"], 2, "11 MB to download");
}

fn a_site_names_and_lists_its_modules_in_its_own_way(home: Home) {
    let gpus = FakeGpus::new("release=12020\nsm=70");
    let bright = |version: &str| format!("cuda{version}/toolkit/{version}.2");
    for version in ["11.8", "12.2"] {
        let body = format!("#%Module\nappend-path NOTE {version}\n");
        home.write(&format!("modules/{}", bright(version)), body);
    }
    home.write("modules/cuda-dcgm/12.9", "#%Module\n");
    let theirs = [
        ("LMOD_REDIRECT", "yes"),
        ("MODULES_COLOR", "always"),
        ("MODULES_AVAIL_INDEPTH", "0"),
    ];
    let home = (theirs.into_iter()).fold(home, |home, (name, value)| home.with(name, value));
    let home = (gpus.variables().into_iter()).fold(home, |home, (name, to)| home.with(name, to));
    // cuda/13.0 is too new for this driver.
    let offer = format!("`module load {}`", bright("12.2"));
    check(&home, &["build", "a.cu"], 2, &offer);

    let login = home.command("env", &[]);
    let login = login
        .get_envs()
        .filter_map(|(name, to)| Some((name.into(), to?.into())));
    let login = Environment::from_iter(login);
    let older = modules::loaded(&login, &[bright("11.8")]).unwrap();
    let newer = modules::loaded(&older, &[bright("12.2")]).unwrap();
    assert_eq!(newer.get("NOTE").unwrap(), "12.2");
}

fn a_gcc_that_is_too_new_gives_way_to_a_module(home: Home) {
    // PATH has the system's tools, but for its compilers: the one there claims to be gcc 99.
    let tools = home.path().join("tools");
    for name in ["gcc", "g++"] {
        let wrapper = home.write(
            &format!("tools/{name}"),
            format!("#!/bin/sh\nexec /usr/bin/{name} -U__GNUC__ -D__GNUC__=99 \"$@\"\n"),
        );
        std::fs::set_permissions(wrapper, PermissionsExt::from_mode(0o755)).unwrap();
        std::fs::create_dir_all(home.path().join("gcc-12")).unwrap();
        symlink(
            format!("/usr/bin/{name}"),
            home.path().join("gcc-12").join(name),
        )
        .unwrap();
    }
    for tool in std::fs::read_dir("/usr/bin").unwrap().flatten() {
        if !["gcc", "g++"]
            .iter()
            .any(|name| tool.file_name().to_string_lossy().starts_with(name))
        {
            symlink(tool.path(), tools.join(tool.file_name())).unwrap();
        }
    }
    home.write("warpdeck.toml", "[modules]\nload = ['cuda/13.0']\n");
    let home = home.with("PATH", tools);
    home.write(
        "k.cu",
        "__global__ void k(int n) {\n  n++;\n}\nint main() { k<<<1, 1>>>(417); }\n",
    );
    let said = "so the module gcc/12.2 was used";
    check(&home, &["run", "k.cu", "--on", "cpu"], 0, said);
    check(
        &home,
        &["debug", "k.cu", "--at", "k.cu:2", "--print", "n"],
        0,
        "417",
    );
}

macro_rules! under {
    ($($module:ident: $system:ident),*) => {$(
        mod $module {
            under!($system; modules_apply_to_builds_and_runs, the_ide_lists_them_and_remembers_the_choice, a_module_is_offered_before_a_download, a_site_names_and_lists_its_modules_in_its_own_way, a_gcc_that_is_too_new_gives_way_to_a_module);
        }
    )*};
    ($system:ident; $($test:ident),*) => {$(
        #[test]
        #[ignore = "needs the module systems that .ci/install-schedulers installs"]
        fn $test() {
            super::$test(super::site(super::$system));
        }
    )*};
}

under!(lmod: LMOD, environment_modules: ENVIRONMENT_MODULES);

#[test]
#[ignore = "needs the Lmod that .ci/install-schedulers installs"]
fn a_login_that_ran_no_profile_still_has_modules() {
    let home = site(("UNRELATED", ""));
    home.write("warpdeck.toml", "[modules]\nload = ['cuda/13.0']\n");
    check(&home, &["run", "a.cu", "--on", "cpu"], 0, "note: new");
}
