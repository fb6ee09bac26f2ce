//! What the recorder and the capturer wrote on an H100, for the programs in `tests/gpu/python`.

use serde_json::Value;
use warpdeck::app::Signal;
use warpdeck::compile::torch::kernels_alone;
use warpdeck::host::Exit;
use warpdeck::run::launches::{self, Depth, OwnKernels};

use super::{check, data, home};
use crate::pipeline::Lab;
use crate::support::ide::Ide;
use crate::support::pty::{BINARY, Home};

#[test]
fn the_users_own_kernels_come_first_and_lead_to_their_source() {
    let lab = data("gpu/python");
    let own = OwnKernels::find(&lab, &[lab.join("with_triton.py")]);
    let folder = data("data/hardware/tools/triton");
    let (recording, report) =
        launches::read_commands(&folder, &own, Depth::List, Exit::SUCCESS).unwrap();
    assert!(report.findings.is_empty());
    let lines = (recording.work.iter()).map(|it| it.at.as_ref().map(ToString::to_string));
    let (lines, line) = (Vec::from_iter(lines), Some("with_triton.py:7".to_owned()));
    assert_eq!(lines[..3], [line.clone(), line, None]);
    assert!(recording.work[2].start_ns < recording.work[0].start_ns);
    assert_eq!(recording.totals[0].label(), "softmax");

    let mut ide = Ide::new(80, 24).with_file("with_triton.py", "");
    ide.send(Signal::Recorded(Some(Ok(recording.into()))));
    ide.keys("<alt+7><end>").shows("›2  softmax");
    ide.keys("<end>").shows("copy to host").lacks("›2 ");
}

#[test]
fn a_script_gets_the_chosen_gpu_and_its_watchers() {
    let lab = Lab::with_gpu();
    let script = "import os\nprint(os.environ['CUDA_VISIBLE_DEVICES'], os.environ['NVCC_PREPEND_FLAGS'])\n\
                  print(os.path.getsize(os.environ['CUDA_INJECTION64_PATH']) > 0)";
    lab.home.write("a.py", script);
    let ran = lab.home.output(&["run", "a.py"]);
    check(&ran, 0, "-lineinfo -Xcompiler=-g1\nTrue");
    assert!(ran.stdout.starts_with(b"GPU-"), "{ran:?}");
    let missed = lab
        .home
        .output(&["capture", "a.py", "-k", "k", "-o", "k.launch.toml"]);
    check(&missed, 2, "True");
    check(&missed, 2, "before it launched any kernel");
    lab.home.write(
        "b.py",
        "import os\nprint('CUDA_INJECTION64_PATH' in os.environ or 'torch.profiler')",
    );
    let profiled = lab.home.output(&["run", "b.py"]);
    check(&profiled, 0, "torch.profiler\n");
    check(&profiled, 0, "CUPTI takes one listener");
}

/// The programs, with the captures beside them.
fn fill(home: &Home) {
    let parts = ["gpu/python/.", "gpu/pointers.cu", "data/captures/."].map(data);
    let copied = home.command("cp", &["-r"]).args(parts).arg(".").status();
    assert!(copied.unwrap().success());
}

fn edit(home: &Home, name: &str, old: &str, new: &str) {
    assert!(home.read(name).contains(old));
    home.write(name, home.read(name).replace(old, new));
}

#[test]
fn captures_replay_to_the_gpus_results_and_with_the_users_edits() {
    let home = home();
    fill(&home);
    let replay = |name| home.output(&["run", &format!("{name}.launch.toml"), "--on", "cpu"]);
    for name in "extension cupy triton norm dot_f16 dot_bf16 dot_tf32 pointers".split(' ') {
        check(&replay(name), 0, "as expected");
    }
    for name in ["triton.launch.toml", "dot_f16.launch.toml"] {
        check(&home.output(&["check", name]), 0, "no findings");
    }
    let words = "debug cupy.launch.toml --at with_cupy.py:9 --print sum --json";
    check(
        &home.output(&Vec::from_iter(words.split(' '))),
        0,
        "1.43333",
    );
    edit(&home, "extension.cu", "gain * sum", "gain + sum");
    check(&replay("extension"), 1, "out[0]");
    edit(&home, "with_cupy.py", "(row + 1)", "(row + 2)");
    check(&replay("cupy"), 1, "out[1]");
    edit(
        &home,
        "dot_f16.launch.toml",
        "a.npy\", type",
        "b.npy\", type",
    );
    check(&replay("dot_f16"), 1, "c[0]");
}

#[test]
fn the_ptx_and_the_source_are_found_whichever_compiler_made_the_kernel() {
    let lab = Lab::with_gpu();
    let home = &lab.home;
    fill(home);
    // The command leaves what the capturer did.
    let capture = |name: &str, said: &str| {
        let copy = format!("cp -r raw/{name}/. \"$WARPDECK_CAPTURE\"");
        let words = [
            "capture",
            "--command",
            &copy,
            "-k",
            "k",
            "-o",
            "x.launch.toml",
        ];
        let mut command = home.command(BINARY, &words);
        command.env("TRITON_CACHE_DIR", home.path().join("raw/triton_cache"));
        check(&command.output().unwrap(), 0, said);
        home.read("x.launch.toml")
    };
    let agrees = "on the CPU it gives the GPU's results";
    assert!(capture("triton", agrees).contains("columns = 200"));
    assert!(capture("cupy", agrees).contains("source = \"with_cupy.py\""));
    edit(home, "with_cupy.py", "(row + 1)", "(row + {one})");
    assert!(capture("cupy", agrees).contains("source = \"x.capture/kernel-"));
    assert!(capture("extension", agrees).contains("source = \"extension.cu\""));

    let kernels = kernels_alone(&home.read("extension.cu"), "").unwrap();
    home.write(
        "extension.cu",
        kernels + "template __global__ void smooth(Row, float*, float);",
    );
    let compile = |flags: &str| {
        let words = format!("-fatbin extension.cu -o raw/extension/launch/image {flags}");
        let mut nvcc = home.command("nvcc", &Vec::from_iter(words.split(' ')));
        assert!(nvcc.status().unwrap().success());
    };
    compile("-gencode=arch=compute_90,code=sm_90");
    assert!(capture("extension", agrees).contains("source ="));
    // The source is then not what ran.
    for mode in ["speed", "size"] {
        compile(&format!("-arch=sm_90 -compress-mode={mode}"));
        edit(home, "extension.cu", "gain * sum", "gain + sum");
        assert!(!capture("extension", agrees).contains("source ="));
        edit(home, "extension.cu", "gain + sum", "gain * sum");
    }

    // With its output cut short, the kernel needs the memory after that.
    let mut outcome: Value = serde_json::from_str(&home.read("raw/triton/launch/outcome")).unwrap();
    let out = outcome["saved"]["buffers"][1].clone();
    for when in ["before", "after"] {
        let name = |kind| format!("raw/triton/launch/{kind}{}.{when}", out["address"]);
        let bytes = std::fs::read(home.path().join(name("buffer"))).unwrap();
        home.write(&name("buffer"), &bytes[..400]);
        home.write(&name("segment"), bytes);
    }
    outcome["saved"]["segments"] = [out].into_iter().collect();
    home.write("raw/triton/launch/outcome", outcome.to_string());
    capture("triton", "x-whole.launch.toml also has");
    check(
        &home.output(&["check", "x.launch.toml"]),
        1,
        "has 100 elements",
    );
    check(
        &home.output(&["run", "x-whole.launch.toml", "--on", "cpu"]),
        0,
        "as expected",
    );
}
