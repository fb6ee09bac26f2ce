//! CUDA 11.8 and 12.4 as `.ci/install-toolkits` unpacks them, and 12.9 as `setup` installs it.
//! `.ci/older-cuda` runs the tests of the main job under the first two.

use std::fs;
use std::io::BufReader;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use warpdeck::compile::{Component, Release};
use warpdeck::folders::Folders;
use warpdeck::host::Exit;
use warpdeck::run::sanitizer::Findings;
use warpdeck::samples;

use crate::support::fake_gpus::FakeGpus;
use crate::support::pty::{BINARY, Home};
use crate::support::toolkit::install;

const CUDA_11_8: &str = "/opt/older-cuda/11.8/usr";
const CUDA_12_4: &str = "/opt/older-cuda/12.4";
const V100_ON_535: &str = "release=12020\nsm=70 used=0";

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn home_with_samples() -> Home {
    let home = Home::new();
    for name in ["vector_add.cu", "tensor_cores.cu"] {
        home.write(name, samples::find(name).unwrap().source);
    }
    home
}

/// Gives it CUDA 13, as an earlier `setup` would have.
fn add_cuda_13(home: &Home) {
    let root = Release::CUDA_13.root(&Folders::under(home.path()));
    fs::create_dir_all(root.parent().unwrap()).unwrap();
    symlink(install(Component::Compiler), root).unwrap();
}

fn on(gpus: &FakeGpus, home: Home) -> Home {
    (gpus.variables().into_iter()).fold(home, |home, (name, value)| home.with(name, value))
}

/// All that it printed, which must hold `words`.
#[track_caller]
fn check(output: Output, code: i32, words: &str) -> String {
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.code() == Some(code) && said.contains(words),
        "{said}"
    );
    said
}

#[track_caller]
fn built(output: Output) -> Value {
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "downloads 130 MB"]
fn a_v100_on_driver_535_gets_cuda_12_and_its_tools() {
    let gpus = FakeGpus::new(V100_ON_535);
    let network = std::env::vars_os().filter(|(name, _)| {
        let name = name.to_string_lossy().to_uppercase();
        ["PIP_", "SSL_", "CONDA_", "HTTP"]
            .iter()
            .any(|it| name.starts_with(it))
            || name == "PATH"
    });
    let home = network.fold(on(&gpus, home_with_samples()), |home, (name, value)| {
        home.with(name.to_str().unwrap(), value)
    });
    add_cuda_13(&home);
    let run = |words: &str| home.output(&Vec::from_iter(words.split(' ')));
    check(run("run vector_add.cu --on cpu"), 0, "PASS");
    check(run("build vector_add.cu"), 2, "is too new for this driver");

    let build = built(run("build vector_add.cu --yes --json"));
    let command = build["command"].as_str().unwrap();
    assert!(
        command.contains("cuda-12.9/bin/nvcc -arch=sm_70"),
        "{build}"
    );
    assert_eq!(build["diagnostics"], Value::Array(Vec::new()));
    check(run("check vector_add.cu"), 0, "no findings");
    check(run("asm vector_add.cu --sass --yes"), 0, "FADD");
    check(
        run("setup cupti sanitizer --yes"),
        0,
        "CUDA 12.9 is installed",
    );
    let root = Release::CUDA_12.root(&Folders::under(home.path()));
    runs_every_pass(&root.join("bin/compute-sanitizer"));
    // It never starts, since the driver is a fake, but the recorder is built first.
    run("launches vector_add.cu --on gpu");
    let cache = fs::read_dir(Folders::under(home.path()).cache).unwrap();
    assert!(
        cache
            .flatten()
            .any(|it| it.file_name().to_string_lossy().starts_with("recorder-"))
    );
}

