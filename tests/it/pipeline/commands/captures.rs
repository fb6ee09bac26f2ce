//! What the recorder and the capturer wrote on an H100, for the programs in `tests/gpu/python`.

use warpdeck::app::Signal;
use warpdeck::host::Exit;
use warpdeck::run::launches::{self, Depth, OwnKernels};

use super::{check, data};
use crate::pipeline::Lab;
use crate::support::ide::Ide;

#[test]
fn the_users_own_kernels_come_first_and_lead_to_their_source() {
    let lab = data("gpu/python");
    let own = OwnKernels::find(&lab, Some(&lab.join("with_triton.py")));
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
}
