//! An extension's source, with a few lines in place of PyTorch's headers.

use std::fs;

use warpdeck::compile::torch::kernels_alone;
use warpdeck::compile::{Arch, BuildRequest, Severity, Target};
use warpdeck::host::Cancel;

use super::{check, data, home, make_environment, write_program};
use crate::support::pty::Home;
use crate::support::toolkit::builder;

const HEADER: &str = "#pragma once
#if !defined(TORCH_EXTENSION_NAME) || !defined(__CUDA_NO_HALF_OPERATORS__) || !defined(__CUDACC_RELAXED_CONSTEXPR__)
#error not PyTorch's flags
#endif
#include <torch/all.h>
";
const TENSOR: &str =
    "namespace torch { struct Tensor { long numel(); template <class T> T* data_ptr(); }; }
__device__ inline void torch_helper() {}";
const SOURCE: &str = "#include <torch/extension.h>
__global__ void fill(float* x) {
  x[threadIdx.x] = VALUE;
  torch_helper();
}
void call(torch::Tensor x) { fill<<<1, x.numel()>>>(x.data_ptr<float>()); }
";

fn install_torch(home: &Home, environment: &str) {
    let lib = make_environment(home, environment).join("lib");
    let version = fs::read_dir(lib).unwrap().next().unwrap().unwrap().path();
    let torch = version.join("site-packages/torch");
    for (name, text) in [
        ("__init__.py", "raise SystemExit('it must not be imported')"),
        ("include/torch/extension.h", HEADER),
        ("include/torch/csrc/api/include/torch/all.h", TENSOR),
    ] {
        home.write(torch.join(name).to_str().unwrap(), text);
    }
}

fn errors(home: &Home, text: &str, active: Option<&str>) -> Vec<String> {
    let mut builder = builder(home.path());
    if let Some(name) = active {
        builder.environment = (builder.environment).with("VIRTUAL_ENV", home.path().join(name));
    }
    let source = home.write("lab/src/ext.cu", text);
    let request = BuildRequest::new(source, Target::Check(Arch::Portable));
    let build = builder.build(&request, &Cancel::default()).unwrap();
    let errors = (build.diagnostics.iter()).filter(|it| it.severity == Severity::Error);
    Vec::from_iter(errors.map(|it| format!("{}: {}", it.line.unwrap_or(0), it.message)))
}

#[test]
fn a_check_has_torchs_headers_and_the_build_scripts_flags() {
    let home = home();
    let setup = "from torch.utils.cpp_extension import load\n# '-DVALUE=bad'\n\
                 load('e', ['src/ext.cu'], extra_cuda_cflags=['-DVALUE=2', '-DX=`touch ran`'])";
    home.write("lab/setup.py", setup);
    make_environment(&home, "empty");
    assert!(errors(&home, SOURCE, Some("empty"))[0].starts_with("1: torch/extension.h: No such"));
    install_torch(&home, "my env");
    assert_eq!(errors(&home, SOURCE, Some("my env")), [""; 0]);

    install_torch(&home, "lab/.venv");
    fs::remove_file(home.path().join("lab/.venv/bin/python")).unwrap();
    write_program(&home, "lab/.venv/bin/python", "touch \"$0.ran\"");
    let in_host = errors(&home, &SOURCE.replace("numel", "count"), None);
    assert_eq!(
        in_host,
        ["6: class \"torch::Tensor\" has no member \"count\""]
    );
    let in_kernel = SOURCE.replace("torch_helper();", "y++;");
    assert_eq!(
        errors(&home, &in_kernel, None),
        ["4: identifier \"y\" is undefined"]
    );
    assert!(!home.path().join("lab/.venv/bin/python.ran").exists());
    assert!(!home.path().join("lab/src/ran").exists());
}

#[test]
fn kernels_alone_lose_the_hosts_code_and_keep_their_lines() {
    let text = "#include <torch/extension.h>\n#define CHECK(x) TORCH_CHECK(x)\nnamespace {\n\
        constexpr int twice(int n) { return 2 * n; }\n\
        template <class T> __global__ void k(T* a) { a[0] = twice(1); }\n\
        template <class T>\nvoid launch(T* a) {\n#if A\n k<<<1, 1, 0, at::stream()>>>(a);\n#endif\n}\n}\n\
        void outer(float* a) { launch(a); } // é\n\
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def(\"outer\", outer); }\n";
    let kept = kernels_alone(text, "k<c10::Half>").unwrap();
    let (includes, kept) = kept.split_once("#line 1\n").unwrap();
    assert!(includes.contains("c10/util/Half.h") && !includes.contains("BFloat16"));
    let pairs = (1..).zip(kept.lines().zip(text.lines()));
    let same = pairs.filter(|(_, (a, b))| a == b).map(|it| it.0);
    assert_eq!(Vec::from_iter(same), [2, 3, 4, 5, 8, 10, 12]);
    assert!(
        !kept.contains("launch") && !kept.contains("extension"),
        "{kept}"
    );
    let unqualified =
        format!("{text}using namespace torch;\nTensor same(Tensor x) {{ return x; }}");
    assert!(!kernels_alone(&unqualified, "").unwrap().contains("Tensor"));
    let accessor = text.replace("k(T* a)", "k(torch::PackedTensorAccessor32<T, 1> a)");
    assert_eq!(kernels_alone(&accessor, ""), None);
}

#[test]
fn the_samples_kernel_runs_on_the_cpu_with_no_pytorch() {
    let home = home();
    check(
        &home.output(&["new", "torch-extension"]),
        0,
        "torch_extension",
    );
    check(&home.output(&["new", "torch_extension"]), 2, "exists");
    let sample = fs::read_to_string(data("../samples/torch_extension/train.py"));
    assert_eq!(home.read("torch_extension/train.py"), sample.unwrap());
    let launch = "version = 1\nsource = 'torch_extension/softmax.cu'\nkernel = 'softmax_rows'\n\
        grid = [1]\nblock = [64]\n[arguments]\nx = { range = 2 }\ny = { zeros = 2 }\nrows = 1\ncols = 2";
    home.write("s.launch.toml", launch);
    let words = [
        "debug",
        "s.launch.toml",
        "--at",
        "softmax.cu:20",
        "--print",
        "sum",
        "--json",
    ];
    check(&home.output(&words), 0, "1.36787");
}
