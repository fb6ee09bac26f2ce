//! The emulated GPU on its own: PTX in, memory and faults out, with no CUDA runtime around it.

mod accesses;
mod differential;
mod digest;
mod divisions;
mod faults;
mod forms;
mod memory;
mod observing;
mod operands;
mod packing;
mod passes;
mod programs;
mod races;
mod random;
mod regions;
mod replays;
mod workers;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use warpdeck::emulator::exec::{Fault, Launch, Options, Program};
use warpdeck::emulator::memory::{Kind, Memory};
use warpdeck::emulator::ptx::{self, Module};

use crate::support::toolkit::path_with_nvcc;

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/data/machine")
        .join(name)
}

fn output_of(command: &mut Command) -> String {
    let output = command.env("PATH", path_with_nvcc()).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn compile(source: &Path, flags: &[&str]) -> Arc<Module> {
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("module.ptx");
    let mut nvcc = Command::new("nvcc");
    nvcc.args(["-ptx", "-arch=compute_80", "-lineinfo"])
        .args(flags);
    output_of(nvcc.arg(source).arg("-o").arg(&target));
    Arc::new(ptx::parse(&std::fs::read_to_string(target).unwrap()).unwrap())
}

/// The number of the one line of a file that holds `marker`.
fn line_of(file: &Path, marker: &str) -> u32 {
    let text = std::fs::read_to_string(file).unwrap();
    let found: Vec<_> = (1..)
        .zip(text.lines())
        .filter(|(_, line)| line.contains(marker))
        .collect();
    assert_eq!(found.len(), 1, "{marker}");
    found[0].0
}

/// Options with which regions are compiled at once.
fn eager() -> Options {
    Options {
        hot_after: 0,
        ..Options::default()
    }
}

struct Machine {
    memory: Memory,
    program: Program,
    cancel: AtomicBool,
    printed: Mutex<String>,
}

impl Machine {
    fn new(modules: &[Arc<Module>]) -> Self {
        // Only an optimised build has stencils, and there every test is one of regions too.
        match cfg!(debug_assertions) {
            true => Self::with(modules, Options::default()),
            false => Self::with(modules, eager()),
        }
    }

    fn with(modules: &[Arc<Module>], options: Options) -> Self {
        let memory = Memory::new(1 << 30);
        Self {
            program: Program::link_with(modules, &memory, options).unwrap(),
            memory,
            cancel: AtomicBool::new(false),
            printed: Mutex::default(),
        }
    }

    fn allocate(&self, bytes: u64) -> u64 {
        self.memory.allocate(Kind::Device, bytes).unwrap().address
    }

    fn read(&self, address: u64, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        self.memory
            .span(address, len as u64)
            .unwrap()
            .read(&mut bytes);
        bytes
    }

    /// Gives `start` a launch of a kernel whose parameters are all 8 bytes wide.
    fn launch<T>(
        &self,
        name: &str,
        [blocks, threads]: [u32; 2],
        arguments: &[u64],
        start: impl FnOnce(Launch) -> T,
    ) -> T {
        start(Launch {
            kernel: &self.program.kernel(0, name).expect(name),
            memory: &self.memory,
            grid: [blocks, 1, 1],
            block: [threads, 1, 1],
            dynamic_shared: 1024,
            params: &to_bytes(arguments),
            cooperative: false,
            only_block: None,
            cancel: &self.cancel,
            may_be_woken: &|| false,
            deadlock_after: Duration::from_millis(100),
            meter: None,
            runtime: None,
            print: &|_, text| *self.printed.lock().unwrap() += &String::from_utf8_lossy(text),
        })
    }

    fn run(&self, name: &str, shape: [u32; 2], arguments: &[u64]) -> Vec<Fault> {
        self.launch(name, shape, arguments, |launch| launch.run(2))
    }
}

fn to_bytes(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn to_words(bytes: &[u8]) -> Vec<u64> {
    bytes
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u64::from_le_bytes)
        .collect()
}