#[test]
#[ignore = "needs root, and what .ci/install-toolkits installs"]
fn a_toolkit_that_works_is_not_displaced() {
    let (newest, gpus) = (install(Component::Compiler), FakeGpus::new(V100_ON_535));
    let nvcc_with = |home: Home, links: &[(&str, &Path)]| {
        let local = home.path().join("local");
        fs::create_dir(&local).unwrap();
        for (name, root) in links {
            symlink(root, local.join(name)).unwrap();
        }
        add_cuda_13(&home);
        let script = r#"mount --bind local /usr/local && exec "$0" build vector_add.cu --json"#;
        let mut unshare = home.command("unshare", &["--mount", "sh", "-c", script, BINARY]);
        built(unshare.output().unwrap())["command"].to_string()
    };
    let older = ("cuda-12.4", Path::new(CUDA_12_4));
    assert!(nvcc_with(home_with_samples(), &[older]).contains(CUDA_12_4));
    let both = [("cuda", &*newest), older];
    assert!(nvcc_with(on(&gpus, home_with_samples()), &both).contains(CUDA_12_4));
}

#[test]
#[ignore = "needs what .ci/install-toolkits installs"]
fn a_portable_build_serves_pascal_unless_the_code_needs_more() {
    let home = home_with_samples().with("PATH", format!("{CUDA_12_4}/bin:/usr/bin"));
    let machines = |name| {
        let build = built(home.output(&["build", name, "--json"]));
        let program = build["program"].as_str().unwrap();
        let listing = home.command("cuobjdump", &["--list-elf", program]).output();
        (check(listing.unwrap(), 0, "sm_70.cubin"), build)
    };
    assert!(machines("vector_add.cu").0.contains("sm_60.cubin"));
    let (listing, build) = machines("tensor_cores.cu");
    assert!(!listing.contains("sm_60") && listing.contains("sm_90.cubin"));
    assert!(
        build["diagnostics"]
            .to_string()
            .contains("this needs sm_70")
    );

    home.write(
        "hopper.cu",
        r#"__global__ void k() { asm("wgmma.fence.sync.aligned;"); }"#,
    );
    let listing = home.output(&["asm", "hopper.cu", "--arch", "sm_90a"]);
    check(listing, 0, "PTX for sm_90a");
}

/// With no GPU there is nothing to find, but a tool that starts its log has taken its options.
#[track_caller]
fn runs_every_pass(sanitizer: &Path) {
    let folder = tempfile::tempdir().unwrap();
    // The later passes wait for a summary, and that of the hazards for a race.
    let passes = fs::read_to_string(source("src/run/sanitizer/passes.sh")).unwrap();
    let passes = passes.replace("grep -qs", "true");
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &passes])
        .arg(sanitizer)
        .arg(folder.path());
    let output = shell.arg("/bin/true").output().unwrap();
    for tool in ["memcheck", "racecheck", "hazards", "initcheck", "synccheck"] {
        let log = fs::read_to_string(folder.path().join(tool).with_extension("txt"));
        let has_started = log.is_ok_and(|it| it.starts_with("========= COMPUTE-SANITIZER"));
        assert!(has_started, "{tool}: {output:?}");
    }
}

#[test]
#[ignore = "needs what .ci/install-toolkits installs"]
fn older_sanitizers_take_our_options() {
    for root in [CUDA_11_8, CUDA_12_4] {
        runs_every_pass(&Path::new(root).join("bin/compute-sanitizer"));
    }
}

#[test]
#[ignore = "needs what .ci/install-toolkits installs"]
fn a_call_in_cuda_11s_log_is_put_at_its_own_line() {
    // The program that the log was recorded from, address for address.
    let folder = tempfile::tempdir().unwrap();
    fs::copy(
        source("tests/gpu/mistakes.cu"),
        folder.path().join("mistakes.cu"),
    )
    .unwrap();
    let mut nvcc = Command::new(format!("{CUDA_11_8}/bin/nvcc"));
    nvcc.args("-arch=sm_90 -lineinfo -Xcompiler -g1 mistakes.cu -o mistakes".split(' '));
    check(nvcc.current_dir(&folder).output().unwrap(), 0, "");
    for (mistake, line) in [("threads", 24), ("leak", 22)] {
        let name = format!("tests/data/hardware/tools/cuda-11.8/mistakes.{mistake}.memcheck.txt");
        let log = fs::read_to_string(source(&name)).unwrap();
        let log = log.replace("in ./", &format!("in {}/", folder.path().display()));
        let mut findings = Findings::default();
        findings.read(BufReader::new(log.as_bytes())).unwrap();
        let report = findings.report(Exit::SUCCESS).unwrap();
        assert_eq!(report.findings[0].line, Some(line));
    }
}
