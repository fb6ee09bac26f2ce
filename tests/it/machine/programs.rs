//! Correct kernels, compiled by nvcc, which must pass their own checks.

use std::sync::Arc;

use warpdeck::emulator::exec::{Launch, Observer, Param};
use warpdeck::emulator::memory::Kind;
use warpdeck::emulator::ptx;

use super::{Machine, compile, data};

struct Deaf;
impl Observer for Deaf {}

/// Runs each `CASE` of a file on one worker, on several, and observed.
fn check(file: &str, flags: &[&str]) {
    let machine = Machine::new(&[compile(&data(file), flags)]);
    let source = std::fs::read_to_string(data(file)).unwrap();
    let cases: Vec<_> = source
        .lines()
        .filter_map(|line| line.strip_prefix("CASE("))
        .collect();
    assert!(!cases.is_empty());
    for (case, workers) in cases
        .iter()
        .flat_map(|case| [1, 3, 0].map(|workers| (case, workers)))
    {
        let fields: Vec<_> = case.trim_end_matches(") {").split(", ").collect();
        let shape = [1, 2].map(|index| fields[index].parse().unwrap());
        let buffers = [machine.allocate(4), machine.allocate(65536)];
        let faults = machine.launch(fields[0], shape, &buffers, |launch| {
            let cooperative = fields[0].contains("grid");
            let launch = Launch {
                cooperative,
                ..launch
            };
            match workers {
                0 => launch.run_observed(&mut [Deaf, Deaf]),
                _ => launch.run(workers),
            }
        });
        assert_eq!(faults, [], "{case} on {workers} workers");
        assert_ne!(
            machine.read(buffers[0], 4),
            [0; 4],
            "{case} checked nothing"
        );
    }
}

#[test]
fn the_language_runs() {
    check("language.cu", &[]);
}

#[test]
fn the_language_runs_as_built_for_a_debugger() {
    check("language.cu", &["-G"]);
}

#[test]
fn the_device_libraries_run() {
    check("libraries.cu", &[]);
}

#[test]
fn modules_link_and_print() {
    let folder = tempfile::tempdir().unwrap();
    let shared = "template <int N> __device__ int count = N; static __device__ int own";
    let first = format!(
        r#"#include <cstdio>
        {shared} = 1; extern __device__ int outside; __device__ int other(); __managed__ int result = 4;
        struct Big {{ char tag; double values[3]; }};
        extern "C" __global__ void __launch_bounds__(96) described(char, Big big, short) {{
          __shared__ double rows[5]; rows[threadIdx.x] = big.values[threadIdx.x]; __syncthreads(); result = rows[1];
        }}
        extern "C" __global__ void prints() {{
          ++count<5>;
          result += other() + outside + own;
          printf("[%*d] [%-5.2s] [%+.1e] [%hhu %lld] [%c%%] %q\n", 4, -7, "text", 1234.5f, 257, -1ll << 40, 'a' + blockIdx.x);
        }}"#
    );
    let second = format!(
        "{shared} = 20; __device__ int outside = 300; __device__ int other() {{ return own++ + count<5> * 1000; }}"
    );
    let modules = [("ä b.cu", first), ("second.cu", second)].map(|(name, source)| {
        std::fs::write(folder.path().join(name), source).unwrap();
        compile(&folder.path().join(name), &["-rdc=true"])
    });
    let machine = Machine::new(&modules);
    assert_eq!(machine.run("prints", [1, 1], &[]), []);
    let result = machine.program.variable(0, "result").unwrap();
    assert_eq!(result.kind, Kind::ManagedVariable);
    assert_eq!(machine.read(result.address, 4), 6325i32.to_le_bytes());
    assert_eq!(
        *machine.printed.lock().unwrap(),
        "[  -7] [te   ] [+1.2e+03] [1 -1099511627776] [a%] %q\n"
    );

    let kernel = machine.program.kernel(1, "described").unwrap();
    assert_eq!(
        kernel.params(),
        [(0, 1), (8, 32), (40, 2)].map(|(offset, size)| Param { offset, size })
    );
    assert_eq!(
        (kernel.static_shared(), kernel.max_threads()),
        (40, Some(96))
    );
    let location = kernel.location().unwrap();
    assert!(
        location.file.ends_with("/ä b.cu") && location.line == 4,
        "{location:?}"
    );
}

#[test]
fn text_that_is_cut_short_anywhere_is_refused_or_runs() {
    let text = ".version 8.0\n.global .align 4 .b8 t[8] = {1, 0xFF(generic(t)+1)};\n.file 1 \"é\\303\"
        .entry k(.param .u64 p) .maxntid 1, 1 { .reg .b32 %r<2>; .loc 1 2 3\n L: mov.u32 %r1, 0f3F800000; /* c */
        { .reg .pred q; setp.eq.f32 q, %r1, -1.5e+3; @q bra L; } ld.global.u32 %r0, [t+4]; }";
    let mut refusals = 0;
    for end in (0..=text.len()).filter(|&end| text.is_char_boundary(end)) {
        match ptx::parse(&text[..end]) {
            Ok(module) if end == text.len() => {
                assert_eq!(Machine::new(&[Arc::new(module)]).run("k", [1, 1], &[0]), [])
            }
            Ok(_) => {}
            Err(error) => {
                assert!(end < text.len() && error.line <= 6, "{error}");
                refusals += 1;
            }
        }
    }
    assert!(refusals > 200);
}
